"""All the work on one surface: from its photos' results to its map, which stands for them in totals and reports."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import BaseModel

from crackgauge.corrections.edits import Exclude
from crackgauge.errors import CrackgaugeError, FileInUseError, PhotoError
from crackgauge.photo.read import read_photo
from crackgauge.render.close_ups import CLOSE_UP_CRACKS, Spot, close_up_side, draw_close_up
from crackgauge.render.overlay import draw_overlay, encode_jpeg, preview_of
from crackgauge.render.stitching import stitch
from crackgauge.results import Crack, Inspection, PhotoInfo
from crackgauge.sizes.assessment import assessed, without_small_cracks
from crackgauge.storage.files import digest, remove_file, write_file
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.summary.entries import CLOSE_UPS, MAP, OVERLAY, PREVIEW, Entry, Presentation, SurfaceEntry
from crackgauge.surfaces.counting import View, visits_of
from crackgauge.surfaces.crack_map import Sheet, crack_map
from crackgauge.survey.folder import RESULT, STITCHED, SURFACE, SurveyFolder
from crackgauge.survey.job import Job
from crackgauge.survey.neighbours import Surface
from crackgauge.survey.pixels import Pixels
from crackgauge.survey.record import Key, Name

_FILES = RESULT, OVERLAY, PREVIEW, CLOSE_UPS


class ShownSurface(BaseModel):
    """What a surface's files show. It is stored under the key of its first photo."""

    format: Literal[2] = 2
    name: Name | None = None
    """Of its files in photos/."""
    inputs: str = ""
    stitched: str = ""
    numbers: dict[Key, dict[int, int]] = {}
    """For every crack that a photo has ever had, its number on the map."""
    entry: SurfaceEntry | None = None


@dataclass(frozen=True)
class _Derived:
    result: Inspection
    numbers: dict[Key, dict[int, int]]
    entry: SurfaceEntry


