"""A mask as polygons that lose none of its pixels and none of its holes."""

from collections import defaultdict

import cv2
import numpy as np


def polygons_of(mask: np.ndarray) -> list[np.ndarray]:
    """One for each connected part, along the edges of its pixels, so that COCO's tools fill exactly those.

    A polygon cannot have a hole. So the outline runs down to each hole, around it, and back along the same line.
    """
    doubled = cv2.resize(mask, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    contours, relations = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    rings, is_hole = [_without_repeats((contour[:, 0] + 1) // 2) for contour in contours], relations[0, :, 3] >= 0
    holes = np.flatnonzero(is_hole).tolist()
    for hole in holes:  # each starts at its top
        rings[hole] = np.roll(rings[hole], -rings[hole][:, 1].argmin(), axis=0)
    hanging = _hanging_holes(rings, holes, len(mask))
    # A hole hangs from a ring that reaches higher, so the lowest are complete first.
    for ring in sorted(hanging, key=lambda each: -rings[each][:, 1].min()):
        parts, done = [], 0
        for corner, hole in sorted(hanging[ring]):
            parts += [rings[ring][done : corner + 1], rings[hole], rings[hole][:1]]
            done = corner
        rings[ring] = np.concatenate([*parts, rings[ring][done:]])
    return [_turns(rings[outer]) for outer in np.flatnonzero(~is_hole)]


def _hanging_holes(rings: list[np.ndarray], holes: list[int], height: int) -> dict[int, list[tuple[int, int]]]:
    """For each ring, those of its corners that are the nearest straight above a hole's start, each with that hole."""
    starts = np.cumsum([0, *map(len, rings)])
    down_the_columns = np.concatenate(rings).astype(np.int64) @ (height + 1, 1)
    order = np.argsort(down_the_columns)
    above = order[np.searchsorted(down_the_columns[order], down_the_columns[starts[holes]]) - 1]
    hanging = defaultdict(list)
    for hole, corner, ring in zip(holes, above, np.searchsorted(starts, above, "right") - 1, strict=True):
        hanging[ring].append((corner - starts[ring], hole))
    return hanging


def _without_repeats(ring: np.ndarray) -> np.ndarray:
    return ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)]


def _turns(ring: np.ndarray) -> np.ndarray:
    heading = np.sign(np.roll(ring, -1, axis=0) - ring)
    return ring[(heading != np.roll(heading, 1, axis=0)).any(axis=1)]
