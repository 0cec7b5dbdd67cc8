"""The protocol that every detector follows, and the detectors that can be asked for by name."""

from functools import lru_cache
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from crackgauge.detect.network import NetworkDetector
from crackgauge.errors import ModelError, UsageError
from crackgauge.results import ModelInfo

DEFAULT_METHOD = "morph-unet"
WEIGHTS = Path(__file__).parent / "weights"
METHODS = {DEFAULT_METHOD: WEIGHTS / "morph-unet.onnx"}


@runtime_checkable
class Detector(Protocol):
    info: ModelInfo

    def probability(self, pixels: np.ndarray) -> np.ndarray:
        """For RGB pixels of any size, how likely each is to be crack, as uint8 from 0 to 255."""


def load_detector(method: str | None = None, model: Path | None = None) -> Detector:
    """A shipped detector by name, or a model file. A file that has not changed is loaded only once."""
    if method is not None and method not in METHODS:
        raise UsageError(f"there is no method {method!r}; choose from: {', '.join(METHODS)}")
    path = Path(model or METHODS[method or DEFAULT_METHOD]).absolute()
    if not path.is_file():
        raise ModelError(f"the model {path} is not a file")
    return _load(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> Detector:
    return NetworkDetector(path)
