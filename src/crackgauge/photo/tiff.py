"""A TIFF's header, which decides how it is read, and the values of one with more than 8 bits."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crackgauge.errors import PhotoError, needing
from crackgauge.photo.deep import decode_deep
from crackgauge.photo.levels import white_level

SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_GDAL_TAGS = 33550, 33922, 34264, 34735, 42113  # pixel size, tie points, transform, geo keys, no-data value
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = 0, 1, 2
_USUAL_CHANNELS = (_BLACK_IS_ZERO, 1), (_RGB, 3), (_RGB, 4)
_LZW, _DEFLATE, _FLOAT_PREDICTOR = 5, (8, 32946), 3
_PLAIN_COMPRESSIONS = 1, 32773, 34925, *_DEFLATE  # none, PackBits, LZMA


@dataclass(frozen=True)
class TiffHeader:
    shape: tuple[int, int]
    deep: bool
    """Grey or RGB at more than 8 bits, which Pillow reads in part or not at all."""
    mapped: bool
    """It has a georeference or a no-data value."""


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    import tifffile

    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    try:
        with tifffile.TiffFile(path) as tiff:
            yield tiff
    except PhotoError:
        raise
    except Exception as error:  # a damaged file can raise anything
        raise PhotoError("cannot be read: the TIFF is damaged or cut short") from error


def tiff_header(path: Path) -> TiffHeader:
    with _open(path) as tiff:
        first, others = tiff.pages.first, [page.keyframe for page in tiff.pages[1:20]]
        several = any(not page.is_reduced and not page.is_mask and 2 * page.size > first.size for page in others)
        deep = first.dtype.itemsize > 1 and first.photometric in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB)
        header = TiffHeader((first.imagelength, first.imagewidth), deep, any(tag in first.tags for tag in _GDAL_TAGS))
    if several:
        raise PhotoError("the TIFF holds several pages; save each as a file of its own")
    return header


def deep_values(path: Path) -> tuple[np.ndarray, bool]:
    """Height x width x channels, and whether they are turned upright already."""
    with _open(path) as tiff:
        page = tiff.pages.first
        whole_bytes = page.bitspersample == 8 * page.dtype.itemsize
        if not (whole_bytes and page.compression in _PLAIN_COMPRESSIONS and page.predictor != _FLOAT_PREDICTOR):
            # tifffile needs 80 MB of codecs for these. OpenCV reads the usual ones, but scrambles other layouts.
            usual = page.axes in ("YX", "YXS") and (page.photometric, page.samplesperpixel) in _USUAL_CHANNELS
            if whole_bytes and usual and page.compression in (_LZW, *_DEFLATE) and page.dtype != np.float16:
                if (decoded := decode_deep(path)) is None:
                    raise ValueError("OpenCV cannot decode it")
                return decoded, True
            with needing("tiff", PhotoError):
                import imagecodecs  # noqa: F401
        values = np.moveaxis(page.asarray(), 0, -1) if page.axes.startswith("S") else np.atleast_3d(page.asarray())
        if page.photometric == _WHITE_IS_ZERO:
            values[..., 0] = black_level(values[..., 0], page.bitspersample) - values[..., 0]
        return values[..., :4], False


def black_level(values: np.ndarray, bits: int) -> float:
    """Of a TIFF whose white is zero. Floats have no largest value, so theirs is told from a sample."""
    return white_level(values) if values.dtype.kind == "f" else 2 ** (bits - (values.dtype.kind == "i")) - 1
