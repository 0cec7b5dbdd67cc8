"""Which photos of a survey overlap, and how they lie. It is costly to find, so record/ keeps it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, Self

from pydantic import BaseModel

from crackgauge.errors import CrackgaugeError
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.surfaces.geometry import Shape
from crackgauge.surfaces.layout import Layout, Tie
from crackgauge.surfaces.placing import groups_of, place
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.overlaps import OverlapSearch
from crackgauge.survey.record import Key, ListedPhoto, Record

_Ties = dict[tuple[Key, Key], Tie]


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
            new = {index for index, photo in enumerate(own) if photo.key not in staying or photo.key in bereft}
            if new and len(own) > 1:
                _search(OverlapSearch(folder, own), [photo.key for photo in own], new, shapes, ties)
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
        number = {key: index for index, key in enumerate(keys)}
        before, surfaces = {tuple(each.keys): each for each in self.surfaces}, []
        for photos, own in groups_of({(number[first], number[second]): tie for (first, second), tie in ties.items()}):
            known = before.get(tuple(keys[photo] for photo in photos))
            if known and len(known.layout.ties) == len(own):
                surfaces.append(known)
                continue
            for placed, layout in place({photo: shapes[keys[photo]] for photo in photos}, own):
                surfaces.append(Joined(keys=[keys[photo] for photo in placed], layout=layout))
        return sorted(surfaces, key=lambda each: number[each.keys[0]])


def _search(
    search: OverlapSearch, keys: Sequence[Key], new: Collection[int], shapes: dict[Key, Shape], ties: _Ties
) -> None:
    """Adds what it finds to `shapes` and `ties`."""
    number = {key: index for index, key in enumerate(keys)}
    known = {(number[first], number[second]) for first, second in ties if first in number}
    for (first, second), link in search.links(new, known).items():
        ties[keys[first], keys[second]] = Tie.of(link)
        shapes |= {keys[index]: search[index].shape for index in (first, second)}
