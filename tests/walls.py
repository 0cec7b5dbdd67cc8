"""Drawn walls that are larger than a photo, and views and videos of them whose true places are known."""

import struct
from functools import cache

import cv2
import numpy as np
import scenes


@cache
def grain(seed, shape):
    rng = np.random.default_rng(seed)
    layers = (cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), size) for size in (1.2, 3, 8))
    return scenes.WALL + sum(4 * layer / layer.std() for layer in layers)


def wall(seed, shape=(400, 500), cracks=()):
    """Grey levels, and how much of each pixel is crack. Each crack is a line and its width."""
    covered = np.zeros(shape)
    for line, width in cracks:
        covered = np.maximum(covered, scenes.cover(line, width, shape))
    return grain(seed, shape) * (1 - covered) + 30 * covered, covered


def stand(centre, shape=(400, 500), zoom=1, turn=0, tilt=(0, 0)):
    """The homography from the wall to a photo of this shape, which looks at `centre`."""
    homography = np.eye(3)
    homography[:2] = cv2.getRotationMatrix2D((0, 0), turn, zoom)
    homography[2, :2] = np.divide(tilt, shape[::-1])
    to_middle, from_centre = np.eye(3), np.eye(3)
    to_middle[:2, 2], from_centre[:2, 2] = (np.array(shape[::-1]) - 1) / 2, np.negative(centre)
    return to_middle @ homography @ from_centre


def warped(values, homography, shape=(400, 500)):
    shrinking = max(1 / np.sqrt(abs(np.linalg.det(homography[:2, :2]))) - 1, 0.01)
    values = cv2.GaussianBlur(values.astype(np.float32), (0, 0), 0.45 * np.sqrt(shrinking))
    return cv2.warpPerspective(values, homography, shape[::-1], borderValue=float(np.median(values[::9, ::9])))


def shot(levels, homography=None, shape=(400, 500), seed=0):
    seen = levels if homography is None else warped(levels, homography, shape)
    rng = np.random.default_rng(seed)
    seen = cv2.GaussianBlur(seen, (0, 0), 0.6) * rng.uniform(0.85, 1.1) + rng.normal(0, 1, seen.shape)
    return seen.clip(0, 255).round().astype(np.uint8)


def moved(homography, points):
    return cv2.perspectiveTransform(np.array([points], float), homography)[0]


def write_video(path, frames, fps=25, quarter_turns=0, recorded=None):
    """Of grey frames. A player turns them clockwise by `quarter_turns`. `recorded` is in seconds since 1904."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = None
    for frame in frames:
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, frame.shape[::-1])
        writer.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    writer.release()
    content = bytearray(path.read_bytes())
    cosine, sine = ((1, 0), (0, 1), (-1, 0), (0, -1))[quarter_turns]
    matrix = (value << 16 for value in (cosine, sine, 0, -sine, cosine, 0))
    struct.pack_into(">6i", content, content.rindex(b"tkhd") + 44, *matrix)
    struct.pack_into(">I", content, content.rindex(b"mvhd") + 8, recorded or 0)
    path.write_bytes(content)
    return path
