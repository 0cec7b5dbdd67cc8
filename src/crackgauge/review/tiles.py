"""A photo cut into tiles at every zoom, as they are asked for."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import ExitStack

import cv2
import numpy as np

from crackgauge.errors import PhotoError
from crackgauge.photo.opening import open_photo
from crackgauge.photo.picture import Picture
from crackgauge.render.overlay import encode_jpeg
from crackgauge.results import PhotoInfo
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
        shrink, (height, width) = 2**level, self.photo.shape
        top, left = row * TILE, column * TILE
        if top * shrink >= height or left * shrink >= width:
            pixels = np.full((1, 1, 3), _BEYOND, np.uint8)
        elif shrink >= self.photo.overview_shrink:
            pixels = self._shrunk(shrink)[top : top + TILE, left : left + TILE]
        else:
            rows = slice(top * shrink, min((top + TILE) * shrink, height))
            columns = slice(left * shrink, min((left + TILE) * shrink, width))
            pixels = self.photo.window((rows, columns), shrink).overview
        below, right = (TILE - side for side in pixels.shape[:2])
        return encode_jpeg(cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=_BEYOND), 95)

    def _shrunk(self, shrink: int) -> np.ndarray:
        if shrink not in self._levels:
            finer = self._shrunk(shrink // 2)
            # Even sides keep the halving exact, so that the cracks lie on the photo at every zoom.
            if finer.shape[0] % 2 or finer.shape[1] % 2:
                finer = cv2.copyMakeBorder(finer, 0, finer.shape[0] % 2, 0, finer.shape[1] % 2, cv2.BORDER_REPLICATE)
            self._levels[shrink] = cv2.resize(finer, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return self._levels[shrink]


class OpenPhotos:
    """The last few photos that were looked at."""

    def __init__(self, folder: SurveyFolder) -> None:
        self.folder, self._lock = folder, threading.Lock()
        self._open = OrderedDict[str, tuple[Pyramid, ExitStack]]()

    def get(self, listed: ListedPhoto, inspected: Callable[[], PhotoInfo]) -> Pyramid:
        key = listed.key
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
            self._open.move_to_end(key)
            return self._open[key][0]
