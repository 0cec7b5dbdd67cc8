"""From a finding in pixels to the rows of the tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np

from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Crack, Scale
from crackgauge.scale.mapping import Mapping, along_and_across, stretches, to_surface
from crackgauge.sizes.assessment import grade_of
from crackgauge.sizes.sizing import size_cracks
from crackgauge.sizes.standard import Standard
from crackgauge.visits.changes import Change, LineCrossing, PointChange
from crackgauge.visits.measuring.estimate import Estimate
from crackgauge.visits.measuring.movement import Reading
from crackgauge.visits.observation import CHANGED, Observation
from crackgauge.visits.verdict import opening_of

YEAR, SHORTEST_SPAN = timedelta(days=365.25), timedelta(days=28)
"""No rate is given for less than four weeks: one warm day would be taken for a year's growth."""
_SHARE_ERROR = 0.08  # half the 90 % interval that a movement has in proportion to itself, since cracks wind


@dataclass(frozen=True, eq=False)
class Sized:
    seen: Observation
    scale: Scale | None
    """Of the earlier photo: its own, or one that another visit lent it."""
    standard: Standard | None

    @cached_property
    def _mapping(self) -> Mapping:
        return Mapping(self.scale)

    @cached_property
    def change(self) -> Change:
        seen, finding = self.seen, self.seen.finding
        x, y = seen.point
        return Change(
            **self._whose(),
            **self._movement(),
            photo=seen.later.name if seen.later else None,
            status=seen.verdict.status,
            reason=seen.verdict.reason,
            length=self._length(finding.lines),
            new_length=self._length(finding.new_lines) if finding.movement or finding.new_lines else None,
            first_visit=seen.earlier.visit,
            first_photo=seen.earlier.name,
            first_crack=finding.earlier,
            x=round(float(x), 1),
            y=round(float(y), 1),
        )

    def readings(self) -> Iterator[PointChange]:
        for reading in movement.readings if (movement := self.seen.finding.movement) else []:
            yield PointChange(**self._at(reading.at, reading))

    def crossings(self) -> Iterator[tuple[np.ndarray, dict[str, Any]]]:
        for crossing in self.seen.finding.crossings:
            yield to_surface(self._mapping.homography, crossing.at[None])[0], self._at(crossing.at, crossing.reading)

    def _whose(self) -> dict[str, Any]:
        later = self.seen.later
        return {
            "visit": self.seen.visit,
            "date": later and later.photo.taken,
            "time_s": later and later.time_s,
            "crack": self.seen.number,
            "unit": "mm" if self.scale else "px",
        }

    def _movement(self) -> dict[str, Any]:
        finding, later = self.seen.finding, self.seen.later
        if not (finding.movement and later and (found := opening_of(finding))):
            return self._widths(None)
        counted = finding.movement.counted
        along, across, unsure = np.mean([self._pixel(each) for each in counted], axis=0).tolist()
        opening, sliding = found.times(across, unsure), finding.movement.sliding
        elapsed = later.taken - self.seen.earlier.taken if later.taken and self.seen.earlier.taken else timedelta(0)
        part_width = float(np.mean([finding.first_width_at(each.at) for each in counted])) * across
        return {
            **_columns("opening", opening),
            **_columns("sliding", sliding.times(along if sliding.value > 0 else -along, unsure)),
            **self._widths(opening.value, part_width if finding.movement.is_partial else None),
            "sliding_to": ("right" if sliding.value > 0 else "left") if finding.movement.has_slid else None,
            "least_change": finding.movement.opening.least * across,
            "opening_per_year": opening.value * (YEAR / elapsed) if elapsed >= SHORTEST_SPAN else None,
            "measured_length": sum(each.length for each in counted) * along,
        }

    def _widths(self, opening: float | None, part_width: float | None = None) -> dict[str, Any]:
        finding = self.seen.finding
        crack = size_cracks([PixelCrack(list(finding.old_lines or finding.new_lines))], self.scale, 1)[0]
        first = crack.mean_width * bool(finding.old_lines) if part_width is None else part_width
        row = {"first_width": first, "first_grade": self._grade(crack, 0) if finding.old_lines else None}
        if opening is not None:
            # Noise must not change a grade. A new crack has the widths of the later photo already.
            wider = opening * (self.seen.verdict.status in CHANGED) if finding.old_lines else opening - crack.mean_width
            row |= {"width": max(first + opening, 0), "grade": self._grade(crack, wider)}
        return row

    def _grade(self, crack: Crack, wider: float) -> str | None:
        if not (self.standard and self.scale):
            return None
        changes: dict[str, object] = {}
        for name in ("mean_width", "max_width"):
            interval = getattr(crack, f"{name}_interval")
            changes |= {
                name: getattr(crack, name) + wider,
                f"{name}_interval": interval and np.add(interval, wider).tolist(),
            }
        return grade_of(crack.model_copy(update=changes), self.standard).label

    def _at(self, point: np.ndarray, reading: Reading | None) -> dict[str, Any]:
        row = self._whose() | dict(zip("xy", point.round(1).tolist(), strict=True))
        if reading:
            along, across, unsure = self._pixel(reading)
            opening = reading.opening.times(across, unsure)
            row |= _columns("opening", opening) | _columns("sliding", reading.sliding.times(along, unsure))
            row["width"] = max(self.seen.finding.first_width_at(point) * across + opening.value, 0)
        return row

    def _pixel(self, reading: Reading) -> tuple[float, float, float]:
        """Its size along the crack and across it, and how unsure any size is there, as a share."""
        along, across = along_and_across(self._mapping.homography, reading.at + np.outer((-1, 0, 1), reading.along))
        return (
            float(along[1]),
            float(across[1]),
            float(np.hypot(self._mapping.uncertainty(reading.at[None])[0], _SHARE_ERROR)),
        )

    def _length(self, lines: Sequence[PixelSegment]) -> float:
        return float(sum(stretches(to_surface(self._mapping.homography, line.points)).sum() for line in lines))


def line_crossings(cracks: Sequence[Sized], ruler: np.ndarray) -> Iterator[LineCrossing]:
    """Of the cracks of one visit, in their order along the line."""
    found = [
        (float(np.hypot(*(place - to_surface(Mapping(crack.scale).homography, ruler)[0]))), row)
        for crack in cracks
        for place, row in crack.crossings()
    ]
    found.sort(key=lambda each: each[0])
    for before, (position, row) in zip([None, *(position for position, _ in found)], found, strict=False):
        yield LineCrossing(**row, position=position, spacing=None if before is None else position - before)


def _columns(name: str, estimate: Estimate) -> dict[str, float]:
    low, high = estimate.interval
    return {name: float(estimate.value), f"{name}_low": float(low), f"{name}_high": float(high)}
