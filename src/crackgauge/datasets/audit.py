"""What is wrong with a set of labelled pictures, found before any time is spent training on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from crackgauge.datasets.samples import Dataset, Sample
from crackgauge.errors import PhotoError
from crackgauge.photo.masks import fit_mask
from crackgauge.photo.read import read_photo

THUMBNAIL = 24
SAME_PICTURE = 0.97  # correlation of two thumbnails' detail


@dataclass
class Audit:
    usable: list[Sample] = field(default_factory=list)
    twins: list[tuple[Sample, Sample]] = field(default_factory=list)
    """Pairs of usable samples that show one picture, perhaps resized, recompressed, mirrored or turned."""
    findings: dict[str, list[str]] = field(default_factory=dict)
    """For each kind of finding, its cases."""

    def note(self, kind: str, case: object) -> None:
        self.findings.setdefault(kind, []).append(str(case))


def audit(dataset: Dataset, labelled: bool = True) -> Audit:
    """Read every picture and label once. Where the set is not `labelled`, an empty mask is no finding."""
    found, thumbnails = Audit(), []
    for name in dataset.classes:
        found.note("classes taken as cracks", name)
    for path in dataset.unlabelled:
        found.note("pictures without a mask, left out", path)
    for path in dataset.orphans:
        found.note("masks without a picture", path)
    for sample in dataset.samples:
        try:
            photo = read_photo(sample.image)
            label = sample.label(photo.shape)
            fit_mask(label, photo)
        except PhotoError as error:
            found.note("unusable, left out", f"{sample.image}: {error}")
            continue
        if sorted(label.shape) != sorted(photo.shape):
            found.note("masks of another size, resized", sample.image)
        if labelled and not label.any():
            found.note("empty masks, taken as free of cracks", sample.image)
        found.usable.append(sample)
        thumbnails.append(_detail(photo.grey))
    found.twins = [(found.usable[first], found.usable[second]) for first, second in _same_pictures(thumbnails)]
    for one, other in found.twins:
        if one.split != other.split:
            found.note("pictures in two splits", f"{one.image} and {other.image}")
    splits: dict[str, set[str]] = {}
    for sample in found.usable:
        splits.setdefault(sample.source, set()).add(sample.split or "none")
    for source, names in splits.items():
        if len(names) > 1:
            found.note("source photos in two splits", f"{source}: {' and '.join(sorted(names))}")
    return found


def _detail(grey: np.ndarray) -> np.ndarray:
    """A thumbnail of unit length without its shading, which all plain walls share."""
    small = cv2.resize(grey.astype(np.float32), (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    detail = small - cv2.GaussianBlur(small, (0, 0), 1.5)
    return detail / max(float(np.linalg.norm(detail)), 1e-3)


def _same_pictures(thumbnails: Sequence[np.ndarray], chunk: int = 256) -> Iterator[tuple[int, int]]:
    stack = np.array(thumbnails).reshape(-1, THUMBNAIL, THUMBNAIL)
    for start in range(0, len(stack), chunk):
        some, later = stack[start : start + chunk], stack[start:].reshape(-1, THUMBNAIL**2)
        turned = (np.rot90(side, turns, axes=(1, 2)) for side in (some, some[:, ::-1]) for turns in range(4))
        alike = np.any([view.reshape(len(some), -1) @ later.T > SAME_PICTURE for view in turned], axis=0)
        yield from ((start + first, start + second) for first, second in np.argwhere(np.triu(alike, 1)).tolist())
