"""Whether a photo could show a crack: its focus, shake and exposure."""

from dataclasses import dataclass

import cv2
import numpy as np

from crackgauge.photo.picture import Picture

SMALLEST_SIDE = 32
BLACK, WHITE, MOST_CLIPPED = 12, 252, 0.6
"""A photo with more than this share of its surface at or beyond either level shows too little of it."""
MOST_BLUR, MOST_SHAKE = 2.25, 2.05
"""Standard deviations in pixels. Beyond them, hairlines vanish and thin cracks read too wide."""
_ONE_WAY = 1.4  # shake blurs one direction so many times as much as another
_PATCH, _GRID, _THUMBNAIL = 80, 7, 448
_FINE, _COARSE = 1.7, 3.5  # the two scales at which edges are compared
_ANGLES = np.arange(16) * np.pi / 16
_DIRECTIONS = np.column_stack([np.cos(_ANGLES) ** 2, np.sin(2 * _ANGLES), np.sin(_ANGLES) ** 2])
_FAINTEST, _OVER_NOISE = 0.018, 8  # in grey levels over pixels squared; as a multiple of the noise's energy
_ALONG_A_LINE = 0.03  # of the strongest direction: a straight edge looks the same when shaken along itself
_NOISE_GAIN = 0.12  # from white noise's mean deviation within 3 x 3 pixels, squared, to its energy at scale 1
_SHARPER_SHARE = 0.2  # of the patches: a blurred background is no fault, and a sharp time stamp no excuse
_FEWEST_EDGES = 3  # patches; fewer say nothing of the photo
_FEWEST_SHAKEN = 6  # patches; a single soft shadow beside a sharp crack is no shake


@dataclass(frozen=True)
class Quality:
    blur_px: float
    """The standard deviation of the blur; 0 where the photo has no edge to tell."""
    fault: str
    """Why it is not fit to measure; empty if it is."""


def assess(photo: Picture) -> Quality:
    if min(photo.shape) < SMALLEST_SIDE:
        return Quality(0, "too small")
    step = max(max(photo.overview.shape) // _THUMBNAIL, 1)
    small = cv2.cvtColor(np.ascontiguousarray(photo.overview[::step, ::step]), cv2.COLOR_RGB2GRAY)
    # The overview shows what is blank in white.
    surface, blank = small.size * (1 - photo.blank_share), small.size * photo.blank_share
    if np.count_nonzero(small <= BLACK) > MOST_CLIPPED * surface:
        return Quality(0, "too dark")
    if np.count_nonzero(small >= WHITE) - blank > MOST_CLIPPED * surface:
        return Quality(0, "overexposed")
    blurs, contrasts = np.array([_blur_by_direction(patch) for patch in _patches(photo, small)]).transpose(1, 2, 0)
    seen = np.count_nonzero(contrasts, axis=1)
    if seen.max() < min(_FEWEST_EDGES, contrasts.shape[1]):
        return Quality(0, "")
    # Strong edges count most: on smooth paint, the faint mottling is soft by itself.
    by_direction = np.quantile(
        blurs[seen > 0], _SHARPER_SHARE, axis=1, weights=contrasts[seen > 0], method="inverted_cdf"
    )
    contrast, seen = contrasts[seen > 0].sum(axis=1), seen[seen > 0]
    sharpest = np.where(seen >= seen.max() / 3, by_direction, np.inf).argmin()
    blur = float(by_direction[sharpest])
    shake = by_direction[(seen >= _FEWEST_SHAKEN) & (contrast < contrast[sharpest])].max(initial=0)  # it fades too
    if blur <= MOST_BLUR and shake > max(MOST_SHAKE, _ONE_WAY * blur):
        return Quality(round(float(shake), 2), "shaken")
    return Quality(round(blur, 2), "out of focus" * (blur > MOST_BLUR))


def _patches(photo: Picture, small: np.ndarray) -> list[np.ndarray]:
    """In each cell of a grid, the place with the most detail."""
    detail = cv2.blur(cv2.absdiff(cv2.blur(small, (3, 3)), cv2.blur(small, (9, 9))), (3, 3))
    shape, patches = np.array(photo.shape), []
    cells = np.minimum((shape // _PATCH).clip(1, _GRID), small.shape)
    rows, columns = (
        np.linspace(0, side, count + 1).astype(int) for side, count in zip(small.shape, cells, strict=True)
    )
    for row, column in np.ndindex(*cells):
        cell = detail[rows[row] : rows[row + 1], columns[column] : columns[column + 1]]
        place = np.add(np.unravel_index(cell.argmax(), cell.shape), (rows[row], columns[column])) * shape / small.shape
        top, left = (place - _PATCH / 2).clip(0, (shape - _PATCH).clip(min=0)).astype(int).tolist()
        patches.append(photo.grey[top : min(top + _PATCH, shape[0]), left : min(left + _PATCH, shape[1])])
    return patches


def _blur_by_direction(patch: np.ndarray) -> np.ndarray:
    """The blur in each direction, and the contrast that it rests on; 0 where nothing changes that way.

    Further blur flattens a sharp edge much, and a soft one little.
    """
    levels = patch.astype(np.float32)
    noise = float(np.abs(levels - cv2.blur(levels, (3, 3))).mean()) ** 2 * _NOISE_GAIN
    fine, coarse = (_curvature_energy(levels, sigma) - noise / sigma**6 for sigma in (_FINE, _COARSE))
    # Under a blur b, that energy at scale s falls with a power of b^2 + s^2: 1.5 across an edge, 2.5 across a line.
    ratio = np.sqrt((fine / np.maximum(coarse, 1e-12)).clip(min=1.2))
    blur = np.sqrt(((_COARSE**2 - ratio * _FINE**2) / (ratio - 1)).clip(min=0))
    least = max(_FAINTEST**2, _OVER_NOISE * noise / _COARSE**6, _ALONG_A_LINE * coarse.max())
    return np.array([blur, np.sqrt(coarse.clip(min=0)) * (coarse > least)])


def _curvature_energy(levels: np.ndarray, sigma: float) -> np.ndarray:
    """The mean square of the second derivative in each direction."""
    smooth = cv2.GaussianBlur(levels, (0, 0), sigma)
    bends = np.array([cv2.Sobel(smooth, -1, x, 2 - x, ksize=3, scale=0.25)[8:-8, 8:-8] for x in (2, 1, 0)]).reshape(
        3, -1
    )
    bends -= bends.mean(axis=1, keepdims=True)
    return (_DIRECTIONS @ (bends @ bends.T) * _DIRECTIONS).sum(axis=1) / (bends.shape[1] - 1)
