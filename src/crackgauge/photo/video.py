"""The one reader of videos: upright frames with their times, one at a time."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from crackgauge.errors import PhotoError
from crackgauge.photo.read import read_bytes

VIDEO_SUFFIXES = frozenset({".mp4", ".mov", ".m4v", ".3gp", ".avi", ".mkv", ".mts", ".m2ts", ".webm", ".wmv", ".mpg"})
"""Only the first four can be read. The others get a row that says so, or they would be skipped in silence."""
_FIRST_BOXES = b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip"  # FFmpeg also opens playlists, and follows them
_EPOCH, _UNSET_BEFORE = datetime(1904, 1, 1, tzinfo=UTC), 1990

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # a damaged file gets one line, ours


@dataclass(frozen=True, eq=False)
class Frame:
    number: int
    """From 0."""
    time_s: float
    pixels: np.ndarray
    """Upright RGB."""


class Video:
    def __init__(self, capture: cv2.VideoCapture, taken: str | None) -> None:
        self._capture = capture
        self.fps = capture.get(cv2.CAP_PROP_FPS)
        self.frame_count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        """As the file states it. One that is cut short gives fewer."""
        self.decoded = 0
        """How many frames have been played."""
        self.taken = taken
        """When it was recorded, in ISO 8601, if the file says so."""

    def frames(self, step: int = 1) -> Iterator[Frame]:
        """Every `step`-th frame. A video that was opened can be played once."""
        while self._capture.grab():
            number, self.decoded = self.decoded, self.decoded + 1
            if number % step == 0 and (pixels := self._capture.retrieve()[1]) is not None:
                time_s = max(self._capture.get(cv2.CAP_PROP_POS_MSEC), 0) / 1000  # phones vary their frame rate
                yield Frame(number, time_s, cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, pixels))
        if not self.decoded:
            raise PhotoError("none of its frames can be decoded")


def is_video(path: Path) -> bool:
    """By name, as `is_picture`."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith("._")


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    if read_bytes(path, 8)[4:] not in _FIRST_BOXES:
        raise PhotoError("not an MP4 or MOV video; convert it to one")
    with path.open("rb") as file:
        taken = _recorded(file)
        file.seek(0)
        capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [])  # given a name, OpenCV takes only some characters
        try:
            if not capture.isOpened():
                raise PhotoError("the video is damaged or cut short, or its codec cannot be decoded")
            capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
            yield Video(capture, taken)
        finally:
            capture.release()


def _recorded(file: BinaryIO) -> str | None:
    """The creation time in the movie's header, which OpenCV does not pass on."""
    try:
        _enter_box(file, b"moov")
        _enter_box(file, b"mvhd")
        version, short, long = struct.unpack(">B3xII", file.read(12))
        when = _EPOCH + timedelta(seconds=short << 32 | long if version else short)
    except (struct.error, OverflowError, ValueError, OSError):
        return None
    return when.isoformat() if when.year >= _UNSET_BEFORE else None


def _enter_box(file: BinaryIO, wanted: bytes) -> None:
    while True:
        start, (size, kind) = file.tell(), struct.unpack(">I4s", file.read(8))
        if size == 1:
            (size,) = struct.unpack(">Q", file.read(8))
        if kind == wanted:
            return
        if size < 8:
            raise ValueError("the last box")
        file.seek(start + size)
