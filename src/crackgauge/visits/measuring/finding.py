"""What one pair of photos shows of one crack, in pixels of the earlier photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crackgauge.gauge.cracks import length_of
from crackgauge.gauge.segments import PixelSegment
from crackgauge.visits.measuring.movement import Movement, Reading

_NEAREST = 15  # points, whose median is the width at a place


@dataclass(frozen=True)
class Crossing:
    """Where the crack crosses the user's line."""

    at: np.ndarray
    reading: Reading | None


@dataclass(frozen=True)
class Finding:
    earlier: int | None
    """Its number in the earlier photo, if it was found there."""
    later: Sequence[int]
    """The numbers of the later photo's cracks that are part of it."""
    old_lines: Sequence[PixelSegment]
    """What was there before, or may have been, with its widths then."""
    new_lines: Sequence[PixelSegment] = ()
    """Where the earlier photo shows the surface whole."""
    covered: float = 0
    """The share of it that both photos show."""
    movement: Movement | None = None
    crossings: Sequence[Crossing] = ()
    may_be_new: bool = False
    """The earlier photo does not show whether it was there."""
    crowded: bool = False
    """Another crack runs so close that the two are measured together."""
    rejected: bool = False
    """At the later visit, a person said that it is no crack."""

    @property
    def lines(self) -> list[PixelSegment]:
        return [*self.old_lines, *self.new_lines]

    @property
    def measured(self) -> float:
        """The share of it at which the movement is known."""
        known = sum(reading.length for reading in self.movement.readings) if self.movement else 0
        return min(known / total_length(self.old_lines or self.new_lines), 1)

    @property
    def first_width(self) -> float:
        """The mean, before any change."""
        return float(np.hstack([line.widths_px for line in self.old_lines]).mean()) if self.old_lines else 0

    def first_width_at(self, point: np.ndarray) -> float:
        """0 on a new stretch."""
        points = np.vstack([line.points for line in self.lines])
        widths = np.hstack(
            [*(line.widths_px for line in self.old_lines), *(0 * line.widths_px for line in self.new_lines)]
        )
        return float(np.median(widths[np.hypot(*(points - point).T).argsort()[:_NEAREST]]))


def total_length(lines: Sequence[PixelSegment]) -> float:
    return sum(length_of(line.points) for line in lines)
