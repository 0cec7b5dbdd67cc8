"""The widest spots of a photo, side by side in one picture."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from crackgauge.photo.tiling import Window
from crackgauge.results import Crack, Inspection
from crackgauge.scale.mapping import Mapping, to_surface
from crackgauge.sizes.width_at_point import normal_at

SIDE = 320
CLOSE_UP_CRACKS = 3
"""How many of a photo's widest cracks get a close-up and a width plot."""
MARK = 255, 0, 90


def draw_close_ups(read: Callable[[Window], np.ndarray], result: Inspection) -> np.ndarray:
    """`read` gives a part of the photo."""
    shape = result.photo.height, result.photo.width
    return np.hstack([_close_up(read, shape, crack) for crack in result.cracks[:CLOSE_UP_CRACKS]])


def close_up_side(result: Inspection, crack: Crack) -> float:
    """How much of the surface its close-up shows from left to right, in the result's unit."""
    at, width, _ = _widest_place(crack)
    start, end = to_surface(Mapping(result.scale).homography, at + np.array([(-0.5, 0), (0.5, 0)]))
    return math.dist(start, end) * _side_px(width, (result.photo.height, result.photo.width))


def _widest_place(crack: Crack) -> tuple[np.ndarray, float, np.ndarray]:
    """Where it is, the width there in pixels, and the direction across the crack."""
    segment = max(crack.segments, key=lambda segment: segment.max_width)
    index = segment.points.index(segment.max_width_at or segment.points[0])
    return np.array(segment.points[index]), segment.widths_px[index], normal_at(np.array(segment.points), index)


def _side_px(width: float, shape: tuple[int, int]) -> int:
    return min(round(max(7 * width, 96)), *shape)


def _close_up(read: Callable[[Window], np.ndarray], shape: tuple[int, int], crack: Crack) -> np.ndarray:
    """Two pointers stand on the measured edges, and leave the crack between them clear."""
    at, width, normal = _widest_place(crack)
    along, side = normal[::-1] * (-1, 1), _side_px(width, shape)
    left, top = np.rint(at - side / 2).clip(0, np.array(shape[::-1]) - side).astype(int)
    pixels = read((slice(top, top + side), slice(left, left + side)))
    picture = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA if side > SIDE else cv2.INTER_LINEAR)
    centre = (at - (left, top) + 0.5) * SIDE / side - 0.5
    for outward in (normal, -normal):
        tip = centre + outward * width / 2 * SIDE / side
        pointer = np.array([tip, tip + 20 * outward + 6 * along, tip + 20 * outward - 6 * along])
        cv2.fillConvexPoly(picture, np.rint(pointer * 16).astype(np.int32), MARK, cv2.LINE_AA, 4)
    return picture
