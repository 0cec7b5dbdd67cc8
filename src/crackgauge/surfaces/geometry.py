"""Homographies between pictures. Pixel centres lie on whole numbers."""

import cv2
import numpy as np

from crackgauge.scale.mapping import area_per_pixel, depths, to_surface

Shape = tuple[int, int]
"""Height and width."""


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


def common_part(homography: np.ndarray, first: Shape, second: Shape) -> np.ndarray:
    """The convex polygon of the first picture that lands in the second; without corners if none does."""
    (x, y, depth), polygon = facing(homography), corners_of(first)
    right, bottom = corners_of(second)[2]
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
