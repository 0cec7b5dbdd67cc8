"""The cracks of a series: all that will ever be there, and how much of each there is in one frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import scipy

from crackgauge.corrections.joining import MEETING
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.segments import PixelSegment
from crackgauge.visits.measuring.finding import Finding, total_length
from crackgauge.visits.measuring.growth import LEAST_GROWTH
from crackgauge.visits.measuring.movement import Movement
from crackgauge.visits.observation import Observation

_LEAST_OPENING = 0.2  # pixels; a smaller jump is strain that gathers before the crack comes


@dataclass(eq=False)
class SeriesCrack:
    in_first: int | None
    """Its number in the first frame, if it was detected there."""
    old_lines: Sequence[PixelSegment]
    coming: list[PixelSegment] = field(default_factory=list)
    """Where it runs later on."""
    opened: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """For each point of `coming`, whether it has opened so far."""
    shown_at_last: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """And whether the last frame shows it, though the motion does not."""
    when_new: Observation | None = None

    def add(self, lines: Sequence[PixelSegment], shown_at_last: bool) -> None:
        count = sum(len(line.points) for line in lines)
        self.coming += lines
        self.opened = np.append(self.opened, np.zeros(count, bool))
        self.shown_at_last = np.append(self.shown_at_last, np.full(count, shown_at_last))

    def so_far(self, finding: Finding, is_last: bool) -> Finding | None:
        """The finding for the whole of its lines, cut down to those that there are by now. None before it appears."""
        if finding.movement and self.coming:
            readings, points = finding.movement.readings, np.vstack([line.points for line in self.coming])
            is_open = np.array([each.opening.value > max(each.opening.least, _LEAST_OPENING) for each in readings])
            distance, nearest = scipy.spatial.KDTree([each.at for each in readings]).query(points)
            if self.old_lines or self.when_new or finding.movement.opening.is_clear:
                self.opened |= is_open[nearest] & (distance < 2 * readings[0].length)
        self.opened |= is_last & self.shown_at_last
        new_lines = PixelCrack(list(self.coming)).without(~self.opened).segments if self.coming else []
        if total_length(new_lines) < LEAST_GROWTH:
            new_lines = []
        if not (lines := [*self.old_lines, *new_lines]):
            return None
        finding = replace(finding, movement=finding.movement and _weighted_by_opening(finding.movement))
        there = PixelCrack(lines).tree
        crossings = [each for each in finding.crossings if there.query(each.at)[0] < MEETING]
        return replace(
            finding, earlier=self.in_first, old_lines=self.old_lines, new_lines=new_lines, crossings=crossings
        )


def _weighted_by_opening(movement: Movement) -> Movement:
    """Each point counts by its own opening. A plain mean would fall whenever the tip runs on, though nothing closes."""
    openings = scipy.ndimage.median_filter([each.opening.value for each in movement.readings], 3, mode="nearest")
    if not (movement.opening.is_clear and movement.opening.value > 0 and openings.max() > 0):
        return movement
    typical = float(np.average(openings, weights=openings.clip(min=0)))
    counted = [each for each in movement.readings if each.opening.is_clear] or movement.counted
    return replace(movement, opening=replace(movement.opening, value=typical), counted=counted)


def all_cracks(detected: Sequence[Finding], moved: Sequence[Sequence[PixelSegment]]) -> list[SeriesCrack]:
    """Those that were there from the start, with what continues them, and those that came later.

    For a line that came later, the motion tells its place in the first frame better than the detector can.
    """
    old = [each for each in detected if each.old_lines and not each.may_be_new]
    cracks = [SeriesCrack(each.earlier, each.old_lines) for each in old]
    parted = _apart([PixelCrack(list(network)) for network in moved], [line for each in old for line in each.old_lines])
    shown = [PixelCrack(list(each.new_lines)) for each in detected if each.new_lines]
    only_shown = _apart(shown, [line for each in parted for line in each.segments])
    for piece in parted + only_shown:
        gaps = [PixelCrack(list(each.old_lines)).gaps(piece.points, piece.widths)[0].min() for each in old]
        if min(gaps, default=np.inf) > 2 * MEETING:
            cracks.append(crack := SeriesCrack(None, []))
        else:
            crack = cracks[int(np.argmin(gaps))]
        crack.add(piece.segments, shown_at_last=piece in only_shown)
    return cracks


def _apart(cracks: Sequence[PixelCrack], lines: Sequence[PixelSegment]) -> list[PixelCrack]:
    """The pieces of the cracks that do not run along these lines."""
    if lines:
        others = PixelCrack(list(lines))
        rests = (crack.without(others.gaps(crack.points, crack.widths)[0] < MEETING / 2) for crack in cracks)
        cracks = [piece for rest in rests for piece in rest.pieces()]
    return [crack for crack in cracks if crack.length > LEAST_GROWTH]
