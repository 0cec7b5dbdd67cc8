"""Sizes as people read them. Records and tables stay in millimetres; pixels are never converted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from crackgauge.results import MM_PER_INCH, Interval

Units = Literal["mm", "in"]
SUM_DIGITS = 4
"""One more than a single size has, so that the parts of a total can be told apart."""
_LONG_UNITS = {"mm": ("m", 1000), "in": ("ft", 12)}


def round_down(value: Any) -> Any:
    """A number or an array, to 1, 2 or 5 times a power of ten."""
    nudged = np.multiply(value, 1.000001)
    power = 10.0 ** np.floor(np.log10(nudged))
    return np.select([nudged >= 5 * power, nudged >= 2 * power], [5, 2], 1) * power


@dataclass(frozen=True)
class Display:
    unit: str
    factor: float
    decimals: int
    """Of a thin crack's width."""

    @classmethod
    def of(cls, unit: str, units: Units) -> "Display":
        if unit == "px":
            return cls("px", 1, 1)
        return cls("in", 1 / MM_PER_INCH, 4) if units == "in" else cls("mm", 1, 2)

    def _decimals(self, value: float) -> int:
        """Two digits at least, and no more than three where the unit allows."""
        magnitude = math.floor(math.log10(value * self.factor)) if value > 0 else 0
        return min(max(min(self.decimals, 2 - magnitude), 1 - magnitude, 0), self.decimals + 1)

    def width(self, value: float) -> str:
        return f"{value * self.factor:.{self._decimals(value)}f} {self.unit}"

    def interval(self, interval: Interval | None) -> str:
        """Rounded outward."""
        if interval is None:
            return "no interval"
        decimals = self._decimals(interval[1])
        low, high = (end * self.factor * 10**decimals for end in interval)
        return f"{math.floor(low) / 10**decimals:.{decimals}f} to {math.ceil(high) / 10**decimals:.{decimals}f}"

    def limit(self, value: float) -> str:
        """A standard's limit, without the unit."""
        return f"{value * self.factor:.3g}" if value * self.factor < 1000 else f"{value * self.factor:,.0f}"

    def between(self, limits: Sequence[float], index: int) -> str:
        """The widths in one of the classes that these limits divide."""
        ends = [self.limit(limit) for limit in limits[max(index - 1, 0) : index + 1]]
        return f"{'under ' if not index else 'over ' * (len(ends) == 1)}{' to '.join(ends)} {self.unit}"

    def lengths_up_to(self, largest: float, digits: int = SUM_DIGITS) -> "Measure":
        """In metres or feet, unless all are short."""
        unit, size = _LONG_UNITS.get(self.unit, (self.unit, 1))
        if largest * self.factor < size:
            unit, size = self.unit, 1
        return Measure.up_to(largest, unit, self.factor / size, digits, least_decimals=int(size > 1))

    def areas_up_to(self, largest: float, digits: int = SUM_DIGITS) -> "Measure":
        unit, size = _LONG_UNITS.get(self.unit, (self.unit, 1))
        if largest * self.factor**2 < size**2 / 10:
            unit, size = self.unit, 1
        return Measure.up_to(largest, f"{unit}²", (self.factor / size) ** 2, digits)

    def length(self, value: float) -> str:
        return self.lengths_up_to(value, 3).text(value)

    def area(self, value: float) -> str:
        return self.areas_up_to(value, 3).text(value)


@dataclass(frozen=True)
class Measure:
    """One unit and one number of decimals, for sizes that stand in a column."""

    unit: str
    factor: float
    decimals: int

    @classmethod
    def up_to(cls, largest: float, unit: str, factor: float, digits: int, least_decimals: int = 0) -> "Measure":
        """The largest has so many digits, or more before the point."""
        magnitude = math.floor(math.log10(largest * factor)) if largest > 0 else 2
        return cls(unit, factor, max(min(digits - 1 - magnitude, 2), least_decimals))

    def number(self, value: float) -> str:
        """What is there is never shown as nothing."""
        if not value:
            return "0"
        shown, least = value * self.factor, 10.0**-self.decimals
        return f"<{least:.{self.decimals}f}" if shown < least / 2 else f"{shown:,.{self.decimals}f}"

    def text(self, value: float) -> str:
        return f"{self.number(value)} {self.unit}"
