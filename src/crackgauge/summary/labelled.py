"""What the exports for training share: copies of the photos, upright and without metadata."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from crackgauge.errors import PhotoError, UsageError
from crackgauge.photo.levels import filled
from crackgauge.photo.opening import open_photo
from crackgauge.render.overlay import encode_jpeg
from crackgauge.results import Inspection
from crackgauge.summary.entries import Contents, Entry, inspected

ORIGIN = "Labels drawn by a crackgauge model and its gauge, with a person's corrections where there are any."
OWN_FOLDER = "made-by-crackgauge.txt"
"""Marks an exported folder, which is never searched for photos."""
_AT_ONCE = 4


@dataclass(frozen=True)
class Labelled:
    number: int
    entry: Entry
    result: Inspection
    image: Path


def labelled_photos(
    contents: Contents, chosen: Sequence[Entry], export: Path, below: str, remarks: list[str]
) -> Iterator[Labelled]:
    """Copies each photo to a folder `below` the export, under its number and name. Why one is left out is remarked."""
    names = {entry.name for entry in chosen}
    photos = [(number, entry) for number, entry, _ in inspected(contents.entries) if entry.name in names]
    if not photos:
        raise UsageError("it holds copies of the inspected photos, and the survey has none")
    away = [entry.name for _, entry in photos if not contents.photo_file(entry.name)]
    if away and (len(away) == len(photos) or (contents.folder / export.name).exists()):
        raise UsageError(f"it holds copies of the photos, and {len(away)} are not at hand, such as {away[0]}")
    (export / below).mkdir(parents=True)
    (export / OWN_FOLDER).write_text(f"{ORIGIN}\n", "utf-8")

    def copied(number: int, entry: Entry) -> Labelled | str:
        result, image = (
            contents.whole_result(entry.name),
            export / below / f"{number:04}-{Path(entry.name).stem[:60]}.jpg",
        )
        try:
            image.write_bytes(_clean_copy(contents.photo_file(entry.name), result))
        except PhotoError as error:
            return f"{entry.name} is left out: {error}"
        return Labelled(number, entry, result, image)

    left_out = []
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for start in range(0, len(photos), 4 * _AT_ONCE):
            for each in pool.map(lambda photo: copied(*photo), photos[start : start + 4 * _AT_ONCE]):
                if isinstance(each, str):
                    left_out.append(each)
                else:
                    yield each
    if len(left_out) == len(photos):
        raise UsageError(f"it would hold no photo: {left_out[0]}")
    remarks += left_out


def original_stem(copy: Path) -> str | None:
    """Of the photo that an export holds this copy of; None for any other file."""
    exported = any((folder / OWN_FOLDER).is_file() for folder in copy.parents[:2])
    return copy.stem.partition("-")[2] if exported else None


def _clean_copy(path: Path | None, result: Inspection) -> bytes:
    """Excluded areas are painted over: they have no labels, yet may have cracks."""
    if path is None:
        raise PhotoError("its file is not at hand")
    with open_photo(path) as photo:
        pixels = photo.whole().pixels
        if not result.photo.shows(photo.sha256, photo.content):
            raise PhotoError("it has changed since it was inspected")
    if result.review.excluded:
        blank = np.zeros(pixels.shape[:2], np.uint8)
        for polygon in result.review.excluded:
            cv2.fillPoly(blank, [np.rint(polygon).astype(np.int32)], 1)
        pixels = filled(pixels, blank.view(bool))
    return encode_jpeg(pixels, quality=95)
