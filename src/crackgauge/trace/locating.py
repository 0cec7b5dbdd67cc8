"""Where the cracks are: the skeleton of what a detector finds or a mask shows, one piece of the picture at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crackgauge.detect.detector import Detector
from crackgauge.photo.levels import near_gaps
from crackgauge.photo.mask_pieces import MaskSource, mask_pieces
from crackgauge.photo.picture import Picture
from crackgauge.photo.read import Photo
from crackgauge.photo.tiling import Window
from crackgauge.trace.evidence import followed
from crackgauge.trace.skeleton_pixels import SkeletonPixels


@dataclass(frozen=True)
class Located:
    skeleton: SkeletonPixels
    blank_px: int
    mask: np.ndarray
    """Of the last piece: the whole mask, unless the picture is a mosaic."""
    cracked_tiles: list[Window]
    """Of the last piece, where the detector classifies tiles."""


def locate(picture: Picture, finder: Detector | MaskSource) -> Located:
    """Nothing is found where the picture is blank."""
    skeletons, blank_px = [], 0
    finders: Iterator[Detector | np.ndarray] = (
        (finder for _ in picture.tiles) if isinstance(finder, Detector) else mask_pieces(finder, picture)
    )
    for (tile, piece), own_finder in zip(picture.pieces(), finders, strict=True):
        skeleton, mask, cracked_tiles = _locate_in(piece, own_finder)
        skeletons.append((tile, skeleton))
        blank_px += 0 if piece.blank is None else int(np.count_nonzero(piece.blank[tile.core_in_window]))
    return Located(SkeletonPixels.joined(skeletons), blank_px, mask, cracked_tiles)


def _locate_in(piece: Photo, finder: Detector | np.ndarray) -> tuple[SkeletonPixels, np.ndarray, list[Window]]:
    probability, threshold, cracked_tiles = None, 0.0, list[Window]()
    if isinstance(finder, np.ndarray):
        mask = finder
    elif piece.blank is not None and piece.blank.all():
        mask = np.zeros(piece.shape, bool)
    else:
        (probability, cracked_tiles), threshold = finder.locate(piece.pixels), finder.info.threshold
        mask = followed(probability, finder.info)
    if piece.blank is not None:
        mask = mask & ~near_gaps(piece.blank)
    return SkeletonPixels.of(mask, probability, threshold), mask, cracked_tiles
