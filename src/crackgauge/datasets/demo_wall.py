"""A cracked concrete wall made from nothing, for the demo and for tests."""

import cv2
import numpy as np

from crackgauge.datasets.rendered_cracks import draw_centre_lines, draw_crack, grow_crack
from crackgauge.datasets.strokes import Random, blurred, clouds, shade, shifted

MM_PER_PX = 0.25
SHAPE = 1200, 1800


def concrete(rng: Random, shape: tuple[int, int]) -> np.ndarray:
    """Float RGB: mottled cement with sand, weather streaks and air voids."""
    tone = sum(
        amount * clouds(rng, shape, size) for size, amount in ((420, 0.04), (120, 0.025), (30, 0.016), (7, 0.016))
    )
    streaks = cv2.resize(clouds(rng, (shape[0] // 14 + 1, shape[1]), 22), shape[::-1], interpolation=cv2.INTER_CUBIC)
    tone = tone + 0.018 * streaks * (1 + clouds(rng, shape, 500)).clip(0, 2) + 0.028 * clouds(rng, shape, 1.8)
    voids = sum(
        ((clouds(rng, shape, size) + 0.3 * clouds(rng, shape, size / 2.5) - rarity) * size / 2).clip(0, 1)
        for size, rarity in ((4, 2.9), (11, 3.0))
    )
    hollow = np.minimum(voids, 1)
    picture = np.full((*shape, 3), (170, 167, 159), np.float32)
    shade(picture, (1 + tone) * (1 - 0.55 * hollow + 0.16 * shifted(hollow, np.array([1, 2])) * (1 - hollow)))
    picture[..., 2] *= 1 + 0.018 * clouds(rng, shape, 260)
    return picture


def render_wall(seed: int = 4) -> tuple[np.ndarray, np.ndarray]:
    """The photo as RGB, and the centre lines of its cracks. It has a joint and tie holes, which are no cracks."""
    rng = np.random.default_rng(seed)
    picture, fittings = concrete(rng, SHAPE), np.zeros(SHAPE, np.uint8)
    cv2.line(fittings, (1490, 0), (1498, SHAPE[0]), 110, 5, cv2.LINE_AA)
    for centre in ((240, 230), (1240, 222), (246, 960), (1246, 952)):
        cv2.circle(fittings, centre, 34, 70, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(fittings, centre, 17, 185, cv2.FILLED, cv2.LINE_AA)
    hollow = blurred(fittings.astype(np.float32) / 255, 1.2)
    shade(picture, 1 - hollow + 0.35 * (hollow - shifted(hollow, np.array([-3, -4]))))
    lines = np.zeros(SHAPE, bool)
    for start, heading, length, width, forks in (((620, -10), 1.3, 1350, 7, 3), ((-10, 520), 0.3, 560, 1.8, 0)):
        branches = grow_crack(rng, np.array(start, float), heading, length, width, forks)
        draw_crack(rng, picture, branches, depth=0.88)
        lines |= draw_centre_lines(SHAPE, branches, thinnest=0.3)
    return cv2.convertScaleAbs(cv2.GaussianBlur(picture, (0, 0), 0.6)), lines
