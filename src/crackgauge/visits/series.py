"""A series from a fixed camera. The cracks are found once, from all frames, and then measured in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import scipy

from crackgauge.corrections.joining import MEETING
from crackgauge.detect.detector import Detector
from crackgauge.errors import UsageError
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.segments import PixelSegment
from crackgauge.pipeline import inspect_photo
from crackgauge.results import PhotoInfo
from crackgauge.scale.sources import ScaleSource
from crackgauge.surfaces.keypoints import Keypoints, find_keypoints
from crackgauge.surfaces.registration import register
from crackgauge.visits.finding import Finding, total_length
from crackgauge.visits.frames import Frames, SeriesFrame
from crackgauge.visits.growth import LEAST_GROWTH
from crackgauge.visits.jump import FIXED_CAMERA
from crackgauge.visits.motion_cracks import JumpMap
from crackgauge.visits.pair import compare_pair
from crackgauge.visits.parallel import Team
from crackgauge.visits.places import Match
from crackgauge.visits.shot import Shot
from crackgauge.visits.sizing import Observation
from crackgauge.visits.verdict import judge

_KEY_FRAMES = 7  # in which cracks are sought; not the last alone, since a crack may close again
_LEAST_OPENING = 0.2  # pixels; a smaller jump is strain that gathers before the crack comes


@dataclass(eq=False)
class _SeriesCrack:
    number: int
    in_first: int | None
    old_lines: Sequence[PixelSegment]
    coming: Sequence[PixelSegment]
    """Where it runs later on."""
    visible_at_last: bool = False
    """The last frame shows those lines, whether or not their sides moved."""
    opened: np.ndarray = field(init=False)
    """For each point of `coming`, whether it has opened so far."""
    when_new: Finding | None = None

    def __post_init__(self) -> None:
        self.opened = np.zeros(sum(len(line.points) for line in self.coming), bool)

    def so_far(self, finding: Finding, is_last: bool) -> Finding | None:
        """The finding for the whole of its lines, cut down to those that there are by now. None before it appears."""
        if finding.movement and self.coming:
            readings, points = finding.movement.readings, np.vstack([line.points for line in self.coming])
            is_open = np.array([each.opening.value > max(each.opening.least, _LEAST_OPENING) for each in readings])
            distance, nearest = scipy.spatial.KDTree([each.at for each in readings]).query(points)
            if self.old_lines or self.when_new or finding.movement.opening.is_clear:
                self.opened |= is_open[nearest] & (distance < 2 * readings[0].length)
        self.opened |= is_last and self.visible_at_last
        new_lines = PixelCrack(list(self.coming)).without(~self.opened).segments if self.coming else []
        if total_length(new_lines) < LEAST_GROWTH:
            new_lines = []
        if not (lines := [*self.old_lines, *new_lines]):
            return None
        there = PixelCrack(lines).tree
        crossings = [each for each in finding.crossings if there.query(each.at)[0] < MEETING]
        return replace(
            finding, earlier=self.in_first, old_lines=self.old_lines, new_lines=new_lines, crossings=crossings
        )


@dataclass(frozen=True)
class Series:
    shots: list[Shot]
    """Only the first and the last of a video keep their pixels."""
    observations: list[Observation]
    to_last: Match


def follow_series(
    frames: Frames, detector: Detector, source: ScaleSource | None, ruler: np.ndarray | None, team: Team
) -> Series:
    first, keypoints, to_last, moved = _look_through(frames, detector, source, team)
    cracks = _all_cracks(compare_pair(first, to_last.later, to_last.homography), moved)
    lines = [PixelCrack([*crack.old_lines, *crack.coming], number=crack.number) for crack in cracks]
    start, shots = replace(first, cracks=lines), list[Shot]()

    def jobs() -> Iterator[partial[list[Finding]]]:
        for frame in frames.read():
            if frame.visit > first.visit:
                shots.append(to_last.later if frame.visit == to_last.later.visit else _bare(frame))
                yield partial(_measure, start, keypoints, replace(_bare(frame), source=frame.photo.grey), ruler)

    observations = []
    for index, done in enumerate(team.run("Measuring", jobs(), frames.count - 1)):
        shot, findings = shots[index], {finding.earlier: finding for finding in done.result()}
        for crack in cracks:
            if finding := crack.so_far(findings[crack.number], shot is to_last.later):
                verdict = judge(finding, first, shot, crack.when_new)
                observations.append(Observation(crack.number, shot.visit, first, shot, finding, verdict))
                crack.when_new = crack.when_new or (None if crack.old_lines else finding)
    return Series([first, *shots], _renumbered(observations), to_last)


def _look_through(
    frames: Frames, detector: Detector, source: ScaleSource | None, team: Team
) -> tuple[Shot, Keypoints, Match, list[list[PixelSegment]]]:
    """The first and the last frame with their detected cracks, and the lines at which the surface parted."""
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
    start = _inspected(first, detector, source)
    return start, keypoints, Match(start, _inspected(last, detector, None), homography), jumps.lines()


def _bare(frame: SeriesFrame) -> Shot:
    (height, width), taken = frame.photo.shape, frame.photo.camera.taken
    return Shot(
        frame.visit,
        frame.name,
        frame.photo.path,
        PhotoInfo(width=width, height=height, taken=taken),
        time_s=frame.time_s,
    )


def _inspected(frame: SeriesFrame, detector: Detector, source: ScaleSource | None) -> Shot:
    result = inspect_photo(frame.photo, detector, source)
    cracks = list(map(PixelCrack.of, result.cracks))
    return replace(
        _bare(frame),
        source=frame.photo.pixels,
        photo=result.photo.model_copy(update={"sha256": None}),
        cracks=cracks,
        scale=result.scale,
    )


def _homography(first: Keypoints, grey: np.ndarray) -> np.ndarray:
    """A frame that is not recognised as a whole, as after a break, is taken to lie where the first did."""
    link = register(first, find_keypoints(grey))
    return link.homography if link else np.eye(3)


def _measure(first: Shot, keypoints: Keypoints, frame: Shot, ruler: np.ndarray | None) -> list[Finding]:
    assert isinstance(frame.source, np.ndarray)
    if not first.cracks:
        return []
    return compare_pair(first, frame, _homography(keypoints, frame.source), ruler, FIXED_CAMERA)


def _all_cracks(detected: Sequence[Finding], moved: Sequence[Sequence[PixelSegment]]) -> list[_SeriesCrack]:
    """What the detector found, continued and added to by the lines that only the motion shows."""
    lines = [(each, list(each.new_lines)) for each in detected]
    known = [PixelCrack(each.lines) for each in detected]
    apart = []
    for network in moved:
        whole = PixelCrack(list(network))
        gaps = np.array([crack.gaps(whole.points, whole.widths)[0] for crack in known]).reshape(-1, len(whole.points))
        for piece in whole.without(gaps.min(axis=0, initial=np.inf) < MEETING / 2).pieces():
            if piece.length > LEAST_GROWTH:
                nearest = [crack.gaps(piece.points, piece.widths)[0].min() for crack in known]
                if min(nearest, default=np.inf) < MEETING:
                    lines[int(np.argmin(nearest))][1].extend(piece.segments)
                else:
                    apart.append(piece.segments)
    cracks = [
        _SeriesCrack(number, each.earlier, each.old_lines, coming, visible_at_last=bool(each.new_lines))
        for number, (each, coming) in enumerate(lines, 1)
    ]
    return cracks + [_SeriesCrack(number, None, [], coming) for number, coming in enumerate(apart, len(cracks) + 1)]


def _renumbered(observations: Sequence[Observation]) -> list[Observation]:
    """In the order in which the cracks appear, without those that never do."""
    numbers = {old: new for new, old in enumerate(dict.fromkeys(seen.number for seen in observations), 1)}
    renumbered = (replace(seen, number=numbers[seen.number]) for seen in observations)
    return sorted(renumbered, key=lambda seen: (seen.visit, seen.number))
