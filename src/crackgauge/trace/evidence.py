"""Deciding by whole cracks: a detection stands if enough of it is confident, and falls as a whole if not."""

import numpy as np

from crackgauge.results import ModelInfo
from crackgauge.trace.lines import Lines
from crackgauge.trace.skeleton_pixels import SkeletonPixels

FOLLOWED = 0.85
"""A crack is followed into its faint parts down to this share of the threshold; they give no evidence."""
SLENDER, SLENDER_BRANCH = 7, 2
"""A crack needs fully confident centre line of so many times the detection's width, and so does a side branch."""
ENOUGH = 0.3
"""Whatever its width, this share of the photo's side is enough: in a close-up, a crack is not slender."""
EVIDENCE_RANGE = 3
"""The factor on the least evidence at either end of the sensitivity."""
GROWTH = 0.3
"""A larger photo has more chances of a false speck, so the least evidence grows with this power of its area."""
LARGEST_PHOTO_MP = 50
"""The growth ends here: a mosaic is many photos, and no crack should have to be longer for lying in one."""


def convincing(lines: Lines, skeleton_pixels: SkeletonPixels, model: ModelInfo, pixels: int) -> Lines:
    """The cracks that are neither pores nor weak specks, in a photo of so many pixels."""
    if not len(lines):
        return lines
    margin = ((skeleton_pixels.probability_at(lines.points) - model.threshold) / (1 - model.threshold)).clip(min=0)
    length, evidence, area = (np.bincount(lines.owner, each * lines.steps) for each in (1, margin, 2 * lines.radius))
    strictness = EVIDENCE_RANGE ** (1 - 2 * model.sensitivity)
    branch = (lines.degree.min(axis=1) == 1) & (lines.degree.max(axis=1) > 2)
    stubby = branch & (evidence * length < strictness * SLENDER_BRANCH * area)
    length, evidence, area = (np.bincount(lines.crack, each) for each in (length, evidence, area))
    growth = np.clip(pixels / 1e6, 1, LARGEST_PHOTO_MP) ** GROWTH
    least = np.minimum(SLENDER * area / np.maximum(length, 1) * growth, ENOUGH * pixels**0.5)
    return lines.select((evidence > strictness * least)[lines.crack] & ~stubby)


def confidences(lines: Lines, skeleton_pixels: SkeletonPixels) -> list[float | None]:
    """Each crack's mean probability, in the order of their first lines."""
    crack = lines.crack[lines.owner]
    means = np.bincount(crack, skeleton_pixels.probability_at(lines.points)) / np.bincount(crack).clip(min=1)
    return [round(float(means[number]), 3) for number in dict.fromkeys(lines.crack.tolist())]
