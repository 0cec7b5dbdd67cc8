"""A photo cut into tiles at every zoom, as they are asked for."""

import threading
from collections import OrderedDict
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from crackgauge.errors import PhotoError
from crackgauge.photo.picture import Picture, open_photo
from crackgauge.photo.read import Photo
from crackgauge.render.overlay import encode_jpeg
from crackgauge.results import Inspection
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.pictures import recall

TILE = 512
KEPT_OPEN = 3
_BEYOND = 32, 36, 42  # the viewer's background


class Pyramid:
    def __init__(self, photo: Picture) -> None:
        self.photo = photo
        self._levels = {1 if isinstance(photo, Photo) else photo.overview_shrink: photo.overview}

    def tile(self, level: int, column: int, row: int) -> bytes:
        """At `level`, the photo is halved so many times."""
        shrink, (height, width) = 2**level, self.photo.shape
        top, left = row * TILE, column * TILE
        if top * shrink >= height or left * shrink >= width:
            pixels = np.full((1, 1, 3), _BEYOND, np.uint8)
        elif isinstance(self.photo, Photo) or shrink >= self.photo.overview_shrink:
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
        self._open = OrderedDict[tuple[str, str | None], tuple[Pyramid, ExitStack]]()

    def get(self, name: str, path: Path | None, result: Inspection) -> Pyramid:
        key = name, result.photo.sha256
        with self._lock:
            if key not in self._open:
                if path is None:
                    raise PhotoError(f"the file of {name} is gone")
                with ExitStack() as stack:
                    photo = stack.enter_context(open_photo(path))
                    recall(self.folder, name, result, photo)
                    self._open[key] = Pyramid(photo), stack.pop_all()
                if len(self._open) > KEPT_OPEN:
                    self._open.popitem(last=False)[1][1].close()
            self._open.move_to_end(key)
            return self._open[key][0]
