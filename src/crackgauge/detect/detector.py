"""The protocol that every detector follows, and the detectors that can be asked for by name."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Protocol, Self, runtime_checkable

import numpy as np
from pydantic import BaseModel

from crackgauge.detect.cin_kmeans.classifier import ClassifierDetector
from crackgauge.detect.model_file import Model, ModelFile
from crackgauge.detect.morph_unet.tiled import NetworkDetector
from crackgauge.detect.verifier import Verifier
from crackgauge.errors import ModelError, UsageError
from crackgauge.photo.tiling import Window
from crackgauge.results import ModelInfo

DEFAULT_METHOD = "morph-unet"
SENSITIVITY_RANGE = 8  # the factor on the threshold's odds at either end
WEIGHTS = Path(__file__).parent / "weights"
METHODS = {name: WEIGHTS / f"{name}.onnx" for name in (DEFAULT_METHOD, "cin-kmeans")}
VERIFIER, SCOUT = WEIGHTS / "verifier.onnx", WEIGHTS / "scout.onnx"
_USES = {"verifier": "--verifier", "scout": "scouting, and finds no cracks by itself"}
_File = str | os.PathLike[str]


@runtime_checkable
class Detector(Protocol):
    info: ModelInfo
    verifier: Verifier | None

    def probability(self, pixels: np.ndarray) -> np.ndarray:
        """For RGB pixels of any size, how likely each is to be crack, as uint8 from 0 to 255."""

    def locate(self, pixels: np.ndarray) -> tuple[np.ndarray, list[Window]]:
        """That probability, and the tiles that were classified as cracked on the way."""

    def is_cracked(self, pixels: np.ndarray) -> bool | None:
        """A classifier's verdict on a whole picture; None where the method has no classifier."""


def load_detector(
    method: str | None = None, model: Path | None = None, sensitivity: float = 0.5, verifier: str | None = None
) -> Detector:
    """A shipped detector by name, or a model file. A file that has not changed is loaded only once.

    A `sensitivity` of 0.5 keeps the model's own threshold; towards 1 it misses less and gives more false alarms.
    The `verifier` is "shipped", "none" or a file. By default only the shipped morph-unet has one, since it might
    reject the very cracks for which someone trained a model. The same goes for the scout, which is also left out
    at a higher sensitivity: it knows only what the detector finds at the usual one.
    """
    _check(method, sensitivity)
    path = Path(model or METHODS[method or DEFAULT_METHOD])
    detector = detector_for(_model_file(path, [method] if method else list(METHODS)))
    if sensitivity != 0.5:
        odds = detector.info.threshold / (1 - detector.info.threshold) * SENSITIVITY_RANGE ** (1 - 2 * sensitivity)
        changed = {"threshold": round(odds / (1 + odds), 3), "sensitivity": sensitivity}
        detector.info = detector.info.model_copy(update=changed)
    if isinstance(detector, NetworkDetector) and path == METHODS[DEFAULT_METHOD] and sensitivity <= 0.5:
        detector.scout = _model_file(SCOUT, ["scout"])
    verifier = verifier or ("shipped" if path == METHODS[DEFAULT_METHOD] else "none")
    if verifier != "none":
        judge = _model_file(VERIFIER if verifier == "shipped" else Path(verifier), ["verifier"])
        detector.verifier = Verifier(judge)
        detector.info = detector.info.model_copy(update={"verifier": judge.info.sha256})
    return detector


def _check(method: str | None, sensitivity: float) -> None:
    if not 0 <= sensitivity <= 1:
        raise UsageError(f"the sensitivity must be from 0 to 1, not {sensitivity}")
    if method is not None and method not in METHODS:
        raise UsageError(f"there is no method {method!r}; choose from: {', '.join(METHODS)}")


def _model_file(path: Path, methods: list[str]) -> ModelFile:
    if not path.is_file():
        raise ModelError(f"the model {path} is not a file")
    file = _load(path.absolute(), path.stat().st_mtime_ns)
    if (method := file.metadata.method) not in methods:
        raise ModelError(f"the model {path} is one for {_USES.get(method, f'--method {method}')}")
    return file


class DetectorChoice(BaseModel):
    """A detector by its description, which can be stored, or sent to another process."""

    method: str | None = None
    model: Path | None = None
    sensitivity: float = 0.5
    verifier: str | None = None

    @classmethod
    def of(cls, method: str | None, model: _File | None, sensitivity: float, verifier: _File | None) -> Self:
        """With absolute paths, which hold in another process too."""
        judge = verifier if verifier in (None, "shipped", "none") else Path(verifier or "").absolute()
        file = Path(model).absolute() if model else None
        return cls(method=method, model=file, sensitivity=sensitivity, verifier=judge and str(judge))

    def check(self) -> None:
        """Raises what loading would. Only the user's own files need to be opened for that."""
        _check(self.method, self.sensitivity)
        if self.model or self.verifier not in (None, "shipped", "none"):
            self.load()

    def load(self) -> Detector:
        return load_detector(self.method, self.model, self.sensitivity, self.verifier)


def detector_for(model: Model) -> Detector:
    return NetworkDetector(model) if model.metadata.method == DEFAULT_METHOD else ClassifierDetector(model)


@lru_cache(maxsize=4)
def _load(path: Path, modified: int) -> ModelFile:
    return ModelFile(path)
