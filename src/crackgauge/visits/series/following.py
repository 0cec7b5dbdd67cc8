"""A series from a fixed camera. The cracks are found once, from all frames, and then measured in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crackgauge.detect.detector import Detector
from crackgauge.errors import UsageError
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.segments import PixelSegment
from crackgauge.pipeline import inspect_photo
from crackgauge.results import PhotoInfo
from crackgauge.scale.sources import ScaleSource
from crackgauge.surfaces.keypoints import Keypoints, find_keypoints
from crackgauge.surfaces.registration import register
from crackgauge.visits.measuring.finding import Finding
from crackgauge.visits.measuring.jump import FIXED_CAMERA
from crackgauge.visits.measuring.pair import compare_pair
from crackgauge.visits.observation import Observation
from crackgauge.visits.parallel import Team
from crackgauge.visits.places import Match
from crackgauge.visits.series.cracks import all_cracks
from crackgauge.visits.series.frames import Frames, SeriesFrame
from crackgauge.visits.series.jump_map import JumpMap
from crackgauge.visits.shot import Shot
from crackgauge.visits.verdict import judge

_KEY_FRAMES = 7  # in which cracks are sought; not the last alone, since a crack may close again
_LEAST_FOLLOWED = 0.4  # of the picture; a specimen seldom fills it


@dataclass(frozen=True)
class Series:
    shots: list[Shot]
    """Only the first and the last of a video keep their pixels."""
    observations: list[Observation]
    to_last: Match
    notes: list[str]


def follow_series(
    frames: Frames, detector: Detector, source: ScaleSource | None, ruler: np.ndarray | None, team: Team
) -> Series:
    seen = _look_through(frames, detector, source, team)
    first, keypoints, to_last, moved, notes = seen.to_last.earlier, seen.keypoints, seen.to_last, seen.moved, seen.notes
    cracks = all_cracks(compare_pair(first, to_last.later, to_last.homography), moved)
    lines = [PixelCrack([*crack.old_lines, *crack.coming], number=number) for number, crack in enumerate(cracks, 1)]
    start, shots = replace(first, cracks=lines), list[Shot]()

    def jobs() -> Iterator[partial[list[Finding]]]:
        for frame in frames.read():
            if frame.visit > first.visit:
                shots.append(to_last.later if frame.visit == to_last.later.visit else _bare(frame))
                yield partial(_measure, start, keypoints, replace(_bare(frame), source=frame.photo.grey), ruler)

    observations = []
    for index, done in enumerate(team.run("Measuring", jobs(), frames.count - 1)):
        shot, findings = shots[index], {finding.earlier: finding for finding in done.result()}
        for number, crack in enumerate(cracks, 1):
            if finding := crack.so_far(findings[number], shot is to_last.later):
                verdict = judge(finding, first, shot, crack.when_new)
                observations.append(Observation(number, shot.visit, first, shot, finding, verdict))
                crack.when_new = crack.when_new or (None if crack.old_lines else observations[-1])
    return Series([first, *shots], _renumbered(observations), to_last, notes)


@dataclass(frozen=True)
class _FirstLook:
    to_last: Match
    """From the first frame, both with their detected cracks."""
    keypoints: Keypoints
    moved: list[list[PixelSegment]]
    """The networks of lines at which the surface parted."""
    notes: list[str]


def _look_through(frames: Frames, detector: Detector, source: ScaleSource | None, team: Team) -> _FirstLook:
    keys = set(np.linspace(1, frames.count, _KEY_FRAMES + 1).round().astype(int).tolist())
    spare = {2, frames.count - 1}  # in case that the first or the last cannot be read
    reading = frames.read(keys | spare)
    if not (first := next(reading, None)):
        raise UsageError(f"the first pictures of {frames.path} cannot be read")
    keypoints, jumps, last = find_keypoints(first.photo), JumpMap(first.photo.grey), first
    for last in reading:
        if last.visit in keys:
            jumps.add(last.photo.grey, _homography(keypoints, last.photo.grey))
            team.progress("Finding cracks", last.visit, frames.count)
    if last is first:
        raise UsageError(f"a series needs two frames at least, and only one of {frames.path} can be read")
    homography = _homography(keypoints, last.photo.grey)
    if last.visit not in keys:
        jumps.add(last.photo.grey, homography)
    (start, unscaled), (end, _) = _inspected(first, detector, source), _inspected(last, detector, None)
    notes = [f"{first.name} has no scale: {unscaled}"] * bool(unscaled)
    if jumps.followed < _LEAST_FOLLOWED:
        notes.append(
            f"only {100 * jumps.followed:.0f} % of the first frame could be followed to the end, so cracks may be"
            " missing: the camera must stay in place, and the surface needs texture"
        )
    return _FirstLook(Match(start, end, homography), keypoints, jumps.lines(), notes)


def _bare(frame: SeriesFrame) -> Shot:
    (height, width), taken = frame.photo.shape, frame.photo.camera.taken
    return Shot(
        frame.visit,
        frame.name,
        frame.photo.path,
        PhotoInfo(width=width, height=height, taken=taken),
        time_s=frame.time_s,
    )


def _inspected(frame: SeriesFrame, detector: Detector, source: ScaleSource | None) -> tuple[Shot, str | None]:
    """With its pixels, for the report; and why it has no scale, if it was to have one."""
    result = inspect_photo(frame.photo, detector, source)
    cracks, photo = list(map(PixelCrack.of, result.cracks)), result.photo.model_copy(update={"sha256": None})
    shot = replace(_bare(frame), source=frame.photo.pixels, photo=photo, cracks=cracks, scale=result.scale)
    return shot, result.unscaled_reason


def _homography(first: Keypoints, grey: np.ndarray) -> np.ndarray:
    """A frame that is not recognised as a whole, as after a break, is taken to lie where the first did."""
    link = register(first, find_keypoints(grey))
    return link.homography if link else np.eye(3)


def _measure(first: Shot, keypoints: Keypoints, frame: Shot, ruler: np.ndarray | None) -> list[Finding]:
    assert isinstance(frame.source, np.ndarray)
    if not first.cracks:
        return []
    return compare_pair(first, frame, _homography(keypoints, frame.source), ruler, FIXED_CAMERA)


def _renumbered(observations: Sequence[Observation]) -> list[Observation]:
    """In the order in which the cracks appear, without those that never do."""
    numbers = {old: new for new, old in enumerate(dict.fromkeys(seen.number for seen in observations), 1)}
    renumbered = (replace(seen, number=numbers[seen.number]) for seen in observations)
    return sorted(renumbered, key=lambda seen: (seen.visit, seen.number))
