"""From the paths that the user gave to visits. All are read through `Survey`, and none that was given is changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crackgauge.api.survey import Survey
from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import CrackgaugeError, UsageError
from crackgauge.photo.video import is_video
from crackgauge.scale.sources import LaserRange, Marker, PixelSize, ScaleSource
from crackgauge.scale.table import read_scales
from crackgauge.storage.files import as_text, digest
from crackgauge.summary.entries import inspected
from crackgauge.survey.find import find_photos, require_one_camera
from crackgauge.survey.folder import RECORD
from crackgauge.survey.record import places_of
from crackgauge.visits.parallel import Progress
from crackgauge.visits.visit import Visit, rescaled, shot_of

SURVEYS = "visits"
"""The folder, within a comparison's, in which photos that came without a survey are inspected."""


def given_survey(path: Path) -> Survey | None:
    return Survey(path) if (path / RECORD).is_file() else None


def name_of(path: Path) -> str:
    """With its parent, which often is the date; the rest of a path is nobody else's business."""
    return as_text("/".join(path.parts[-2:]) if path.name else path.resolve().name)


@dataclass(frozen=True)
class VisitReader:
    folder: Path
    detector: DetectorChoice
    masks: Path | None
    source: ScaleSource | None
    table: Path | None
    scale_uncertainty: float | None
    workers: int | None
    progress: Progress

    def read(self, paths: Sequence[Path], days: Sequence[str | None], one_first_photo: bool) -> list[Visit]:
        """Whatever makes the call a wrong one is found before any photo is inspected."""
        files = list(map(self._files, paths))
        if one_first_photo and (len(files[0]) > 1 or any(map(is_video, map(Path, files[0])))):
            raise UsageError("the line lies in the first visit's photo, so that visit must have only one")
        if isinstance(self.source, PixelSize):
            require_one_camera({name: file for name, file in files[0].items() if file})
        visits = []
        for number, (path, listed, day) in enumerate(zip(paths, self.from_table(paths, files), days, strict=True), 1):
            # A marker or a laser range is read in each photo. Any other source holds for one stand only.
            source = self.source if number == 1 or isinstance(self.source, Marker | LaserRange) else None
            if survey := given_survey(path):
                listed = dict.fromkeys(files[number - 1], source) if source else listed
            visits.append(
                self._visit(Visit(number, name_of(path)), survey or self._inspected(path, source), listed, day)
            )
        return visits

    def from_table(self, paths: Sequence[Path], names: Sequence[Mapping[str, object]]) -> list[dict[str, ScaleSource]]:
        """For each visit's photos. A row may begin with the visit's folder, where names repeat."""
        if not self.table:
            return [{} for _ in paths]
        folders = [(path if path.is_dir() else path.parent).resolve().as_posix() for path in paths]
        whole = [{f"{folder}/{name}": name for name in own} for folder, own in zip(folders, names, strict=True)]
        everyone = list(dict.fromkeys(name for own in whole for name in own))
        sources = read_scales(self.table, everyone, self.scale_uncertainty).sources
        return [{name: sources[key] for key, name in own.items() if key in sources} for own in whole]

    def _files(self, path: Path) -> dict[str, Path | None]:
        if not (survey := given_survey(path)):
            return {photo.name: photo.path for photo in find_photos([path], self.folder, self.masks)}
        if not survey.record.photos:
            raise UsageError(f"the survey {path} holds no photos")
        return {photo.name: photo.file(survey.folder.root) for photo in survey.record.photos}

    def _inspected(self, path: Path, source: ScaleSource | None) -> Survey:
        """The survey is kept, so that the next comparison need not detect again, and so that it can be reviewed."""
        whole, detector = path.resolve(), self.detector
        name = f"{as_text(whole.stem)[:40]}-{digest(places_of([whole], self.folder)[0])[:6]}"
        survey = Survey(
            self.folder / SURVEYS / name, workers=self.workers, progress=partial(self.progress, "Inspecting")
        )
        outcome = survey.add(
            path,
            scale=source,
            masks=self.masks and next(filter(Path.is_dir, [self.masks / whole.name]), self.masks),
            method=detector.method,
            model=detector.model,
            sensitivity=detector.sensitivity,
            verifier=detector.verifier,
        )
        present = {entry.name for entry in outcome.concerned}
        if gone := [photo.name for photo in survey.record.photos if photo.name not in present]:
            survey.remove(*gone)
        return survey

    def _visit(self, visit: Visit, survey: Survey, sources: Mapping[str, ScaleSource], day: str | None) -> Visit:
        photos = survey.record.in_order()
        for done, photo in enumerate(photos, 1):
            try:
                stored, file = survey.stored(photo.name), photo.file(survey.folder.root)
                shot = shot_of(visit.number, stored, file, day)
                if source := sources.get(photo.name):
                    shot = shot_of(visit.number, stored := rescaled(stored, shot, source), file, day)
                visit.keypoints[photo.name] = survey.keypoints(photo.name)
            except CrackgaugeError as error:
                visit.failed[photo.name] = str(error)
            else:
                visit.shots.append(shot)
                if stored.result.unscaled_reason:
                    visit.unscaled[photo.name] = stored.result.unscaled_reason
            self.progress("Reading", done, len(photos))
        for _, entry, result in inspected(survey.contents().entries):
            visit.same_cracks |= {(entry.name, crack.id): entry.surface_crack(crack) for crack in result.cracks}
        return visit
