"""Comparing two photos patch by patch, once they lie roughly on each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import Shape, area_of, common_part, margins, resizing, shifting, shrunk, zoom_at
from crackgauge.surfaces.keypoints import Keypoints, evened

PATCH = 17
"""Its side, in pixels of the coarser of the two small copies."""
MOST_PATCHES, FEWEST_PATCHES = 500, 10
AGREEING = 0.47
"""The correlation from which two patches show the same thing. Unrelated ones reach 0.2, since each is moved to fit."""
_BLANK = 0.35  # grey levels of fine detail; a patch with less says nothing
_ONE_WAY = 0.12  # of its detail, across its main direction; a patch with less is a line, and fits any other line
_HIDDEN = 1 / 3  # of the other patch's detail; one with less is hidden by shadow, glare or a picture's blank border
_GRAIN = 0.3  # the share of the pixels, those farthest from any edge, that count as grain
_WORKING_SIDE = 500


@dataclass(frozen=True)
class SmallCopy:
    grey: np.ndarray
    photo_shape: Shape

    @classmethod
    def of(cls, keypoints: Keypoints) -> Self:
        return cls(keypoints.grey(), keypoints.shape)

    @property
    def from_photo(self) -> np.ndarray:
        return resizing(self.photo_shape, self.grey.shape)

    def shrunk(self, zoom: float) -> Self:
        return type(self)(shrunk(self.grey, zoom), self.photo_shape)


@dataclass(frozen=True)
class Agreement:
    first: np.ndarray
    """The centres of the patches that agree, in the first photo."""
    second: np.ndarray
    """Where each was found in the second."""
    share: float
    """Those patches, as a share of all in the overlap."""
    plain_share: float
    """How many agree among the plainer half of the patches that have something to compare. Print is not plain."""
    grain: float
    """The correlation between the edges in the patches that agree. That of a repeated pattern is zero."""
    repetition: Callable[[], float]
    """How well the photos agree at their best other shift, as a share of how well at this one. It takes a while."""
    pixel: float
    """The size of the pixels that were compared, in those of the second photo."""


def compare(first: SmallCopy, second: SmallCopy, homography: np.ndarray) -> Agreement | None:
    """None where too few patches agree."""
    common = common_part(homography, first.photo_shape, second.photo_shape)
    if (side := np.sqrt(area_of(to_surface(first.from_photo, common)))) < PATCH:
        return None
    # Both at the resolution of the coarser one, and no finer than it takes.
    middle = common.mean(axis=0, keepdims=True)
    finer = (zoom_at(second.from_photo @ homography, middle) / zoom_at(first.from_photo, middle)).item()
    zoom = min(finer, 1, _WORKING_SIDE / side)
    first, second = first.shrunk(zoom), second.shrunk(zoom / finer)
    left, top, width, height = cv2.boundingRect(to_surface(first.from_photo, common).clip(min=0).astype(np.float32))
    one = first.grey[top : top + height, left : left + width]
    to_first = np.linalg.inv(first.from_photo) @ shifting(np.array([left, top]))
    to_other = second.from_photo @ homography @ to_first
    centres = _grid(one.shape, max(zoom * side / np.sqrt(MOST_PATCHES), PATCH / 2))
    centres = centres[margins(to_other, centres, second.grey.shape) > PATCH / 2]
    if len(centres) < FEWEST_PATCHES:
        return None
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    other = cv2.warpPerspective(second.grey, to_other, one.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    found = cv2.calcOpticalFlowPyrLK(evened(one), evened(other), centres, None, winSize=(PATCH, PATCH), maxLevel=2)[0]
    one, other = _detail(one), _detail(other)
    ours, theirs = _cut(one, centres), _cut(other, found)
    fainter, stronger = np.sort([np.sqrt(_mean_product(each, each)) for each in (ours, theirs)], axis=0)
    telling = (stronger > _BLANK) & (fainter > _HIDDEN * stronger) & (_has_corners(ours) | _has_corners(theirs))
    alike = _mean_product(ours, theirs) > AGREEING * fainter * stronger
    agreeing = telling & alike
    if agreeing.sum() < FEWEST_PATCHES:
        return None
    return Agreement(
        first=to_surface(to_first, centres[agreeing]),
        second=to_surface(homography @ to_first, found[agreeing]),
        share=agreeing.mean(),
        plain_share=agreeing[telling & (stronger <= np.median(stronger[telling]))].mean(),
        grain=_grain_correlation(ours[alike], theirs[alike]),
        repetition=lambda: _best_elsewhere(one, other, centres) / max(np.sign(ours * theirs).mean(), 1e-6),
        pixel=zoom_at(np.linalg.inv(second.from_photo), middle).item(),
    )


def _grid(shape: Shape, step: float) -> np.ndarray:
    across, down = (np.arange(PATCH // 2, side - PATCH // 2, step).round() for side in shape[::-1])
    return np.stack(np.meshgrid(across, down), axis=-1, dtype=np.float32).reshape(-1, 2)


def _detail(grey: np.ndarray) -> np.ndarray:
    levels = grey.astype(np.float32)
    return cv2.GaussianBlur(levels, (5, 5), 0.9) - cv2.GaussianBlur(levels, (11, 11), 2.2)


def _cut(picture: np.ndarray, centres: np.ndarray) -> np.ndarray:
    offsets = np.mgrid[:PATCH, :PATCH].T.astype(np.float32) - PATCH // 2
    places = (centres[:, None, None] + offsets).reshape(-1, PATCH, 2)
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR).reshape(-1, PATCH, PATCH)


def _mean_product(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return np.einsum("nyx,nyx->n", ours, theirs) / ours[0].size


def _has_corners(patches: np.ndarray) -> np.ndarray:
    down, right = np.gradient(patches, axis=(1, 2))
    xx, yy, xy = _mean_product(right, right), _mean_product(down, down), _mean_product(right, down)
    return (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy) > _ONE_WAY * (xx + yy)


def _best_elsewhere(one: np.ndarray, other: np.ndarray, centres: np.ndarray) -> float:
    """The highest correlation of the signs at any shift of more than half a patch and less than a third of the side."""
    inside = cv2.fillConvexPoly(np.zeros_like(one), cv2.convexHull(centres.astype(np.int32)), 1)
    one, other = np.sign(one) * inside, np.sign(other) * inside
    reach, size = np.array(one.shape) // 3, [cv2.getOptimalDFTSize(side * 4 // 3) for side in one.shape]
    sums, counts = _correlated(one, other, size), _correlated(inside, inside, size)
    down, right = (np.minimum(np.arange(side), side - np.arange(side)) for side in size)
    shifts = (down[:, None] <= reach[0]) & (right <= reach[1]) & (np.maximum(down[:, None], right) > PATCH // 2)
    shifts &= counts > counts[0, 0] / 2
    return float((sums[shifts] / counts[shifts]).max(initial=0))


def _correlated(one: np.ndarray, other: np.ndarray, size: list[int]) -> np.ndarray:
    """At every shift."""
    padding = [(0, full - own) for full, own in zip(size, one.shape, strict=True)]
    spectrum = cv2.mulSpectrums(cv2.dft(np.pad(one, padding)), cv2.dft(np.pad(other, padding)), 0, conjB=True)
    return cv2.idft(spectrum, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)


def _grain_correlation(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Of the signs, so that every pixel has one vote."""
    ours, theirs = ours.reshape(-1, PATCH), theirs.reshape(-1, PATCH)
    strongest_nearby = cv2.dilate(np.abs(ours) + np.abs(theirs), np.ones((7, 7), np.uint8))
    grain = strongest_nearby <= np.quantile(strongest_nearby, _GRAIN)
    return float(np.mean(np.sign(ours[grain] * theirs[grain])))
