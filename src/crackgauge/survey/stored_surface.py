"""All that the record holds of one surface, and the map that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crackgauge.corrections.edits import Exclude
from crackgauge.errors import CrackgaugeError
from crackgauge.render.close_ups import CLOSE_UP_CRACKS, Spot, close_up_side
from crackgauge.results import Inspection, PhotoInfo
from crackgauge.sizes.assessment import assessed, without_small_cracks
from crackgauge.summary.entries import Entry, Presentation, SurfaceEntry
from crackgauge.surfaces.counting import View, visits_of
from crackgauge.surfaces.crack_map import CrackMap, Sheet, crack_map
from crackgauge.survey.job import Job
from crackgauge.survey.neighbours import Surface
from crackgauge.survey.record import Key

MapNumbers = dict[Key, dict[int, int]]
"""For each crack of each photo, its number on the map."""


@dataclass(frozen=True)
class StoredSurface:
    surface: Surface
    sheet: Sheet
    photos: list[Job]
    presentation: Presentation
    earlier: Mapping[Key, dict[int, int]]
    """The numbers that cracks have had."""

    @cached_property
    def result(self) -> Inspection:
        return assessed(self._map.result, self.presentation)

    @cached_property
    def reported(self) -> Inspection:
        """As the tables and reports show it."""
        return without_small_cracks(self.result, self.presentation)

    @cached_property
    def numbers(self) -> MapNumbers:
        """With those of cracks that are gone, so that none is given twice and an undone rejection has its own back."""
        now = {photo.key: own for photo, own in zip(self.surface.photos, self._map.numbers, strict=True)}
        return {key: self.earlier.get(key, {}) | now.get(key, {}) for key in (*self.earlier, *now)}

    @cached_property
    def spots(self) -> list[tuple[int, Spot]]:
        """For each crack that gets a close-up, the photo in which it is widest, and the place there."""
        names, spots = [photo.name for photo in self.surface.photos], []
        for crack in self.reported.cracks[:CLOSE_UP_CRACKS]:
            if seen := crack.widest_segment().seen_in:
                to_photo = np.linalg.inv(self.sheet.to_map[index := names.index(seen.photo)])
                spots.append((index, Spot.widest_of(crack).moved(to_photo, 1 / seen.zoom)))
        return spots

    def entry(self, name: str) -> SurfaceEntry:
        names, photos = [photo.name for photo in self.surface.photos], [view.photo for view in self._views]
        shared = self.surface.scale
        loans = shared.loans if shared else {}
        dates = {visit: photo.taken[:10] for visit, photo in zip(visits_of(photos), photos, strict=True) if photo.taken}
        return SurfaceEntry(
            **Entry.of(name, self.reported, self.presentation.units).model_dump(exclude={"surface", "close_up_sides"}),
            close_up_sides=[
                close_up_side(photos[index], self.sheet.to_unit(index), spot) for index, spot in self.spots
            ],
            surface=names[0],
            photos=names,
            frames=[frame.round(1).tolist() for frame in self.sheet.frames],
            numbers=dict(zip(names, self._map.numbers, strict=True)),
            scale_from=names[shared.anchor] if shared and loans else "",
            doubted=[names[index] for index, loan in loans.items() if loan.own_ratio],
            visits=sorted(dates.values()),
        )

    @cached_property
    def _map(self) -> CrackMap:
        earlier = [self.earlier.get(photo.key, {}) for photo in self.surface.photos]
        taken = max((number for own in self.earlier.values() for number in own.values()), default=0)
        return crack_map(self.surface.layout, self.sheet, self._views, earlier, taken)

    @cached_property
    def _views(self) -> list[View]:
        return list(map(_view, self.photos, self.sheet.shapes))


def _view(photo: Job, shape: tuple[int, int]) -> View:
    try:
        stored = photo.stored()
    except CrackgaugeError:  # its own row tells why
        return View(PhotoInfo(width=shape[1], height=shape[0], element=photo.photo.element), None, [])
    own = [edit.polygon for edit in stored.edits if isinstance(edit, Exclude)]
    return replace(View.of(stored.result), review=stored.result.review.model_copy(update={"excluded": own}))
