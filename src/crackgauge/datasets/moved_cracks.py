"""A photo in which a crack has opened or slid by a known amount."""

import cv2
import numpy as np

_GAP_LIGHT = 0.2  # the share of the surface's brightness that is left in the gap


def cut_open(
    pixels: np.ndarray, course: np.ndarray, opening: float, sliding: float = 0, counted: np.ndarray | None = None
) -> np.ndarray:
    """Cut a photo from top to bottom, at the x that `course` gives for each row, and move its right part.

    `opening` is across the course's overall direction in the `counted` rows, and `sliding` is along it, downwards.
    """
    rows, (height, width) = np.arange(len(course)), pixels.shape[:2]
    along = np.array([np.average(np.gradient(course), weights=counted), 1])
    along /= np.hypot(*along)
    right, down = opening * along[::-1] * (1, -1) + sliding * along
    levels, shift = np.atleast_3d(pixels).astype(np.float32), np.array([[1, 0, right], [0, 1, down]])
    moved = cv2.warpAffine(levels, shift, (width, height), flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)
    columns = np.arange(width, dtype=np.float32)[:, None]
    stays = (course[:, None, None] - columns + 0.5).clip(0, 1).astype(np.float32)
    moves = (columns - (np.interp(rows - down, rows, course) + right)[:, None, None] + 0.5).clip(0, 1 - stays)
    gap = _GAP_LIGHT * np.array(cv2.mean(levels)[: levels.shape[2]], np.float32)
    cut = stays * levels + moves * np.atleast_3d(moved) + (1 - stays - moves) * gap
    return cut.clip(0, 255).round().astype(np.uint8).reshape(pixels.shape)
