"""Searching the stored photos of one element for overlaps."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from crackgauge.errors import CrackgaugeError
from crackgauge.results import PhotoInfo
from crackgauge.surfaces.counting import visits_of
from crackgauge.surfaces.keypoints import Keypoints, find_keypoints
from crackgauge.surfaces.layout import Pair
from crackgauge.surfaces.registration import Link, followed
from crackgauge.surfaces.search import find_links
from crackgauge.surfaces.texture import SmallCopy
from crackgauge.surfaces.vanishing import cracks_vanish
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.pixels import Pixels
from crackgauge.survey.record import ListedPhoto

_HELD = 200  # photos; the keypoints of a large survey would fill the memory


class OverlapSearch(Sequence[Keypoints]):
    """As a sequence, it has the keypoints of its photos, which it reads when they are needed."""

    def __init__(self, folder: SurveyFolder, photos: Sequence[ListedPhoto]) -> None:
        self._folder, self._photos = folder, photos
        self._keypoints, self._cracks = lru_cache(_HELD)(self._read_keypoints), lru_cache(_HELD)(self._read_cracks)

    def __len__(self) -> int:
        return len(self._photos)

    def __getitem__(self, index: int) -> Keypoints:  # type: ignore[override]
        return self._keypoints(index)

    def links(self, new: Collection[int], known: Collection[Pair]) -> dict[Pair, Link]:
        """Those of the `new` photos, beyond the `known` ones."""
        of_frames = {
            pair: link
            for pair, motion in self._following_frames()
            if pair not in known and any(photo in new for photo in pair)
            if (link := followed(self[pair[0]], self[pair[1]], motion))
        }
        found = find_links(self, new=new, known=[*known, *of_frames])
        return of_frames | {pair: link for pair, link in found.items() if not self._cracks_differ(pair, link)}

    def _following_frames(self) -> Iterator[tuple[Pair, np.ndarray]]:
        """Each two of a video between which the camera was followed, with its motion."""
        frames = {index: photo.frame for index, photo in enumerate(self._photos) if photo.frame}
        indexes = {(frame.video_key, frame.index): index for index, frame in frames.items()}
        for index, frame in frames.items():
            if frame.from_last and (before := indexes.get((frame.video_key, frame.index - 1))) is not None:
                yield (before, index), np.array(frame.from_last)

    def _cracks_differ(self, pair: Pair, link: Link) -> bool:
        """As those of one place cannot, on one visit."""
        (first, ours), (second, theirs) = map(self._cracks, pair)
        if not (first and second) or any(visits_of([first, second])):
            return False
        one, other = (SmallCopy.of(self[index]) for index in pair)
        return cracks_vanish(ours, one, other, link) or cracks_vanish(theirs, other, one, link.reversed())

    def _read_keypoints(self, index: int) -> Keypoints:
        with suppress(CrackgaugeError), Pixels(self._folder, self._photos[index]) as pixels:
            return pixels.keypoints()
        return find_keypoints(np.zeros((1, 1), np.uint8))  # none: they are damaged, and the photo is gone

    def _read_cracks(self, index: int) -> tuple[PhotoInfo | None, np.ndarray]:
        """What is known of the photo, and the points of its cracks."""
        with suppress(CrackgaugeError):
            if found := self._folder.detections(self._photos[index]):
                return found.photo, np.vstack([np.zeros((0, 2)), *(crack.points for crack in found.cracks)])
        return None, np.zeros((0, 2))
