"""A measured value with its standard error, and when it is clearly not zero."""

import math
from dataclasses import dataclass
from typing import Self

from crackgauge.results import Interval
from crackgauge.scale.mapping import Z_90

CLEAR = 2.8
"""Standard errors from zero. A photo holds many cracks, so the 90 % interval alone would call one in ten changed."""


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float

    @property
    def interval(self) -> Interval:
        """Holds the true value nine times in ten."""
        return self.value - Z_90 * self.error, self.value + Z_90 * self.error

    @property
    def least(self) -> float:
        """The least change that would have been clear."""
        return CLEAR * self.error

    @property
    def is_clear(self) -> bool:
        return abs(self.value) > self.least

    def times(self, factor: float, uncertainty: float = 0) -> Self:
        """`uncertainty` is half the factor's 90 % interval, as a share of it."""
        return type(self)(self.value * factor, abs(factor) * math.hypot(self.error, self.value * uncertainty / Z_90))

    def plus(self, other: "Estimate") -> Self:
        return type(self)(self.value + other.value, math.hypot(self.error, other.error))

    def combined_with(self, other: "Estimate") -> Self:
        """Two independent measurements of one thing; the surer counts more."""
        share = self.error**2 / (self.error**2 + other.error**2)
        return type(self)(self.value + share * (other.value - self.value), self.error * math.sqrt(1 - share))
