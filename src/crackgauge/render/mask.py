"""The reported cracks as a mask, drawn from their centre lines and measured widths."""

from pathlib import Path

import cv2
import numpy as np

from crackgauge.gauge.segments import PixelSegment
from crackgauge.photo.tiling import Window
from crackgauge.results import Inspection, PhotoInfo, Segment
from crackgauge.storage.files import replacing

SHIFT = 4  # OpenCV draws at sixteenths of a pixel
_CORNER = np.zeros(2, int)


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


def draw_segment(
    picture: np.ndarray,
    segment: Segment,
    colour: int | tuple[int, int, int],
    thinnest: int = 1,
    origin: np.ndarray = _CORNER,
) -> None:
    """`origin` is where the picture begins in the photo."""
    stored = PixelSegment.of(segment)
    points, widths = stored.points, stored.widths_px
    cv2.polylines(picture, [(np.rint(points) - origin).astype(np.int32)], False, colour, thinnest)
    # OpenCV fills a polygon with its outline, which adds about a pixel.
    left, right = (fixed_point(bank - origin) for bank in banks(points, (widths - 0.9).clip(min=0) / 2))
    quads = np.stack([left[:-1], left[1:], right[1:], right[:-1]], axis=1)
    for quad in quads[np.maximum(widths[:-1], widths[1:]) > 1.2]:
        cv2.fillConvexPoly(picture, quad, colour, cv2.LINE_8, SHIFT)


def _box(segment: Segment, photo: PhotoInfo) -> np.ndarray:
    """The first x, y that it may cover, and the one after the last."""
    points, margin = PixelSegment.of(segment).points, max(segment.widths_px) / 2 + 2
    box = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin + 1])
    return box.clip(0, (photo.width, photo.height)).astype(int)


def patch(segment: Segment, photo: PhotoInfo) -> tuple[np.ndarray, np.ndarray]:
    """A segment's part of the mask, as 0 and 1, and the x, y at which that begins."""
    origin, end = _box(segment, photo)
    mask = np.zeros((end - origin)[::-1], np.uint8)
    draw_segment(mask, segment, 1, origin=origin)
    return origin, mask


def write_tiled_mask(result: Inspection, path: Path) -> None:
    """A mosaic's mask, with the mosaic's georeference."""
    from crackgauge.photo.mosaic import write_tiled

    photo, segments = result.photo, [segment for crack in result.cracks for segment in crack.segments]
    boxes = np.reshape([_box(segment, photo) for segment in segments], (-1, 2, 2))

    def drawn(window: Window) -> np.ndarray:
        origin, end = np.array([(side.start, side.stop) for side in window[::-1]]).T
        mask = np.zeros((end - origin)[::-1], np.uint8)
        for index in np.flatnonzero(((boxes[:, 0] < end) & (boxes[:, 1] > origin)).all(axis=1)):
            draw_segment(mask, segments[index], 255, origin=origin)
        return mask

    with replacing(path) as scratch:
        write_tiled(scratch, (photo.height, photo.width), photo.georeference, drawn)


def encode_png(mask: np.ndarray) -> bytes:
    return cv2.imencode(".png", mask, [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE])[1].tobytes()
