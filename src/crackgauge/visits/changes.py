"""What a comparison finds, in the unit of its scale. The fields of these records are the columns of the tables."""

from dataclasses import dataclass, field
from typing import Literal

from crackgauge.visits.observation import Status

Unit = Literal["mm", "px"]


@dataclass(frozen=True, kw_only=True)
class Change:
    """One crack at one later visit, against the first visit that showed its place. None stands for not measured."""

    visit: int
    date: str | None
    photo: str | None
    """Of this visit."""
    crack: int
    """The same at all visits."""
    status: Status
    opening: float | None = None
    """Its typical change in width. If only a part of it moved, that of the part."""
    opening_low: float | None = None
    opening_high: float | None = None
    sliding: float | None = None
    """How far its sides moved along each other."""
    length: float
    new_length: float | None = None
    unit: Unit
    reason: str
    least_change: float | None = None
    """The least opening that would have been called one."""
    opening_per_year: float | None = None
    sliding_low: float | None = None
    sliding_high: float | None = None
    sliding_to: Literal["left", "right"] | None = None
    """Which way the far side moved, seen from either side."""
    measured_length: float | None = None
    """Of the crack, or of its part, that `opening` and `sliding` stand for."""
    first_width: float | None = None
    width: float | None = None
    """Its mean width at the first visit, plus its opening."""
    first_grade: str | None = None
    grade: str | None = None
    first_visit: int
    first_photo: str
    first_crack: int | None
    """Its number in that photo, unless it was not detected there."""
    x: float
    """A point on it, in that photo."""
    y: float
    time_s: float | None = None

    @property
    def kind(self) -> str:
        """The status as a reader needs it: a crack that clearly slid is not merely unclear."""
        if self.status == "grown" and self.first_width == 0:
            return "new, grown"
        if not self.photo:
            return "not shown"
        return "slid" if self.status == "unclear" and self.sliding_to else self.status


@dataclass(frozen=True, kw_only=True)
class PointChange:
    """At one point of a crack."""

    visit: int
    date: str | None
    crack: int
    x: float
    y: float
    opening: float | None = None
    opening_low: float | None = None
    opening_high: float | None = None
    sliding: float | None = None
    """Positive where the far side moved to the right."""
    sliding_low: float | None = None
    sliding_high: float | None = None
    width: float | None = None
    unit: Unit
    time_s: float | None = None


@dataclass(frozen=True, kw_only=True)
class LineCrossing(PointChange):
    position: float
    """From the start of the user's line."""
    spacing: float | None
    """From the crack before it on the line."""


@dataclass(frozen=True)
class Gap:
    """A photo whose place another visit did not cover, or not all of it."""

    visit: int
    """That did not cover it."""
    photo_visit: int
    photo: str
    covered: float
    """The share of the photo that it did cover."""
    cracks: list[int] = field(default_factory=list)
    """Those that could not be compared for that reason."""
