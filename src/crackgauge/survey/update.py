"""One change to a survey, under its lock: from the record, through each photo's files, to the tables and exports."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import CrackgaugeError, PhotoError
from crackgauge.gauge import Gauge
from crackgauge.scale.sources import Georeferenced, PixelSize, ScaleSource
from crackgauge.storage.files import digest
from crackgauge.summary.entries import Contents, Entry, SurfaceEntry
from crackgauge.survey.contents import contents_of
from crackgauge.survey.find import FoundPhoto, MaskFolder, require_one_camera
from crackgauge.survey.folder import KEYPOINTS, SurveyFolder
from crackgauge.survey.formats import ALWAYS, FOLDERS, write_output
from crackgauge.survey.identity import admit, keys_of
from crackgauge.survey.job import Job, Order
from crackgauge.survey.joins import Joins
from crackgauge.survey.neighbours import FromNeighbours, Neighbours, Surface, passed_by_key
from crackgauge.survey.outputs import Outputs
from crackgauge.survey.processes import process_pool
from crackgauge.survey.record import ListedPhoto, Record
from crackgauge.survey.surface_job import SurfaceJob, remove_old_maps
from crackgauge.survey.twins import merge_twins
from crackgauge.survey.videos import forget_frames, with_frames
from crackgauge.survey.workers import Local, Workers

_MANY_PHOTOS = 100  # from here on, exports are worth a process each
Progress = Callable[[int, int], None]
"""Is told how many photos are done, and of how many; before that, the same of the seconds of each video."""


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
    elements: Mapping[str, str] = field(default_factory=dict)
    """By name, for the photos whose folder does not tell it."""

    def check(self) -> None:
        if isinstance(self.finder, DetectorChoice):
            self.finder.check()
        if isinstance(self.scales, PixelSize):
            require_one_camera({photo.name: photo.path for photo in self.photos})

    def order(self, photo: FoundPhoto) -> Order | PhotoError:
        if photo.failure:
            return PhotoError(photo.failure)
        source = self.scales
        if isinstance(source, Mapping):
            source = source.get(photo.given_name) or Georeferenced("the scales table gives it no scale")
        try:
            return Order(
                self.finder.mask_of(photo) if isinstance(self.finder, MaskFolder) else self.finder, source, self.gauge
            )
        except PhotoError as error:
            return error


@dataclass(frozen=True)
class Outcome:
    contents: Contents = field(repr=False)
    concerned: list[Entry] = field(repr=False)
    """The photos that the call was about."""
    written: dict[str, list[str]]
    """Each format that was written, with its remarks."""
    unwritten: dict[str, str]
    """Each that was not, with the reason."""
    out_of_date: list[str]
    """The formats whose files show an earlier state, and are marked so."""
    notes: list[str]

    @property
    def failed(self) -> dict[str, str]:
        """Each photo that could not be inspected or shown, with the reason."""
        return {entry.name: entry.message for entry in self.concerned if entry.failed}


@dataclass
class Update:
    """The caller holds the folder's lock, and has checked all that can make the call a wrong one."""

    folder: SurveyFolder
    record: Record
    workers: Workers
    progress: Progress
    notes: list[str]

    def run(self, inspecting: Inspecting | None, removing: Sequence[ListedPhoto], formats: Sequence[str]) -> Outcome:
        outputs = Outputs(self.folder.root)
        self.folder.sweep()
        marked = outputs.mark_all()
        self._remove(removing)
        if inspecting:
            inspecting = replace(
                inspecting, photos=with_frames(self.folder, inspecting.photos, self.notes, self.progress)
            )
        contents, asked = self._derive(inspecting)
        concerned = [entry for entry in contents.entries if entry.name in asked or not (inspecting or removing)]
        shown = [digest(entry.model_dump_json()) for entry in (*contents.entries, *contents.surfaces)]
        state = digest(contents.presentation, shown)
        renewed = [name for name in outputs.stale(state) if name not in FOLDERS]
        written, unwritten = _write(outputs, contents, list(dict.fromkeys([*ALWAYS, *formats, *renewed])), state)
        stale = {name: unwritten.get(name, "The survey has changed") + "." for name in outputs.stale(state)}
        with self.folder.editing():
            outputs.mark_only(stale, marked)
        return Outcome(contents, concerned, written, unwritten, list(stale), self.notes)

    def _derive(self, inspecting: Inspecting | None) -> tuple[Contents, set[str]]:
        """Bring the files of all photos and surfaces up to date. Also returns the names of the inspected photos."""
        keys, neighbours = keys_of(inspecting.photos) if inspecting else {}, Neighbours(self.folder)
        while True:
            orders = self._admit(inspecting, keys) if inspecting else {}
            first = self._jobs(orders, neighbours.surfaces(self.record))
            entries = self._entries(first)
            if not merge_twins(self.folder, self.record, entries):
                break
        self._join()
        # What a photo gets from its neighbours is known only now.
        jobs = self._jobs(orders, surfaces := neighbours.surfaces(self.record))
        changed = [job for job, before in zip(jobs, first, strict=True) if job.passed.stamp != before.passed.stamp]
        entries |= self._entries(changed)
        photos = [(replace(job, order=None), entries[job.photo.name]) for job in jobs]
        asked = {name for job in jobs if job.order for name in (job.photo.name, *job.photo.copies)}
        return contents_of(self.folder, self.record.presentation, photos, self._maps(surfaces)), asked

    def _remove(self, photos: Sequence[ListedPhoto]) -> None:
        before, keys = self.record.photos, {photo.key for photo in photos}
        self.record.remove(keys)
        self.folder.write_record(self.record, before)
        self.folder.forget_pixels(keys)
        forget_frames(self.folder, photos, self.record.photos)

    def _admit(self, inspecting: Inspecting, keys: Mapping[Path, str]) -> dict[str, Order | PhotoError]:
        before = [photo.model_copy() for photo in self.record.photos]
        files = admit(self.folder, self.record, inspecting.photos, keys)
        for photo in self.record.photos:
            if photo.key in files:
                photo.marking, photo.failure = inspecting.marking, ""
                if element := inspecting.elements.get(files[photo.key].given_name):
                    photo.element, photo.element_is_given = element, True
        if isinstance(inspecting.finder, DetectorChoice):
            self.record.detector = inspecting.finder
        self.folder.write_record(self.record, before)
        return {key: inspecting.order(file) for key, file in files.items()}

    def _jobs(self, orders: Mapping[str, Order | PhotoError], surfaces: Sequence[Surface]) -> list[Job]:
        passed, shown = passed_by_key(surfaces), self.record.presentation
        return [
            Job(self.folder, photo, shown, orders.get(photo.key), passed.get(photo.key, FromNeighbours()))
            for photo in self.record.photos
        ]

    def _join(self) -> None:
        if self.record.presentation.join:
            photos = (photo for photo in self.record.photos if self.folder.has_result(photo.key))
            usable = {photo.key for photo in photos if self.folder.keyed(photo.key, KEYPOINTS).exists()}
            Joins.read(self.folder).renew(self.folder, self.record, usable)

    def _maps(self, surfaces: Sequence[Surface]) -> list[tuple[SurfaceJob, SurfaceEntry]]:
        jobs = [SurfaceJob(self.folder, surface, self.record.presentation) for surface in surfaces]
        remove_old_maps(self.folder, jobs)
        with ThreadPoolExecutor(Local().count) as pool:
            # Each on a copy, so that what it derives is let go when it is done.
            return list(zip(jobs, pool.map(lambda job: replace(job).run(), jobs), strict=True))

    def _entries(self, jobs: Sequence[Job]) -> dict[str, Entry]:
        """By name. Also notes in the record why a photo has no result."""
        record, entries, due = self.record, dict[str, Entry](), []
        for job in jobs:
            if entry := job.done_already():
                entries[job.photo.name] = entry
            elif job.order or self.folder.has_result(job.photo.key):
                due.append(job)
            else:
                entries[job.photo.name] = job.run()
        for done, entry in enumerate(self.workers.run(due), 1):
            entries[entry.name] = entry
            self.progress(done, len(due))
        failed = [job.photo for job in jobs if job.order and not entries[job.photo.name].result]
        for photo in failed:
            photo.failure = "" if self.folder.has_result(photo.key) else entries[photo.name].message
        if failed:
            self.folder.write_record(record)
        return entries


def _write(
    outputs: Outputs, contents: Contents, names: Sequence[str], state: str
) -> tuple[dict[str, list[str]], dict[str, str]]:
    written, unwritten, count = {}, {}, min(len(names) - len(ALWAYS), Local().count)
    many = count > 1 and len(contents.entries) >= _MANY_PHOTOS
    with outputs.staging() as staged, process_pool(count) if many else ThreadPoolExecutor(1) as pool:
        for name, future in [(name, pool.submit(write_output, name, contents, staged)) for name in names]:
            try:
                written[name] = future.result() + outputs.install(name, staged, state)
            except (CrackgaugeError, OSError, RuntimeError) as error:
                unwritten[name] = str(error)
    return written, unwritten
