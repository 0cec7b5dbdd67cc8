"""A labelled picture, and a set of them."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from crackgauge.errors import DatasetError, PhotoError
from crackgauge.photo.masks import fit_mask
from crackgauge.photo.read import Photo, read_photo

LabelReader = Callable[[tuple[int, int]], np.ndarray]
"""Given the upright photo's height and width, gives the label, perhaps at another size."""

SPLIT_NAMES = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}


@dataclass(frozen=True)
class Sample:
    name: str
    """The picture's path below its folder of pictures, without the extension."""
    image: Path
    label: LabelReader
    split: str | None
    source: str
    """The photo that the picture was cut from, as far as its name tells."""

    def load(self) -> tuple[Photo, np.ndarray]:
        try:
            photo = read_photo(self.image)
            return photo, fit_mask(self.label(photo.shape), photo)
        except PhotoError as error:
            raise PhotoError(f"{self.image}: {error}") from error


@dataclass
class Dataset:
    layout: str
    samples: list[Sample] = field(default_factory=list)
    unlabelled: list[Path] = field(default_factory=list)
    """Pictures without a label. They are left out: no label does not mean no crack."""
    orphans: list[Path] = field(default_factory=list)
    """Labels without a picture."""
    tiles: bool = False
    """The labels say only whether a picture is cracked: each is all true or all false."""
    classes: list[str] = field(default_factory=list)
    """Those that were taken as cracks, where the labels have named classes."""

    @property
    def splits(self) -> list[str]:
        return sorted({sample.split for sample in self.samples if sample.split})

    def split(self, name: str) -> list[Sample]:
        """The samples of `train`, `val` or `test`, or `all` of them."""
        wanted = SPLIT_NAMES.get(name.lower(), name.lower())
        if wanted != "all" and wanted not in self.splits:
            raise DatasetError(f"the set has no split {name!r}; choose from: {', '.join([*self.splits, 'all'])}")
        return [sample for sample in self.samples if wanted in ("all", sample.split)]


def shuffled(names: Iterable[str]) -> list[str]:
    """The distinct names in an order that looks random and is the same on every machine."""
    return sorted(set(names), key=lambda name: hashlib.sha256(name.encode(errors="replace")).digest())


def no_crack(shape: tuple[int, int]) -> np.ndarray:
    return np.zeros(shape, bool)
