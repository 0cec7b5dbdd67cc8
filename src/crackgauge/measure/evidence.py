"""Deciding by whole cracks: a detection stands if enough of it is confident, and falls as a whole if not."""

import numpy as np

from crackgauge.measure.lines import Lines

FOLLOWED = 0.8
"""A crack is followed into its faint parts down to this share of the threshold; they give no evidence."""
LEAST_EVIDENCE = 12
"""In pixels of fully confident centre line, beyond the detection's own width, for a photo of up to a megapixel."""
GROWTH = 0.3
"""A larger photo has more chances of a false speck, so the least evidence grows with this power of its area."""


def convincing(lines: Lines, probability: np.ndarray, threshold: float) -> Lines:
    """The cracks that are neither pores nor weak specks."""
    if not len(lines):
        return lines
    margin = ((probability_at(probability, lines.points) - threshold) / (1 - threshold)).clip(min=0)
    length, evidence, area = (
        np.bincount(lines.crack[lines.owner], each * lines.steps) for each in (1, margin, 2 * lines.radius)
    )
    least = (LEAST_EVIDENCE + area / np.maximum(length, 1)) * max(probability.size / 1e6, 1) ** GROWTH
    return lines.select((evidence > least)[lines.crack])


def probability_at(probability: np.ndarray, points: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    columns, rows = np.rint(points).astype(int).T
    return probability[rows, columns] / 255
