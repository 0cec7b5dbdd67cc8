"""Crops made of two pictures, so that a network cannot tell a crack from a false alarm by the surface alone."""

import cv2
import numpy as np

from crackgauge.datasets.strokes import Random, blurred, clouds, log_uniform, paint, shade, shifted
from crackgauge.training.targets import BACKGROUND, CRACK, IGNORED, mark_look_alike

Crop = tuple[np.ndarray, np.ndarray]
"""RGB as floats, and its target."""
_CRAYONS = np.array([(245, 225, 60), (220, 50, 40), (40, 80, 210), (250, 140, 30), (60, 180, 80), (245, 245, 245)])


def transplant_crack(rng: Random, picture: np.ndarray, target: np.ndarray, donor: Crop) -> None:
    """Darken the picture by as much as the donor's crack is darker than the wall beside it, less that wall's grain."""
    grey, crack, wall = donor[0][..., 1] + 4, donor[1] == CRACK, (donor[1] == BACKGROUND).astype(np.float32)
    if crack.sum() < len(crack) / 2 or wall.mean() < 0.5:
        return
    level = cv2.mean(grey, wall.astype(np.uint8))[0]
    darkness = 1 - grey * (blurred(wall, 9) + 0.02) / (blurred(grey * wall, 9) + 0.02 * level)
    grain = float(cv2.meanStdDev(darkness, mask=wall.astype(np.uint8))[1][0, 0])
    darkness = (darkness - 0.8 * grain).clip(0, 0.95) * blurred(1 - wall, 1.5)
    darkness = (darkness * log_uniform(rng, 0.6, 1.8)).clip(max=0.95)
    own, deepest = picture[..., 1], cv2.dilate(darkness, np.ones((9, 9), np.uint8))
    visible = blurred(deepest, 2) * (blurred(own, 4) + 1) > 5 + 2.2 * blurred(np.abs(own - blurred(own, 2)), 6)
    shade(picture, 1 - darkness)
    np.maximum(target, np.where(crack & ~visible, np.uint8(IGNORED), donor[1]), out=target)


def transplant_paint(rng: Random, picture: np.ndarray, target: np.ndarray, donor: Crop) -> None:
    """Multiply by a piece of a painted wall, so that real graffiti and dirt lie on concrete, and across its cracks."""
    surface = np.percentile(donor[0][::8, ::8], 75, axis=(0, 1)).astype(np.float32)
    factor = (cv2.GaussianBlur(donor[0], (0, 0), log_uniform(rng, 0.4, 3)) + 8) / (surface + 8)
    factor = cv2.pow(factor.clip(0.1, 1.3), rng.uniform(0.4, 1))
    picture *= factor
    target[(target == CRACK) & (factor[..., 1] < 0.35)] = IGNORED


def mark_beside_crack(rng: Random, picture: np.ndarray, target: np.ndarray) -> None:
    """An inspector's crayon, chalk or pen line, which follows the crack and so has its shape."""
    line = blurred((target == CRACK).astype(np.float32), rng.uniform(3, 7))
    if line.max() < 0.02:
        return
    ridge = line / np.maximum(cv2.dilate(line, np.ones((15, 15), np.uint8)), 0.03)
    offset = rng.uniform(8, len(target) / 5, 2) * rng.choice([-1, 1], 2)
    cover = shifted(((ridge - rng.uniform(0.55, 0.9)) * 8).clip(0, 1), offset) * (target == BACKGROUND)
    cover *= (1 + rng.uniform(0, 0.5) * clouds(rng, picture.shape, rng.uniform(1.5, 4))).clip(0, 1)
    paint(picture, cover * rng.uniform(0.5, 1), rng.choice(_CRAYONS) * rng.uniform(0.6, 1))
    mark_look_alike(target, cover)
