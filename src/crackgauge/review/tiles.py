"""A photo cut into tiles at every zoom, as they are asked for."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import ExitStack, suppress

import cv2
import numpy as np

from crackgauge.errors import PhotoError
from crackgauge.photo.opening import open_photo
from crackgauge.photo.picture import Picture
from crackgauge.render.overlay import encode_jpeg
from crackgauge.results import PhotoInfo
from crackgauge.scale.mapping import to_surface
from crackgauge.scale.marker import SQUARE
from crackgauge.surfaces.geometry import resizing, shifting, zoom_at
from crackgauge.survey.folder import OVERVIEW, SurveyFolder
from crackgauge.survey.record import ListedPhoto

TILE = 512
KEPT_OPEN = 3
_BEYOND = 32, 36, 42  # the viewer's background


class Pyramid:
    def __init__(self, photo: Picture) -> None:
        self.photo = photo
        self._levels = {photo.overview_shrink: photo.overview}

    def tile(self, level: int, column: int, row: int) -> bytes:
        """At `level`, the photo is halved so many times."""
        pixels = self._part(2**level, np.array([column, row]) * TILE, np.array([column + 1, row + 1]) * TILE)
        below, right = (TILE - side for side in pixels.shape[:2])
        return encode_jpeg(cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=_BEYOND), 95)

    def warped_tile(self, to_photo: np.ndarray, level: int, column: int, row: int) -> bytes:
        """What this photo shows in a tile of another, whose pixels `to_photo` maps to its own."""
        from_tile = to_photo @ _enlarging(2**level) @ shifting(np.array([column, row]) * TILE)
        zoom = zoom_at(from_tile, np.full((1, 2), TILE / 2)).item()
        shrink = 2 ** int(np.clip(np.round(np.log2(zoom)), 0, np.log2(min(self.photo.shape))))
        from_tile = np.linalg.inv(_enlarging(shrink)) @ from_tile
        # A tile that reaches beyond the surface's horizon has no bounds, and must not read all of a mosaic.
        middle, corners = np.split(to_surface(from_tile, np.array([(0.5, 0.5), *SQUARE]) * TILE), [1])
        corners = corners.clip(middle - 2 * TILE, middle + 2 * TILE)
        start, stop = (corners.min(axis=0) - 3).clip(min=0).astype(int), (corners.max(axis=0) + 4).astype(int)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        part, to_part = self._part(shrink, start, stop), shifting(-start) @ from_tile
        return encode_jpeg(cv2.warpPerspective(part, to_part, (TILE, TILE), flags=flags, borderValue=_BEYOND), 95)

    def _part(self, shrink: int, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Of the shrunk photo, between two corners. It is cut where the photo ends."""
        size = np.array(self.photo.shape[::-1])
        if (start * shrink >= size).any() or (stop <= start).any():
            return np.full((1, 1, 3), _BEYOND, np.uint8)
        if shrink >= self.photo.overview_shrink:
            return self._shrunk(shrink)[start[1] : stop[1], start[0] : stop[0]]
        (left, top), (right, bottom) = (start * shrink).tolist(), np.minimum(stop * shrink, size).tolist()
        return self.photo.window((slice(top, bottom), slice(left, right)), shrink).overview

    def _shrunk(self, shrink: int) -> np.ndarray:
        if shrink not in self._levels:
            finer = self._shrunk(shrink // 2)
            # Even sides keep the halving exact, so that the cracks lie on the photo at every zoom.
            if finer.shape[0] % 2 or finer.shape[1] % 2:
                finer = cv2.copyMakeBorder(finer, 0, finer.shape[0] % 2, 0, finer.shape[1] % 2, cv2.BORDER_REPLICATE)
            self._levels[shrink] = cv2.resize(finer, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return self._levels[shrink]


def _enlarging(factor: int) -> np.ndarray:
    """From a shrunk photo to the whole one, with pixel centres on whole numbers in both."""
    return resizing((1, 1), (factor, factor))


class OpenPhotos:
    """The last few photos that were looked at."""

    def __init__(self, folder: SurveyFolder) -> None:
        self.folder, self._lock = folder, threading.Lock()
        self._open = OrderedDict[str, tuple[Pyramid, ExitStack]]()

    def get(self, listed: ListedPhoto, inspected: Callable[[], PhotoInfo]) -> Pyramid:
        key = listed.key
        with suppress(KeyError):  # one that is open need not wait while the next is decoded
            self._open.move_to_end(key)
            return self._open[key][0]
        with self._lock:
            if key not in self._open:
                if not (path := listed.file(self.folder.root)):
                    raise PhotoError(f"the file of {listed.name} is not at hand")
                with ExitStack() as stack:
                    photo = stack.enter_context(open_photo(path))
                    if not inspected().shows(photo.sha256, photo.content):
                        raise PhotoError(f"the file of {listed.name} has changed since it was inspected")
                    photo.recall_overview(self.folder.keyed(key, OVERVIEW))
                    self._open[key] = Pyramid(photo), stack.pop_all()
                if len(self._open) > KEPT_OPEN:
                    self._open.popitem(last=False)[1][1].close()
            return self._open[key][0]
