"""GeoTIFFs and huge TIFFs, read and written by window, so that memory does not grow with the picture."""

import math
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window as Box

from crackgauge.errors import PhotoError, ScaleUnavailableError
from crackgauge.photo.camera import Camera
from crackgauge.photo.levels import filled, to_rgb8, white_level
from crackgauge.photo.masks import mask_rule
from crackgauge.photo.read import Photo, read_photo
from crackgauge.photo.side_files import georeference_of
from crackgauge.photo.tiff import black_level
from crackgauge.photo.tiling import Tile, Window, tiles
from crackgauge.results import Georeference
from crackgauge.storage.files import sha256_of

PIECE, MARGIN, ALIGN = 5760, 144, 1152
"""Pieces start on the grid of the network's coarsest view, 9 x 32 px, and on that of the overview."""
OVERVIEW_SIDE = 4096
_CACHE_BYTES = 256 * 2**20
_NO_DATA_AREA = np.ones((41, 41), np.uint8)

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)
rasterio.env.set_gdal_config("GDAL_CACHEMAX", _CACHE_BYTES)  # by default it takes a twentieth of the machine


@dataclass(frozen=True)
class WindowedGrey:
    """Grey levels that are sliced like an array and read on demand."""

    shape: tuple[int, int]
    read: Callable[[Window], np.ndarray]

    def __getitem__(self, window: Window) -> np.ndarray:
        return self.read(window)


