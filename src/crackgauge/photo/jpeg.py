"""Noticing that a JPEG's data is cut short. If the file still ends properly, decoders make up the rest in silence."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from crackgauge.errors import PhotoError

_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")  # of a segment, or of the end
_START_OF_SCAN, _END_OF_IMAGE = b"\xda", b"\xd9"
_COEFFICIENTS = 64
_FILLING = 128  # the grey that a decoder gives to what it has no data for
_MORE_DATA = b"".join(bytes([*range(1, 129), 0xFF, restart]) for restart in range(0xD0, 0xD8)) + bytes(range(1, 129))
"""With each restart marker, for a decoder that waits for one."""


@dataclass(frozen=True)
class _Scan:
    """One pass over the picture. A progressive JPEG has several, each with some bits of some coefficients."""

    channels: bytes
    coefficients: range
    refines: bool
    has_last_bit: bool
    end: int
    """Where its data ends in the file."""

    @classmethod
    def of(cls, header: bytes, end: int) -> Self:
        first, last, bits = header[-3:]
        return cls(header[1:-3:2], range(first, last + 1), bits >= 16, bits % 16 == 0, end)


def require_whole_jpeg(image: Image.Image, content: bytes, decoded: np.ndarray | None = None) -> None:
    """`decoded`, its RGB pixels as stored, spares most photos the check: what is missing shows in the last corner."""
    progressive = bool(image.info.get("progressive"))
    ends_in_zeros = content.endswith(bytes(16))  # as after a copy that broke off
    if decoded is not None and not (progressive or ends_in_zeros or (decoded[-4:, -4:] == _FILLING).all()):
        return
    scans = list(_scans(content))
    if not _cover_everything(scans, len(image.getbands()), progressive) or _wants_more_data(content, scans):
        raise PhotoError("cannot be read: the JPEG is damaged or cut short, and part of the picture is missing")


def _scans(content: bytes) -> Iterator[_Scan]:
    """Those of the main picture whose data is followed by a marker. Previews lie inside other segments, or after it."""
    marker = _MARKER.search(content)
    while marker and marker[1] != _END_OF_IMAGE:
        kind, start = marker[1], marker.end()
        stop = start + int.from_bytes(content[start : start + 2])
        marker = _MARKER.search(content, stop)
        if marker and kind == _START_OF_SCAN:
            yield _Scan.of(content[start + 2 : stop], marker.start())


def _cover_everything(scans: list[_Scan], channels: int, progressive: bool) -> bool:
    if not progressive:  # then decoders ignore what a scan says of coefficients
        return sum(len(scan.channels) for scan in scans) >= channels
    finished = (scan for scan in scans if scan.has_last_bit)
    done = {(channel, each) for scan in finished for channel in scan.channels for each in scan.coefficients}
    return len(done) >= channels * _COEFFICIENTS


def _wants_more_data(content: bytes, scans: list[_Scan]) -> bool:
    """A decoder that has all it needs skips whatever else follows, so more data alters only a picture that is cut."""
    last = scans[-1]
    if last.refines:  # at worst one bit is missing, which is less than the compression's own loss
        return False
    longer = content[: last.end] + _MORE_DATA + content[last.end :]
    return _decoded(content) != _decoded(longer)


def _decoded(content: bytes) -> bytes:
    with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
        return image.tobytes()