@dataclass(frozen=True)
class SurfaceJob:
    folder: SurveyFolder
    surface: Surface
    presentation: Presentation

    @property
    def name(self) -> str:
        return self.surface.photos[0].name + MAP

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet.of(self.surface.layout, self.surface.scale)

    @cached_property
    def inputs(self) -> str:
        return digest([job.inputs() for job in self._jobs], self.surface.layout.placements)

    def entry(self) -> SurfaceEntry:
        """From the record as it stands. Nothing is written."""
        shown = self._shown
        return shown.entry if shown.entry and shown.inputs == self.inputs else self._derived.entry

    def result(self) -> Inspection:
        """With its lines, and with the cracks that are too small for the tables."""
        with suppress(CrackgaugeError):
            if self._shown.inputs == self.inputs and (
                stored := read_stored(self.folder.named(self.name, RESULT), Inspection)
            ):
                return stored
        return self._derived.result

    def picture(self) -> np.ndarray:
        """Its photos stitched, without marks."""
        with suppress(PhotoError):
            if self._shown.stitched == self._stitched_stamp:
                return read_photo(self.folder.keyed(self.surface.photos[0].key, STITCHED)).pixels
        return stitch(self.sheet, lambda index: Pixels(self.folder, self.surface.photos[index]).small_copy)

    def run(self) -> SurfaceEntry:
        """Bring its files up to date."""
        folder, key, shown = self.folder, self.surface.photos[0].key, self._shown
        paths = (folder.named(self.name, kind) for kind in (RESULT, *(shown.entry.pictures if shown.entry else ())))
        if shown.inputs == self.inputs and shown.entry and all(path.exists() for path in paths):
            return shown.entry
        derived, picture = self._derived, self.picture()
        # The numbers are safe from here on, and no file passes for up to date if the run is killed.
        write_stored(folder.keyed(key, SURFACE), ShownSurface(name=self.name, numbers=derived.numbers))
        if shown.stitched != self._stitched_stamp or not folder.keyed(key, STITCHED).exists():
            write_file(folder.keyed(key, STITCHED), encode_jpeg(picture, quality=92))
        files, pictures, in_use = self._files(picture), [], []
        for kind in _FILES:
            try:
                path = folder.named(self.name, kind)
                write_file(path, files[kind]) if kind in files else remove_file(path)
                pictures += [kind] * (kind in files and kind != RESULT)
            except FileInUseError as error:
                in_use.append(str(error))
        entry = derived.entry.model_copy(update={"pictures": pictures, "message": "; ".join(in_use)})
        inputs = "" if in_use else self.inputs
        shown = ShownSurface(
            name=self.name, inputs=inputs, stitched=self._stitched_stamp, numbers=derived.numbers, entry=entry
        )
        write_stored(folder.keyed(key, SURFACE), shown)
        return entry

    @cached_property
    def _jobs(self) -> list[Job]:
        photos = zip(self.surface.photos, self.surface.passed, strict=True)
        return [Job(self.folder, photo, self.presentation, passed=passed) for photo, passed in photos]

    @cached_property
    def _shown(self) -> ShownSurface:
        return _read_shown(self.folder, self.surface.photos[0].key) or ShownSurface()

    @cached_property
    def _stitched_stamp(self) -> str:
        return digest([photo.key for photo in self.surface.photos], self.sheet.to_map.round(6).tobytes())

    @cached_property
    def _derived(self) -> _Derived:
        photos, shared, rules = self.surface.photos, self.surface.scale, self.presentation
        views, numbers = list(map(self._view, range(len(photos)))), dict[Key, dict[int, int]]()
        for shown in filter(
            None, (_read_shown(self.folder, photo.key) for photo in photos)
        ):  # it may have been several
            numbers = shown.numbers | numbers
        earlier = {
            (index, crack): number
            for index, photo in enumerate(photos)
            for crack, number in numbers.get(photo.key, {}).items()
        }
        taken = max((number for own in numbers.values() for number in own.values()), default=0)
        mapped, by_name = crack_map(self.surface.layout, self.sheet, views, earlier, taken), dict[str, dict[int, int]]()
        for (index, crack), number in mapped.numbers.items():
            numbers.setdefault(photos[index].key, {})[crack] = by_name.setdefault(photos[index].name, {})[crack] = (
                number
            )
        result = assessed(mapped.result, rules)
        reported, visits = without_small_cracks(result, rules), visits_of([view.photo for view in views])
        dates = {visit: view.photo.taken[:10] for visit, view in zip(visits, views, strict=True) if view.photo.taken}
        facts = {
            "surface": photos[0].name,
            "photos": [photo.name for photo in photos],
            "frames": [frame.round(1).tolist() for frame in self.sheet.frames],
            "numbers": by_name,
            "scale_from": photos[shared.anchor].name if shared and shared.loans else "",
            "doubted": [
                photos[index].name for index, loan in (shared.loans if shared else {}).items() if loan.own_ratio
            ],
            "visits": sorted(dates.values()),
            "close_up_sides": [
                close_up_side(views[index].photo, self.sheet.to_unit(index), spot)
                for index, spot in map(self._spot, reported.cracks[:CLOSE_UP_CRACKS])
            ],
        }
        return _Derived(
            result, numbers, SurfaceEntry.model_validate(dict(Entry.of(self.name, reported, rules.units)) | facts)
        )

    def _view(self, index: int) -> View:
        try:
            stored = self._jobs[index].stored()
            own = [edit.polygon for edit in stored.edits if isinstance(edit, Exclude)]
            return replace(View.of(stored.result), review=stored.result.review.model_copy(update={"excluded": own}))
        except CrackgaugeError:  # its own row tells why
            (height, width), photo = self.surface.layout.shapes[index], self.surface.photos[index]
            return View(PhotoInfo(width=width, height=height, element=photo.element), None, [])

    def _spot(self, crack: Crack) -> tuple[int, Spot]:
        """The photo in which its widest place was measured, and that place there."""
        seen_in = crack.widest_segment().seen_in
        assert seen_in
        index = [photo.name for photo in self.surface.photos].index(seen_in.photo)
        return index, Spot.widest_of(crack).moved(np.linalg.inv(self.sheet.to_map[index]), 1 / seen_in.zoom)

    def _files(self, picture: np.ndarray) -> dict[str, bytes]:
        shown, result = self.presentation, self._derived.result
        reported = without_small_cracks(result, shown)
        overlay = draw_overlay(picture, reported, shown.units, standard=shown.standard)
        files = {
            RESULT: result.model_dump_json().encode(),
            OVERLAY: encode_jpeg(overlay),
            PREVIEW: encode_jpeg(preview_of(overlay)),
        }
        with suppress(CrackgaugeError):  # a photo is not at hand, nor its small copy
            if close_ups := self._close_ups(list(map(self._spot, reported.cracks[:CLOSE_UP_CRACKS]))):
                files[CLOSE_UPS] = encode_jpeg(np.hstack(close_ups))
        return files

    def _close_ups(self, spots: Sequence[tuple[int, Spot]]) -> list[np.ndarray]:
        drawn = dict[Spot, np.ndarray]()
        for index in {index for index, _ in spots}:
            with Pixels(self.folder, self.surface.photos[index]) as pixels:
                drawn |= {
                    spot: draw_close_up(pixels.window, self.sheet.shapes[index], spot)
                    for own, spot in spots
                    if own == index
                }
        return [drawn[spot] for _, spot in spots]


def remove_old_maps(folder: SurveyFolder, jobs: Sequence[SurfaceJob]) -> None:
    """The files of surfaces that are gone, or go by another name now. Numbers stay, for a surface that comes back."""
    names = {job.surface.photos[0].key: job.name for job in jobs}
    for key in [path.name.removesuffix(SURFACE) for path in folder.root.glob(f"record/*{SURFACE}")]:
        if (shown := _read_shown(folder, key)) and shown.name and shown.name != names.get(key):
            with suppress(FileInUseError):  # until the next time
                for path in (*(folder.named(shown.name, kind) for kind in _FILES), folder.keyed(key, STITCHED)):
                    remove_file(path)
                write_stored(folder.keyed(key, SURFACE), ShownSurface(numbers=shown.numbers))


def _read_shown(folder: SurveyFolder, key: Key) -> ShownSurface | None:
    with suppress(CrackgaugeError):
        return read_stored(folder.keyed(key, SURFACE), ShownSurface)
    return None
