"""A surface's fine texture without its lighting, and finding one piece of it again."""

import cv2
import numpy as np

from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import Shape, common_part, corners_of, shifting, zoom_at

FINE, COARSE = 1.0, 3.0
"""The Gaussians of the band-pass. Finer is mostly noise; coarser lets a crack's darkness leak into its sides."""
FILTER_REACH = 9
_BLACK = 8  # grey levels that are added before the logarithm, which would blow up the noise of shadows
_STRONGEST = 4  # standard deviations; pores and paint count no more, since their look changes with the light
_MAD_TO_SIGMA = 1.4826
_PEAK_RADIUS = 3


def spread(deviations: np.ndarray) -> float:
    """The standard deviation about zero, unmoved by outliers."""
    return _MAD_TO_SIGMA * float(np.median(np.abs(deviations)))


def patch_at(origin: np.ndarray, step: float = 1) -> np.ndarray:
    """The homography from the samples of a patch to the pixels of its picture."""
    return shifting(origin) @ np.diag([step, step, 1])


def resampled(picture: np.ndarray, to_picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A patch of this width and height, whose pixels `to_picture` places. Beyond the picture, its edge is repeated."""
    corners = to_surface(to_picture, corners_of(size[::-1]))
    zoom, limit = zoom_at(to_picture, np.array([size]) / 2).item(), np.array(picture.shape[1::-1])
    low = (corners.min(axis=0) - 2 * zoom - 2).clip(0, limit - 1).astype(int)
    high = (corners.max(axis=0) + 2 * zoom + 3).clip(low + 1, limit).astype(int)
    piece, to_piece = picture[slice(low[1], high[1]), slice(low[0], high[0])], shifting(-low) @ to_picture
    if (shrink := min(int(zoom), *piece.shape[:2])) > 1:
        rows, columns = (side // shrink for side in piece.shape[:2])
        piece = cv2.resize(piece[: rows * shrink, : columns * shrink], (columns, rows), interpolation=cv2.INTER_AREA)
        to_piece = patch_at(np.full(2, 0.5 / shrink - 0.5), 1 / shrink) @ to_piece
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(piece.astype(np.float32), to_piece, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def shown_part(picture: Shape, to_picture: np.ndarray, patch: Shape) -> np.ndarray:
    """1 where the patch lies in the picture, else 0."""
    corners = common_part(to_picture, patch, picture).round().astype(np.int32)
    return cv2.fillPoly(np.zeros(patch, np.uint8), [corners], 1) if len(corners) else np.zeros(patch, np.uint8)


def band_passed(levels: np.ndarray) -> np.ndarray:
    """Light multiplies, so in the logarithm it is a smooth term that the filter takes out."""
    logarithm = cv2.log(levels + _BLACK)
    return cv2.GaussianBlur(logarithm, (0, 0), FINE) - cv2.GaussianBlur(logarithm, (2 * FILTER_REACH + 1,) * 2, COARSE)


def texture_of(levels: np.ndarray) -> np.ndarray:
    """Band-passed, with about the same contrast in any photo."""
    detail = band_passed(levels)
    sample = detail[::3, ::3]
    sample = sample[np.abs(sample) > 1e-5]  # not what is burnt out, or beyond the picture's edge
    return np.tanh(detail / (_STRONGEST * spread(sample))) if sample.size else np.zeros_like(detail)


def best_match(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """From the middle of a map of correlations to its peak; and how high the next peak is, as a share of that."""
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best <= 0 or not (0 < x < scores.shape[1] - 1 and 0 < y < scores.shape[0] - 1):
        return np.zeros(2), 1
    around = np.array([scores[y, x - 1 : x + 2], scores[y - 1 : y + 2, x]])
    between = (around[:, 2] - around[:, 0]) / np.maximum(2 * (2 * best - around[:, 0] - around[:, 2]), 1e-9)
    others = cv2.circle(scores.copy(), (x, y), _PEAK_RADIUS, 0, cv2.FILLED)
    return np.add((x, y), between) - (np.array(scores.shape[::-1]) - 1) / 2, float(others.max() / best)
