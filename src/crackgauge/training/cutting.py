"""Cutting a turned and zoomed square out of a picture and its target."""

import cv2
import numpy as np

from crackgauge.datasets.strokes import Random
from crackgauge.training.compositing import Crop

AVERAGED_BELOW = 0.6
"""At smaller zooms pixels are averaged, as in a detector's coarse views; sampling would drop thin lines at random."""


def cut(rng: Random, whole: np.ndarray, centre: np.ndarray, side: int, zoom: float, any_angle: bool) -> Crop:
    """`whole` has the target as its fourth channel. The square is mirrored and turned at random."""
    # A whole-pixel shift leaves an unturned, unzoomed crop as sharp as the photos that the model will meet.
    centre = np.rint(centre) - 0.5
    if zoom < AVERAGED_BELOW and (factor := round(1 / zoom)) < min(whole.shape[:2]) / 4:
        reach = 0.75 * side / zoom
        low, high = (centre - reach).clip(0).astype(int), (centre + reach).astype(int)
        whole = _shrunk(whole[low[1] : high[1], low[0] : high[0]], factor)
        centre, zoom = (centre - low) / factor, zoom * factor
    angle = rng.uniform(0, 2 * np.pi) if any_angle else rng.integers(4) * np.pi / 2
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * (rng.choice([-1, 1]), 1)
    matrix = np.column_stack([turn / zoom, centre - turn.sum(axis=1) / zoom * (side - 1) / 2])
    picture, target = (
        cv2.warpAffine(
            whole, matrix, (side, side), flags=flag | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REFLECT_101
        )
        for flag in (cv2.INTER_LINEAR, cv2.INTER_NEAREST)
    )
    return cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB).astype(np.float32), target[..., 3].copy()


def _shrunk(whole: np.ndarray, factor: int) -> np.ndarray:
    whole = whole[: len(whole) // factor * factor, : whole.shape[1] // factor * factor]
    small = cv2.resize(whole, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    thickened = cv2.dilate(whole[..., 3].copy(), np.ones((factor, factor), np.uint8))
    small[..., 3] = thickened[factor // 2 :: factor, factor // 2 :: factor]
    return small
