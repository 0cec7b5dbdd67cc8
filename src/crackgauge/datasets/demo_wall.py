"""A cracked concrete wall made from nothing, for the demo and for tests."""

import cv2
import numpy as np

from crackgauge.datasets.moved_cracks import cut_open
from crackgauge.datasets.rendered_cracks import Branch, draw_centre_lines, draw_crack, grow_crack
from crackgauge.datasets.strokes import Random, blurred, clouds, shade, shifted

MM_PER_PX = 0.25
OPENING_MM = 0.3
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
    picture, cracks = _cracked_wall(seed)
    lines = draw_centre_lines(SHAPE, [branch for crack in cracks for branch in crack], thinnest=0.3)
    return _photographed(picture), lines


def render_second_visit(seed: int = 4) -> np.ndarray:
    """The same wall from another stand, in other light. Its wide crack has opened by `OPENING_MM`, and one is new."""
    (picture, ((trunk, *_), _)), rng = _cracked_wall(seed), np.random.default_rng(seed + 1)
    draw_crack(rng, picture, grow_crack(rng, np.array([1810.0, 380]), 2.9, 620, 2.2, 0), depth=0.88)
    course = np.interp(np.arange(SHAPE[0]), np.maximum.accumulate(trunk.points[:, 1]), trunk.points[:, 0])
    opened = cut_open(_photographed(picture), course, OPENING_MM / MM_PER_PX)
    stand = np.array([[0.93, 0.035, 30], [-0.025, 0.94, 55], [-8e-6, 6e-6, 1]])
    later = cv2.warpPerspective(opened, stand, SHAPE[::-1], flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP).astype(
        np.float32
    )
    shade(later, 0.85 + 0.05 * clouds(rng, SHAPE, 700))
    return cv2.convertScaleAbs(later + 1.5 * rng.standard_normal((*SHAPE, 1), np.float32))


def _photographed(picture: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(cv2.GaussianBlur(picture, (0, 0), 0.6))


def _cracked_wall(seed: int) -> tuple[np.ndarray, list[list[Branch]]]:
    rng = np.random.default_rng(seed)
    picture, fittings = concrete(rng, SHAPE), np.zeros(SHAPE, np.uint8)
    cv2.line(fittings, (1490, 0), (1498, SHAPE[0]), 110, 5, cv2.LINE_AA)
    for centre in ((240, 230), (1240, 222), (246, 960), (1246, 952)):
        cv2.circle(fittings, centre, 34, 70, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(fittings, centre, 17, 185, cv2.FILLED, cv2.LINE_AA)
    hollow = blurred(fittings.astype(np.float32) / 255, 1.2)
    shade(picture, 1 - hollow + 0.35 * (hollow - shifted(hollow, np.array([-3, -4]))))
    cracks = []
    for start, heading, length, width, forks in (((620, -10), 1.3, 1350, 7, 3), ((-10, 520), 0.3, 560, 1.8, 0)):
        cracks.append(grow_crack(rng, np.array(start, float), heading, length, width, forks))
        draw_crack(rng, picture, cracks[-1], depth=0.88)
    return picture, cracks
