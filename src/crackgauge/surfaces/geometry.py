"""Homographies between pictures. Pixel centres lie on whole numbers."""

import math

import cv2
import numpy as np

from crackgauge.scale.mapping import area_per_pixel, depths, to_surface

Shape = tuple[int, int]
"""Height and width."""
STEEPEST = 0.2
"""The least ratio of the distances to the nearest and the farthest corner of a picture that can be measured."""


def resizing(old: Shape, new: Shape) -> np.ndarray:
    """From the pixels of a picture to those of its resized copy."""
    y, x = np.divide(new, old)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def shifting(offset: np.ndarray) -> np.ndarray:
    return np.array([[1, 0, offset[0]], [0, 1, offset[1]], [0, 0, 1]], float)


def shrunk(pixels: np.ndarray, zoom: float) -> np.ndarray:
    """As it is where `zoom` is 1 or more."""
    height, width = (max(round(side * zoom), 1) for side in pixels.shape[:2])
    while pixels.shape[0] >= 2 * height and pixels.shape[1] >= 2 * width and not np.mod(pixels.shape[:2], 2).any():
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)  # by far the quickest step
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA) if zoom < 1 else pixels


def corners_of(shape: Shape) -> np.ndarray:
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * shape[::-1] - 0.5


def zoom_at(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.sqrt(area_per_pixel(homography, points))


def facing(homography: np.ndarray) -> np.ndarray:
    """The same mapping, scaled so that depths are positive where it does not mirror: on this side of the horizon."""
    return homography / np.cbrt(np.linalg.det(homography))


def margins(homography: np.ndarray, points: np.ndarray, shape: Shape) -> np.ndarray:
    """How far inside a picture each point lands, in its pixels; negative outside, and beyond the horizon."""
    homography = facing(homography)
    with np.errstate(divide="ignore", invalid="ignore"):
        landed = to_surface(homography, points) + 0.5
    return np.where(depths(homography, points) > 0, np.minimum(landed, shape[::-1] - landed).min(axis=1), -np.inf)


def is_steep(homography: np.ndarray, shape: Shape) -> bool:
    distances = depths(homography, corners_of(shape)) / depths(homography, middle_of(shape))
    return not distances.min() > STEEPEST * distances.max()


def common_part(homography: np.ndarray, first: Shape, second: Shape) -> np.ndarray:
    """The convex polygon of the first picture that lands in the second."""
    return clipped(corners_of(first), homography, second)


def clipped(polygon: np.ndarray, homography: np.ndarray, shape: Shape) -> np.ndarray:
    """The part of a polygon that lands in a picture; without corners if none does."""
    x, y, depth = facing(homography)
    right, bottom = corners_of(shape)[2]
    for side in (x + depth / 2, y + depth / 2, right * depth - x, bottom * depth - y):
        inside, kept = polygon @ side[:2] + side[2], []
        for this in range(len(polygon)):
            before = this - 1
            if (inside[before] > 0) != (inside[this] > 0):
                share = inside[before] / (inside[before] - inside[this])
                kept.append(polygon[before] + share * (polygon[this] - polygon[before]))
            if inside[this] > 0:
                kept.append(polygon[this])
        polygon = np.reshape(kept, (-1, 2))
    return polygon


def area_of(points: np.ndarray) -> float:
    """Of their convex hull."""
    return cv2.contourArea(cv2.convexHull(points.astype(np.float32))) if len(points) > 2 else 0.0


def middle_of(shape: Shape) -> np.ndarray:
    """As an array of one point."""
    return corners_of(shape).mean(axis=0, keepdims=True)


def side_of(shape: Shape) -> float:
    """Of a square as large as the picture."""
    return math.sqrt(shape[0] * shape[1])


def straightened(homography: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The mapping without perspective that agrees with the homography around one point."""
    landed = to_surface(homography, at)
    linear = (homography[:2, :2] - landed.T * homography[2, :2]) / depths(homography, at)
    return np.vstack([np.hstack([linear, landed.T - linear @ at.T]), (0, 0, 1)])
