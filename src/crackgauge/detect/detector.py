"""The protocol that every detector follows, and the detectors that can be asked for by name."""

import copy
from functools import lru_cache
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from pydantic import BaseModel

from crackgauge.detect.cin_kmeans.classifier import ClassifierDetector
from crackgauge.detect.model_file import Model, ModelFile
from crackgauge.detect.morph_unet.tiled import NetworkDetector
from crackgauge.errors import ModelError, UsageError
from crackgauge.results import ModelInfo

DEFAULT_METHOD = "morph-unet"
SENSITIVITY_RANGE = 8  # the factor on the threshold's odds at either end
WEIGHTS = Path(__file__).parent / "weights"
METHODS = {name: WEIGHTS / f"{name}.onnx" for name in (DEFAULT_METHOD, "cin-kmeans")}


@runtime_checkable
class Detector(Protocol):
    info: ModelInfo

    def probability(self, pixels: np.ndarray) -> np.ndarray:
        """For RGB pixels of any size, how likely each is to be crack, as uint8 from 0 to 255."""


def load_detector(method: str | None = None, model: Path | None = None, sensitivity: float = 0.5) -> Detector:
    """A shipped detector by name, or a model file. A file that has not changed is loaded only once.

    A `sensitivity` of 0.5 keeps the model's own threshold; towards 1 it misses less and gives more false alarms.
    """
    if not 0 <= sensitivity <= 1:
        raise UsageError(f"the sensitivity must be from 0 to 1, not {sensitivity}")
    if method is not None and method not in METHODS:
        raise UsageError(f"there is no method {method!r}; choose from: {', '.join(METHODS)}")
    path = Path(model or METHODS[method or DEFAULT_METHOD]).absolute()
    if not path.is_file():
        raise ModelError(f"the model {path} is not a file")
    loaded = _load(path, path.stat().st_mtime_ns)
    if method not in (None, loaded.model.metadata.method):
        raise ModelError(f"the model {path} is one for --method {loaded.model.metadata.method}")
    if sensitivity == 0.5:
        return loaded
    odds = loaded.info.threshold / (1 - loaded.info.threshold) * SENSITIVITY_RANGE ** (1 - 2 * sensitivity)
    detector = copy.copy(loaded)
    detector.info = loaded.info.model_copy(
        update={"threshold": round(odds / (1 + odds), 3), "sensitivity": sensitivity}
    )
    return detector


class DetectorChoice(BaseModel):
    """A detector by its description, which can be stored, or sent to another process."""

    method: str | None = None
    model: Path | None = None
    sensitivity: float = 0.5

    def load(self) -> Detector:
        return load_detector(self.method, self.model, self.sensitivity)


def detector_for(model: Model) -> NetworkDetector | ClassifierDetector:
    return NetworkDetector(model) if model.metadata.method == DEFAULT_METHOD else ClassifierDetector(model)


@lru_cache(maxsize=4)
def _load(path: Path, modified: int) -> NetworkDetector | ClassifierDetector:
    return detector_for(ModelFile(path))
