"""From what a person points at to an edit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crackgauge.corrections.edits import Draw, IgnoreWidth, Join, Reject, SetScale, Split
from crackgauge.corrections.joining import MEETING
from crackgauge.corrections.reshaping import distances, hidden, shortest_bridges, split
from crackgauge.corrections.snap import snapped
from crackgauge.corrections.visibility import shows_crack
from crackgauge.errors import UsageError
from crackgauge.gauge.cracks import PixelCrack, length_of
from crackgauge.gauge.fitting import read_along
from crackgauge.gauge.segments import PixelSegment, cut_segments
from crackgauge.gauge.tuning import UNREAD, Linear
from crackgauge.gauge.widths import Readings
from crackgauge.photo.picture import Picture
from crackgauge.results import Crack, Point
from crackgauge.scale.mapping import is_plausible
from crackgauge.scale.sources import ScaleSource, read_scale

SHORTEST_STROKE, LONGEST_STROKE = 10, 100_000  # pixels
LEAST_SEEN = 1 / 3
"""Of a line that continues no crack. Less is what pores and grain give by chance."""
END_STRETCH = 60
"""Pixels of a crack, from where a line meets it, that tell its width there. Its very tip tapers."""
BULGE_FLANK, LONGEST_BULGE = Linear(8, 1), Linear(40, 5)
"""Of a width that is set aside: how far beyond the bulge's half height that reaches, and how far at most."""


class NoCrackShowsError(UsageError):
    def __init__(self) -> None:
        super().__init__("the photo shows no crack along most of this line")


def rejection(crack: Crack) -> Reject:
    return Reject(lines=PixelCrack.of(crack).segments, about=[crack.id])


def drawing(
    photo: Picture,
    stroke: Sequence[Point],
    reach: float,
    blur_px: float = 0,
    cracks: Sequence[Crack] = (),
    trusted: bool = False,
) -> Draw:
    """The crack that runs within `reach` pixels of the stroke, gauged like any other.

    A stretch that shows none takes its width from the rest, or from those of the `cracks` that the stroke continues.
    On a `trusted` stroke, the person has vouched for every reading.
    """
    points = np.array(stroke, float).reshape(-1, 2).clip(0, np.array(photo.shape[::-1]) - 1)
    if len(points) < 2 or not SHORTEST_STROKE <= length_of(points) <= LONGEST_STROKE:
        raise UsageError(f"draw a line of {SHORTEST_STROKE} to {LONGEST_STROKE:,} pixels, inside the photo")
    readings = read_along(photo.grey, snapped(photo.grey, points, reach), drawn=True, blur_px=blur_px)
    continued, landed = _continued(list(map(PixelCrack.of, cracks)), points, reach)
    end_width = _width_at_ends(continued, landed) if continued else None
    shows = shows_crack(photo.grey, readings, blur_px, end_width) | trusted
    if shows.mean() >= LEAST_SEEN and (trusted or (shows & readings.own).any()):
        return Draw(stroke=points.round(1).tolist(), lines=_gauged(readings, shows), unseen=round(1 - shows.mean(), 2))
    if continued:
        return Draw(stroke=points.round(1).tolist(), lines=[hidden(landed, continued)], unseen=1)
    raise NoCrackShowsError


def _gauged(readings: Readings, shows: np.ndarray) -> list[PixelSegment]:
    """Where no crack shows, the line is no wider than it usually is where one does."""
    gauged = readings.doubting(~shows).gauged()
    limit = np.where(shows, np.inf, UNREAD * np.median(gauged.widths[shows]))
    (segments,) = cut_segments(replace(gauged, widths=np.minimum(gauged.widths, limit))).values()
    return segments


def _continued(cracks: list[PixelCrack], stroke: np.ndarray, reach: float) -> tuple[PixelCrack | None, np.ndarray]:
    """The cracks at the stroke's ends as one, and the stroke with its ends moved onto them."""
    landed, met = stroke.copy(), list[PixelCrack]()
    for end in (0, -1) if cracks else ():
        crack = min(cracks, key=lambda each: distances(each.points, stroke[end]).min())
        gap, index = crack.tree.query(stroke[end])
        if gap < max(reach, MEETING) + crack.widths[index] / 2:
            landed[end] = crack.points[index]
            met.append(crack)
    segments = [segment for crack in dict.fromkeys(met) for segment in crack.segments]
    return PixelCrack(segments) if met else None, landed if length_of(landed) else stroke


def _width_at_ends(crack: PixelCrack, stroke: np.ndarray) -> float:
    near = (crack.widths[distances(crack.points, end) < END_STRETCH] for end in stroke[[0, -1]])
    return max((float(np.median(widths)) for widths in near if len(widths)), default=crack.widths.max())


def bringing_back(candidate: PixelCrack) -> Draw:
    return Draw(stroke=[], lines=candidate.segments, candidate=True)


def splitting(crack: Crack, near: Point) -> Split:
    whole = PixelCrack.of(crack)
    place = whole.points[whole.tree.query(near)[1]].tolist()
    (first, *others) = split(whole, place)
    if not others and first.ends.total() <= whole.ends.total():
        raise UsageError("this place is too near the crack's end to split it there")
    return Split(at=place, about=[crack.id])


def joining(cracks: Sequence[Crack]) -> Join:
    if len(cracks) < 2:
        raise UsageError("choose two cracks or more to join")
    return Join(bridges=shortest_bridges(list(map(PixelCrack.of, cracks))), about=[crack.id for crack in cracks])


def ignoring_width(crack: Crack, near: Point) -> IgnoreWidth:
    """The whole bulge around the place, so that its flank does not become the next maximum."""
    whole = PixelCrack.of(crack)
    index = whole.tree.query(near)[1]
    place, width = whole.points[index], whole.widths[index]
    away = distances(whole.points, place)
    swollen = np.sort(np.append(away[whole.widths > (width + np.median(whole.widths)) / 2], 0))
    bulge = swollen[np.argmax(np.diff(swollen, append=np.inf) > BULGE_FLANK.pixels)]  # up to the first gap
    radius = float(min(bulge + BULGE_FLANK.of(width), LONGEST_BULGE.of(width)))
    if away.max() <= radius:
        raise UsageError("this crack is too short to have a width elsewhere; reject it, if it is no crack")
    return IgnoreWidth(at=place.tolist(), radius=round(radius, 1), about=[crack.id])


def scaling(photo: Picture, source: ScaleSource) -> SetScale:
    found = read_scale(source, photo)
    if not (found.scale and is_plausible(found.scale)):
        raise UsageError(found.reason or "this scale cannot be true")
    return SetScale(scale=found.scale)
