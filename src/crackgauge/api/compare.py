"""`crackgauge.compare`"""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path

import numpy as np

from crackgauge.api.survey import Survey
from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import CrackgaugeError, UsageError
from crackgauge.scale.sources import LaserRange, Marker, PixelSize, ScaleSource, one_source, simple_sources
from crackgauge.scale.table import read_scales
from crackgauge.storage.files import as_text, digest
from crackgauge.summary.entries import Presentation, ReportOptions
from crackgauge.surfaces.keypoints import Keypoints
from crackgauge.survey.find import find_photos, require_one_camera
from crackgauge.survey.folder import RECORD
from crackgauge.survey.record import Record, places_of
from crackgauge.visits.comparison import Comparison
from crackgauge.visits.following import Following
from crackgauge.visits.frames import Frames
from crackgauge.visits.notes import notes_on
from crackgauge.visits.output import require_room, write_comparison
from crackgauge.visits.parallel import Progress, Team, team_for
from crackgauge.visits.places import shared_scales
from crackgauge.visits.series import follow_series
from crackgauge.visits.shot import Shot, UnreadableShotError
from crackgauge.visits.visit import Visit, shot_of

_Path = str | os.PathLike[str]
TITLE = "Crack monitoring"


def compare(
    *visits: _Path,
    output: _Path | None = None,
    series: bool = False,
    every: int | None = None,
    line: Sequence[float] | None = None,
    dates: Sequence[str | date] | None = None,
    mm_per_px: float | None = None,
    marker_mm: float | None = None,
    distance_m: float | None = None,
    laser_range: bool = False,
    scale: ScaleSource | None = None,
    scales: _Path | None = None,
    scale_uncertainty: float | None = None,
    method: str | None = None,
    model: _Path | None = None,
    sensitivity: float = 0.5,
    verifier: _Path | None = None,
    masks: _Path | None = None,
    report: ReportOptions | None = None,
    workers: int | None = None,
    progress: Progress = lambda doing, done, total: None,
) -> Comparison:
    """Find what changed between visits, earliest first. Each is a survey folder, a folder of photos or one photo.

        comparison = crackgauge.compare("2026", "2027", mm_per_px=0.21)
        comparison.changes[0].status

    With `series`, give one folder or video from a fixed camera. The tables and reports are written only if there is an
    `output` folder. The other keywords are the options of `crackgauge compare`.

    A wrong call raises `UsageError`. A photo that cannot be read does not raise: it is in the comparison's `failed`.
    """
    paths = list(map(Path, visits))
    _check_visits(paths, series, every, masks, dates)
    if masks and (method or model or verifier):
        raise UsageError("masks take the place of detection; give no method, model or verifier with them")
    sources = simple_sources(mm_per_px, marker_mm, distance_m, laser_range) + ([scale] if scale else [])
    if sources and scales:
        raise UsageError("give one source of scale, not several")
    with _folder(output) as folder:
        request = _Request(
            folder,
            DetectorChoice.of(method, model, sensitivity, verifier),
            Path(masks) if masks else None,
            Path(scales) if scales else one_source(sources, scale_uncertainty),
            scale_uncertainty,
            _ruler(line),
            report or ReportOptions(),
            workers,
            progress,
        )
        comparison = request.series(paths[0], every) if series else request.visits(paths, _days(dates, len(paths)))
        if output is not None:
            progress("Writing", 0, 1)
            write_comparison(comparison, folder)
    return comparison


def _check_visits(paths: Sequence[Path], series: bool, every: int | None, masks: object, dates: object) -> None:
    if series and len(paths) != 1:
        raise UsageError("a series is one folder or one video")
    if series and (masks or dates):
        raise UsageError("a series takes no masks and no dates")
    if not series and len(paths) < 2:
        raise UsageError(
            "give two visits or more, earliest first; for the frames of one folder or video, ask for a series"
        )
    if not series and every is not None:
        raise UsageError("frames are skipped only in a series")
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist")


@contextmanager
def _folder(output: _Path | None) -> Iterator[Path]:
    if output is None:
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch).resolve()
    else:
        require_room(Path(output))
        yield Path(output).resolve()


def _ruler(line: Sequence[float] | None) -> np.ndarray | None:
    if line is None:
        return None
    ends = np.ravel(np.asarray(line, float))
    if len(ends) != 4 or not np.isfinite(ends).all() or (ends[:2] == ends[2:]).all():
        raise UsageError("the line needs four numbers, X1,Y1,X2,Y2, for two different points")
    return ends.reshape(2, 2)


def _days(dates: Sequence[str | date] | None, count: int) -> list[str | None]:
    """In ISO 8601. An empty one leaves the visit with the dates of its photos."""
    if dates is None:
        return [None] * count
    if len(dates) != count:
        raise UsageError(f"give one date for each of the {count} visits, not {len(dates)}")
    days = [str(each).strip() or None for each in dates]
    try:
        times = [datetime.fromisoformat(day).replace(tzinfo=None) for day in days if day]
    except ValueError as error:
        raise UsageError(f"write dates with the year first, as 2027-03-31 ({error})") from error
    if times != sorted(times):
        raise UsageError("the dates run backwards; give the visits and their dates earliest first")
    return days


