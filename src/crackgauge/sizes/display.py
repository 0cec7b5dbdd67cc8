"""Sizes as people read them. Records and tables stay in millimetres; pixels are never converted."""

import math
from dataclasses import dataclass
from typing import Literal

from crackgauge.results import MM_PER_INCH, Interval

Units = Literal["mm", "in"]


def round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value * 1.000001))
    return max(step * power for step in (1, 2, 5) if step * power <= value * 1.000001)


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

    def length(self, value: float) -> str:
        return f"{value * self.factor:,.{int(value * self.factor < 100)}f} {self.unit}"

    def area(self, value: float) -> str:
        shown = value * self.factor**2
        return f"{shown:,.0f} {self.unit}²" if shown >= 100 else f"{shown:.3g} {self.unit}²"
