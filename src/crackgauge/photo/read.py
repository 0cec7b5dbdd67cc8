"""The one reader of pictures: any depth, colour mode or EXIF orientation in, upright 8-bit RGB out."""

import hashlib
import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from crackgauge.errors import PhotoError
from crackgauge.photo.camera import Camera

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp"})
MAX_PIXELS = 300_000_000

# Pillow's own guard refuses a 200 MP phone photo. It raises at twice this setting.
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS) if Image.MAX_IMAGE_PIXELS else None
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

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

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)


def is_picture(path: Path) -> bool:
    """By name. The `._` files that macOS leaves on memory cards hold no picture."""
    return path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith("._")


@contextmanager
def open_picture(file: Path | io.BytesIO) -> Iterator[ImageFile.ImageFile]:
    """Open lazily; whatever goes wrong while the picture is decoded becomes a `PhotoError`."""
    too_large = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        with Image.open(file) as image:
            if image.width * image.height > MAX_PIXELS:
                raise PhotoError(too_large)
            yield image
    except Image.DecompressionBombError as error:
        raise PhotoError(too_large) from error
    except UnidentifiedImageError as error:
        raise PhotoError("not a JPEG, PNG, TIFF, WebP or BMP picture that can be read") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise PhotoError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def read_photo(source: PhotoSource) -> Photo:
    """Read a file, a Pillow image or an array (grey, RGB or RGBA)."""
    if isinstance(source, np.ndarray):
        return Photo(_rgb8(source))
    if isinstance(source, Image.Image):
        return _upright_photo(source, _decode(source))
    path = Path(source)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise PhotoError(f"cannot be read: {error.strerror}") from error
    if not content:
        raise PhotoError("the file is empty")
    with open_picture(io.BytesIO(content)) as image:
        # Pillow keeps only the high byte of 16-bit colour, which leaves 4 bits of a 12-bit photo.
        deep_colour = image.mode.startswith("RGB") and image.format in ("PNG", "TIFF") and ";16" in str(image.tile)
        pixels = _decode(image)
        if deep_colour:
            pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)[..., 2::-1]
        return _upright_photo(image, pixels, path.absolute(), hashlib.sha256(content).hexdigest())


def exif_orientation(image: Image.Image) -> int:
    """What is left to undo once the picture is loaded; Pillow turns a TIFF by itself."""
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    return orientation if orientation in range(1, 9) else 1


def turn_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if flip is None else cv2.flip(pixels, flip)


def _decode(image: Image.Image) -> np.ndarray:
    as_stored = image.mode in ("RGB", "L", "F") or image.mode.startswith("I")
    return np.asarray(image if as_stored else image.convert("RGB"))


def _upright_photo(image: Image.Image, pixels: np.ndarray, path: Path | None = None, sha: str | None = None) -> Photo:
    orientation = exif_orientation(image)
    return Photo(turn_upright(_rgb8(pixels), orientation), path, sha, orientation, Camera.of(image))


def _rgb8(pixels: np.ndarray) -> np.ndarray:
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size or pixels.dtype.kind not in "uif":
        raise PhotoError(f"an array of {pixels.dtype} and shape {pixels.shape} is not a grey, RGB or RGBA picture")
    pixels = pixels[..., :3]
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0).clip(min=0)
        # Cameras store 10, 12 or 14 bits in 16, so white is the smallest full scale that holds the brightest pixel.
        brightest = float(pixels.max())
        white = next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if brightest < 2**bits), brightest)
        pixels = np.rint(pixels * (255 / white)).clip(max=255).astype(np.uint8)
    return np.ascontiguousarray(pixels) if pixels.shape[2] == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
