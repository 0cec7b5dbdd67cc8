"""The pixels of a survey's photo: from its file, decoded once, or else from the small copy in the record."""

from contextlib import ExitStack, suppress
from functools import cached_property

import cv2
import numpy as np

from crackgauge.errors import DamagedFileError, PhotoError
from crackgauge.photo.opening import open_photo
from crackgauge.photo.picture import Picture
from crackgauge.photo.read import read_photo
from crackgauge.photo.tiling import Window
from crackgauge.surfaces.geometry import Shape
from crackgauge.surfaces.keypoints import Keypoints, find_keypoints
from crackgauge.survey.folder import KEYPOINTS, OVERVIEW, SurveyFolder
from crackgauge.survey.record import ListedPhoto, key_of


class Pixels(ExitStack):
    """Nothing is read until it is asked for."""

    def __init__(self, folder: SurveyFolder, listed: ListedPhoto) -> None:
        super().__init__()
        self._folder, self._listed = folder, listed

    def opened(self) -> Picture:
        """Raises a `PhotoError` where the file is not at hand."""
        return self._opened

    @cached_property
    def photo(self) -> Picture | None:
        with suppress(PhotoError):
            return self._opened
        return None

    @cached_property
    def overview(self) -> np.ndarray | None:
        return self.photo.overview if self.photo else self.small_copy

    @cached_property
    def small_copy(self) -> np.ndarray | None:
        with suppress(PhotoError):
            return read_photo(self._folder.keyed(self._listed.key, OVERVIEW)).pixels
        return None

    def window(self, window: Window) -> np.ndarray:
        if self.photo:
            return self.photo.window(window).pixels
        small, shape = self._stand_in
        (rows, columns), zoom = window, small.shape[1] / shape[1]
        to_small = zoom * np.array([[1, 0, columns.start + 0.5], [0, 1, rows.start + 0.5]]) - (0, 0, 0.5)
        size = columns.stop - columns.start, rows.stop - rows.start
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(small, to_small, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def keypoints(self) -> Keypoints:
        """As they are stored, or else found anew."""
        with suppress(OSError, DamagedFileError):
            return Keypoints.from_bytes(self._folder.keyed(self._listed.key, KEYPOINTS).read_bytes())
        if self.photo:
            return find_keypoints(self.photo)
        small, shape = self._stand_in
        return find_keypoints(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), shape)

    @cached_property
    def _stand_in(self) -> tuple[np.ndarray, Shape]:
        """The small copy, and the shape of the photo."""
        if self.small_copy is None or not (known := self._folder.detections(self._listed)):
            raise PhotoError("its file is not at hand")
        return self.small_copy, (known.photo.height, known.photo.width)

    @cached_property
    def _opened(self) -> Picture:
        if not (path := self._listed.file(self._folder.root)):
            raise PhotoError("its file is not at hand")
        photo = self.enter_context(open_photo(path))
        if key_of(photo.sha256 or "") not in self._listed.keys:
            known = self._folder.detections(self._listed)
            if not (known and known.photo.shows(photo.sha256, photo.content)):
                raise PhotoError("its file has changed")
        photo.recall_overview(self._folder.keyed(self._listed.key, OVERVIEW))
        return photo
