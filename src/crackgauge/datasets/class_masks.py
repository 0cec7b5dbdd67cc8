"""Masks that hold a class number for each pixel, as VOC's and Roboflow's do, and the files that name the classes."""

import csv
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from crackgauge.datasets.classes import crack_classes
from crackgauge.errors import DatasetError, PhotoError
from crackgauge.photo.masks import colour_code, read_classes, read_mask

_BACKGROUND, _VOID = 0, 255  # VOC draws a void border around each object


@dataclass(frozen=True)
class Legend:
    names: dict[int, str]
    """Of each number or `colour_code` that a mask may hold, beside the background and the void."""
    cracks: list[str]

    @classmethod
    def of(cls, folders: Sequence[Path], chosen: Collection[str]) -> Self:
        """Where no file in the folders names the classes, their numbers are their names."""
        path = next((folder / name for folder in folders for name in _READERS if (folder / name).is_file()), None)
        if path is None:
            numbered = {code: str(number) for number in range(1, _VOID) for code in _codes(number)}
            return cls(numbered, crack_classes(set(numbered.values()), chosen, folders[0])) if chosen else cls({}, [])
        try:
            names = dict(_READERS[path.name](path.read_text("utf-8-sig").splitlines()))
        except (ValueError, IndexError, TypeError) as error:
            raise DatasetError(f"{path} is not a list of classes in UTF-8 that can be read") from error
        names.pop(_BACKGROUND, None)
        return cls(names, crack_classes(set(names.values()), chosen, path))

    def read(self, path: Path) -> np.ndarray:
        classes = read_classes(path)
        present = set(np.unique(classes).tolist()) - {_BACKGROUND}
        unnamed = present - self.names.keys()
        void = unnamed & set(_codes(_VOID)) if len(present) > 1 else set()  # alone, 255 is a plain mask's white
        if unnamed <= void:
            return np.isin(classes, [code for code, name in self.names.items() if name in self.cracks])
        if set(self.names.values()) - set(self.cracks):
            raise PhotoError(f"mask {path.name}: it has a level or a colour that the list of classes lacks")
        # No other class is known, so it is a plain mask.
        return classes == (present - void).pop() if len(present - void) == 1 and void else read_mask(path)


def _codes(number: int) -> tuple[int, int]:
    """The number, and its colour in VOC's palette, which deals its bits out to red, green and blue from the top."""
    channels = (sum((number >> 3 * place + channel & 1) << 7 - place for place in range(3)) for channel in range(3))
    return number, colour_code(*channels)


def _roboflow(lines: list[str]) -> Iterator[tuple[int, str]]:
    """A header, then a number and a name in each row."""
    return ((int(row[0]), row[1].strip()) for row in csv.reader(lines[1:]) if row)


def _cvat(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Lines of `name:red,green,blue:parts:actions`, in the order of their numbers."""
    rows = (line.split(":") for line in lines if line.strip() and not line.startswith("#"))
    for number, (name, colour, *_) in enumerate(rows):
        yield from ((code, name) for code in (number, colour_code(*map(int, colour.split(",")))))


def _labelme(lines: list[str]) -> Iterator[tuple[int, str]]:
    """A name in each line, in the order of their numbers."""
    names = filter(None, map(str.strip, lines))
    return ((code, name) for number, name in enumerate(names) for code in _codes(number))


_READERS = {"_classes.csv": _roboflow, "labelmap.txt": _cvat, "class_names.txt": _labelme}
