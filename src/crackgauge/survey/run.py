"""Inspecting photos into a survey folder, and writing its tables and exports."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import CrackgaugeError, PhotoError, UsageError
from crackgauge.export.tables import write_tables
from crackgauge.gauge import Gauge
from crackgauge.report.page import write_report
from crackgauge.results import Inspection
from crackgauge.scale.sources import Georeferenced, PixelSize, ScaleSource
from crackgauge.summary.entries import Contents, Entry
from crackgauge.survey.find import FoundPhoto, MaskFolder, require_one_camera
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.formats import write_format
from crackgauge.survey.identity import listing
from crackgauge.survey.job import Job, Order
from crackgauge.survey.processes import process_pool
from crackgauge.survey.record import Record
from crackgauge.survey.workers import Local, Workers

_MANY_PHOTOS = 20  # from here on, exports are worth a process each


@dataclass(frozen=True)
class Inspecting:
    """The photos that a run inspects, and how."""

    photos: Sequence[FoundPhoto]
    finder: DetectorChoice | MaskFolder
    scales: ScaleSource | Mapping[str, ScaleSource] | None = None
    """One source for all photos, or one for each name."""
    gauge: Gauge = Gauge.PROFILE
    marking: bool = False
    """Whether each photo also gets a picture with its segments numbered."""

    def check(self) -> None:
        if isinstance(self.finder, DetectorChoice):
            self.finder.load()
        if isinstance(self.scales, PixelSize):
            require_one_camera({photo.name: photo.path for photo in self.photos})

    def order(self, photo: FoundPhoto) -> Order:
        source = self.scales
        if isinstance(source, Mapping):
            source = source.get(photo.name) or Georeferenced("the scales table gives it no scale")
        finder = self.finder.mask_of(photo) if isinstance(self.finder, MaskFolder) else self.finder
        return Order(finder, source, self.gauge, self.marking)


@dataclass(frozen=True)
class Outcome:
    contents: Contents
    remarks: dict[str, list[str]]
    """For each format that was written."""
    unwritten: dict[str, str]
    """For each that was not, why."""


@dataclass(frozen=True)
class Survey:
    folder: SurveyFolder
    shown: Mapping[str, Any] = field(default_factory=dict)
    """The fields of the survey's `Presentation` that change."""
    workers: Workers = field(default_factory=Local)
    on_photo: Callable[[Entry], None] = lambda entry: None

    def update(self, inspecting: Inspecting | None = None, formats: Sequence[str] = ()) -> Outcome:
        """Inspect what is missing or changed, bring every picture and table up to date, and write the exports.

        A `UsageError` is raised before anything is written.
        """
        folder = self.folder
        if inspecting:
            inspecting.check()
        elif not folder.record().photos:
            raise UsageError(f"{folder.root} holds no survey; make one with `crackgauge inspect`")
        folder.require_known_formats()
        with folder.locked():
            record = folder.record()
            record.presentation = record.presentation.model_copy(update=self.shown)
            if inspecting:
                record.photos = listing(folder, record.photos, inspecting.photos)
                record.detector = (
                    inspecting.finder if isinstance(inspecting.finder, DetectorChoice) else record.detector
                )
            folder.sweep()
            folder.write_record(record)
            contents = _contents(folder, record, self._entries(record, inspecting))
            try:
                folder.write_record(record)
                write_tables(contents)
                write_report(contents)
            except OSError as error:
                return Outcome(contents, {}, {"the tables and the page": str(error)})
            return _export(contents, formats)

    def _entries(self, record: Record, inspecting: Inspecting | None) -> list[Entry]:
        """Also notes in the record which of the inspected photos failed."""
        folder = SurveyFolder(self.folder.root.absolute())
        found = {photo.name: photo for photo in inspecting.photos} if inspecting else {}
        jobs, entries = [], []

        def done(entry: Entry) -> None:
            entries.append(entry)
            if entry.name in found and not entry.result:
                record.photos[entry.name].failure = entry.message
            if entry.name in found or not inspecting:
                self.on_photo(entry)

        for name, listed in record.photos.items():
            try:
                if listed.failure:
                    raise PhotoError(listed.failure)
                order = inspecting.order(found[name]) if inspecting and name in found else None
                path = found[name].path if order else listed.file(folder.root)
                jobs.append(Job(folder, name, path, record.presentation, order))
            except PhotoError as error:
                if name in found:
                    folder.set_aside(name)
                done(Entry(name, None, str(error)))
        for entry in self.workers.run(jobs):
            done(entry)
        return sorted(entries, key=lambda entry: entry.name)


@dataclass(frozen=True)
class _Reader:
    folder: SurveyFolder
    record: Record

    def whole_result(self, name: str) -> Inspection:
        detections = self.folder.detections(name)
        assert detections
        return self.folder.finished(name, detections, self.record.presentation.standard)[0]

    def photo_file(self, name: str) -> Path | None:
        return self.record.photos[name].file(self.folder.root)


def _contents(folder: SurveyFolder, record: Record, entries: list[Entry]) -> Contents:
    reader = _Reader(folder, record)
    return Contents(entries, record.presentation, folder.root, reader.whole_result, reader.photo_file)


def _export(contents: Contents, formats: Sequence[str]) -> Outcome:
    outcome, count = Outcome(contents, {}, {}), min(len(formats), Local().count)
    many = count > 1 and len(contents.entries) >= _MANY_PHOTOS
    # Typst keeps threads of its own, which a forked process would lack.
    with process_pool(count, may_fork=False) if many else ThreadPoolExecutor(1) as pool:
        for name, future in [(name, pool.submit(write_format, name, contents)) for name in formats]:
            try:
                outcome.remarks[name] = future.result()
            except (CrackgaugeError, OSError, RuntimeError) as error:
                outcome.unwritten[name] = str(error)
    return outcome
