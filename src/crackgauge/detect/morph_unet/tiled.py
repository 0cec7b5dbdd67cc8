"""A segmentation network in ONNX Runtime, run in tiles at the photo's own resolution and at coarser ones."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from crackgauge.detect.model_file import Model
from crackgauge.detect.morph_unet.merging import merge_views
from crackgauge.detect.morph_unet.search import CELL, Search
from crackgauge.detect.verifier import Verifier
from crackgauge.photo.tiling import Tile, Window, tiles

TILE, MARGIN = 800, 16
SMALLEST_USUAL_VIEW, NOTHING_FINE = 64, 0.001
"""In a view of fewer pixels a side, a shadow looks like a crack. It is taken only for a close-up: where the finest view
finds a crack in less than this share of the photo."""
SEARCHED_WHOLE = 2_500_000
"""In a photo of more pixels, the finest view is taken only where the scout or the next coarser view hints at a crack.
The scout sees sharp hairlines, and that view the soft ones."""
HINT, LEAD = 0.43, 0.5
"""As shares of the threshold: what is a hint in the coarser view, and what the search follows in the finest."""


class NetworkDetector:
    scout: Model | None = None
    verifier: Verifier | None = None

    def __init__(self, model: Model) -> None:
        self.model, self.info, self.metadata = model, model.info, model.metadata

    def probability(self, pixels: np.ndarray) -> np.ndarray:
        return self._merged(pixels, None)

    def locate(self, pixels: np.ndarray) -> tuple[np.ndarray, list[Window]]:
        return self._merged(pixels, self.scout), []

    def is_cracked(self, pixels: np.ndarray) -> None:
        return None

    def _merged(self, pixels: np.ndarray, scout: Model | None) -> np.ndarray:
        with ThreadPoolExecutor(self.model.threads) as pool:
            merged = merge_views(self._views(pool, pixels, scout), int(255 * self.info.threshold))
        return merged if merged.shape == pixels.shape[:2] else cv2.resize(merged, pixels.shape[1::-1])

    def _views(self, pool: Executor, pixels: np.ndarray, scout: Model | None) -> list[np.ndarray]:
        """The probabilities at each scale, finest first."""
        shortest, shrinks = min(pixels.shape[:2]), sorted(self.metadata.shrinks)
        pictures = list(
            _shrunk(pixels, [shrinks[0], *(s for s in shrinks[1:] if shortest >= self.metadata.smallest_view * s)])
        )
        usual = max(sum(min(picture.shape[:2]) >= SMALLEST_USUAL_VIEW for picture in pictures), 1)
        if scout and usual > 1 and pictures[0].shape[0] * pictures[0].shape[1] > SEARCHED_WHOLE:
            views = _answers(pool, self.model, pictures[1:usual])
            views.insert(0, self._searched(pool, pictures[0], scout, views[0]))
        else:
            views = _answers(pool, self.model, pictures[:usual])
        if pictures[usual:] and np.count_nonzero(views[0] > 255 * self.info.threshold) < NOTHING_FINE * views[0].size:
            views += _answers(pool, self.model, pictures[usual:])
        return views

    def _searched(self, pool: Executor, picture: np.ndarray, scout: Model, coarser: np.ndarray) -> np.ndarray:
        """Zero where the search does not lead."""
        view, search = np.zeros(picture.shape[:2], np.uint8), Search(picture.shape, TILE)
        search.hint(_answers(pool, scout, [picture], CELL)[0] > int(255 * scout.info.threshold), CELL)
        search.hint(coarser > int(255 * HINT * self.info.threshold), len(view) / len(coarser))
        while batch := search.next_tiles():
            for tile, _ in zip(batch, pool.map(partial(_fill, self.model, view, picture), batch), strict=True):
                search.found(tile.core, view[tile.core] > int(255 * LEAD * self.info.threshold))
        return view


def _answers(pool: Executor, model: Model, pictures: list[np.ndarray], shrink: int = 1) -> list[np.ndarray]:
    """For whole pictures, with one value for so many pixels a side."""
    views = [np.empty([-(-side // shrink) for side in picture.shape[:2]], np.uint8) for picture in pictures]
    jobs = [
        pool.submit(_fill, model, view, picture, tile, shrink)
        for view, picture in zip(views, pictures, strict=True)
        for tile in tiles(picture.shape, TILE, MARGIN, model.metadata.stride)
    ]
    for job in jobs:
        job.result()
    return views


def _fill(model: Model, probability: np.ndarray, pixels: np.ndarray, tile: Tile, shrink: int = 1) -> None:
    window = pixels[tile.window]
    below, right = (-side % model.metadata.stride for side in window.shape[:2])
    if model.channels == 4:
        window = cv2.cvtColor(window, cv2.COLOR_RGB2RGBA)
    if below or right:
        window = cv2.copyMakeBorder(window, 0, below, 0, right, cv2.BORDER_REFLECT_101)
    answer = cv2.convertScaleAbs(model.run(window[None])[0, 0], alpha=255)
    size, kept = [side // shrink for side in window.shape[1::-1]], tile.shrunk(shrink)
    probability[kept.core] = cv2.resize(answer, size)[kept.core_in_window]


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
