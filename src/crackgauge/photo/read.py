"""The one reader of pictures: any depth, colour mode or EXIF orientation in, upright 8-bit RGB out."""

import hashlib
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from crackgauge.errors import PhotoError, needing
from crackgauge.photo.camera import Camera
from crackgauge.photo.deep import decode_deep
from crackgauge.photo.jpeg import require_whole_jpeg
from crackgauge.photo.levels import filled, to_rgb8
from crackgauge.photo.tiff import SIGNATURES, deep_values, tiff_header
from crackgauge.photo.tiling import Tile, Window
from crackgauge.results import Georeference
from crackgauge.storage.files import sha256_of

PICTURE_SUFFIXES = frozenset(
    {
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".mpo",
        ".png",
        ".tif",
        ".tiff",
        ".btf",
        ".webp",
        ".bmp",
        ".heic",
        ".heif",
        ".hif",
    }
)
MAX_PIXELS = 300_000_000
LONGEST_SIDE = 32_000  # OpenCV's sampling stops at 32,767
JPEG_FORMATS = "JPEG", "MPO"
_FORMATS = "JPEG", "PNG", "TIFF", "WEBP", "BMP"  # Pillow knows many more, and hands some of them to other programs
_HEIC_BRANDS = b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1"
_AS_STORED = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION

# Pillow's own guard refuses a 200 MP phone photo. It raises at twice this setting.
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS) if Image.MAX_IMAGE_PIXELS else None
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_FATAL)  # a damaged file gets one line, ours

PhotoSource = str | os.PathLike[str] | np.ndarray | Image.Image


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: np.ndarray
    """Upright RGB, height x width x 3, uint8."""
    path: Path | None = None
    sha256: str | None = None
    orientation: int = 1
    """The EXIF orientation that was undone."""
    camera: Camera = field(default_factory=Camera)
    blank: np.ndarray | None = None
    """Where it is transparent or has no data; those pixels are filled in."""
    georeference: Georeference | None = None
    georeference_fault: str = ""
    is_mosaic = False
    overview_shrink = 1

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @cached_property
    def overview(self) -> np.ndarray:
        """For people to look at: what is blank is white, and no surface that seems inspected."""
        if self.blank is None:
            return self.pixels
        return cv2.copyTo(self.pixels, np.logical_not(self.blank).view(np.uint8), np.full_like(self.pixels, 255))

    @property
    def blank_share(self) -> float:
        return 0 if self.blank is None else np.count_nonzero(self.blank) / self.blank.size

    @property
    def tiles(self) -> list[Tile]:
        everything = slice(0, self.shape[0]), slice(0, self.shape[1])
        return [Tile(everything, everything)]

    def pieces(self) -> Iterator[tuple[Tile, "Photo"]]:
        yield self.tiles[0], self

    def window(self, window: Window, shrink: int = 1) -> "Photo":
        return Photo(self.pixels[window][::shrink, ::shrink])

    def whole(self) -> "Photo":
        return self

    def recall_overview(self, stored: Path) -> None:
        """Its pixels are at hand."""

    @cached_property
    def content(self) -> str:
        """Of a grid of its pixels, then of the sums of its rows and columns, which a change between the grid alters."""
        sums = b"".join(cv2.reduce(self.grey, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).tobytes() for axis in (0, 1))
        return hashlib.sha256(self.grey[::8, ::8].tobytes()).hexdigest() + hashlib.sha256(sums).hexdigest()[:16]

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)


def is_picture(path: Path) -> bool:
    """By name. The `._` files that macOS leaves on memory cards hold no picture."""
    return path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith("._")


def read_bytes(path: Path, count: int = -1) -> bytes:
    if path.exists() and not path.is_file():  # a pipe would never answer
        raise PhotoError("is not a file")
    with _decoding(), path.open("rb") as file:
        content = file.read(count)
    if not content:
        raise PhotoError("the file is empty")
    return content


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except UnidentifiedImageError as error:
        raise PhotoError("not a JPEG, PNG, TIFF, WebP, BMP or HEIC picture that can be read") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise PhotoError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _too_large() -> PhotoError:
    return PhotoError(f"larger than the limit of {MAX_PIXELS // 10**6} megapixels or {LONGEST_SIDE:,} px a side")


