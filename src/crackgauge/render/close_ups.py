"""The widest spots of a photo, side by side in one picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from crackgauge.photo.tiling import Window
from crackgauge.results import Crack, Inspection, PhotoInfo
from crackgauge.scale.mapping import to_surface
from crackgauge.sizes.width_at_point import normal_at

SIDE = 320
CLOSE_UP_CRACKS = 3
"""How many of a photo's widest cracks get a close-up and a width plot."""
MARK = 255, 0, 90


@dataclass(frozen=True, eq=False)
class Spot:
    at: np.ndarray
    width_px: float
    normal: np.ndarray
    """The direction across the crack."""

    @classmethod
    def widest_of(cls, crack: Crack) -> Self:
        segment = crack.widest_segment()
        index = segment.points.index(segment.max_width_at or segment.points[0])
        return cls(
            np.array(segment.points[index]), segment.widths_px[index], normal_at(np.array(segment.points), index)
        )

    def moved(self, homography: np.ndarray, zoom: float) -> Self:
        """In another picture, in which the crack looks `zoom` times as wide."""
        along = self.normal[::-1] * (-1, 1)
        line = to_surface(homography, np.array([self.at, self.at + along]))
        return type(self)(line[0], self.width_px * zoom, normal_at(line, 0))

    def side_px(self, shape: tuple[int, int]) -> int:
        """Of its close-up, in a photo of this shape."""
        return min(round(max(7 * self.width_px, 96)), *shape)


def draw_close_ups(read: Callable[[Window], np.ndarray], result: Inspection) -> np.ndarray:
    """`read` gives a part of the photo."""
    shape = result.photo.height, result.photo.width
    return np.hstack([draw_close_up(read, shape, Spot.widest_of(crack)) for crack in result.cracks[:CLOSE_UP_CRACKS]])


def close_up_side(photo: PhotoInfo, to_unit: np.ndarray, spot: Spot) -> float:
    """How much of the surface its close-up shows from left to right, by this homography."""
    start, end = to_surface(to_unit, spot.at + np.array([(-0.5, 0), (0.5, 0)]))
    return math.dist(start, end) * spot.side_px((photo.height, photo.width))


def draw_close_up(read: Callable[[Window], np.ndarray], shape: tuple[int, int], spot: Spot) -> np.ndarray:
    """Two pointers stand on the measured edges, and leave the crack between them clear."""
    along, side = spot.normal[::-1] * (-1, 1), spot.side_px(shape)
    left, top = np.rint(spot.at - side / 2).clip(0, np.array(shape[::-1]) - side).astype(int)
    pixels = read((slice(top, top + side), slice(left, left + side)))
    picture = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA if side > SIDE else cv2.INTER_LINEAR)
    centre = (spot.at - (left, top) + 0.5) * SIDE / side - 0.5
    for outward in (spot.normal, -spot.normal):
        tip = centre + outward * spot.width_px / 2 * SIDE / side
        pointer = np.array([tip, tip + 20 * outward + 6 * along, tip + 20 * outward - 6 * along])
        cv2.fillConvexPoly(picture, np.rint(pointer * 16).astype(np.int32), MARK, cv2.LINE_AA, 4)
    return picture
