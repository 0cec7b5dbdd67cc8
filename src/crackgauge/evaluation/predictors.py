"""What can be scored: a detector's probabilities, the cracks that `inspect` reports, or a folder of predictions."""

import re
from collections.abc import Callable, Iterator, Sequence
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
from crackgauge.summary.labelled import original_stem
from crackgauge.survey.folder import RECORD

Predictor = Callable[[Sample, Photo], np.ndarray]
"""Gives a uint8 probability of the photo's size."""
_THUMBNAIL = 32, 32
_SAME_PICTURE = 0.95  # correlation; a true prediction is bright where the photo is dark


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
    """Files named as the pictures, perhaps with `_pre` or `_pred`; or the masks of a survey folder."""
    if not folder.is_dir():
        raise DatasetError(f"{folder} is not a folder")
    by_name: dict[str, list[Path]] = {}
    for name, path in _named_files(folder):
        for key in {name, name.rpartition("/")[2]}:
            by_name.setdefault(key, []).append(path)

    def file_of(sample: Sample) -> Path:
        names = sample.name, sample.image.stem, original_stem(sample.image) or ""
        files = next(filter(None, (by_name.get(name.lower()) for name in names)), [])
        if len(files) != 1:
            cause = f"several predictions, such as {files[0]} and {files[1]}," if files else "no prediction"
            raise DatasetError(f"{folder} has {cause} for {sample.image}")
        return files[0]

    files = {sample.image: file_of(sample) for sample in samples}
    # One dark file may be an unsure prediction; a folder of them holds masks of 0 and 1.
    gain = np.uint8(255 if all(read_probability(file).max() <= 1 for file in files.values()) else 1)

    def predict(sample: Sample, photo: Photo) -> np.ndarray:
        probability = read_probability(files[sample.image])
        if _is_a_copy(probability, photo):
            raise DatasetError(f"{files[sample.image]} shows the photo itself, and is no prediction")
        return cv2.resize(probability * gain, photo.shape[::-1])

    return predict


def _named_files(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each with the name of the picture that it is for. A survey also holds overlays, uploads and exported photos."""
    is_survey = (folder / RECORD).is_file()
    root = folder / "photos" if is_survey else folder
    for path in sorted(filter(is_picture, root.rglob("*"))):
        name = path.relative_to(root).with_suffix("").as_posix().lower()
        if not is_survey or name.endswith(".mask"):
            yield re.sub(r"(\.\w+\.mask|[_-]pre(d|diction)?)$", "", name), path


def _is_a_copy(probability: np.ndarray, photo: Photo) -> bool:
    one, other = (cv2.resize(each, _THUMBNAIL, interpolation=cv2.INTER_AREA) for each in (probability, photo.pixels))
    brightest = other.max(axis=2)  # as a prediction in colour is read
    if not (one.std() and brightest.std()):
        return False
    return max(np.corrcoef(one.ravel(), each.ravel())[0, 1] for each in (brightest, other.mean(axis=2))) > _SAME_PICTURE
