"""What the exports for training share: a folder of their own, and copies of the photos without metadata."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from crackgauge.errors import PhotoError, UsageError
from crackgauge.photo.levels import filled
from crackgauge.photo.picture import open_photo
from crackgauge.photo.read import Photo, exif_orientation, open_picture, read_bytes
from crackgauge.render.overlay import encode_jpeg
from crackgauge.results import Inspection
from crackgauge.storage.files import scratch_in
from crackgauge.summary.entries import Contents, Entry, inspected
from crackgauge.survey.formats import OWN_FOLDER

ORIGIN = "Labels drawn by a crackgauge model and its gauge, with a person's corrections where there are any."
_COLOUR_SEGMENTS = b"JFIF\0", b"ICC_PROFILE\0", b"Adobe"


@dataclass(frozen=True)
class Labelled:
    number: int
    entry: Entry
    result: Inspection
    image: Path


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    if path.exists() and not (path / OWN_FOLDER).exists():
        raise UsageError(f"{path} exists and is no export of crackgauge; move it away")
    if path.exists() and (changed := _changed_since_export(path)):
        raise UsageError(f"{changed} was changed after it was exported; move {path} away to keep that work")
    scratch = scratch_in(path.parent)
    scratch.mkdir()
    try:
        yield scratch
        (scratch / OWN_FOLDER).write_text(f"{ORIGIN}\n", "utf-8")
        shutil.rmtree(path, ignore_errors=True)
        scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _changed_since_export(folder: Path) -> Path | None:
    """People go on labelling in these folders. The mark is written last; copying a survey may shift times a little."""
    exported = (folder / OWN_FOLDER).stat().st_mtime + 30
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return next((path for path in files if path.stat().st_mtime > exported), None)


def labelled_photos(
    contents: Contents, chosen: Sequence[Entry], folder: Path, remarks: list[str]
) -> Iterator[Labelled]:
    """Copies each photo into `folder`, under its number and name. Why one is left out is added to `remarks`."""
    folder.mkdir(exist_ok=True)
    names = {entry.name for entry in chosen}
    for number, entry, _ in inspected(contents.entries):
        if entry.name in names:
            result = contents.whole_result(entry.name)
            try:
                copy = _clean_copy(contents.photo_file(entry.name), result)
            except PhotoError as error:
                remarks.append(f"{entry.name} is left out: {error}")
                continue
            image = folder / f"{number:04}-{Path(entry.name).stem[:60]}.jpg"
            image.write_bytes(copy)
            yield Labelled(number, entry, result, image)


def _clean_copy(path: Path | None, result: Inspection) -> bytes:
    """An upright JPEG. Excluded areas are painted over: they have no labels, yet may have cracks."""
    if path is None:
        raise PhotoError("its file is gone")
    if read_bytes(path, 2) == b"\xff\xd8" and not result.review.excluded:
        content = read_bytes(path)
        with open_picture(path) as image:
            as_it_is = exif_orientation(image) == 1 and image.mode in ("RGB", "L")
            if as_it_is and hashlib.sha256(content).hexdigest() == result.photo.sha256:
                return _without_metadata(content, image.applist)  # type: ignore[attr-defined]
    with open_photo(path) as photo:
        if not isinstance(photo, Photo):
            raise PhotoError("a mosaic is too large to train on")
        if not result.photo.shows(photo.sha256, photo.content):
            raise PhotoError("it has changed since it was inspected")
        if not result.review.excluded:
            return encode_jpeg(photo.pixels, quality=95)
        blank = np.zeros(photo.shape, np.uint8)
        for polygon in result.review.excluded:
            cv2.fillPoly(blank, [np.rint(polygon).astype(np.int32)], 1)
        return encode_jpeg(filled(photo.pixels, blank.view(bool)), quality=95)


def _without_metadata(jpeg: bytes, segments: Sequence[tuple[str, bytes]]) -> bytes:
    """The same pixels, at a hundredth of the cost of encoding them again."""
    for _, data in segments:
        if not data.startswith(_COLOUR_SEGMENTS):
            start = jpeg.index((len(data) + 2).to_bytes(2) + data) - 2
            jpeg = jpeg[:start] + jpeg[start + 4 + len(data) :]
    # Phones append further pictures and videos, with metadata of their own.
    end = jpeg.find(b"\xff\xd9", jpeg.index(b"\xff\xda\x00"))
    return jpeg if end < 0 else jpeg[: end + 2]
