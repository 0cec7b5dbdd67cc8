"""The one reader of masks: any usual encoding in, a boolean array that lies on the upright photo out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from PIL import Image

from crackgauge.errors import PhotoError
from crackgauge.photo.jpeg import require_whole_jpeg
from crackgauge.photo.read import JPEG_FORMATS, Photo, exif_orientation, open_picture, turn_upright

MAX_CLASSES = 8  # more levels than this are soft edges or JPEG noise, not classes
BLACK_ON_WHITE = 0.9  # a mask this bright has its cracks drawn dark
Channel = TypeVar("Channel", int, np.ndarray)


def read_mask(path: Path, crack_level: int | None = None) -> np.ndarray:
    """Read a mask at its own size. `crack_level` names the crack's grey level where there are several classes."""
    try:
        with _loaded(path) as image:
            levels = _levels(image)
            if crack_level is not None:
                mask = levels == crack_level
            else:
                mask = mask_rule(levels, lossy=image.format == "JPEG")(levels)
                _refuse_several_colours(image)
            return turn_upright(mask.view(np.uint8), exif_orientation(image)).view(bool)
    except PhotoError as error:
        raise PhotoError(f"mask {path.name}: {error}") from error


def read_classes(path: Path) -> np.ndarray:
    """A mask of several classes as their numbers: its palette's indices, its grey levels, or else `colour_code`s."""
    try:
        with _loaded(path) as image:
            if image.mode in ("RGB", "RGBA"):
                classes = colour_code(*np.moveaxis(np.asarray(image, np.int32), 2, 0)[:3])
            else:
                classes = np.atleast_3d(np.asarray(image))[..., 0].astype(np.int32)
            return turn_upright(classes, exif_orientation(image))
    except PhotoError as error:
        raise PhotoError(f"mask {path.name}: {error}") from error


def colour_code(red: Channel, green: Channel, blue: Channel) -> Channel:
    """One number for a colour: a grey's level, and for any other one above all levels and indices."""
    is_coloured = (red != green) | (green != blue)
    return red + is_coloured * (1 << 24 | green << 16 | blue << 8)


@contextmanager
def _loaded(path: Path) -> Iterator[Image.Image]:
    with open_picture(path) as image:
        image.load()
        if image.format in JPEG_FORMATS:
            require_whole_jpeg(image, path.read_bytes())
        yield image


def _levels(image: Image.Image) -> np.ndarray:
    """One number a pixel: the grey level, or the brightest channel, dimmed by transparency."""
    if image.mode in ("L", "F") or image.mode.startswith("I"):
        return np.asarray(image)
    rgba = np.asarray(image.convert("RGBA"))
    brightest, alpha = np.maximum(np.maximum(rgba[..., 0], rgba[..., 1]), rgba[..., 2]), rgba[..., 3]
    if alpha.min() < 255:
        painted = np.minimum(brightest, alpha)
        return painted if painted.any() else alpha  # black strokes on a clear layer
    if brightest.min() < brightest.max():
        return brightest
    # A pure colour on white, or a palette whose colours say nothing.
    return np.asarray(image) if image.mode == "P" else rgba[..., :3].min(axis=2)


def mask_of_array(values: np.ndarray) -> np.ndarray:
    """By the same rule as a file. Booleans say by themselves which is crack."""
    if values.ndim != 2 or not values.size:
        raise PhotoError(f"a mask is an array of height x width, not of shape {values.shape}")
    return values if values.dtype == bool else mask_rule(values)(values)


def mask_rule(levels: np.ndarray, lossy: bool = False) -> Callable[[np.ndarray], np.ndarray]:
    """The one rule for which levels are crack, from all of a mask or from a sample of it."""
    low, high = float(levels.min()), float(levels.max())
    if low == high:
        if high in (0, 1):  # 1 is the background where cracks are 2
            return lambda values: values > high
        raise PhotoError(f"every pixel is {high:g}, so crack and background cannot be told apart")
    if lossy and high - low < 32:
        raise PhotoError(f"a JPEG cannot keep labels as close as {low:g} and {high:g} apart; save it as PNG")
    between = np.unique(levels[(levels > low) & (levels < high)])
    if not lossy and 0 < len(between) <= MAX_CLASSES - 2:
        listed = ", ".join(f"{level:g}" for level in (low, *between, high))
        raise PhotoError(f"it has the levels {listed}, and which of them is crack is not clear; keep two")
    middle = (low + high) / 2
    drawn_dark = np.count_nonzero(levels > middle) > BLACK_ON_WHITE * levels.size
    return lambda values: values <= middle if drawn_dark else values > middle


def _refuse_several_colours(image: Image.Image) -> None:
    if image.mode in ("P", "RGB", "RGBA") and image.format != "JPEG":
        colours = image.convert("RGB").getcolors(MAX_CLASSES) or []
        if len(colours) > 2:
            raise PhotoError(f"it has {len(colours)} colours, and which of them is crack is not clear; keep two")


def fit_mask(mask: np.ndarray, photo: Photo) -> np.ndarray:
    """Bring a mask of another size, or one drawn on the photo as stored, onto the upright photo."""
    turns = [mask.astype(bool).view(np.uint8)]
    if photo.orientation != 1:
        turns.append(turn_upright(turns[0], photo.orientation))
    fitting = [_resized(turned, photo.shape) for turned in turns if _same_proportions(turned, photo.shape)]
    if not fitting:
        sizes = f"{mask.shape[1]} x {mask.shape[0]} does not fit the photo's {photo.shape[1]} x {photo.shape[0]}"
        raise PhotoError(f"the mask's size of {sizes}")
    if len(fitting) == 1 or np.array_equal(fitting[0], fitting[1]):
        return fitting[0]
    relief = cv2.absdiff(photo.grey, cv2.blur(photo.grey, (101, 101)))
    first, second = (float(relief[turned].mean()) for turned in fitting)
    if max(first, second) <= 1.5 * min(first, second):
        raise PhotoError(
            f"the photo is turned by its EXIF orientation ({photo.orientation}), and the mask may have been drawn"
            " before or after turning; save both upright"
        )
    return fitting[second > first]


def _same_proportions(mask: np.ndarray, shape: tuple[int, int]) -> bool:
    """To within the rounding of the mask's sides."""
    return abs(mask.shape[0] * shape[1] - mask.shape[1] * shape[0]) <= max(*shape, *mask.shape)


def _resized(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if mask.shape == shape:
        return mask.view(bool)
    if mask.shape[0] > shape[0]:  # any trace counts, or a thin line would vanish
        return cv2.resize(mask * 255, shape[::-1], interpolation=cv2.INTER_AREA) > 0
    return cv2.resize(mask * 255, shape[::-1], interpolation=cv2.INTER_LINEAR) > 100


def read_probability(path: Path) -> np.ndarray:
    """Someone's prediction as uint8: 8 or 16 bits at full range, or floats from 0 to 1."""
    try:
        with _loaded(path) as image:
            levels = _levels(image)
    except PhotoError as error:
        raise PhotoError(f"prediction {path}: {error}") from error
    white = 1 if levels.dtype.kind == "f" else 255 if levels.dtype == np.uint8 else 65535
    return cv2.convertScaleAbs(levels.astype(np.float32).clip(min=0), alpha=255 / white)
