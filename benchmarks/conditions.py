"""Harder versions of a photo, each the same every time: what the accuracy benchmarks score robustness on."""

import cv2
import numpy as np


def as_taken(pixels):
    return pixels


def hard_shadows(pixels):
    """Three straight-edged shadows that let 40 % of the grey level through."""
    rng, (height, width) = np.random.default_rng(int(pixels.sum())), pixels.shape[:2]
    shadow = np.zeros((height, width), np.float32)
    for _ in range(3):
        cv2.fillConvexPoly(shadow, (rng.uniform(-0.2, 1.2, (3, 2)) * (width, height)).astype(np.int32), 1)
    return (pixels * (1 - 0.6 * cv2.GaussianBlur(shadow, (0, 0), 1))[..., None]).round().astype(np.uint8)


def low_light(pixels):
    """A quarter of each grey level, with sensor noise of one level."""
    noise = np.random.default_rng(0).normal(0, 1, pixels.shape)
    return (pixels / 4 + noise).clip(0, 255).round().astype(np.uint8)
