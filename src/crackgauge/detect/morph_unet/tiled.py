"""A segmentation network in ONNX Runtime, run in tiles at the photo's own resolution and at coarser ones."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from crackgauge.detect.model_file import Model
from crackgauge.detect.morph_unet.merging import merge_views
from crackgauge.detect.verifier import Verifier
from crackgauge.photo.tiling import Tile, Window, tiles

TILE, MARGIN = 800, 16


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
        height, width = pixels.shape[:2]
        views, jobs, shrunk = list[np.ndarray](), [], 1
        with ThreadPoolExecutor(self.model.threads) as pool:
            for shrink in sorted(self.metadata.shrinks):
                if views and min(height, width) < self.metadata.smallest_view * shrink:
                    break
                if shrink > shrunk and min(height, width) >= shrink:
                    # By a factor, not to a size: a whole factor takes OpenCV's fast path.
                    factor, shrunk = shrunk / shrink, shrink
                    pixels = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
                views.append(np.empty(pixels.shape[:2], np.uint8))
                for tile in tiles(pixels.shape, TILE, MARGIN, self.metadata.stride):
                    jobs.append(pool.submit(self._fill, views[-1], pixels, tile))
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
