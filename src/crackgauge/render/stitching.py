"""The photos of a surface as one picture."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from crackgauge.render.overlay import PREVIEW_SIDE
from crackgauge.surfaces.crack_map import Sheet
from crackgauge.surfaces.geometry import Shape, middle_of, resizing, shifting, shrunk, zoom_at

MOST_PIXELS, LONGEST_SIDE = 8e6, 24_000
_SEAM = 12  # the power of a photo's weight: a higher one gives narrower seams, and fewer cracks that show twice
_EVENING = 0.7  # the share of a difference in exposure that is taken out; all of it would drift along a strip
_GUTTER = 0.04


def stitch(sheet: Sheet, overview: Callable[[int], np.ndarray | None]) -> np.ndarray:
    """RGB, and white where no photo shows. At each place the closest photo shows, and of equal ones the nearest."""
    pixel_sizes = np.array(
        [zoom_at(*pair).item() for pair in zip(sheet.to_map, map(middle_of, sheet.shapes), strict=True)]
    )
    at_hand = max(
        min(PREVIEW_SIDE / max(shape), 1) / size for shape, size in zip(sheet.shapes, pixel_sizes, strict=True)
    )
    zoom = min(at_hand, math.sqrt(MOST_PIXELS / math.prod(sheet.shape)), LONGEST_SIDE / max(sheet.shape))
    height, width = (max(round(side * zoom), 1) for side in sheet.shape)
    picture, weights = np.full((height, width, 3), 255, np.uint8), np.zeros((height, width), np.float32)
    for index, frame in enumerate(sheet.frames):
        if (pixels := overview(index)) is None:
            continue
        shape = sheet.shapes[index]
        pixels = shrunk(pixels, zoom * pixel_sizes[index] * shape[1] / pixels.shape[1])
        left, top, *size = cv2.boundingRect((frame * zoom).clip(0, (width - 1, height - 1)).astype(np.float32))
        to_window = shifting(np.array([-left, -top])) @ resizing(sheet.shape, (height, width)) @ sheet.to_map[index]
        to_window = to_window @ resizing(pixels.shape[:2], shape)
        across, down = (np.minimum(ramp := (np.arange(side) + 0.5) / side, 1 - ramp) for side in pixels.shape[1::-1])
        nearness = (2 * np.sqrt(np.outer(down, across)) + 0.05) * np.median(pixel_sizes) / pixel_sizes[index]
        window = slice(top, top + size[1]), slice(left, left + size[0])
        _blend(
            picture[window],
            weights[window],
            cv2.warpPerspective(pixels, to_window, size, borderMode=cv2.BORDER_REPLICATE),
            cv2.pow(cv2.warpPerspective(nearness.astype(np.float32), to_window, size, flags=cv2.INTER_NEAREST), _SEAM),
        )
    return picture


def _blend(picture: np.ndarray, weights: np.ndarray, new: np.ndarray, new_weights: np.ndarray) -> None:
    """In place."""
    if (both := ((weights > 0) & (new_weights > 0)).view(np.uint8)).any():
        ratio = (sum(cv2.mean(picture, both)) + 1) / (sum(cv2.mean(new, both)) + 1)
        new = cv2.convertScaleAbs(new, alpha=ratio**_EVENING)
    weights += new_weights
    share = np.divide(new_weights, weights, out=np.zeros_like(weights), where=weights > 0)
    picture[:] = cv2.blendLinear(picture, new, 1 - share, share)


def folds(shape: Shape) -> int:
    """Into how many lengths a map is cut."""
    return int(math.sqrt(max(shape) / min(shape)) + 0.15)


def folded(picture: np.ndarray) -> np.ndarray:
    """A long strip in several lengths, one below or beside the other, so that it fills a page."""
    if upright := picture.shape[0] > picture.shape[1]:
        picture = picture.swapaxes(0, 1)
    breadth, length = picture.shape[:2]
    count = folds((breadth, length))
    piece, gutter = math.ceil(length / count), round(_GUTTER * breadth) + 2
    page = np.full((count * (breadth + gutter) - gutter, piece, 3), 255, np.uint8)
    for row in range(count):
        part = picture[:, row * piece : (row + 1) * piece]
        page[row * (breadth + gutter) :][:breadth, : part.shape[1]] = part
    return np.ascontiguousarray(page.swapaxes(0, 1)) if upright else page
