"""What changed between two photos of one place, crack by crack."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from crackgauge.corrections.joining import apart_from
from crackgauge.gauge.cracks import PixelCrack, runs
from crackgauge.gauge.segments import PixelSegment
from crackgauge.scale.mapping import stretches, to_surface
from crackgauge.sizes.numbering import BESIDE
from crackgauge.surfaces.geometry import zoom_at
from crackgauge.visits.measuring.alignment import Alignment
from crackgauge.visits.measuring.finding import Crossing, Finding, total_length
from crackgauge.visits.measuring.growth import LEAST_GROWTH, Growth, LaterLine, growth_of
from crackgauge.visits.measuring.jump import HAND_HELD, Window
from crackgauge.visits.measuring.movement import Meter, Movement
from crackgauge.visits.measuring.stations import CrackLines, Station, evenly, stations_across, stations_along, strands
from crackgauge.visits.shot import Shot

_MOST_STATIONS = 60  # on one crack
_EDGE = 12  # pixels; nearer to a photo's edge, nothing can be measured
_FINEST = 0.8  # of the later photo's pixel: samples are no finer, where that photo is the coarser
_JOINED = 30  # pixels within which a new stretch continues a crack
_OVERSHOT = 1  # pixels within which an earlier line lies on a new stretch
_CROWDED = 45  # samples between two cracks, below which there is too little surface to follow
_THINNEST = 0.1  # pixels
_MOSTLY_NEW, _PARTLY_OLD = 0.5, 0.25
"""A crack is new if this share of it was surely not there, and less than that share was."""


def compare_pair(
    earlier: Shot, later: Shot, homography: np.ndarray, ruler: np.ndarray | None = None, window: Window = HAND_HELD
) -> list[Finding]:
    """`homography` leads from the earlier photo to the later. `ruler` holds the two ends of the user's line."""
    alignment = Alignment(earlier.read().grey, later.read().grey, homography)
    window = replace(window, step=max(_FINEST * alignment.later_pixel, window.step))
    return _Pair(alignment, earlier, later, ruler, window).findings()


class _Pair:
    """What a person rejected or excluded in either photo is left out of both."""

    def __init__(
        self, alignment: Alignment, earlier: Shot, later: Shot, ruler: np.ndarray | None, window: Window
    ) -> None:
        self.alignment, self.ruler, self.back = alignment, ruler, np.linalg.inv(alignment.homography)
        self.hidden = [*earlier.hidden, *(to_surface(self.back, np.array(area)).tolist() for area in later.hidden)]
        struck = [each.line for each in self._brought_back(later.rejected)]
        self.cracks = {crack.number: crack for crack in earlier.cracks if not _runs_along(crack.segments, struck)}
        self.struck = [crack for crack in earlier.cracks if crack.number not in self.cracks]
        self.later = {
            crack: [
                each
                for each in self._brought_back(strands(crack.segments))
                if not _runs_along([each.line], earlier.rejected)
            ]
            for crack in later.cracks
        }
        lines = [line for crack in self.cracks.values() for line in crack.segments]
        added = [each.line for own in self.later.values() for each in own]
        meter = Meter(alignment, CrackLines(lines + added), window)
        self.meter = meter.calibrated(self._stations(lines or added, window))

    def findings(self) -> list[Finding]:
        known = {crack: Finding(number, [], crack.segments) for number, crack in self.cracks.items()}
        strangers = []
        for crack, lines in self.later.items():
            if total_length([each.line for each in lines]) < LEAST_GROWTH:
                continue
            whole = PixelCrack([each.line for each in lines])
            near = [each for each in known if each.may_meet(whole.box, _JOINED)]
            growth = growth_of(self.meter, lines, near)
            if owners := _same_or_continued(whole, near, growth):
                apart, growth = growth.split_off(owners)
                strangers += [self._measured(Finding(None, [], [], lines)) for lines in apart]
                for owner in owners:
                    known[owner] = _extended(known[owner], crack.number, growth, partial(_is_nearest, owner, owners))
            else:
                strangers.append(_as_it_was(self._measured(_stranger(whole, crack.number, growth))))
        rejected = [Finding(crack.number, [], crack.segments, rejected=True) for crack in self.struck]
        return [*map(self._crossed, [*map(self._measured, known.values()), *strangers]), *rejected]

    def _measured(self, finding: Finding) -> Finding:
        shown = sum(stretches(line.points) @ self._in_view(line.points) for line in finding.lines)
        movement = self.meter.movement(self._stations(finding.old_lines or finding.new_lines, self.meter.window))
        return replace(
            finding,
            covered=float(shown) / total_length(finding.lines),
            movement=movement,
            crowded=self._is_crowded(finding, movement),
        )

    def _is_crowded(self, finding: Finding, movement: Movement | None) -> bool:
        if not (movement and movement.opening.is_clear and finding.earlier):
            return False
        places, reach = np.array([each.at for each in movement.counted]), _CROWDED * self.meter.window.step
        others = (each for each in self.cracks.values() if each is not self.cracks[finding.earlier])
        box = np.array([places.min(axis=0), places.max(axis=0)])
        near = [each.tree.query(places)[0] < reach for each in others if each.may_meet(box, reach)]
        return bool(near) and bool(np.any(near, axis=0).mean() > 0.5)

    def _crossed(self, finding: Finding) -> Finding:
        if self.ruler is None:
            return finding
        crossings = []
        for line in strands(finding.lines):
            for station in stations_across(line, self.ruler, self.meter.window.reach):
                movement = self.meter.movement([station])
                crossings.append(Crossing(station.centre, movement.readings[0] if movement else None))
        return replace(finding, crossings=crossings)

    def _in_view(self, points: np.ndarray) -> np.ndarray:
        shown = self.alignment.in_both(points, _EDGE)
        for area in self.hidden:
            shown &= ~PixelCrack([PixelSegment(points, np.zeros(len(points)), None)]).inside(area)
        return shown

    def _brought_back(self, lines: Sequence[PixelSegment]) -> Iterator[LaterLine]:
        """Lines of the later photo, where both photos show them."""
        for line in (evenly(line, 1 / self.alignment.later_pixel) for line in lines):
            for run in runs(self._in_view(to_surface(self.back, line.points))):
                if run.stop - run.start > _EDGE:
                    points = line.points[run]
                    widths = line.widths_px[run] * zoom_at(self.back, points)
                    yield LaterLine(PixelSegment(self.alignment.to_earlier(points), widths, line.doubt_px), points)

    def _stations(self, lines: Sequence[PixelSegment], window: Window) -> list[Station]:
        """They lie at the same places whatever the later photo is, so that visits can be compared point by point."""
        spacing = max(window.reach, total_length(lines) / _MOST_STATIONS)
        stations = [station for line in strands(lines) for station in stations_along(line, spacing, window.reach)]
        centres = np.reshape([station.centre for station in stations], (-1, 2))
        return list(compress(stations, self._in_view(centres))) if stations else []


