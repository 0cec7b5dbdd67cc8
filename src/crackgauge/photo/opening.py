"""Opening what is to be inspected: a photo, held whole, or a mosaic, read by window."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crackgauge.errors import PhotoError, ScaleUnavailableError, needing
from crackgauge.photo.picture import Picture
from crackgauge.photo.read import LONGEST_SIDE, MAX_PIXELS, Photo, PhotoSource, open_picture, read_bytes, read_photo
from crackgauge.photo.side_files import georeference_beside, turned_upright
from crackgauge.photo.tiff import SIGNATURES, tiff_header

if TYPE_CHECKING:
    from crackgauge.photo.mosaic import Mosaic

WHOLE_PIXELS = 64_000_000
"""A GeoTIFF up to this size is held whole."""
MAX_MOSAIC_PIXELS = 20_000_000_000


@contextmanager
def open_photo(source: PhotoSource) -> Iterator[Picture]:
    if not isinstance(source, str | os.PathLike):
        yield read_photo(source)
    elif not (shape := _mosaic_shape(path := Path(source))):
        yield _placed(read_photo(path), path)
    else:
        with closing(open_mosaic(path)) as mosaic:
            yield mosaic.as_photo() if shape[0] * shape[1] <= WHOLE_PIXELS and max(shape) <= LONGEST_SIDE else mosaic


def _placed(photo: Photo, path: Path) -> Photo:
    try:
        stored = georeference_beside(path)
    except ScaleUnavailableError as error:
        return replace(photo, georeference_fault=str(error))
    return replace(photo, georeference=turned_upright(stored, photo.orientation, photo.shape)) if stored else photo


def open_mosaic(path: Path) -> "Mosaic":
    with needing("geo", PhotoError):
        from crackgauge.photo.mosaic import Mosaic
    return Mosaic(path)


def check_header(path: Path) -> None:
    """Raise a `PhotoError` where the file's start already shows that it cannot be inspected."""
    if read_bytes(path, 4) in SIGNATURES:
        _mosaic_shape(path)
    else:
        with open_picture(path):
            pass


def _mosaic_shape(path: Path) -> tuple[int, int] | None:
    """None for an ordinary photo."""
    if read_bytes(path, 4) not in SIGNATURES:
        return None
    header = tiff_header(path)
    pixels = header.shape[0] * header.shape[1]
    if pixels > MAX_MOSAIC_PIXELS:
        raise PhotoError(f"larger than the limit of {MAX_MOSAIC_PIXELS // 10**9} gigapixels")
    return header.shape if header.mapped or pixels > MAX_PIXELS or max(header.shape) > LONGEST_SIDE else None
