"""The crack's pixels in the cracked tiles: the darkest cluster of each tile's grey levels, cleaned by shape."""

from collections.abc import Sequence

import cv2
import numpy as np

from crackgauge.detect.cin_kmeans.swarm import LEVELS, Histograms, davies_bouldin, swarm_kmeans
from crackgauge.photo.tiling import Window

CLUSTERS = range(2, 8)
CONVERGED = 0.05
"""More clusters are tried until the Davies-Bouldin index changes by less than this share."""
MOST_CRACK = 0.08
"""A darkest cluster with more of the tile than this is surface, and is divided further."""
SURFACE = 160
"""The grey level that the surface is brought to."""
SHORTEST, SLENDER = 30, 8
_SHRINK, _SURFACE_WINDOW = 8, 17


def crack_pixels(grey: np.ndarray, tiles: Sequence[Window]) -> np.ndarray:
    if not tiles:
        return np.zeros(grey.shape, bool)
    flat = flattened(grey)
    counts = np.array([cv2.calcHist([flat[tile]], [0], None, [LEVELS], [0, LEVELS]).ravel() for tile in tiles], float)
    limits = np.zeros_like(grey)
    # Where tiles overlap, the most generous decides.
    for limit, tile in sorted(zip(darkest_limits(Histograms(counts)), tiles, strict=True), key=lambda pair: pair[0]):
        limits[tile] = limit
    return cleaned(flat < limits)


def flattened(grey: np.ndarray) -> np.ndarray:
    """Grey levels relative to the surface around them. Otherwise the darkest cluster is a shadow or a stain."""
    small = cv2.resize(grey, [-(-side // _SHRINK) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    surface = cv2.resize(cv2.medianBlur(small, _SURFACE_WINDOW).clip(min=1), grey.shape[::-1])
    return cv2.divide(cv2.GaussianBlur(grey, (0, 0), 1.2), surface, scale=SURFACE)


def darkest_limits(histograms: Histograms) -> np.ndarray:
    """For each histogram, the grey level below which its darkest cluster lies; 0 where none stands out."""
    rows = np.arange(len(histograms))
    limits, index, undecided = np.zeros(len(rows)), np.full(len(rows), np.inf), np.ones(len(rows), bool)
    for k in CLUSTERS:
        centres = swarm_kmeans(histograms, k)
        earlier, index = index, davies_bouldin(histograms, centres)
        rare = histograms.clusters(centres[:, None], rows)[0][:, 0, 0] < MOST_CRACK
        limits = np.where(undecided & rare, np.floor(centres[:, :2].mean(axis=1)) + 1, limits)
        # The index has converged once another cluster no longer lowers it.
        undecided &= ~(rare & (index > (1 - CONVERGED) * earlier))
        if not undecided.any():
            break
    return limits.clip(max=0.95 * SURFACE)


def cleaned(dark: np.ndarray) -> np.ndarray:
    """Close small gaps and keep what is long and slender: pores, leaves, moss and stains are not."""
    closed = cv2.morphologyEx(
        dark.view(np.uint8), cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))
    )
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(closed)
    extent = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT])
    kept = (extent > SHORTEST) & (extent**2 > SLENDER * boxes[:, cv2.CC_STAT_AREA])
    kept[0] = False
    return kept[labels]
