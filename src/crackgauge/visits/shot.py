"""One photo or frame of a visit, with all that comparing needs of it but its pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from crackgauge.errors import PhotoError
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.segments import PixelSegment
from crackgauge.photo.opening import open_photo
from crackgauge.photo.read import Photo
from crackgauge.results import PhotoInfo, Point, Scale
from crackgauge.surfaces.geometry import Shape

ShotKey = tuple[int, str]
"""A photo's visit and name."""


@dataclass(frozen=True, eq=False)
class Shot:
    visit: int
    """From 1."""
    name: str
    source: Path | np.ndarray | None
    """None for a frame of a video that is no longer held."""
    photo: PhotoInfo
    cracks: Sequence[PixelCrack] = ()
    """As a person has corrected them."""
    rejected: Sequence[PixelSegment] = ()
    hidden: Sequence[Sequence[Point]] = ()
    """Areas that were excluded, or that a marker covers."""
    scale: Scale | None = None
    reviewed: bool = False
    time_s: float | None = None
    """In its video."""

    @property
    def key(self) -> ShotKey:
        return self.visit, self.name

    @property
    def shape(self) -> Shape:
        return self.photo.height, self.photo.width

    @property
    def taken(self) -> datetime | None:
        """By the clock on site, since only some cameras state their time zone."""
        return datetime.fromisoformat(self.photo.taken).replace(tzinfo=None) if self.photo.taken else None

    def read(self) -> Photo:
        try:
            return self._read()
        except PhotoError as error:
            raise UnreadableShotError(self.key, str(error)) from error

    def _read(self) -> Photo:
        if self.source is None:
            raise PhotoError("its pixels are no longer held")
        with open_photo(self.source) as picture:
            if picture.is_mosaic:
                raise PhotoError("it is too large to be compared; cut it into pieces of 64 megapixels at most")
            if self.photo.sha256 not in (None, picture.sha256) and not self.photo.shows(None, picture.content):
                raise PhotoError("its file has changed since it was inspected; inspect it again")
            return picture.whole()


class UnreadableShotError(PhotoError):
    """Says which of the photos of a pair is at fault."""

    def __init__(self, key: ShotKey, reason: str) -> None:
        super().__init__(key, reason)
        self.key, self.reason = key, reason

    def __str__(self) -> str:
        return self.reason
