"""A mask's skeleton as a list of pixels. It is all that tracing needs, so no whole mask of a mosaic is ever held."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from crackgauge.photo.tiling import Tile
from crackgauge.trace.thinning import NEIGHBOURS, thin

LARGEST_RADIUS = 300


@dataclass(frozen=True)
class SkeletonPixels:
    points: np.ndarray
    """Rows of x, y, in reading order."""
    radius: np.ndarray
    certainty: np.ndarray
    """How far the detector's probability lies above its threshold, from 0 to 1."""

    @classmethod
    def of(cls, mask: np.ndarray, probability: np.ndarray | None = None, threshold: float = 0) -> Self:
        points = thin(mask)
        chances = np.ones(len(points)) if probability is None else probability[points[:, 1], points[:, 0]] / 255
        return cls(points, _radii(mask, points), ((chances - threshold) / (1 - threshold)).clip(min=0))

    @classmethod
    def joined(cls, pieces: Sequence[tuple[Tile, Self]]) -> Self:
        """From the ridges of overlapping windows. Where two disagree by a pixel or so, tracing bridges the step."""
        parts = []
        for tile, skeleton_pixels in pieces:
            rows, columns = tile.core
            points = skeleton_pixels.points + np.array([tile.window[1].start, tile.window[0].start])
            inside = ((points >= (columns.start, rows.start)) & (points < (columns.stop, rows.stop))).all(axis=1)
            parts.append((points[inside], skeleton_pixels.radius[inside], skeleton_pixels.certainty[inside]))
        points, radius, certainty = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(_keys(points))
        return cls(points[order], radius[order], certainty[order])


def _keys(points: np.ndarray) -> np.ndarray:
    return points.astype(np.int64) @ (1, 2**32)


def _radii(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Half the mask's shortest chord through each point. A distance transform would visit the whole photo."""
    (height, width), flat, count = mask.shape, mask.ravel(), len(points)
    reach = np.zeros(len(NEIGHBOURS) * count)
    # A ray for each direction and point. Beyond the photo, the mask goes on as it is at the edge.
    rays = np.vstack([np.arange(len(reach)), np.tile(points.T, len(NEIGHBOURS)), NEIGHBOURS.T.repeat(count, axis=1)])
    distance = 1
    while rays.size and distance < LARGEST_RADIUS:
        ray, x, y, down, across = rays
        rows = np.minimum(np.maximum(y + distance * down, 0), height - 1)
        inside = flat.take(rows * width + np.minimum(np.maximum(x + distance * across, 0), width - 1))
        reach[ray[inside]] = distance
        rays = rays.compress(inside, axis=1)
        distance += 1 + distance // 8
    return ((reach.reshape(2, 4, count).sum(axis=0) + 1) * np.hypot(*NEIGHBOURS[:4].T)[:, None]).min(axis=0) / 2
