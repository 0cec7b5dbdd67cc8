"""The files of one surface's map, which are made again only when one of its photos has changed."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from crackgauge.errors import CrackgaugeError, FileInUseError, PhotoError
from crackgauge.photo.read import read_photo
from crackgauge.render.close_ups import draw_close_up
from crackgauge.render.overlay import draw_overlay, encode_jpeg, preview_of
from crackgauge.render.stitching import stitch
from crackgauge.results import Inspection
from crackgauge.storage.files import digest, remove_file, write_file
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.summary.entries import CLOSE_UPS, MAP, OVERLAY, PREVIEW, Presentation, SurfaceEntry
from crackgauge.surfaces.crack_map import Sheet
from crackgauge.survey.folder import RESULT, STITCHED, SURFACE, SurveyFolder
from crackgauge.survey.job import Job
from crackgauge.survey.neighbours import Surface
from crackgauge.survey.pixels import Pixels
from crackgauge.survey.record import Key, Name
from crackgauge.survey.stored_surface import MapNumbers, StoredSurface

_FILES = RESULT, OVERLAY, PREVIEW, CLOSE_UPS


class ShownSurface(BaseModel):
    """What a surface's files show. It is stored under the key of its first photo."""

    format: Literal[2] = 2
    name: Name | None = None
    """Of its files in photos/."""
    numbers: MapNumbers = {}
    inputs: str = ""
    stitched: str = ""
    entry: SurfaceEntry | None = None


@dataclass(frozen=True)
class SurfaceJob:
    """Only `run` writes anything."""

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
        """Changes with anything that its map follows from."""
        return digest([job.inputs() for job in self._photos], self.surface.layout.placements)

    def entry(self) -> SurfaceEntry:
        return self._current_entry or self._stored.entry(self.name)

    def result(self) -> Inspection:
        """With its lines, and with the cracks that are too small for the tables."""
        with suppress(CrackgaugeError):
            if self._current_entry and (result := read_stored(self._file(RESULT), Inspection)):
                return result
        return self._stored.result

    def picture(self) -> np.ndarray:
        """Its photos stitched, without marks."""
        return self._stitch() if self._kept_picture is None else self._kept_picture

    def run(self) -> SurfaceEntry:
        """Bring its files up to date."""
        if (entry := self._current_entry) and all(self._file(kind).exists() for kind in (RESULT, *entry.pictures)):
            return entry
        shown, picture = ShownSurface(name=self.name, numbers=self._stored.numbers), self.picture()
        # If the run is killed from here on, the numbers are safe, and no file passes for up to date.
        write_stored(self._record(SURFACE), shown)
        if self._kept_picture is None:
            write_file(self._record(STITCHED), encode_jpeg(picture, quality=92))
        entry = self._write(self._contents(picture))
        shown.inputs, shown.stitched, shown.entry = self.inputs * (not entry.message), self._picture_stamp, entry
        write_stored(self._record(SURFACE), shown)
        return entry

    def _file(self, kind: str) -> Path:
        return self.folder.named(self.name, kind)

    def _record(self, kind: str) -> Path:
        return self.folder.keyed(self.surface.photos[0].key, kind)

    @cached_property
    def _photos(self) -> list[Job]:
        photos = zip(self.surface.photos, self.surface.passed, strict=True)
        return [Job(self.folder, photo, self.presentation, passed=passed) for photo, passed in photos]

    @cached_property
    def _shown(self) -> ShownSurface:
        return _read_shown(self.folder, self.surface.photos[0].key)

    @property
    def _current_entry(self) -> SurfaceEntry | None:
        return self._shown.entry if self._shown.inputs == self.inputs else None

    @cached_property
    def _stored(self) -> StoredSurface:
        numbers = MapNumbers()
        for photo in reversed(self.surface.photos):  # any of them may have been the first of a surface
            numbers |= _read_shown(self.folder, photo.key).numbers
        return StoredSurface(self.surface, self.sheet, self._photos, self.presentation, numbers)

    @cached_property
    def _picture_stamp(self) -> str:
        return digest([photo.key for photo in self.surface.photos], self.sheet.to_map.round(6).tobytes())

    @cached_property
    def _kept_picture(self) -> np.ndarray | None:
        with suppress(PhotoError):
            return read_photo(self._record(STITCHED)).pixels if self._shown.stitched == self._picture_stamp else None
        return None

    def _stitch(self) -> np.ndarray:
        return stitch(self.sheet, lambda index: Pixels(self.folder, self.surface.photos[index]).small_copy)

    def _contents(self, picture: np.ndarray) -> dict[str, bytes]:
        """Of each kind of file that it has."""
        stored, shown = self._stored, self.presentation
        overlay = draw_overlay(picture, stored.reported, shown.units, standard=shown.standard)
        pictures = {OVERLAY: overlay, PREVIEW: preview_of(overlay)}
        with suppress(PhotoError), ExitStack() as stack:  # where a photo is not at hand, nor its small copy
            photos = {index: Pixels(self.folder, self.surface.photos[index]) for index, _ in stored.spots}
            windows = {index: stack.enter_context(pixels).window for index, pixels in photos.items()}
            if close_ups := [
                draw_close_up(windows[index], self.sheet.shapes[index], spot) for index, spot in stored.spots
            ]:
                pictures[CLOSE_UPS] = np.hstack(close_ups)
        return {RESULT: stored.result.model_dump_json().encode()} | {
            kind: encode_jpeg(each) for kind, each in pictures.items()
        }

    def _write(self, contents: dict[str, bytes]) -> SurfaceEntry:
        entry, in_use = self._stored.entry(self.name), []
        for kind in _FILES:
            try:
                if kind in contents:
                    write_file(self._file(kind), contents[kind])
                    entry.pictures += [kind] * (kind != RESULT)
                else:
                    remove_file(self._file(kind))
            except FileInUseError as error:
                in_use.append(str(error))
        entry.message = "; ".join(in_use)
        return entry


def remove_old_maps(folder: SurveyFolder, jobs: Sequence[SurfaceJob]) -> None:
    """The files of surfaces that are gone, or go by another name now. Numbers stay, for a surface that comes back."""
    names = {job.surface.photos[0].key: job.name for job in jobs}
    for key in [path.name.removesuffix(SURFACE) for path in folder.root.glob(f"record/*{SURFACE}")]:
        if (shown := _read_shown(folder, key)).name and shown.name != names.get(key):
            with suppress(FileInUseError):  # until the next time
                for path in (*(folder.named(shown.name, kind) for kind in _FILES), folder.keyed(key, STITCHED)):
                    remove_file(path)
                write_stored(folder.keyed(key, SURFACE), ShownSurface(numbers=shown.numbers))


def _read_shown(folder: SurveyFolder, key: Key) -> ShownSurface:
    with suppress(CrackgaugeError):
        return read_stored(folder.keyed(key, SURFACE), ShownSurface) or ShownSurface()
    return ShownSurface()
