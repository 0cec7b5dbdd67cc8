"""Which way each stretch of crack runs on the surface: along a direction, across it, or diagonally."""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise

import cv2
import numpy as np

from crackgauge.results import Inspection
from crackgauge.scale.mapping import Mapping, in_reach, to_surface
from crackgauge.sizes.stretches import Stretches

ALONG, ACROSS, DIAGONAL = range(3)
WITHIN_DEGREES = 20
"""Of the direction, or of square to it: the limit of AASHTO R 85 for longitudinal cracks."""
MEANDER = 0.1
"""A line has one direction while it strays from its chord by less than this share of its size. A smaller share would
tell more corners apart, and break more zigzags into diagonal pieces."""
_STRAIGHT_ON = math.radians(50)  # the most that a line turns where it runs on through a junction


def surface_direction(result: Inspection, degrees: float) -> complex:
    """Of a line through the middle of the photo. Only there does a tilted camera keep the vertical upright."""
    middle, scale = np.array([[result.photo.width, result.photo.height]]) / 2, result.scale
    if scale and scale.corners and not in_reach(scale, middle)[0]:
        middle = np.mean(scale.corners, axis=0, keepdims=True)
    step = math.cos(math.radians(degrees)), -math.sin(math.radians(degrees))
    start, end = to_surface(Mapping(scale).homography, np.vstack([middle, middle + step]))
    return complex(*(end - start))


def directions(stretches: Stretches, reference: complex) -> np.ndarray:
    """`ALONG`, `ACROSS` or `DIAGONAL` for each row."""
    chords = np.zeros(len(stretches.places), complex)
    for rows in _lines(stretches):
        places = stretches.places[rows] @ (1, 1j)
        for start, stop in pairwise(_corners(stretches.places[rows])):
            chords[rows[start : stop + 1]] = places[stop] - places[start]
    off = np.abs((np.angle(chords / reference, deg=True) + 90) % 180 - 90)
    return np.select([off <= WITHIN_DEGREES, off >= 90 - WITHIN_DEGREES], [ALONG, ACROSS], DIAGONAL)


def _corners(places: np.ndarray) -> list[int]:
    """Both ends, and the places where the line takes another direction."""
    size = max(math.hypot(*np.ptp(places, axis=0)), 1e-12)
    points = ((places - places[0]) / size * 1000).astype(np.float32)
    kept = cv2.approxPolyDP(points, MEANDER * 1000, closed=False)[:, 0]
    return sorted({0, len(points) - 1, *np.flatnonzero(np.isin(points.view(np.complex64), kept.view(np.complex64)))})


def _lines(stretches: Stretches) -> Iterator[np.ndarray]:
    """The rows of each line: of segments that follow each other round bends, and straight on through junctions."""
    onward, unused = _continuations(stretches), set(range(len(stretches.segments)))
    ends = sorted(range(2 * len(unused)), key=lambda end: end in onward)  # rings, which have no free end, come last
    for end in ends:
        parts = []
        while (segment := end // 2) in unused:
            unused.remove(segment)
            rows = stretches.segments[segment]
            parts.append(np.arange(rows.start, rows.stop)[:: -1 if end % 2 else 1])
            end = onward.get(end ^ 1, end)
        if parts:
            yield np.concatenate(parts)


def _continuations(stretches: Stretches) -> dict[int, int]:
    """For a segment's end, the end at which its line goes on. Segment n has the ends 2n and 2n + 1."""
    rows, meeting, onward = stretches.end_rows, dict[tuple[float, ...], list[int]](), dict[int, int]()
    chords = np.diff(stretches.places[rows] @ (1, 1j))
    leaving = np.hstack([chords, -chords]).ravel()
    for end, pixel in enumerate(stretches.pixels[rows.ravel()].tolist()):
        meeting.setdefault(tuple(pixel), []).append(end)
    for ends in meeting.values():
        turns = [
            (abs(np.angle(-leaving[one] * leaving[other].conj())), one, other) for one, other in combinations(ends, 2)
        ]
        for turn, one, other in sorted(turns):
            if (len(ends) == 2 or turn < _STRAIGHT_ON) and one not in onward and other not in onward:
                onward[one], onward[other] = other, one
    return onward
