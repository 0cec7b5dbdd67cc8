"""`crackgauge.Survey`"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from crackgauge.api.photo import Result, gauge_named, require_masks_or_detector
from crackgauge.corrections.edits import Edit
from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import DamagedFileError, StaleError, UsageError
from crackgauge.scale.sources import NoScale, ScaleSource, one_source, simple_sources
from crackgauge.scale.table import ScalesTable, read_scales
from crackgauge.sizes.display import Units
from crackgauge.storage.files import as_text, stamp
from crackgauge.summary.entries import Contents, Entry, ReportOptions
from crackgauge.summary.rows import TABLES, OutputRow
from crackgauge.surfaces.keypoints import Keypoints
from crackgauge.survey.contents import contents_of, rows_of
from crackgauge.survey.find import FoundPhoto, MaskFolder, find_photos
from crackgauge.survey.folder import RECORD, SurveyFolder
from crackgauge.survey.formats import ALWAYS, parse_formats
from crackgauge.survey.job import Job
from crackgauge.survey.migration import migrate, old_record
from crackgauge.survey.neighbours import FromNeighbours, Neighbours, Surface, passed_by_key
from crackgauge.survey.outputs import Outputs
from crackgauge.survey.pixels import Pixels
from crackgauge.survey.record import Record
from crackgauge.survey.stored_photo import StoredPhoto
from crackgauge.survey.surface_job import SurfaceJob
from crackgauge.survey.update import Inspecting, Outcome, Progress, Update
from crackgauge.survey.workers import Local, Workers

_Path = str | os.PathLike[str]


class Survey:
    """A folder of inspected photos with their corrections, tables and reports. It is made at the first change.

        survey = crackgauge.Survey("survey")
        survey.add("photos", mm_per_px=0.21)
        survey.configure(standard="bre-251", title="Pier 1")
        survey.table("cracks")
        survey.export("pdf")

    A wrong call raises `UsageError` and changes nothing. A photo that cannot be read does not raise: it is in the
    outcome's `failed`, and has a row in the table of photos.
    """

    def __init__(
        self, folder: _Path, *, workers: int | Workers | None = None, progress: Progress = lambda done, total: None
    ) -> None:
        self.folder, self._progress = SurveyFolder(Path(folder).resolve()), progress
        self._workers = Local(workers) if isinstance(workers, int | None) else workers
        self._record: tuple[object, Record] | None = None
        self._neighbours = Neighbours(self.folder)
        self._entries: dict[str, tuple[str, Entry]] = {}
        if self.folder.root.is_file():
            raise UsageError(f"{folder} is not a folder")

    def __repr__(self) -> str:
        return f"<Survey of {len(self.record.photos)} photos in {self.folder.root}>"

    def add(
        self,
        *paths: _Path,
        mm_per_px: float | None = None,
        marker_mm: float | None = None,
        distance_m: float | None = None,
        laser_range: bool = False,
        scale: ScaleSource | None = None,
        scales: _Path | None = None,
        no_scale: bool = False,
        scale_uncertainty: float | None = None,
        method: str | None = None,
        model: _Path | None = None,
        sensitivity: float = 0.5,
        verifier: _Path | None = None,
        masks: _Path | None = None,
        gauge: str = "profile",
        marking: bool = False,
        report: ReportOptions | None = None,
        export: Iterable[str] = (),
    ) -> Outcome:
        """Inspect photos, videos, or folders of them. The keywords are the options of `crackgauge inspect`.

        A photo that the survey holds already is detected again only for another model or mask, and keeps its scale
        unless it is given another.
        """
        sources = simple_sources(mm_per_px, marker_mm, distance_m, laser_range) + [NoScale()] * no_scale
        sources += [scale] if scale else []
        require_masks_or_detector(bool(masks), method, model, verifier)
        photos = find_photos(list(map(Path, paths)), self.folder.root, Path(masks) if masks else None)
        names = [photo.name for photo in photos]
        table = read_scales(Path(scales), names, scale_uncertainty) if scales else ScalesTable({}, {})
        if sources and table.sources:
            raise UsageError("give one source of scale, not several")
        source = table.sources or one_source(sources, scale_uncertainty)
        finder = MaskFolder(Path(masks)) if masks else DetectorChoice.of(method, model, sensitivity, verifier)
        inspecting = Inspecting(photos, finder, source, gauge_named(gauge), marking, table.elements)
        return self._update(report, [export] if isinstance(export, str) else export, inspecting)

    def add_found(self, photos: Sequence[FoundPhoto]) -> Outcome:
        """Inspect files that have their names already, with the survey's last detector."""
        return self._update(inspecting=Inspecting(photos, self.record.detector))

    def remove(self, *names: str) -> Outcome:
        """Take photos or videos out, by their names in the tables. One that is added again has its corrections back."""
        return self._update(removing=names)

    def configure(
        self,
        *,
        standard: _Path | None = None,
        units: Units | None = None,
        title: str | None = None,
        project: str | None = None,
        inspector: str | None = None,
        date: str | None = None,
        axis: float | Literal["none"] | None = None,
        min_width: float | None = None,
        min_length: float | None = None,
        join: bool | None = None,
        renew: bool = True,
    ) -> None:
        """Change how the survey is graded and shown. Without `renew`, its files are only marked as out of date."""
        options = ReportOptions(standard, units, title, project, inspector, date, axis, min_width, min_length, join)
        with self.changing_record(options):
            pass
        self._renew(renew)

    def set_element(self, names: Iterable[str], element: str, *, renew: bool = True) -> None:
        """Say which part of the structure these photos show, whatever their folders are."""
        names = [
            photo.name
            for name in ([names] if isinstance(names, str) else names)
            for photo in self.record.all_named(name)
        ]
        with self.changing_record() as record:
            for photo in map(record.named, names):
                photo.element, photo.element_is_given = as_text(" ".join(element.split())), True
        self._renew(renew)

    @contextmanager
    def changing_record(self, options: ReportOptions | None = None) -> Iterator[Record]:
        """The record, to be changed in the block. The survey's files are out of date until the next `export`."""
        with self._changing(options) as (record, _):
            before = [photo.model_copy() for photo in record.photos]
            yield record
            Outputs(self.folder.root).mark_all()
            self.folder.write_record(record, before)

    def _renew(self, wanted: bool) -> None:
        if wanted and self.record.photos:
            self._update()

    def export(self, *formats: str, report: ReportOptions | None = None) -> Outcome:
        """Bring every file up to date, and write these formats too."""
        if not (self.record.photos or self.record.removed):
            parse_formats(formats)
            Record(format=2).configure(report or ReportOptions())
            raise UsageError(f"{self.folder.root} holds no survey; make one with `crackgauge inspect`")
        return self._update(report, formats)

    def table(self, name: Literal["photos", "cracks", "segments", "quantities", "surface_cracks"]) -> list[OutputRow]:
        """The rows of one of the CSV tables, with numbers as numbers and None for an empty cell."""
        if name not in TABLES:
            raise UsageError(f"there is no table {name!r}; choose from: {', '.join(TABLES)}")
        columns, rows = TABLES[name]
        return [{column: row.get(column) for column in columns} for row in rows(self.contents())]

    def result(self, name: str) -> Result:
        """One photo's cracks, corrected and graded."""
        stored = self.stored(name)
        return Result.of(stored.result, stored.listed.file(self.folder.root), stored.rules.standard)

    def stored(self, name: str) -> StoredPhoto:
        return self._job(name).stored()

    def correct(self, name: str, change: Callable[[list[Edit]], list[Edit]], version: str | None = None) -> StoredPhoto:
        """Give a photo the edits that `change` makes of its present ones, unless it no longer has this `version`.

        The survey's files are marked as out of date until the next `export`.
        """
        self.record.named(name)
        with self.folder.editing():
            before = self.stored(name)
            if version not in (None, before.version):
                raise StaleError
            after = before.corrected_by(change)
            Outputs(self.folder.root).mark_all()
            after.store_corrections(self.folder, before)
        return after

    def stamp(self, name: str) -> str:
        """Changes with anything that the photo's result follows from, in other photos of its surface too."""
        return self._job(name).inputs()

    def keypoints(self, name: str) -> Keypoints:
        """By which the photo's surface is recognised in other photos."""
        with Pixels(self.folder, self.record.named(name)) as pixels:
            return pixels.keypoints()

    def entries(self) -> list[Entry]:
        """Each photo's result without its lines, as the record stands."""
        surfaces = self._neighbours.surfaces(record := self.record)
        first = {photo.key: surface.photos[0].name for surface in surfaces for photo in surface.photos}
        photos = self._photos(record, surfaces)
        return [row for job, entry in photos for row in rows_of(job.photo, entry, first.get(job.photo.key, ""))]

    def surfaces(self) -> list[SurfaceJob]:
        """Each set of joined photos, as the record stands. Its map is made only when it is asked for."""
        record = self.record
        return [SurfaceJob(self.folder, each, record.presentation) for each in self._neighbours.surfaces(record)]

    def contents(self) -> Contents:
        """As the exports would see the survey. Nothing is written."""
        record, maps = self.record, self.surfaces()
        photos = self._photos(record, [job.surface for job in maps])
        return contents_of(self.folder, record.presentation, photos, [(job, job.entry()) for job in maps])

    def _job(self, name: str) -> Job:
        photo = (record := self.record).named(name)
        return Job(self.folder, photo, record.presentation, passed=self._neighbours.of(record, photo))

    def _photos(self, record: Record, surfaces: Sequence[Surface]) -> Iterator[tuple[Job, Entry]]:
        passed, nothing = passed_by_key(surfaces), FromNeighbours()
        for photo in record.in_order():
            job = Job(self.folder, photo, record.presentation, passed=passed.get(photo.key, nothing))
            if self._entries.get(photo.key, [None])[0] != (inputs := job.inputs()):
                self._entries[photo.key] = inputs, job.entry()
            yield job, self._entries[photo.key][1]

    @property
    def record(self) -> Record:
        """For reading. A survey of an earlier format is migrated first."""
        current = stamp(self.folder.root / RECORD)
        if not (self._record and current and self._record[0] == current):
            record = self._read()[0]
            if record is None and old_record(self.folder):
                with self._changing(None) as (record, _):
                    pass
            self._record = current, record or Record(format=2)
        return self._record[1]

    def _read(self) -> tuple[Record | None, bool]:
        with suppress(DamagedFileError):  # or it is of format 1
            return self.folder.read_record()
        return None, False

    @contextmanager
    def _changing(
        self, options: ReportOptions | None, outputs: Iterable[str] = ()
    ) -> Iterator[tuple[Record, list[str]]]:
        """Under the lock: the record with the options applied, and what the user must be told of it."""
        if not (self._read()[0] or old_record(self.folder)):  # a wrong call must not even make the folder
            Record(format=2).configure(options or ReportOptions())
            Outputs(self.folder.root).require_room(outputs)
        with self.folder.locked():
            record, restored = self._read()
            if record is None:
                record = migrate(self.folder, old) if (old := old_record(self.folder)) else Record(format=2)
            record.configure(options or ReportOptions())
            Outputs(self.folder.root).require_room(outputs)
            if restored:
                self.folder.keep_damaged_record()
            yield record, [f"{RECORD} was damaged or missing, and is restored from its copy"] * restored

    def _update(
        self,
        options: ReportOptions | None = None,
        formats: Iterable[str] = (),
        inspecting: Inspecting | None = None,
        removing: Sequence[str] = (),
    ) -> Outcome:
        formats = parse_formats(formats)
        for name in removing:
            self.record.all_named(name)
        if inspecting:
            inspecting.check()
        with self._changing(options, [*ALWAYS, *formats]) as (record, notes):
            update = Update(self.folder, record, self._workers, self._progress, notes)
            return update.run(inspecting, [photo for name in removing for photo in record.all_named(name)], formats)
