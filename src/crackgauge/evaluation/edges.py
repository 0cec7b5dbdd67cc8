"""The edge-detection protocol behind ODS and OIS: suppress non-maxima, thin, and match pixels one to one."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow
from scipy.spatial import KDTree

from crackgauge.evaluation.counts import precision, recall
from crackgauge.trace.thinning import thin

EDGE_THRESHOLDS = np.linspace(0.0001, 0.9999, 99)
TOLERANCE = 0.0075  # of the diagonal
RADIUS, FACTOR, BORDER = 2, 1.01, 5


def _triangle_blur(values: np.ndarray, radius: int) -> np.ndarray:
    kernel = (radius + 1 - np.abs(np.arange(-radius, radius + 1))) / (radius + 1) ** 2
    return cv2.sepFilter2D(values, -1, kernel, kernel, borderType=cv2.BORDER_REFLECT)


def suppress(probability: np.ndarray) -> np.ndarray:
    """Keep what no neighbour across the ridge exceeds, as in Dollár's edge toolbox. Takes uint8, gives 0 to 1."""
    edges = _triangle_blur(probability / 255, 1)
    if min(edges.shape) < 2:
        return edges
    along_y, along_x = np.gradient(_triangle_blur(edges, 4))
    xx, (yy, xy) = np.gradient(along_x, axis=1), np.gradient(along_y)
    rows, columns = np.nonzero(edges)
    xx, yy, xy = (each[rows, columns] for each in (xx, yy, xy))
    angle = np.arctan(yy * np.sign(-xy) / np.where(xx == 0, 1e-5, xx))
    own, kept, (height, width) = edges[rows, columns], np.ones(len(rows), bool), edges.shape
    for distance in (*range(-RADIUS, 0), *range(1, RADIUS + 1)):
        x = (columns + distance * np.cos(angle)).clip(0, width - 1.001)
        y = (rows + distance * np.sin(angle)).clip(0, height - 1.001)
        kept &= own * FACTOR >= map_coordinates(edges, (y, x), order=1)
    edges[rows[~kept], columns[~kept]] = 0
    border = min(BORDER, height // 2, width // 2)
    fade = [np.minimum(np.minimum(np.arange(side), np.arange(side)[::-1]) / border, 1) for side in edges.shape]
    return edges * np.outer(*fade)


def edge_counts(probability: np.ndarray, label: np.ndarray) -> np.ndarray:
    """Hits, false alarms and misses at each of `EDGE_THRESHOLDS`."""
    edges, true = suppress(probability), thin(label)
    tree, reach = KDTree(true), TOLERANCE * np.hypot(*label.shape)
    # How many thresholds each pixel reaches; most of them change nothing.
    levels = np.searchsorted(EDGE_THRESHOLDS, edges, side="right").astype(np.uint8)
    present, counts = np.bincount(levels.ravel(), minlength=100), np.zeros((len(EDGE_THRESHOLDS), 3), int)
    for index in range(len(counts)):
        if index and not present[index]:
            counts[index] = counts[index - 1]
            continue
        predicted = thin(levels > index)
        pairs = KDTree(predicted).sparse_distance_matrix(tree, reach, output_type="ndarray")
        hits = _most_matches(pairs["i"], pairs["j"], len(predicted), len(true))
        counts[index] = hits, len(predicted) - hits, len(true) - hits
    return counts


def _most_matches(left: np.ndarray, right: np.ndarray, lefts: int, rights: int) -> int:
    """The size of a largest one-to-one matching, as a flow: SciPy's own matching takes minutes on some long lines."""
    source, sink = lefts + rights, lefts + rights + 1
    starts = np.concatenate([np.full(lefts, source), left, lefts + np.arange(rights)]).astype(np.int32)
    ends = np.concatenate([np.arange(lefts), lefts + right, np.full(rights, sink)]).astype(np.int32)
    graph = csr_array((np.ones(len(starts), np.int32), (starts, ends)), shape=(sink + 1, sink + 1))
    return maximum_flow(graph, source, sink).flow_value


def interpolated_best_f(counts: np.ndarray) -> float:
    """The best F on the precision-recall curve, between thresholds too."""
    steps, fine = np.arange(len(counts)), np.linspace(0, len(counts) - 1, 100 * (len(counts) - 1) + 1)
    p, r = (np.interp(fine, steps, curve) for curve in (precision(counts), recall(counts)))
    return float((2 * p * r / np.maximum(p + r, 1e-12)).max())
