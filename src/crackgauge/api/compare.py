"""`crackgauge.compare`"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

import numpy as np

from crackgauge.api.photo import require_masks_or_detector
from crackgauge.api.visits import VisitReader, given_survey, name_of
from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import UsageError
from crackgauge.scale.sources import ScaleSource, one_source, simple_sources
from crackgauge.summary.entries import Presentation, ReportOptions
from crackgauge.survey.record import Record
from crackgauge.visits.comparison import Comparison
from crackgauge.visits.following import Following
from crackgauge.visits.notes import notes_on
from crackgauge.visits.output import require_room, write_comparison
from crackgauge.visits.parallel import Progress, team_for
from crackgauge.visits.places import shared_scales
from crackgauge.visits.series.following import follow_series
from crackgauge.visits.series.frames import Frames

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
    require_masks_or_detector(bool(masks), method, model, verifier)
    sources = simple_sources(mm_per_px, marker_mm, distance_m, laser_range) + ([scale] if scale else [])
    if sources and scales:
        raise UsageError("give one source of scale, not several")
    ruler, days, shown = _ruler(line), _days(dates, len(paths)), _presentation(paths, report or ReportOptions())
    with _folder(output) as folder:
        reader = VisitReader(
            folder,
            DetectorChoice.of(method, model, sensitivity, verifier),
            Path(masks) if masks else None,
            None if scales else one_source(sources, scale_uncertainty),
            Path(scales) if scales else None,
            scale_uncertainty,
            workers,
            progress,
        )
        if series:
            comparison = _of_series(reader, Frames.of(paths[0], every, folder), ruler, shown)
        else:
            comparison = _of_visits(reader, paths, days, ruler, shown)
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


def _presentation(paths: Sequence[Path], options: ReportOptions) -> Presentation:
    """The standard, the units and the project are those of the last survey, unless they are given."""
    last = next((survey.record.presentation for survey in map(given_survey, paths[::-1]) if survey), Presentation())
    record = Record(format=2)
    record.presentation = Presentation(title=TITLE, standard=last.standard, units=last.units, project=last.project)
    record.configure(options)
    return record.presentation


def _of_series(reader: VisitReader, frames: Frames, ruler: np.ndarray | None, shown: Presentation) -> Comparison:
    first = frames.pictures[0].name if frames.pictures else frames.path.name
    source = reader.source or reader.from_table([frames.path], [{first: None}])[0].get(first)
    with team_for(frames.count, reader.workers, reader.progress) as team:
        found = follow_series(frames, reader.detector.load(), source, ruler, team)
    return Comparison(
        names=[name_of(frames.path)],
        shots=found.shots,
        observations=found.observations,
        matches=[found.to_last],
        scales=shared_scales(found.shots[:1], []),
        presentation=shown,
        ruler=ruler,
        is_series=True,
        failed=frames.failed,
        notes=[f"one frame in {frames.every} was measured"] * (frames.every > 1) + found.notes,
    )


def _of_visits(
    reader: VisitReader,
    paths: Sequence[Path],
    days: Sequence[str | None],
    ruler: np.ndarray | None,
    shown: Presentation,
) -> Comparison:
    visits = reader.read(paths, days, one_first_photo=ruler is not None)
    shots = [shot for visit in visits for shot in visit.shots]
    with team_for(len(shots), reader.workers, reader.progress) as team:
        following = Following(team, ruler)
        following.run(visits)
    scales = shared_scales(shots, following.matches)
    return Comparison(
        names=[visit.name for visit in visits],
        shots=shots,
        observations=following.observations,
        matches=following.matches,
        scales=scales,
        presentation=shown,
        ruler=ruler,
        not_covered=following.gaps,
        failed={f"{name} (visit {visit.number})": why for visit in visits for name, why in visit.failed.items()},
        notes=notes_on(visits, following.matches, scales),
    )
