"""A segmentation network in ONNX Runtime, run in tiles at the photo's own resolution and at coarser ones."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from crackgauge.detect.model_file import Model
from crackgauge.detect.morph_unet.merging import merge_views
from crackgauge.detect.verifier import Verifier
from crackgauge.photo.tiling import Tile, Window, tiles

TILE, MARGIN = 800, 16
SMALLEST_USUAL_VIEW, NOTHING_FINE = 64, 0.001
"""In a view of fewer pixels a side, a shadow looks like a crack. It is taken only for a close-up: where the finest view
finds a crack in less than this share of the photo."""


class NetworkDetector:
    verifier: Verifier | None = None

    def __init__(self, model: Model) -> None:
        self.model, self.info, self.metadata = model, model.info, model.metadata

    def probability(self, pixels: np.ndarray) -> np.ndarray:
        merged = merge_views(self.views(pixels), int(255 * self.info.threshold))
        return merged if merged.shape == pixels.shape[:2] else cv2.resize(merged, pixels.shape[1::-1])

    def locate(self, pixels: np.ndarray) -> tuple[np.ndarray, list[Window]]:
        return self.probability(pixels), []

    def is_cracked(self, pixels: np.ndarray) -> None:
        return None

    def views(self, pixels: np.ndarray) -> list[np.ndarray]:
        """The probabilities at each scale, finest first."""
        shortest, shrinks = min(pixels.shape[:2]), sorted(self.metadata.shrinks)
        pictures = list(
            _shrunk(pixels, [shrinks[0], *(s for s in shrinks[1:] if shortest >= self.metadata.smallest_view * s)])
        )
        usual = max(sum(min(picture.shape[:2]) >= SMALLEST_USUAL_VIEW for picture in pictures), 1)
        views = self._answers(pictures[:usual])
        if pictures[usual:] and np.count_nonzero(views[0] > 255 * self.info.threshold) < NOTHING_FINE * views[0].size:
            views += self._answers(pictures[usual:])
        return views

    def _answers(self, pictures: list[np.ndarray]) -> list[np.ndarray]:
        views = [np.empty(picture.shape[:2], np.uint8) for picture in pictures]
        with ThreadPoolExecutor(self.model.threads) as pool:
            jobs = [
                pool.submit(self._fill, view, picture, tile)
                for view, picture in zip(views, pictures, strict=True)
                for tile in tiles(picture.shape, TILE, MARGIN, self.metadata.stride)
            ]
        for job in jobs:
            job.result()
        return views

    def _fill(self, probability: np.ndarray, pixels: np.ndarray, tile: Tile) -> None:
        window = pixels[tile.window]
        below, right = (-side % self.metadata.stride for side in window.shape[:2])
        if self.model.channels == 4:
            window = cv2.cvtColor(window, cv2.COLOR_RGB2RGBA)
        if below or right:
            window = cv2.copyMakeBorder(window, 0, below, 0, right, cv2.BORDER_REFLECT_101)
        answer = self.model.run(window[None])
        full_size = cv2.resize(cv2.convertScaleAbs(answer[0, 0], alpha=255), window.shape[1::-1])
        probability[tile.core] = full_size[tile.core_in_window]


def _shrunk(pixels: np.ndarray, shrinks: list[int]) -> Iterator[np.ndarray]:
    done = 1
    for shrink in shrinks:
        if shrink > done and min(pixels.shape[:2]) * done >= shrink:
            # By a factor, not to a size: a whole factor takes OpenCV's fast path.
            pixels, done = (
                cv2.resize(pixels, None, fx=done / shrink, fy=done / shrink, interpolation=cv2.INTER_AREA),
                shrink,
            )
        yield pixels
