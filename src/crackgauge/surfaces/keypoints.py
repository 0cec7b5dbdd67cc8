"""What is kept of a photo to recognise its surface in other photos."""

import math
import struct
import zlib
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from crackgauge.errors import DamagedFileError
from crackgauge.photo.picture import Picture
from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import Shape, resizing, shrunk, side_of, zoom_at

# Sides are those of a square with the picture's area. Larger ones join across more zoom, and cost by their square.
SEARCH_SHARE, SEARCH_SIDES = 0.22, (180, 520)
"""Keypoints are sought in a copy with this share of the photo's side, within these limits."""
SMALL_COPY_SIDES = 400, 900
FINER_SIDE = 400
PIXELS_PER_KEYPOINT = 150
_FLAT = 1.5  # grey levels; fainter texture is not raised to full contrast, since it is mostly noise
_SMALLEST_SIDE = 24
_HEADER = "<3I"


@dataclass(frozen=True, eq=False)
class Keypoints:
    shape: Shape
    """Of the photo."""
    frames: np.ndarray
    """A row for each keypoint, strongest first: x, y and size in the photo's pixels, and its angle in radians."""
    descriptors: np.ndarray
    """RootSIFT, as bytes."""
    small_copy: np.ndarray
    """A grey JPEG file, on which a match is checked."""

    @property
    def points(self) -> np.ndarray:
        return self.frames[:, :2]

    def grey(self) -> np.ndarray:
        return cv2.imdecode(self.small_copy, cv2.IMREAD_GRAYSCALE)

    @property
    def is_coarse(self) -> bool:
        """Whether `finer` would find many more."""
        return _search_side(self.shape) < 0.75 * min(FINER_SIDE, side_of(self.shape))

    def finer(self) -> Self:
        """More of them, from the small copy: for a narrow overlap between small photos."""
        frames, descriptors = _sift(shrunk(grey := self.grey(), FINER_SIDE / side_of(grey.shape)), self.shape)
        return replace(self, frames=frames, descriptors=descriptors)

    def to_bytes(self) -> bytes:
        """It is read in a tenth of the time of NumPy's own files, which counts for small photos."""
        parts = struct.pack(_HEADER, *self.shape, len(self.frames)), self.frames, self.descriptors, self.small_copy
        content = b"".join(map(bytes, parts))
        return zlib.crc32(content).to_bytes(4) + content

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        if len(stored) <= 4 or zlib.crc32(content := stored[4:]).to_bytes(4) != stored[:4]:
            raise DamagedFileError("its keypoints are damaged")
        height, width, count = struct.unpack_from(_HEADER, content)
        rest = np.frombuffer(content, np.uint8, offset=struct.calcsize(_HEADER))
        frames, descriptors, small_copy = np.split(rest, [16 * count, (16 + 128) * count])
        return cls((height, width), frames.view(np.float32).reshape(-1, 4), descriptors.reshape(-1, 128), small_copy)


def find_keypoints(photo: Picture | np.ndarray, shape: Shape | None = None) -> Keypoints:
    """Of a photo; or of an array of grey levels, which may be a shrunk copy of a photo of this `shape`."""
    if isinstance(photo, np.ndarray):
        grey = photo
    else:
        grey = cv2.cvtColor(photo.overview, cv2.COLOR_RGB2GRAY) if photo.is_mosaic else photo.whole().grey
    shape = shape or (photo.shape[0], photo.shape[1])
    side = _search_side(shape)
    small = shrunk(grey, np.clip(2 * side, *SMALL_COPY_SIDES) / side_of(grey.shape))
    frames, descriptors = _sift(shrunk(small, side / side_of(small.shape)), shape)
    return Keypoints(shape, frames, descriptors, cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 88])[1])


def _search_side(shape: Shape) -> float:
    return float(np.clip(SEARCH_SHARE * side_of(shape), *SEARCH_SIDES))


def _sift(grey: np.ndarray, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The frames and descriptors in a shrunk copy of a photo of this shape."""
    # Less blur than SIFT's usual 1.6 finds smaller spots, and describes them in half the time.
    sift = cv2.SIFT.create(grey.size // PIXELS_PER_KEYPOINT + 1, 3, 0.03, 10, 1.2)
    found, described = sift.detectAndCompute(evened(grey), None) if min(grey.shape) >= _SMALLEST_SIDE else ((), None)
    if described is None or not found:
        return np.zeros((0, 4), np.float32), np.zeros((0, 128), np.uint8)
    order = np.argsort([-each.response for each in found], kind="stable")
    frames = np.array([(*each.pt, each.size, math.radians(each.angle)) for each in found], np.float32)
    to_photo = resizing(grey.shape, shape)
    frames[:, 2] *= zoom_at(to_photo, frames[:, :2])
    frames[:, :2] = to_surface(to_photo, frames[:, :2] - 0.25)  # OpenCV's doubling of the picture shifts them
    roots = np.sqrt(described / described.sum(axis=1, keepdims=True).clip(min=1))
    return frames[order], cv2.convertScaleAbs(roots[order], alpha=512)


def evened(grey: np.ndarray) -> np.ndarray:
    """With the same contrast everywhere, so that faint concrete gets as many keypoints as graffiti or a ruler."""
    levels = grey.astype(np.float32)
    detail = levels - cv2.blur(cv2.blur(levels, (21, 21)), (21, 21))
    return cv2.add(30 * detail / (cv2.blur(np.abs(detail), (41, 41)) + _FLAT), 128, dtype=cv2.CV_8U)


def unit_vectors(descriptors: np.ndarray) -> np.ndarray:
    """Their products are the cosines between descriptors."""
    return descriptors.astype(np.float32) / 512


def motions(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the frames of matched keypoints, as complex numbers: both places, and the turn and zoom that each tells."""
    here, there = (each[:, 0] + 1j * each[:, 1] for each in (ours, theirs))
    return here, there, theirs[:, 2] / ours[:, 2] * np.exp(1j * (theirs[:, 3] - ours[:, 3]))
