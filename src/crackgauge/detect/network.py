"""A segmentation network in ONNX Runtime, run in tiles at the photo's own resolution and at coarser ones."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import onnxruntime
from pydantic import BaseModel, Field, PositiveInt, ValidationError

from crackgauge.detect.merging import merge_views
from crackgauge.detect.tiling import Tile, tiles
from crackgauge.errors import ModelError
from crackgauge.results import ModelInfo

METADATA_KEY = "crackgauge"
TILE, MARGIN = 800, 32
SMALLEST_VIEW = 128  # a photo shrunk below this many pixels a side shows the network too little


class ModelMetadata(BaseModel):
    """What a model file says about itself.

    Its graph takes RGB as uint8, 1 x height x width x 3, and normalises it. It gives probabilities as float32,
    1 x 1 x height x width, or at a whole fraction of that size.
    """

    format: Literal[1] = 1
    name: str
    threshold: float = Field(gt=0, lt=1)
    stride: PositiveInt
    """The input's sides are multiples of this."""
    shrinks: tuple[PositiveInt, ...] = Field((1,), min_length=1)
    """The photo is looked at shrunk by each of these factors."""


class NetworkDetector:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a tile for each core is faster than all cores on one tile
        options.log_severity_level = 4
        try:
            content = path.read_bytes()
            self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # the runtime's errors share no narrower base
            raise ModelError(f"the model {path} is damaged, unreadable or not an ONNX file") from error
        try:
            text = self._session.get_modelmeta().custom_metadata_map[METADATA_KEY]
            self.metadata = ModelMetadata.model_validate_json(text)
        except (KeyError, ValidationError) as error:
            raise ModelError(f"the model {path} was not made by `crackgauge train`, or by a newer version") from error
        sha256 = hashlib.sha256(content).hexdigest()
        self.info = ModelInfo(name=self.metadata.name, sha256=sha256, threshold=self.metadata.threshold)
        self._threads = threads or cv2.getNumberOfCPUs()

    def probability(self, pixels: np.ndarray) -> np.ndarray:
        merged = merge_views(self.views(pixels), int(255 * self.metadata.threshold))
        return merged if merged.shape == pixels.shape[:2] else cv2.resize(merged, pixels.shape[1::-1])

    def views(self, pixels: np.ndarray) -> list[np.ndarray]:
        """The probabilities at each scale, finest first."""
        height, width = pixels.shape[:2]
        views, jobs, shrunk = list[np.ndarray](), [], 1
        with ThreadPoolExecutor(self._threads) as pool:
            for shrink in sorted(self.metadata.shrinks):
                if views and min(height, width) < SMALLEST_VIEW * shrink:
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
        window = cv2.copyMakeBorder(window, 0, below, 0, right, cv2.BORDER_REFLECT_101)
        (answer,) = self._session.run(None, {"image": window[None]})
        full_size = cv2.resize(cv2.convertScaleAbs(answer[0, 0], alpha=255), window.shape[1::-1])
        probability[tile.core] = full_size[tile.core_in_window]