class Mosaic:
    """An open TIFF. It is a `Picture`."""

    camera = Camera()
    is_mosaic = True
    blank_share = 0.0
    """Known once its pieces have been read."""

    def __init__(self, path: Path) -> None:
        self.path, self._stack, self._lock = path.absolute(), ExitStack(), threading.Lock()
        with _decoding():  # without GDAL's own threads, on which a forked worker would wait for ever
            self._file = rasterio.open(self.path, driver="GTiff")
        self._stack.callback(self._file.close)  # not `with`, which binds a file to one thread
        file = self._file
        self.shape: tuple[int, int] = file.shape
        self.grey: WindowedGrey = WindowedGrey(self.shape, lambda window: self.window(window).grey)
        self.georeference: Georeference | None = None
        self.georeference_fault = ""
        try:
            self.georeference = georeference_of(file, self.path)
        except ScaleUnavailableError as error:
            self.georeference_fault = str(error)
        named = [ColorInterp.red, ColorInterp.green, ColorInterp.blue]
        self._bands = [1, 2, 3] if file.count > 2 else [1]
        if set(named) <= set(file.colorinterp):
            self._bands = [file.colorinterp.index(colour) + 1 for colour in named]
        self._white_is_zero = file.tags(ns="IMAGE_STRUCTURE").get("MINISWHITE") == "YES"
        self._bits = int(file.tags(1, ns="IMAGE_STRUCTURE").get("NBITS", 8 * np.dtype(file.dtypes[0]).itemsize))
        self.overview_shrink = 2 ** max(math.ceil(math.log2(max(self.shape) / OVERVIEW_SIDE)), 0)
        self.tiles = tiles(self.shape, PIECE, MARGIN, ALIGN)

    def close(self) -> None:
        with self._lock:
            self._stack.close()

    @cached_property
    def sha256(self) -> str | None:
        return sha256_of(self.path)

    @property
    def content(self) -> str | None:
        return self.sha256

    @cached_property
    def overview(self) -> np.ndarray:
        """RGB, shrunk by `overview_shrink`."""
        for _ in self.pieces():
            pass
        return self.overview  # which the pieces have set

    @cached_property
    def _sample(self) -> np.ndarray:
        """Stored values from all over the picture, so that all windows get the same black and white."""
        rows, columns = (np.linspace(0, max(side - 128, 0), 16, dtype=int) for side in self.shape)
        boxes = (Box(x, y, 128, 128) for y in rows for x in columns)
        return np.concatenate([self._file.read(self._bands, window=box, masked=True).compressed() for box in boxes])

    @cached_property
    def _black(self) -> float:
        """Where white is zero."""
        return black_level(self._sample, self._bits)

    @cached_property
    def _white(self) -> float:
        return white_level(self._black - self._sample if self._white_is_zero else self._sample)

    def _as_rgb8(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        if self._white_is_zero:  # GDAL makes up a palette for some of these, but of 8 bits only
            values = self._black - values
        elif self._file.colorinterp[0] == ColorInterp.palette:
            colours = self._file.colormap(1)
            return to_rgb8(np.array([colours[index] for index in range(len(colours))], np.uint8)[values[..., 0]])
        if self._bits < 8:
            return to_rgb8(values.astype(np.uint16), 2**self._bits - 1)
        return to_rgb8(values, None if values.dtype == np.uint8 else self._white)

    def recall_overview(self, stored: Path) -> None:
        with suppress(PhotoError):
            self.overview = read_photo(stored).pixels

    def whole(self) -> Photo:
        raise PhotoError("a mosaic is too large for this")

    def as_photo(self) -> Photo:
        photo = self.window((slice(0, self.shape[0]), slice(0, self.shape[1])))
        photo = replace(photo, georeference=self.georeference, georeference_fault=self.georeference_fault)
        return replace(photo, path=self.path, sha256=self.sha256)

    def as_mask(self) -> WindowedGrey:
        """Its first band as a mask. The rule is taken from a grid of its pixels, with each window's extremes."""

        def read(window: Window) -> np.ndarray:
            with _decoding():
                values = self._file.read(1, window=Box.from_slices(*window))
                return self._black - values if self._white_is_zero else values

        cores = (read(tile.core) for tile in self.tiles)
        rule = mask_rule(np.concatenate([[core.min(), core.max(), *core[::64, ::64].ravel()] for core in cores]))
        return WindowedGrey(self.shape, lambda window: rule(read(window)))

    def window(self, window: Window, shrink: int = 1) -> Photo:
        file, box = self._file, Box.from_slices(*window)
        size = math.ceil(box.height / shrink), math.ceil(box.width / shrink)
        with self._lock, _decoding():
            values = np.empty((*size, len(self._bands)), file.dtypes[0])
            file.read(self._bands, window=box, out=values.transpose(2, 0, 1), resampling=Resampling.average)
            pixels, blank = self._as_rgb8(values)
            if (gaps := self._gaps(values, box)) is not None and gaps.any():
                blank = gaps if blank is None else gaps | blank
        return Photo(pixels if blank is None else filled(pixels, blank), blank=blank)

    def _gaps(self, values: np.ndarray, box: Box) -> np.ndarray | None:
        file, flags = self._file, self._file.mask_flag_enums[0]
        if ColorInterp.alpha in file.colorinterp:
            return file.read(file.colorinterp.index(ColorInterp.alpha) + 1, window=box, out_shape=values.shape[:2]) == 0
        if MaskFlags.per_dataset in flags:
            return file.read_masks(1, window=box, out_shape=values.shape[:2]) == 0
        if MaskFlags.nodata not in flags:
            return None
        marked = np.logical_and.reduce([values[..., band] == file.nodata for band in range(len(self._bands))])
        if not marked.any():
            return None
        # No-data is often black, as the depth of a crack is. So only broad areas of it count, with their fringes.
        broad = cv2.erode(marked.view(np.uint8), _NO_DATA_AREA)
        return marked & cv2.dilate(broad, _NO_DATA_AREA, iterations=2).view(bool)

    def pieces(self) -> Iterator[tuple[Tile, Photo]]:
        """Overlapping windows, each decoded while the one before is in use.

        On the way it keeps the overview, and the grey levels in a scratch file that is quick to read anywhere.
        """
        shrink, parts = self.overview_shrink, self.tiles
        overview = np.empty((*(-(-side // shrink) for side in self.shape), 3), np.uint8)
        scratch = Path(self._stack.enter_context(tempfile.TemporaryDirectory()), "grey.tif")
        grey = self._stack.enter_context(closing(_create_tiled(scratch, self.shape)))

        def read(tile: Tile) -> Photo:
            photo = self.window(tile.window)
            grey.write(photo.grey[tile.core_in_window], 1, window=Box.from_slices(*tile.core))
            small = overview[tuple(slice(side.start // shrink, -(-side.stop // shrink)) for side in tile.core)]
            small[:] = cv2.resize(photo.overview[tile.core_in_window], small.shape[1::-1], interpolation=cv2.INTER_AREA)
            if photo.blank is not None:
                self.blank_share += np.count_nonzero(photo.blank[tile.core_in_window]) / math.prod(self.shape)
            return photo

        self.blank_share = 0
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(read, parts[0])
            for tile, following in zip(parts, [*parts[1:], None], strict=True):
                photo = coming.result()
                if following:
                    coming = reader.submit(read, following)
                yield tile, photo
        self.overview = overview
        self.grey = WindowedGrey(self.shape, lambda window: grey.read(1, window=Box.from_slices(*window)))


def write_tiled(
    path: Path, shape: tuple[int, int], georeference: Georeference | None, drawn: Callable[[Window], np.ndarray]
) -> None:
    """A compressed TIFF of one byte a pixel, whose windows are asked of `drawn`."""
    with _create_tiled(path, shape, georeference, compress="deflate", zlevel="1") as file:
        for tile in tiles(shape, 4096, 0, 256):
            file.write(drawn(tile.core), 1, window=Box.from_slices(*tile.core))


def _create_tiled(path: Path, shape: tuple[int, int], georeference: Georeference | None = None, **options: str) -> Any:
    """An empty TIFF of one byte a pixel, open for reading and writing."""
    if georeference:
        options |= {"crs": georeference.crs, "transform": rasterio.Affine(*georeference.transform)}
    return rasterio.open(
        path, "w+", "GTiff", *shape[::-1], count=1, dtype="uint8", tiled=True, bigtiff="if_safer", **options
    )


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except RasterioError as error:
        raise PhotoError("cannot be read: the TIFF is damaged or cut short") from error
