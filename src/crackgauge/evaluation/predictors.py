"""What can be scored: a detector's probabilities, the cracks that `inspect` reports, or a folder of predictions."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from crackgauge.datasets.samples import Sample
from crackgauge.detect.detector import Detector
from crackgauge.errors import DatasetError
from crackgauge.photo.masks import read_probability
from crackgauge.photo.read import Photo, is_picture
from crackgauge.pipeline import inspect_photo
from crackgauge.render.mask import draw_mask

Predictor = Callable[[Sample, Photo], np.ndarray]
"""Gives a uint8 probability of the photo's size."""


def probabilities_of(detector: Detector) -> Predictor:
    return lambda sample, photo: detector.probability(photo.pixels)


def reported_by(detector: Detector) -> Predictor:
    return lambda sample, photo: draw_mask(inspect_photo(photo, detector))


def flags_of(detector: Detector, reported: bool = False) -> Callable[[Sample, Photo], bool]:
    """Whether a picture is cracked: by a classifier's verdict, or else by whether any crack is reported in it."""

    def is_cracked(sample: Sample, photo: Photo) -> bool:
        verdict = None if reported else detector.is_cracked(photo.pixels)
        return bool(inspect_photo(photo, detector).cracks) if verdict is None else verdict

    return is_cracked


def predictions_in(folder: Path, samples: Sequence[Sample]) -> Predictor:
    """Files named as the pictures, perhaps with `_pre` or `_pred`; the masks of a survey folder too."""
    if not folder.is_dir():
        raise DatasetError(f"{folder} is not a folder")
    by_name: dict[str, list[Path]] = {}
    for path in sorted(filter(is_picture, folder.rglob("*"))):
        name = re.sub(
            r"(\.\w+\.mask|[_-]pre(d|diction)?)$", "", path.relative_to(folder).with_suffix("").as_posix().lower()
        )
        for key in {name, name.rpartition("/")[2]}:
            by_name.setdefault(key, []).append(path)

    def file_of(sample: Sample) -> Path:
        name = sample.name.lower()
        files = by_name.get(name) or by_name.get(name.rpartition("/")[2], [])
        if len(files) != 1:
            cause = f"several predictions, such as {files[0]} and {files[1]}," if files else "no prediction"
            raise DatasetError(f"{folder} has {cause} for {sample.image}")
        return files[0]

    files = {sample.image: file_of(sample) for sample in samples}
    # One dark file may be an unsure prediction; a folder of them holds masks of 0 and 1.
    gain = np.uint8(255 if all(read_probability(file).max() <= 1 for file in files.values()) else 1)
    return lambda sample, photo: cv2.resize(read_probability(files[sample.image]) * gain, photo.shape[::-1])