def _same_or_continued(later: PixelCrack, near: Sequence[PixelCrack], growth: Growth) -> list[PixelCrack]:
    """The earlier cracks that the later one runs along; or else those that its new stretches begin at."""
    gaps = {each: each.gaps(later.points, later.widths)[0] for each in near}
    same = [each for each in near if np.count_nonzero(gaps[each] < BESIDE) >= min(LEAST_GROWTH, each.length / 2)]
    return same or [each for each in near if growth.new_lines and gaps[each].min() < _JOINED]


def _extended(known: Finding, later: int, growth: Growth, is_own: Callable[[PixelSegment], bool]) -> Finding:
    """With its new stretches, and with those that were missed before: they may show now because they opened."""
    old, new = [*known.old_lines, *filter(is_own, growth.missed_lines)], list(filter(is_own, growth.new_lines))
    if new:  # the earlier detection may have run on past the tip
        before = PixelCrack(old)
        old = before.without(PixelCrack(new).gaps(before.points, before.widths)[0] < _OVERSHOT).segments or old
    return replace(known, later=[*known.later, later], old_lines=old, new_lines=[*known.new_lines, *new])


def _stranger(crack: PixelCrack, later: int, growth: Growth) -> Finding:
    """A crack that was detected only in the later photo."""
    was_there = growth.old_length >= _PARTLY_OLD * crack.length
    if not was_there and (total_length(growth.new_lines) >= _MOSTLY_NEW * crack.length or not growth.other_lines):
        return Finding(None, [later], [], crack.segments)
    return Finding(None, [later], growth.other_lines, growth.new_lines, may_be_new=not was_there)


def _as_it_was(missed: Finding) -> Finding:
    """A crack that the earlier photo's detection missed has the later photo's widths, less what it opened."""
    if not (missed.movement and missed.movement.opening.is_clear):
        return missed
    opened = missed.movement.opening.value
    lines = [replace(line, widths_px=(line.widths_px - opened).clip(min=_THINNEST)) for line in missed.old_lines]
    return replace(missed, old_lines=lines)


def _runs_along(own: Sequence[PixelSegment], others: Sequence[PixelSegment]) -> bool:
    return bool(others) and not apart_from(PixelCrack(list(own)), PixelCrack(list(others)), drop_tails=True)


def _is_nearest(crack: PixelCrack, cracks: Sequence[PixelCrack], line: PixelSegment) -> bool:
    return min(cracks, key=lambda each: each.tree.query(line.points)[0].min()) is crack
