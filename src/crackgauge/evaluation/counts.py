"""Hits, false alarms and misses: every metric counts these first and reduces them afterwards.

A count is an array whose last axis holds the three; counts of several images add up.
"""

import numpy as np

from crackgauge.trace.thinning import thin

THRESHOLDS = np.arange(100) / 100


def above(probability: np.ndarray, threshold: float) -> np.ndarray:
    """Where a uint8 probability is above a threshold from 0 to 1."""
    return probability > _level(threshold)


def _level(threshold: float) -> int:
    return int(threshold * 255 + 1e-9)


def overlap_counts(probability: np.ndarray, label: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Pixel for pixel, at each threshold."""
    on_label, anywhere = (np.bincount(levels.ravel(), minlength=257) for levels in (probability[label], probability))
    first_above = [_level(threshold) + 1 for threshold in thresholds]
    hits, predicted = (histogram[::-1].cumsum()[::-1][first_above] for histogram in (on_label, anywhere))
    return np.column_stack([hits, predicted - hits, on_label.sum() - hits])


def centre_line_counts(prediction: np.ndarray, label: np.ndarray, tolerance: float) -> np.ndarray:
    """The counts of clIoU: both are thinned, and a pixel within `tolerance` of the other line is matched."""
    from scipy.spatial import KDTree

    predicted, true = thin(prediction), thin(label)
    hits, matched = (
        np.count_nonzero(KDTree(other).query(line, distance_upper_bound=tolerance + 1)[0] <= tolerance)
        for line, other in ((true, predicted), (predicted, true))
    )
    return np.array([hits, len(predicted) - matched, len(true) - hits])


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Nothing to find and nothing found is a perfect score."""
    return np.where(whole > 0, part / np.maximum(whole, 1), 1.0)


def iou(counts: np.ndarray) -> np.ndarray:
    return _ratio(counts[..., 0], counts.sum(axis=-1))


def f_score(counts: np.ndarray) -> np.ndarray:
    return _ratio(2 * counts[..., 0], counts[..., 0] + counts.sum(axis=-1))


def precision(counts: np.ndarray) -> np.ndarray:
    return _ratio(counts[..., 0], counts[..., 0] + counts[..., 1])


def recall(counts: np.ndarray) -> np.ndarray:
    return _ratio(counts[..., 0], counts[..., 0] + counts[..., 2])
