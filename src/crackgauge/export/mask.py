"""The reported cracks as a mask, drawn from their centre lines and measured widths."""

import cv2
import numpy as np

from crackgauge.results import Inspection, Segment

SHIFT = 4  # OpenCV draws at sixteenths of a pixel


def fixed_point(points: np.ndarray) -> np.ndarray:
    return np.rint(points * 2**SHIFT).astype(np.int32)


def banks(points: np.ndarray, half_widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two lines that run beside a centre line at these distances."""
    index, reach = np.arange(len(points)), 1 + (half_widths / 3).astype(int)
    along = points[np.minimum(index + reach, len(points) - 1)] - points[np.maximum(index - reach, 0)]
    offsets = along[:, ::-1] * (1, -1) * (half_widths / np.maximum(np.hypot(*along.T), 1e-9))[:, None]
    return points + offsets, points - offsets


def draw_mask(result: Inspection) -> np.ndarray:
    """White on black, unbroken and one pixel wide at least."""
    mask = np.zeros((result.photo.height, result.photo.width), np.uint8)
    for segment in (segment for crack in result.cracks for segment in crack.segments):
        draw_segment(mask, segment, 255)
    return mask


def draw_segment(picture: np.ndarray, segment: Segment, colour: int | tuple[int, int, int], thinnest: int = 1) -> None:
    points, widths = np.array(segment.points), np.array(segment.widths_px)
    cv2.polylines(picture, [np.rint(points).astype(np.int32)], False, colour, thinnest)
    # OpenCV fills a polygon with its outline, which adds about a pixel.
    left, right = map(fixed_point, banks(points, (widths - 0.9).clip(min=0) / 2))
    quads = np.stack([left[:-1], left[1:], right[1:], right[:-1]], axis=1)
    for quad in quads[np.maximum(widths[:-1], widths[1:]) > 1.2]:
        cv2.fillConvexPoly(picture, quad, colour, shift=SHIFT)


def encode_png(mask: np.ndarray) -> bytes:
    return cv2.imencode(".png", mask, [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE])[1].tobytes()
