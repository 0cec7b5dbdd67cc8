"""Taking out what runs along a line, and joining a drawn crack to those that it meets. All in pixels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crackgauge.gauge.cracks import PixelCrack, runs
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Origin
from crackgauge.scale.mapping import stretches
from crackgauge.sizes.numbering import BESIDE

MOSTLY, SHORT_TAIL = 0.7, 150
"""A crack that is rejected for this share of its length goes whole, if no more than so many pixels would be left."""
MEETING = 2.5 * BESIDE


def cut(crack: PixelCrack, gone: np.ndarray) -> list[PixelCrack]:
    """The pieces that are left without the flagged points. Each still has the crack's number."""
    if not gone.any():
        return [crack]
    return as_edited(crack).without(gone).pieces()


def as_edited(crack: PixelCrack) -> PixelCrack:
    return crack if crack.origin == "drawn" else replace(crack, origin="edited")


def apart_from(crack: PixelCrack, lines: PixelCrack, drop_tails: bool) -> list[PixelCrack]:
    """What is left of a crack where it does not run along `lines`. Crossing or touching them costs it nothing."""
    if not crack.may_meet(lines.box, 4 * BESIDE):
        return [crack]
    if all((lines.gaps(segment.points, segment.widths_px)[0] < BESIDE).all() for segment in crack.segments):
        return []
    gone = np.concatenate([_running_along(segment, lines) for segment in crack.segments])
    lengths = np.concatenate([stretches(segment.points) for segment in crack.segments])
    if drop_tails and lengths[~gone].sum() < min((1 - MOSTLY) * lengths.sum(), SHORT_TAIL):
        return []
    return cut(crack, gone)


def joined(cracks: Sequence[PixelCrack], drawn: PixelCrack) -> list[PixelCrack]:
    """With the drawn crack in place of what it runs along, and as one crack with those that it meets.

    That one has the oldest of all their numbers.
    """
    left = [apart_from(crack, drawn, drop_tails=False) for crack in cracks]
    rest = [part for parts in left for part in parts]
    near = [each for each in rest if each.may_meet(drawn.box, 4 * BESIDE)]
    met = [each for each in near if each.gaps(drawn.points, drawn.widths)[0].min() < MEETING]
    replaced = [crack for crack, parts in zip(cracks, left, strict=True) if not parts]
    number = min((each.number for each in (drawn, *met, *replaced) if each.number), default=0)
    if not met:
        return [*rest, replace(drawn, number=number)]
    others, segments = PixelCrack([part for each in met for part in each.segments]), drawn.segments.copy()
    for end in (0, -1):
        gaps, nearest = others.gaps(segments[end].points[[end]], segments[end].widths_px[[end]])
        if gaps[0] < MEETING:
            segments[end] = extended(segments[end], end, others.points[nearest[0]])
    origin: Origin = "drawn" if all(each.origin == "drawn" for each in (drawn, *met)) else "edited"
    whole = PixelCrack(others.segments + segments, met[0].confidence, origin, number)
    return [*(each for each in rest if each not in met), whole]


def extended(segment: PixelSegment, end: int, to: np.ndarray) -> PixelSegment:
    count = len(segment.points)
    longer = segment.part(np.array([0, *range(count)] if end == 0 else [*range(count), count - 1]))
    longer.points[end] = to
    return longer


def _running_along(segment: PixelSegment, lines: PixelCrack) -> np.ndarray:
    (gaps, nearest), lengths = lines.gaps(segment.points, segment.widths_px), stretches(segment.points)
    near = gaps < BESIDE
    for run in [] if near.all() else runs(near):
        own, theirs = (points[-1] - points[0] for points in (segment.points[run], lines.points[nearest[run]]))
        parallel = own @ theirs > 0.9 * np.hypot(*own) * max(np.hypot(*theirs), 0.4 * np.hypot(*own))
        long = lengths[run].sum() > 4 * BESIDE + 2 * max(segment.widths_px[run].max(), np.median(lines.widths))
        near[run] = parallel or long
    return near
