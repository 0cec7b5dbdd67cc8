"""Where the cracks are: the skeleton of what a detector finds or a mask shows, in a photo or in a mosaic."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from crackgauge.detect.detector import Detector
from crackgauge.errors import PhotoError
from crackgauge.photo.levels import near_gaps
from crackgauge.photo.masks import fit_mask, read_mask
from crackgauge.photo.picture import Picture
from crackgauge.photo.read import MAX_PIXELS, Photo
from crackgauge.photo.sampling import Grey
from crackgauge.trace.evidence import FOLLOWED
from crackgauge.trace.skeleton_pixels import SkeletonPixels

if TYPE_CHECKING:
    from crackgauge.photo.mosaic import Mosaic

MaskSource = str | os.PathLike[str] | np.ndarray


@dataclass(frozen=True)
class Found:
    skeleton_pixels: SkeletonPixels
    blank_px: int
    mask: np.ndarray | None
    """None for a mosaic."""


def locate(photo: Picture, finder: Detector | MaskSource, covered: list[np.ndarray]) -> Found:
    """Nothing is found inside the `covered` polygons, nor where the picture is blank."""
    return _find(photo, finder, covered) if isinstance(photo, Photo) else _find_in_pieces(photo, finder)


def _find(photo: Photo, finder: Detector | MaskSource, covered: list[np.ndarray]) -> Found:
    blank_px, probability = 0 if photo.blank is None else int(np.count_nonzero(photo.blank)), None
    if blank_px == photo.grey.size:
        mask = np.zeros(photo.shape, bool)
    elif isinstance(finder, Detector):
        probability = finder.probability(photo.pixels)
        mask = probability > int(255 * FOLLOWED * finder.info.threshold)
    else:
        mask = fit_mask(_mask_array(finder), photo)
    for polygon in covered:
        cv2.fillConvexPoly(mask.view(np.uint8), polygon.clip(-(2**20), 2**20).astype(np.int32), 0)
    if photo.blank is not None:
        mask &= ~near_gaps(photo.blank)
    return Found(SkeletonPixels.of(mask, probability), blank_px, mask)


def _find_in_pieces(mosaic: "Mosaic", finder: Detector | MaskSource) -> Found:
    pieces, blank_px = [], 0
    for (tile, photo), own_finder in zip(mosaic.pieces(), _finders(mosaic, finder), strict=True):
        pieces.append((tile, _find(photo, own_finder, []).skeleton_pixels))
        blank_px += 0 if photo.blank is None else int(np.count_nonzero(photo.blank[tile.core_in_window]))
    return Found(SkeletonPixels.joined(pieces), blank_px, None)


def _finders(mosaic: "Mosaic", finder: Detector | MaskSource) -> Iterator[Detector | np.ndarray]:
    """For each piece of the mosaic, the detector or that piece of the mask."""
    if isinstance(finder, Detector):
        yield from (finder for _ in mosaic.tiles)
        return
    with ExitStack() as stack:
        if isinstance(finder, np.ndarray) or mosaic.shape[0] * mosaic.shape[1] <= MAX_PIXELS:
            mask: Grey = _mask_array(finder)
        else:
            mask = stack.enter_context(closing(type(mosaic)(Path(finder)))).as_mask()
        if mask.shape != mosaic.shape:
            raise PhotoError("a mosaic's mask must have the mosaic's size")
        yield from (mask[tile.window] for tile in mosaic.tiles)


def _mask_array(mask: MaskSource) -> np.ndarray:
    if not isinstance(mask, np.ndarray):
        return read_mask(Path(mask))
    if mask.ndim != 2 or not mask.size:
        raise PhotoError(f"a mask is an array of height x width, not of shape {mask.shape}")
    return mask > mask.max() / 2
