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


def _as_a_camera_stores_it(pixels, seed=0):
    """A sensor's noise and JPEG come after the lens, and are sharp."""
    noise = np.random.default_rng(seed).standard_normal(pixels.shape[:2], np.float32)[..., None] * 1.5
    return cv2.imdecode(cv2.imencode(".jpg", cv2.convertScaleAbs(np.maximum(pixels + noise, 0)))[1], cv2.IMREAD_COLOR)


def out_of_focus(sigma):
    return lambda pixels: _as_a_camera_stores_it(cv2.GaussianBlur(pixels, (0, 0), sigma))


def shaken(length):
    def change(pixels):
        angle, path = (
            np.random.default_rng(int(pixels[::9, ::9].sum())).uniform(0, np.pi),
            np.zeros((length,) * 2, np.float32),
        )
        for step in np.linspace(-0.5, 0.5, 8 * length) * (length - 1):
            path[round(length // 2 + step * np.sin(angle)), round(length // 2 + step * np.cos(angle))] += 1
        return _as_a_camera_stores_it(cv2.filter2D(pixels, -1, path / path.sum()))

    return change


def reshot(pixels, seed):
    """Turned, zoomed, relit and slightly blurred; also the matrix that moves its points, and the zoom."""
    rng, size = np.random.default_rng(seed), np.array(pixels.shape[1::-1])
    zoom = rng.uniform(0.8, 1.25)
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(-15, 15), zoom)
    canvas = np.rint(np.abs(matrix[:, :2]) @ size).astype(int)
    matrix[:, 2] += (canvas - size) / 2
    shot = cv2.warpAffine(pixels, matrix, canvas, flags=cv2.INTER_CUBIC, borderValue=cv2.mean(pixels))
    shot = cv2.GaussianBlur(cv2.LUT(shot, _another_exposure(rng)), (0, 0), rng.uniform(0.3, 0.8))
    return _as_a_camera_stores_it(shot), matrix, zoom


def shot_again(pixels, seed, tilt=0.06, turn=8, zoom=1.15):
    """The same surface from another stand, in other light; also the homography that moves its points.

    `tilt` is the most by which one side looks larger than the other, `turn` is in degrees, and `zoom` a factor either
    way. The new photo holds all of the old one, and is of a plain colour around it.
    """
    rng, size = np.random.default_rng(seed), np.array(pixels.shape[1::-1])
    homography = np.eye(3)
    homography[:2] = cv2.getRotationMatrix2D((0, 0), rng.uniform(-turn, turn), zoom ** rng.uniform(-1, 1))
    homography[2, :2] = rng.uniform(-tilt, tilt, 2) / size
    corners = cv2.perspectiveTransform(np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]]) * (size - 1.0), homography)[0]
    homography[:2] -= corners.min(axis=0)[:, None] * homography[2]
    canvas = np.ceil(np.ptp(corners, axis=0)).astype(int) + 1
    shot = cv2.warpPerspective(pixels, homography, canvas, flags=cv2.INTER_CUBIC, borderValue=cv2.mean(pixels))
    light = cv2.resize(rng.uniform(0.85, 1.1, (3, 3)).astype(np.float32), canvas, interpolation=cv2.INTER_CUBIC)
    shot = cv2.GaussianBlur(cv2.LUT(shot, _another_exposure(rng)), (0, 0), rng.uniform(0.3, 0.8))
    return _as_a_camera_stores_it(np.atleast_3d(shot) * light[..., None], seed), homography


def _another_exposure(rng):
    levels = rng.uniform(0.75, 1.15) * np.linspace(0, 1, 256) ** rng.uniform(0.85, 1.15)
    return (255 * levels.clip(0, 1)).astype(np.uint8)
