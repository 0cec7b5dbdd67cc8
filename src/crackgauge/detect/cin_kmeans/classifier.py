"""The `cin-kmeans` method: a classifier finds the cracked tiles, and K-means the crack's pixels in them."""

import math
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from crackgauge.detect.cin_kmeans.clustering import crack_pixels
from crackgauge.detect.model_file import Model
from crackgauge.detect.verifier import Verifier
from crackgauge.photo.tiling import Window

INPUT_SIDE = 227
TILE, STEP = 512, 248
SMALLEST_TILE = 96
_BATCH = 8


def sliding_tiles(shape: tuple[int, ...]) -> list[Window]:
    """The last tile of a row ends at the photo's edge. In a small photo they are as large as its shorter side."""
    side = min(TILE, max(min(shape[:2]), SMALLEST_TILE))
    step = side * STEP // TILE
    rows, columns = (
        [min(start * step, max(length - side, 0)) for start in range(max(math.ceil((length - side) / step), 0) + 1)]
        for length in shape[:2]
    )
    return [(slice(y, min(y + side, shape[0])), slice(x, min(x + side, shape[1]))) for y in rows for x in columns]


class ClassifierDetector:
    verifier: Verifier | None = None

    def __init__(self, model: Model) -> None:
        self.model, self.info = model, model.info

    def probability(self, pixels: np.ndarray) -> np.ndarray:
        """0 or 255: clustering decides, and gives no odds."""
        return self.locate(pixels)[0]

    def locate(self, pixels: np.ndarray) -> tuple[np.ndarray, list[Window]]:
        tiles = self.cracked_tiles(pixels)
        return crack_pixels(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), tiles).view(np.uint8) * 255, tiles

    def is_cracked(self, pixels: np.ndarray) -> bool:
        return bool(self.cracked_tiles(pixels))

    def cracked_tiles(self, pixels: np.ndarray) -> list[Window]:
        def classify(windows: list[Window]) -> np.ndarray:
            size = INPUT_SIDE, INPUT_SIDE
            return self.model.run(
                np.stack([cv2.resize(pixels[each], size, interpolation=cv2.INTER_AREA) for each in windows])
            )

        tiles = sliding_tiles(pixels.shape)
        with ThreadPoolExecutor(self.model.threads) as pool:
            odds = np.concatenate(
                list(pool.map(classify, (tiles[i : i + _BATCH] for i in range(0, len(tiles), _BATCH))))
            )
        return [tile for tile, chance in zip(tiles, odds, strict=True) if chance > self.info.threshold]
