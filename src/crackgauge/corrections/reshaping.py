"""Splitting a crack, bridging the gap between cracks, and setting a wrong width aside. All in pixels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crackgauge.corrections.joining import as_edited, cut, extended
from crackgauge.gauge import tuning
from crackgauge.gauge.cracks import MEETING, PixelCrack, length_of
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Point
from crackgauge.sizes.numbering import BESIDE


def distances(points: np.ndarray, place: Point | np.ndarray) -> np.ndarray:
    return np.hypot(*(points - place).T)


def index_at(crack: PixelCrack, place: Point) -> int | None:
    """Of its nearest point, if it runs through the place."""
    if not crack.may_meet(np.array([place, place]), BESIDE):
        return None
    index = int(distances(crack.points, place).argmin())
    return index if np.hypot(*(crack.points[index] - place)) < BESIDE + crack.widths[index] / 2 else None


def split(crack: PixelCrack, place: Point) -> list[PixelCrack]:
    """The pieces all reach to the place. A ring is left with a gap there, so that a second split parts it."""
    if (index := index_at(crack, place)) is None:
        return [crack]
    centre, radius = crack.points[index], MEETING + crack.widths[index] / 2
    pieces = cut(crack, distances(crack.points, centre) < radius)
    if len(pieces) < 2:
        return pieces or [crack]
    reach = radius + tuning.SPACING_RANGE[1]
    return [replace(piece, segments=[_reaching(each, centre, reach) for each in piece.segments]) for piece in pieces]


def _reaching(segment: PixelSegment, place: np.ndarray, within: float) -> PixelSegment:
    to_start, to_end = distances(segment.points[[0, -1]], place)
    return extended(segment, 0 if to_start < to_end else -1, place) if min(to_start, to_end) < within else segment


def bridged(cracks: list[PixelCrack], bridge: tuple[Point, Point]) -> list[PixelCrack]:
    """The cracks at the bridge's ends become one, under the oldest of their numbers."""
    met = [crack for crack in cracks if any(index_at(crack, end) is not None for end in bridge)]
    if len(met) < 2:
        return cracks
    oldest = min(met, key=lambda crack: crack.number)
    whole = replace(oldest, origin="edited", segments=[segment for crack in met for segment in crack.segments])
    ends = whole.points[whole.tree.query(bridge)[1]]
    if length_of(ends):
        whole = replace(whole, segments=[*whole.segments, hidden(ends, whole)])
    return [*(crack for crack in cracks if crack not in met), whole]


def hidden(course: np.ndarray, continued: PixelCrack) -> PixelSegment:
    """A stretch that cannot be seen is no wider than the crack at its ends."""
    doubts = [segment.doubt_px for segment in continued.segments if segment.doubt_px is not None]
    gaps, nearest = continued.tree.query(course[[0, -1]])
    width = continued.widths[nearest[gaps < gaps.min() + 4 * BESIDE]].min()
    return of_one_width(course, tuning.UNREAD * width, min(doubts, default=None))


def of_one_width(course: np.ndarray, width: float, doubt: float | None) -> PixelSegment:
    along = np.concatenate([[0], np.cumsum(distances(course[1:], course[:-1]))])
    steps = np.linspace(0, along[-1], int(along[-1] / tuning.SPACING_RANGE[1]) + 2)
    points = np.column_stack([np.interp(steps, along, axis) for axis in course.T])
    return PixelSegment.rounded(points, np.full(len(points), width), doubt, None)


def shortest_bridges(cracks: Sequence[PixelCrack]) -> list[tuple[Point, Point]]:
    """That make one of them all."""
    whole, rest, bridges = cracks[0], list(cracks[1:]), []
    while rest:
        gaps, nearest = zip(*(whole.tree.query(crack.points) for crack in rest), strict=True)
        closest = min(range(len(rest)), key=lambda index: gaps[index].min())
        crack, point = rest.pop(closest), gaps[closest].argmin()
        bridges.append((whole.points[nearest[closest][point]].tolist(), crack.points[point].tolist()))
        whole = PixelCrack(whole.segments + crack.segments)
    return bridges


def narrowed(crack: PixelCrack, place: Point, radius: float) -> PixelCrack:
    """Within the circle, the crack that runs through its middle is no wider than it is just outside."""
    if index_at(crack, place) is None or not (outside := distances(crack.points, place) > radius).any():
        return crack
    beyond = distances(crack.points[outside], place)
    limit = round(tuning.UNREAD * float(crack.widths[outside][beyond < beyond.min() + BESIDE].max()), 3)

    def capped(segment: PixelSegment) -> PixelSegment:
        inside = distances(segment.points, place) <= radius
        return replace(segment, widths_px=np.where(inside, segment.widths_px.clip(max=limit), segment.widths_px))

    return replace(as_edited(crack), segments=list(map(capped, crack.segments)))
