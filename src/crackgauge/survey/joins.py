"""Which photos of a survey overlap, and how they lie. It is costly to find, so record/ keeps it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from crackgauge.errors import CrackgaugeError
from crackgauge.results import PhotoInfo
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.surfaces.counting import visits_of
from crackgauge.surfaces.geometry import Shape
from crackgauge.surfaces.keypoints import Keypoints, find_keypoints
from crackgauge.surfaces.layout import Layout, Pair, Tie
from crackgauge.surfaces.placing import groups_of, place
from crackgauge.surfaces.registration import Link, followed
from crackgauge.surfaces.search import find_links
from crackgauge.surfaces.texture import SmallCopy
from crackgauge.surfaces.vanishing import cracks_vanish
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.pixels import Pixels
from crackgauge.survey.record import Key, ListedPhoto, Record

_Ties = dict[tuple[Key, Key], Tie]
_HELD = 200  # photos


class Joined(BaseModel):
    """The photos of one surface, in the order of their names."""

    keys: list[Key]
    layout: Layout


class Joins(BaseModel):
    format: Literal[2] = 2
    searched: dict[Key, str] = {}
    """Each photo that has been compared with the others of an element, with that element."""
    surfaces: list[Joined] = []

    @classmethod
    def read(cls, folder: SurveyFolder) -> Self:
        with suppress(CrackgaugeError):
            return read_stored(folder.joins, cls) or cls()
        return cls()

    def holding_for(self, record: Record) -> list[Joined]:
        """Without the photos that have since left the survey or their element. Nothing is registered."""
        return self._placed(record, *self._ties_among(self._staying(record.photos))) if record.presentation.join else []

    def renew(self, folder: SurveyFolder, record: Record, usable: Collection[Key]) -> None:
        """Search for those of the `usable` photos that are new to their element, and store what follows."""
        photos = [photo for photo in record.in_order() if photo.key in usable]
        staying, elements = self._staying(photos), dict[str, list[ListedPhoto]]()
        shapes, ties = self._ties_among(staying)
        # A photo that has lost a neighbour may overlap others that it was never compared with.
        bereft = {key for pair, _ in self._ties() if not staying.issuperset(pair) for key in pair}
        for photo in photos:
            elements.setdefault(photo.element, []).append(photo)
        for own in elements.values():
            new = [index for index, photo in enumerate(own) if photo.key not in staying or photo.key in bereft]
            if new and len(own) > 1:
                _search(_Stored(folder, own), new, shapes, ties)
        searched = {photo.key: photo.element for photo in photos}
        renewed = type(self)(searched=searched, surfaces=self._placed(record, shapes, ties))
        if searched != self.searched or list(map(id, renewed.surfaces)) != list(map(id, self.surfaces)):
            write_stored(folder.joins, renewed)

    def _staying(self, photos: Sequence[ListedPhoto]) -> set[Key]:
        return {photo.key for photo in photos if self.searched.get(photo.key) == photo.element}

    def _ties(self) -> Iterator[tuple[tuple[Key, Key], Tie]]:
        return (((each.keys[a], each.keys[b]), tie) for each in self.surfaces for a, b, tie in each.layout.ties)

    def _ties_among(self, keys: set[Key]) -> tuple[dict[Key, Shape], _Ties]:
        shapes = {
            key: shape for each in self.surfaces for key, shape in zip(each.keys, each.layout.shapes, strict=True)
        }
        return shapes, {pair: tie for pair, tie in self._ties() if keys.issuperset(pair)}

    def _placed(self, record: Record, shapes: Mapping[Key, Shape], ties: _Ties) -> list[Joined]:
        """A surface that has the same photos and ties as before keeps its layout."""
        if not ties:
            return []
        keys = [photo.key for photo in record.in_order()]
        number, before = (
            {key: index for index, key in enumerate(keys)},
            {tuple(each.keys): each for each in self.surfaces},
        )
        surfaces = []
        for photos, own in groups_of({(number[first], number[second]): tie for (first, second), tie in ties.items()}):
            known = before.get(tuple(keys[photo] for photo in photos))
            if known and len(known.layout.ties) == len(own):
                surfaces.append(known)
                continue
            for placed, layout in place({photo: shapes[keys[photo]] for photo in photos}, own):
                surfaces.append(Joined(keys=[keys[photo] for photo in placed], layout=layout))
        return sorted(surfaces, key=lambda each: number[each.keys[0]])


class _Stored(Sequence[Keypoints]):
    """Read when they are needed, since those of a large survey would fill the memory."""

    def __init__(self, folder: SurveyFolder, photos: Sequence[ListedPhoto]) -> None:
        self.photos, self._folder, self._recent = photos, folder, lru_cache(_HELD)(self._read)
        self.cracks = lru_cache(_HELD)(self._read_cracks)
        """What is known of a photo, and the points of its cracks."""

    def __len__(self) -> int:
        return len(self.photos)

    def __getitem__(self, index: int) -> Keypoints:  # type: ignore[override]
        return self._recent(index)

    def _read_cracks(self, index: int) -> tuple[PhotoInfo | None, np.ndarray]:
        with suppress(CrackgaugeError):
            if found := self._folder.detections(self.photos[index]):
                return found.photo, np.vstack([np.zeros((0, 2)), *(crack.points for crack in found.cracks)])
        return None, np.zeros((0, 2))

    def _read(self, index: int) -> Keypoints:
        with suppress(CrackgaugeError), Pixels(self._folder, self.photos[index]) as pixels:
            return pixels.keypoints()
        return find_keypoints(np.zeros((1, 1), np.uint8))  # none: they are damaged, and the photo is gone


def _search(keypoints: _Stored, new: Collection[int], shapes: dict[Key, Shape], ties: _Ties) -> None:
    """Adds what it finds to `shapes` and `ties`."""
    keys = [photo.key for photo in keypoints.photos]
    number = {key: index for index, key in enumerate(keys)}
    known = {
        (min(pair), max(pair))
        for first, second in ties
        if first in number
        for pair in [(number[first], number[second])]
    }
    links = {
        pair: link
        for pair, motion in _following_frames(keypoints.photos)
        if (min(pair), max(pair)) not in known and not set(pair).isdisjoint(new)
        if (link := followed(keypoints[pair[0]], keypoints[pair[1]], motion))
    }
    found = find_links(keypoints, new=new, known=[*known, *links])
    links |= {pair: link for pair, link in found.items() if not _cracks_differ(keypoints, pair, link)}
    for (first, second), link in links.items():
        ties[keys[first], keys[second]] = Tie.of(link)
        shapes |= {keys[index]: keypoints[index].shape for index in (first, second)}


def _cracks_differ(photos: _Stored, pair: Pair, link: Link) -> bool:
    """In a way that only a look-alike, or a later visit, can."""
    (first, ours), (second, theirs) = map(photos.cracks, pair)
    if not (first and second) or any(visits_of([first, second])):
        return False
    one, other = (SmallCopy.of(photos[index]) for index in pair)
    return cracks_vanish(ours, one, other, link.homography) or cracks_vanish(
        theirs, other, one, link.reversed().homography
    )


def _following_frames(photos: Sequence[ListedPhoto]) -> Iterator[tuple[Pair, np.ndarray]]:
    """Each two of a video between which the camera was followed, with its motion."""
    frames = {
        (frame.video_key, frame.index): (index, frame) for index, photo in enumerate(photos) if (frame := photo.frame)
    }
    for (video, place_in_video), (index, frame) in frames.items():
        if frame.from_last and (before := frames.get((video, place_in_video - 1))):
            yield (before[0], index), np.array(frame.from_last)
