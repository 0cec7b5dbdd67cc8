"""A survey's photos and surfaces, put together for the tables and exports."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crackgauge.results import Inspection
from crackgauge.summary.entries import Contents, Entry, Presentation, SurfaceEntry, natural_order
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.job import Job
from crackgauge.survey.record import ListedPhoto
from crackgauge.survey.surface_job import SurfaceJob


def rows_of(photo: ListedPhoto, entry: Entry, surface: str = "") -> list[Entry]:
    """Two files that cannot be read may be the ruins of different photos, however alike they are."""
    if surface:
        entry = entry.model_copy(update={"surface": surface})
    if photo.frame:
        entry = entry.model_copy(update={"video": photo.frame.video, "time_s": photo.frame.time_s})
    return [entry, *(entry.model_copy(update={"name": name}) for name in photo.copies if not entry.result)]


def contents_of(
    folder: SurveyFolder,
    presentation: Presentation,
    photos: Iterable[tuple[Job, Entry]],
    surfaces: Sequence[tuple[SurfaceJob, SurfaceEntry]],
) -> Contents:
    joined = {name: entry for _, entry in surfaces for name in entry.photos}
    jobs, rows = dict[str, Job](), list[Entry]()
    for job, entry in photos:
        jobs[entry.name], surface = job, joined.get(entry.name)
        if surface:
            entry = entry.model_copy(update={"map_numbers": surface.numbers.get(entry.name, {})})
        rows += rows_of(job.photo, entry, surface.surface if surface else "")
    maps = [entry.model_copy(update={"map_no": number}) for number, (_, entry) in enumerate(surfaces, 1)]
    reader = _Reader(jobs, {job.name: replace(job) for job, _ in surfaces})  # copies, without what those have derived
    rows.sort(key=lambda entry: natural_order(entry.name))
    return Contents(rows, presentation, folder.root, reader.whole_result, reader.photo_file, maps)


@dataclass(frozen=True)
class _Reader:
    photos: Mapping[str, Job]
    surfaces: Mapping[str, SurfaceJob]

    def whole_result(self, name: str) -> Inspection:
        return self.surfaces[name].result() if name in self.surfaces else self.photos[name].stored().result

    def photo_file(self, name: str) -> Path | None:
        return self.photos[name].path
