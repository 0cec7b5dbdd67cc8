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
from crackgauge.visits.movement import Movement
from crackgauge.visits.observation import Observation
from crackgauge.visits.pair import compare_pair
from crackgauge.visits.parallel import Team
from crackgauge.visits.places import Match
from crackgauge.visits.shot import Shot
from crackgauge.visits.verdict import judge

_KEY_FRAMES = 7  # in which cracks are sought; not the last alone, since a crack may close again
_LEAST_FOLLOWED = 0.4  # of the picture; a specimen seldom fills it
_LEAST_OPENING = 0.2  # pixels; a smaller jump is strain that gathers before the crack comes


@dataclass(eq=False)
class _SeriesCrack:
    in_first: int | None
    """Its number in the first frame, if it was detected there."""
    old_lines: Sequence[PixelSegment]
    coming: list[PixelSegment] = field(default_factory=list)
    """Where it runs later on."""
    opened: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """For each point of `coming`, whether it has opened so far."""
    shown_at_last: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """And whether the last frame shows it, though the motion does not."""
    when_new: Observation | None = None

    def add(self, lines: Sequence[PixelSegment], shown_at_last: bool) -> None:
        count = sum(len(line.points) for line in lines)
        self.coming += lines
        self.opened = np.append(self.opened, np.zeros(count, bool))
        self.shown_at_last = np.append(self.shown_at_last, np.full(count, shown_at_last))

    def so_far(self, finding: Finding, is_last: bool) -> Finding | None:
        """The finding for the whole of its lines, cut down to those that there are by now. None before it appears."""
        if finding.movement and self.coming:
            readings, points = finding.movement.readings, np.vstack([line.points for line in self.coming])
            is_open = np.array([each.opening.value > max(each.opening.least, _LEAST_OPENING) for each in readings])
            distance, nearest = scipy.spatial.KDTree([each.at for each in readings]).query(points)
            if self.old_lines or self.when_new or finding.movement.opening.is_clear:
                self.opened |= is_open[nearest] & (distance < 2 * readings[0].length)
        self.opened |= is_last & self.shown_at_last
        new_lines = PixelCrack(list(self.coming)).without(~self.opened).segments if self.coming else []
        if total_length(new_lines) < LEAST_GROWTH:
            new_lines = []
        if not (lines := [*self.old_lines, *new_lines]):
            return None
        finding = replace(finding, movement=finding.movement and _weighted_by_opening(finding.movement))
        there = PixelCrack(lines).tree
        crossings = [each for each in finding.crossings if there.query(each.at)[0] < MEETING]
        return replace(
            finding, earlier=self.in_first, old_lines=self.old_lines, new_lines=new_lines, crossings=crossings
        )


def _weighted_by_opening(movement: Movement) -> Movement:
    """Each point counts by its own opening. A plain mean would fall whenever the tip runs on, though nothing closes."""
    openings = scipy.ndimage.median_filter([each.opening.value for each in movement.readings], 3, mode="nearest")
    if not (movement.opening.is_clear and movement.opening.value > 0 and openings.max() > 0):
        return movement
    typical = float(np.average(openings, weights=openings.clip(min=0)))
    counted = [each for each in movement.readings if each.opening.is_clear] or movement.counted
    return replace(movement, opening=replace(movement.opening, value=typical), counted=counted)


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
    cracks = _all_cracks(compare_pair(first, to_last.later, to_last.homography), moved)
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


def _all_cracks(detected: Sequence[Finding], moved: Sequence[Sequence[PixelSegment]]) -> list[_SeriesCrack]:
    """Those that were there from the start, with what continues them, and those that came later.

    For a line that came later, the motion tells its place in the first frame better than the detector can.
    """
    old = [each for each in detected if each.old_lines and not each.may_be_new]
    cracks = [_SeriesCrack(each.earlier, each.old_lines) for each in old]
    parted = _apart([PixelCrack(list(network)) for network in moved], [line for each in old for line in each.old_lines])
    shown = [PixelCrack(list(each.new_lines)) for each in detected if each.new_lines]
    only_shown = _apart(shown, [line for each in parted for line in each.segments])
    for piece in parted + only_shown:
        gaps = [PixelCrack(list(each.old_lines)).gaps(piece.points, piece.widths)[0].min() for each in old]
        if min(gaps, default=np.inf) > 2 * MEETING:
            cracks.append(crack := _SeriesCrack(None, []))
        else:
            crack = cracks[int(np.argmin(gaps))]
        crack.add(piece.segments, shown_at_last=piece in only_shown)
    return cracks


def _apart(cracks: Sequence[PixelCrack], lines: Sequence[PixelSegment]) -> list[PixelCrack]:
    """The pieces of the cracks that do not run along these lines."""
    if lines:
        others = PixelCrack(list(lines))
        rests = (crack.without(others.gaps(crack.points, crack.widths)[0] < MEETING / 2) for crack in cracks)
        cracks = [piece for rest in rests for piece in rest.pieces()]
    return [crack for crack in cracks if crack.length > LEAST_GROWTH]


def _renumbered(observations: Sequence[Observation]) -> list[Observation]:
    """In the order in which the cracks appear, without those that never do."""
    numbers = {old: new for new, old in enumerate(dict.fromkeys(seen.number for seen in observations), 1)}
    renumbered = (replace(seen, number=numbers[seen.number]) for seen in observations)
    return sorted(renumbered, key=lambda seen: (seen.visit, seen.number))
