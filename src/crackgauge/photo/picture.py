"""What every step may ask of a picture, be it a photo in memory or a mosaic that is read by window."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from crackgauge.photo.camera import Camera
from crackgauge.photo.read import Photo
from crackgauge.photo.sampling import Grey
from crackgauge.photo.tiling import Tile, Window
from crackgauge.results import Georeference


class Picture(Protocol):
    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def is_mosaic(self) -> bool:
        """Whether it is too large to be held at once."""

    @property
    def path(self) -> Path | None: ...

    @property
    def sha256(self) -> str | None:
        """Of the file."""

    @property
    def content(self) -> str | None:
        """A fingerprint of the pixels."""

    @property
    def camera(self) -> Camera: ...

    @property
    def georeference(self) -> Georeference | None: ...

    @property
    def georeference_fault(self) -> str:
        """Why one that it seems to have is not used."""

    @property
    def grey(self) -> Grey: ...

    @property
    def blank_share(self) -> float:
        """How much of it is transparent or has no data."""

    @property
    def overview(self) -> np.ndarray:
        """RGB for people to look at, shrunk by `overview_shrink`."""

    @property
    def overview_shrink(self) -> int: ...

    @property
    def tiles(self) -> Sequence[Tile]:
        """The windows in which it is searched."""

    def pieces(self) -> Iterator[tuple[Tile, Photo]]: ...

    def window(self, window: Window, shrink: int = 1) -> Photo: ...

    def whole(self) -> Photo:
        """Raises a `PhotoError` for a mosaic."""

    def recall_overview(self, stored: Path) -> None:
        """Where the overview is slow to make, take it from this file if there is one."""
