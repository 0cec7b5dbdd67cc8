"""Reading grey levels along many short lines, from a photo in memory or from a mosaic on disk."""

from typing import Protocol

import cv2
import numpy as np

from crackgauge.photo.tiling import Window

_READ_AT_ONCE = 700**2


class Grey(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, window: Window, /) -> np.ndarray: ...


def sample(grey: Grey, points: np.ndarray, strides: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each point a row of levels, at `offsets` (float32, symmetric about 0) times its stride."""
    if not isinstance(grey, np.ndarray):
        reach, size = np.abs(strides).max() * offsets[-1] + 2, np.array(grey.shape[::-1])
        low = (points.min(axis=0) - reach).clip(0, size - 1).astype(int)
        high = (points.max(axis=0) + reach).clip(low + 1, size).astype(int)
        if np.prod(high - low) > _READ_AT_ONCE and np.ptp(points, axis=0).max() > reach:
            half = len(points) // 2  # the points follow lines, so each half is more compact
            parts = slice(half), slice(half, None)
            return np.vstack([sample(grey, points[part], strides[part], offsets) for part in parts])
        grey, points = grey[slice(low[1], high[1]), slice(low[0], high[0])], points - low
    points, strides = points.astype(np.float32), strides.astype(np.float32)
    x, y = (points[:, axis, None] + strides[:, axis, None] * offsets for axis in (0, 1))
    return cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT_101).astype(np.float32)
