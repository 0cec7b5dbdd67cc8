"""The widest spots of a photo, side by side in one picture."""

from collections.abc import Callable

import cv2
import numpy as np

from crackgauge.photo.tiling import Window
from crackgauge.results import Crack, Inspection
from crackgauge.sizes.width_at_point import normal_at

SIDE = 320
CLOSE_UP_CRACKS = 3
"""How many of a photo's widest cracks get a close-up and a width plot."""
_MARK = 255, 0, 90


def draw_close_ups(read: Callable[[Window], np.ndarray], result: Inspection) -> np.ndarray:
    """`read` gives a part of the photo."""
    shape = result.photo.height, result.photo.width
    return np.hstack([_close_up(read, shape, crack) for crack in result.cracks[:CLOSE_UP_CRACKS]])


def _close_up(read: Callable[[Window], np.ndarray], shape: tuple[int, int], crack: Crack) -> np.ndarray:
    """Two pointers stand on the measured edges, and leave the crack between them clear."""
    segment = max(crack.segments, key=lambda segment: segment.max_width)
    index = segment.points.index(segment.max_width_at or segment.points[0])
    at, width = np.array(segment.points[index]), segment.widths_px[index]
    normal = normal_at(np.array(segment.points), index)
    along = normal[::-1] * (-1, 1)
    side = min(round(max(7 * width, 96)), *shape)
    left, top = np.rint(at - side / 2).clip(0, np.array(shape[::-1]) - side).astype(int)
    pixels = read((slice(top, top + side), slice(left, left + side)))
    picture = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA if side > SIDE else cv2.INTER_LINEAR)
    centre = (at - (left, top) + 0.5) * SIDE / side - 0.5
    for outward in (normal, -normal):
        tip = centre + outward * width / 2 * SIDE / side
        pointer = np.array([tip, tip + 20 * outward + 6 * along, tip + 20 * outward - 6 * along])
        cv2.fillConvexPoly(picture, np.rint(pointer * 16).astype(np.int32), _MARK, cv2.LINE_AA, 4)
    return picture
