"""Deciding by whole cracks: a detection stands if enough of it is confident, and falls as a whole if not."""

import cv2
import numpy as np

from crackgauge.results import ModelInfo
from crackgauge.trace.lines import Lines

FOLLOWED, FOLLOWED_BOLDLY = 0.85, 0.4
"""A crack is followed into its faint parts down to this share of the threshold; they give no evidence. The second
holds where a verifier decides afterwards."""
FLANK, FLANK_REACH = 0.65, 11
"""Below this share of the highest probability so many pixels about it, a pixel is only the flank of a surer line."""
SLENDER, SLENDER_BRANCH = 7, 2
"""A crack needs fully confident centre line of so many times the detection's width, and so does a side branch."""
ENOUGH = 0.3
"""Whatever its width, this share of the photo's side is enough: in a close-up, a crack is not slender."""
BOLD = 0.4
"""The share of that evidence which is enough where a verifier decides afterwards."""
EVIDENCE_RANGE = 3
"""The factor on the least evidence at either end of the sensitivity."""
GROWTH = 0.3
"""A larger photo has more chances of a false speck, so the least evidence grows with this power of its area."""
LARGEST_PHOTO_MP = 50
"""The growth ends here: a mosaic is many photos, and no crack should have to be longer for lying in one."""


def followed(probability: np.ndarray, model: ModelInfo) -> np.ndarray:
    """The mask that is traced. A low threshold alone would fatten sure cracks until their loops and forks close."""
    level = int(255 * FOLLOWED * model.threshold)
    if not model.verifier:
        return probability > level
    levels = (FLANK * np.arange(256)).clip(255 * FOLLOWED_BOLDLY * model.threshold, level).astype(np.uint8)
    return probability > cv2.LUT(cv2.dilate(probability, np.ones((FLANK_REACH,) * 2, np.uint8)), levels)


def convincing(lines: Lines, model: ModelInfo, pixels: int) -> Lines:
    """The cracks that are neither pores nor weak specks, in a photo of so many pixels."""
    if not len(lines):
        return lines
    strictness = EVIDENCE_RANGE ** (1 - 2 * model.sensitivity) * (BOLD if model.verifier else 1)
    branch = (lines.degree.min(axis=1) == 1) & (lines.degree.max(axis=1) > 2)
    stubby = branch & (np.bincount(lines.owner, lines.evidence * lines.steps) < strictness * SLENDER_BRANCH)
    return lines.select((evidence_of(lines, pixels) > strictness)[lines.crack] & ~stubby)


def evidence_of(lines: Lines, pixels: int) -> np.ndarray:
    """For each crack, its confident length as a multiple of what it needs."""
    crack = lines.crack[lines.owner]
    length, evidence, area = (np.bincount(crack, each * lines.steps) for each in (1, lines.evidence, 2 * lines.radius))
    growth = np.clip(pixels / 1e6, 1, LARGEST_PHOTO_MP) ** GROWTH
    return evidence / np.minimum(SLENDER * growth, ENOUGH * pixels**0.5 * (length + 1) / (area + 1))