def _require_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > LONGEST_SIDE:
        raise _too_large()


@contextmanager
def open_picture(path: Path) -> Iterator[ImageFile.ImageFile]:
    """Open lazily, by content and not by name; whatever goes wrong while it is decoded becomes a `PhotoError`."""
    formats: tuple[str, ...] = _FORMATS
    if read_bytes(path, 12)[8:] in _HEIC_BRANDS:
        with needing("heic", PhotoError):
            from pillow_heif import register_heif_opener
        register_heif_opener()
        formats = ("HEIF",)
    # Given a path, Pillow maps a raw TIFF into memory, and then turns it wrongly.
    with _decoding(), path.open("rb") as file, Image.open(file, formats=formats) as image:
        _require_size(*image.size)
        yield image


def read_photo(source: PhotoSource) -> Photo:
    """Read a file, a Pillow image or an array (grey, RGB or RGBA)."""
    if isinstance(source, np.ndarray):
        return _upright_photo(source, 1, Camera())
    if isinstance(source, Image.Image):
        with _decoding():
            return _upright_photo(_decode(source), exif_orientation(source), Camera.of(source))
    path = Path(source)
    header = tiff_header(path) if read_bytes(path, 4) in SIGNATURES else None
    if header:
        _require_size(*header.shape)
    photo = _read_deep_tiff(path) if header and header.deep else _read_file(path)
    return replace(photo, path=path.absolute(), sha256=sha256_of(path))


def _read_deep_tiff(path: Path) -> Photo:
    exif = Image.Exif()
    with _decoding(), path.open("rb") as file:
        exif.load_from_fp(file)
        (values, upright), orientation = deep_values(path), _orientation(exif)
        photo = _upright_photo(values, 1 if upright else orientation, Camera.from_tags(exif))
    return replace(photo, orientation=orientation)


def _read_file(path: Path) -> Photo:
    """Pillow keeps only the high byte of 16-bit colour, and takes twice as long over a JPEG; OpenCV decodes those."""
    with open_picture(path) as image:
        values = None
        if image.format in JPEG_FORMATS:
            content = path.read_bytes()
            values = None if image.mode == "CMYK" else cv2.imdecode(np.frombuffer(content, np.uint8), _AS_STORED)
            require_whole_jpeg(image, content, values)
        elif image.format == "PNG" and image.mode.startswith("RGB") and ";16" in str(image.tile):
            values = decode_deep(path)
        values = _decode(image) if values is None else values  # of a damaged file, Pillow names the cause
        if image.format == "PNG" and not values[-1].any() and decode_deep(path) is None:
            raise PhotoError("cannot be read: the PNG is cut short")  # Pillow leaves the missing rows black
        return _upright_photo(values, exif_orientation(image), Camera.of(image))


def exif_orientation(image: Image.Image) -> int:
    """What is left to undo once the picture is loaded; Pillow turns a TIFF by itself."""
    return _orientation(image.getexif())


def _orientation(exif: Image.Exif) -> int:
    orientation = exif.get(ExifTags.Base.Orientation, 1)
    return orientation if orientation in range(1, 9) else 1


def turn_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if flip is None else cv2.flip(pixels, flip)


def _decode(image: Image.Image) -> np.ndarray:
    if image.mode == "F" or image.mode.startswith("I"):
        return np.asarray(image)
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode == "L" else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _upright_photo(values: np.ndarray, orientation: int, camera: Camera) -> Photo:
    pixels, blank = to_rgb8(values)
    _require_size(*pixels.shape[:2])
    if blank is not None:
        pixels, blank = filled(pixels, blank), turn_upright(blank.view(np.uint8), orientation).view(bool)
    return Photo(turn_upright(pixels, orientation), orientation=orientation, camera=camera, blank=blank)
