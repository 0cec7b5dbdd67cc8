"""An ONNX model file, and what it says about itself."""

import hashlib
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
import onnxruntime
from pydantic import BaseModel, Field, PositiveInt, ValidationError

from crackgauge.cores import share_of_cores
from crackgauge.errors import ModelError
from crackgauge.results import ModelInfo

Method = Literal["morph-unet", "cin-kmeans", "verifier", "scout"]
METADATA_KEY = "crackgauge"
CPU_PROVIDER = "CPUExecutionProvider"
GPU_PROVIDERS = "CUDAExecutionProvider", "MIGraphXExecutionProvider"
"""DirectML is left out: its sessions cannot be run from several threads."""


class ModelMetadata(BaseModel):
    """Every graph takes `image`, RGB as uint8 in the order batch, height, width, channel, and normalises it itself.
    An 8-bit graph takes a fourth channel, which it ignores.

    A `morph-unet` gives one picture's probabilities as float32, 1 x 1 x height x width or a whole fraction of that
    size, and so do a `verifier` and a `scout`. A `cin-kmeans` gives one probability for each tile of 227 px.
    """

    format: Literal[1] = 1
    method: Method = "morph-unet"
    name: str
    threshold: float = Field(gt=0, lt=1)
    stride: PositiveInt = 1
    """The input's sides are multiples of this."""
    shrinks: tuple[PositiveInt, ...] = Field((1,), min_length=1)
    """The photo is looked at shrunk by each of these factors."""
    smallest_view: PositiveInt = 64
    """But not to fewer pixels than this on its shorter side."""


def providers() -> list[str]:
    """The GPU providers of the installed ONNX Runtime, then the CPU, which takes over where they cannot start."""
    return [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()] + [CPU_PROVIDER]


class Model(Protocol):
    """A network that can be run: a file, or one that is still in training."""

    metadata: ModelMetadata
    info: ModelInfo
    channels: int

    @property
    def threads(self) -> int: ...

    def run(self, images: np.ndarray) -> np.ndarray: ...


class ModelFile:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a tile for each core is faster than all cores on one tile
        options.enable_mem_pattern = False  # a plan for each shape of tile costs more than it saves
        options.log_severity_level = 4
        try:
            content = path.read_bytes()
            self._session = onnxruntime.InferenceSession(content, options, providers=providers())
        except Exception as error:  # the runtime's errors share no narrower base
            raise ModelError(f"the model {path} is damaged, unreadable or not an ONNX file") from error
        try:
            text = self._session.get_modelmeta().custom_metadata_map[METADATA_KEY]
            self.metadata = ModelMetadata.model_validate_json(text)
        except (KeyError, ValidationError) as error:
            raise ModelError(f"the model {path} was not made by `crackgauge train`, or by a newer version") from error
        sha256 = hashlib.sha256(content).hexdigest()
        self.info = ModelInfo(name=self.metadata.name, sha256=sha256, threshold=self.metadata.threshold)
        self.channels = self._session.get_inputs()[0].shape[3]
        self._threads = threads

    @property
    def threads(self) -> int:
        """By default the process's share of the cores."""
        return self._threads or share_of_cores()

    def run(self, images: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"image": images})[0]
