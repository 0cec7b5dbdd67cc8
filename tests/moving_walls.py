"""Walls whose cracks move by known amounts. Each picture samples the same surface anew, as another photo would."""

from functools import cache

import cv2
import numpy as np

SHAPE = 480, 640
_MARGIN = 400


@cache
def _surface(seed, grain):
    rng, side = np.random.default_rng(seed), 2 * _MARGIN + max(SHAPE)
    layers = (cv2.GaussianBlur(rng.standard_normal((side, side), np.float32), (0, 0), size) for size in (1.2, 3, 12))
    return sum(
        layer / layer.std() * share for layer, share in zip(layers, (grain, grain * 0.6, grain / 2), strict=True)
    )


def course(x, y, seed=0):
    """The x of a jagged crack that runs down through `x`, at each y."""
    rng, knots = np.random.default_rng(seed), np.arange(-_MARGIN, 2 * _MARGIN + SHAPE[0], 9)
    return x + np.interp(y, knots, rng.uniform(-3.5, 3.5, len(knots))) + 6 * np.sin(y / 23 + seed)


def crack(x=320, width=2.5, opening=0.0, sliding=0.0, rows=(-np.inf, np.inf)):
    """What lies right of it moves right by `opening`, which may be a function of y, and down by `sliding`."""
    return x, width, opening, sliding, rows


def stand(turn=0, zoom=1, shift=(0, 0), tilt=0):
    """The homography from the wall, whose pixels are those of a photo from the first stand, to a photo."""
    centre = np.array([[1, 0, SHAPE[1] / 2], [0, 1, SHAPE[0] / 2], [0, 0, 1]])
    view = np.vstack([cv2.getRotationMatrix2D((0, 0), turn, zoom), (tilt / SHAPE[1], 0, 1)])
    view[:2, 2] = shift
    return centre @ view @ np.linalg.inv(centre)


def photo(*cracks, view=None, seed=0, light=1.0, grain=0.05, blur=0.6, noise=1.5, shot=0):
    """Grey. `seed` chooses the wall, and `shot` the camera's noise."""
    pixels = np.indices(SHAPE)[::-1].reshape(2, -1).T[None].astype(np.float32)
    x, y = cv2.perspectiveTransform(pixels, np.linalg.inv(stand() if view is None else view))[0].T.reshape(2, *SHAPE)
    dark = np.zeros(SHAPE)
    for at, width, opening, sliding, (top, bottom) in sorted(cracks, key=lambda each: each[0]):
        gap = opening(y) if callable(opening) else opening
        left, right = course(at, y, seed + at) - width / 2, course(at, y - sliding, seed + at) + width / 2 + gap
        dark += (np.minimum(x + 0.5, right) - np.maximum(x - 0.5, left)).clip(0, 1) * ((y > top) & (y < bottom))
        moved = x > (left + right) / 2
        x, y = x - gap * moved, y - sliding * moved
    places = ((each + _MARGIN).astype(np.float32) for each in (x, y))
    levels = 165 * (1 + cv2.remap(_surface(seed, grain), *places, cv2.INTER_LANCZOS4)) * (1 - 0.85 * dark.clip(max=1))
    levels = cv2.GaussianBlur(levels, (0, 0), blur) * light * np.linspace(1, light, SHAPE[1])
    return (levels + np.random.default_rng(shot).normal(0, noise, SHAPE)).clip(0, 255).round().astype(np.uint8)


def again(*cracks, **options):
    """From another stand, in other light."""
    return photo(*cracks, **{"view": stand(5, 1.06, (8, -6), 0.02), "light": 0.9, "shot": 1} | options)


def speckled(*cracks, **options):
    """As a laboratory paints it."""
    return photo(*cracks, grain=0.35, **options)