@dataclass(frozen=True)
class _Request:
    folder: Path
    detector: DetectorChoice
    masks: Path | None
    scale: ScaleSource | Path | None
    """One source, or a table."""
    scale_uncertainty: float | None
    ruler: np.ndarray | None
    report: ReportOptions
    workers: int | None
    progress: Progress

    def series(self, path: Path, every: int | None) -> Comparison:
        presentation, frames = self._presentation([]), Frames.of(path, every, self.folder)
        first = frames.pictures[0].name if frames.pictures else path.name
        source = self._sources([path], [[first]])[0].get(first)
        with team_for(frames.count, self.workers, self.progress) as team:
            found = follow_series(frames, self.detector.load(), source, self.ruler, team)
        return Comparison(
            names=[as_text(path)],
            shots=found.shots,
            observations=found.observations,
            matches=[found.to_last],
            scales=shared_scales(found.shots[:1], []),
            presentation=presentation,
            ruler=self.ruler,
            is_series=True,
            failed=frames.failed,
            notes=[f"one frame in {frames.every} was measured"] * (frames.every > 1),
        )

    def visits(self, paths: Sequence[Path], days: Sequence[str | None]) -> Comparison:
        given = {path: Survey(path) for path in paths if (path / RECORD).is_file()}
        presentation = self._presentation(list(given.values()))
        files = [self._files(path, given.get(path)) for path in paths]
        if self.ruler is not None and len(files[0]) > 1:
            raise UsageError("the line lies in the first visit's photo, so that visit must have only one")
        sources = self._sources(paths, [list(each) for each in files])
        if isinstance(self.scale, PixelSize):
            require_one_camera({name: file for name, file in files[0].items() if file})
        surveys = [given.get(path) or self._inspected(path) for path in paths]
        with team_for(sum(map(len, files)), self.workers, self.progress) as team:
            visits = [Visit(number, as_text(path)) for number, path in enumerate(paths, 1)]
            for visit, survey, own, day in zip(visits, surveys, sources, days, strict=True):
                _read_into(visit, survey, own, day, team)
            following = Following(team, self.ruler)
            following.run(visits)
        shots = [shot for visit in visits for shot in visit.shots]
        return Comparison(
            names=[visit.name for visit in visits],
            shots=shots,
            observations=following.observations,
            matches=following.matches,
            scales=shared_scales(shots, following.matches),
            presentation=presentation,
            ruler=self.ruler,
            not_covered=following.gaps,
            failed={f"{name} (visit {visit.number})": why for visit in visits for name, why in visit.failed.items()},
            notes=notes_on(visits, following.matches),
        )

    def _presentation(self, surveys: Sequence[Survey]) -> Presentation:
        """The standard, the units and the project are those of the last survey, unless they are given."""
        last = surveys[-1].record.presentation if surveys else Presentation()
        shown = Presentation(title=TITLE, standard=last.standard, units=last.units, project=last.project)
        record = Record(format=2, presentation=shown)
        record.configure(self.report)
        return record.presentation

    def _files(self, path: Path, survey: Survey | None) -> dict[str, Path | None]:
        if survey is None:
            return {photo.name: photo.path for photo in find_photos([path], self.folder, self.masks)}
        if not survey.record.photos:
            raise UsageError(f"the survey {path} holds no photos")
        return {photo.name: photo.file(survey.folder.root) for photo in survey.record.photos}

    def _sources(self, paths: Sequence[Path], names: Sequence[Sequence[str]]) -> list[Mapping[str, ScaleSource]]:
        """For each visit's photos. What holds only at one distance or in one photo is for the first visit."""
        if not isinstance(self.scale, Path):
            count = len(paths) if isinstance(self.scale, Marker | LaserRange) else 1
            return [
                dict.fromkeys(own, self.scale) if self.scale and visit < count else {}
                for visit, own in enumerate(names)
            ]
        folders = [path.resolve().name if path.is_dir() else path.resolve().parent.name for path in paths]
        whole = [{f"{folder}/{name}": name for name in own} for folder, own in zip(folders, names, strict=True)]
        table = read_scales(
            self.scale, list({name: 0 for own in whole for name in own}), self.scale_uncertainty
        ).sources
        return [{name: table[key] for key, name in own.items() if key in table} for own in whole]

    def _inspected(self, path: Path) -> Survey:
        """In a survey of its own within the output folder, so that the next comparison need not detect again."""
        name = f"{as_text(path.resolve().stem)[:40]} {digest(places_of([path.resolve()], self.folder)[0])[:6]}"
        survey = Survey(
            self.folder / "visits" / name, workers=self.workers, progress=partial(self.progress, "Inspecting")
        )
        masks = self.masks and next(filter(Path.is_dir, [self.masks / path.resolve().name]), self.masks)
        detector = self.detector
        outcome = survey.add(
            path,
            masks=masks,
            method=detector.method,
            model=detector.model,
            sensitivity=detector.sensitivity,
            verifier=detector.verifier,
        )
        present = {entry.name for entry in outcome.concerned}
        if gone := [photo.name for photo in survey.record.photos if photo.name not in present]:
            survey.remove(*gone)
        return survey


def _read_into(visit: Visit, survey: Survey, sources: Mapping[str, ScaleSource], day: str | None, team: Team) -> None:
    def jobs() -> Iterator[partial[tuple[Shot, Keypoints]]]:
        for photo in survey.record.in_order():
            try:
                stored = survey.stored(photo.name)
            except CrackgaugeError as error:
                visit.failed[photo.name] = str(error)
            else:
                yield partial(
                    shot_of, visit.number, stored, photo.file(survey.folder.root), sources.get(photo.name), day
                )

    for done in team.run("Reading", jobs(), len(survey.record.photos)):
        try:
            shot, keypoints = done.result()
            visit.shots.append(shot)
            visit.keypoints[shot.name] = keypoints
        except UnreadableShotError as error:
            visit.failed[error.key[1]] = error.reason
