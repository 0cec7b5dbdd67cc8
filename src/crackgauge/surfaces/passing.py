"""A correction that was made in one photo, as it applies in another view of the same place."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crackgauge.corrections.apply import applied
from crackgauge.corrections.edits import Corrections, Draw, Edit, Exclude, IgnoreWidth, Join, Reject, Split
from crackgauge.corrections.joining import apart_from
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.detections import Detections
from crackgauge.gauge.profiles import width_error
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Point
from crackgauge.scale.mapping import along_and_across, to_surface
from crackgauge.sizes.numbering import BESIDE
from crackgauge.surfaces.geometry import Shape, clipped, margins, zoom_at

PlacedEdit = Reject | Draw | Exclude | Split | Join | IgnoreWidth
"""Those that are about a place on the surface, and not about a photo."""
COUNTED_EDITS = {"rejected": Reject, "drawn": Draw, "reshaped": Split | Join, "widths_set_aside": IgnoreWidth}
"""By their fields in a `Review`. Each is counted in the photo in which it was made."""


@dataclass(frozen=True, eq=False)
class PassedEdit:
    edit: PlacedEdit
    photo: str
    """In which it was made."""
    homography: np.ndarray
    """From there."""
    slack: float

    def lands_in(self, shape: Shape) -> bool:
        match self.edit:
            case Exclude(polygon=polygon):
                return len(clipped(np.array(polygon), self.homography, shape)) > 2
            case Reject(lines=lines) | Draw(lines=lines):
                places = PixelCrack(lines).points
            case Join(bridges=bridges):
                places = np.reshape(bridges, (-1, 2))
            case Split(at=at) | IgnoreWidth(at=at):
                places = np.array([at])
        return bool((margins(self.homography, places, shape) > 0).any())

    def applying(self, cracks: list[PixelCrack], shape: Shape) -> Iterator[Edit]:
        """As edits of a photo with these cracks."""
        match edit := self.edit:
            case Reject() if lines := self._lines(edit.lines, shape):
                loose = [replace(line, widths_px=line.widths_px + 2 * self._reach(line.points)) for line in lines]
                yield Reject(id=edit.id, time=edit.time, lines=loose)
            case Draw():
                for piece in self._missing(self._lines(edit.lines, shape), cracks):
                    yield edit.model_copy(update={"lines": piece.segments, "stroke": []})
            case Exclude():
                polygon = to_surface(self.homography, clipped(np.array(edit.polygon), self.homography, shape))
                yield Exclude(id=edit.id, time=edit.time, polygon=polygon.round(2).tolist())
            case Split():
                yield edit.model_copy(update={"at": self._on_a_crack(edit.at, cracks)})
            case Join():
                bridges = [tuple(self._on_a_crack(end, cracks) for end in bridge) for bridge in edit.bridges]
                yield edit.model_copy(update={"bridges": bridges})
            case IgnoreWidth():
                radius = edit.radius * zoom_at(self.homography, np.array([edit.at])).item() + self.slack
                yield edit.model_copy(update={"at": self._on_a_crack(edit.at, cracks), "radius": radius})

    def _reach(self, points: np.ndarray) -> float:
        """How much further than usual its lines may lie from the crack: also by the coarseness of their own photo."""
        coarser = 1 / zoom_at(np.linalg.inv(self.homography), points[:1]).item()
        return self.slack + BESIDE / 2 * max(coarser - 1, 0)

    def _lines(self, lines: list[PixelSegment], shape: Shape) -> list[PixelSegment]:
        whole = PixelCrack(lines)
        return list(map(self._moved, whole.without(margins(self.homography, whole.points, shape) < 0).segments))

    def _moved(self, line: PixelSegment) -> PixelSegment:
        """It was not read in this photo, and is no surer for being enlarged."""
        across = along_and_across(self.homography, line.points)[1]
        width, zoom, doubt = line.widths_px.mean(), across.mean(), line.doubt_px
        if doubt is not None:
            doubt = doubt * zoom + max(width_error(width) * zoom - width_error(width * zoom), 0)
        return PixelSegment.rounded(to_surface(self.homography, line.points), line.widths_px * across, doubt, None)

    def _missing(self, lines: list[PixelSegment], cracks: list[PixelCrack]) -> list[PixelCrack]:
        """Where the photo has measured the crack by itself, that stands."""
        pieces = PixelCrack(lines).pieces()
        for crack in cracks if pieces else ():
            reach = 2 * self._reach(crack.points)
            loose = PixelCrack([replace(line, widths_px=line.widths_px + reach) for line in crack.segments])
            pieces = [rest for piece in pieces for rest in apart_from(piece, loose, drop_tails=False)]
        return pieces

    def _on_a_crack(self, place: Point, cracks: list[PixelCrack]) -> Point:
        """The nearest point of one, if the photos' slack allows that it was meant."""
        there = to_surface(self.homography, np.array([place]))
        reach = BESIDE + self._reach(there)
        near = [crack.points for crack in cracks if crack.may_meet(np.vstack([there, there]), reach)]
        points = np.vstack([there, *near])
        distances = np.hypot(*(points - there).T)
        distances[0] = reach
        x, y = points[distances.argmin()].tolist()
        return x, y


def with_passed(detections: Detections, own: Corrections, passed: Sequence[PassedEdit]) -> Corrections:
    """A photo's corrections with those of other views among them, all in the order in which they were made."""
    return own.model_copy(update={"edits": [edit for edit, _ in _interleaved(detections, own, passed)]})


def numbered_among(detections: Detections, own: Corrections, passed: Sequence[PassedEdit]) -> Corrections:
    """A photo's corrections as they are stored: with the numbers of the cracks that any edit has made in it."""
    merged, edits, passed_numbers = list(_interleaved(detections, own, passed)), [], dict(own.passed_numbers)
    numbered = applied(detections, own.model_copy(update={"edits": [edit for edit, _ in merged]}))[1]
    for edit, (_, is_own) in zip(numbered.edits, merged, strict=True):
        if is_own:
            edits.append(edit)
        elif edit.numbers:
            passed_numbers[edit.id] = edit.numbers
    return numbered.model_copy(update={"edits": edits, "passed_numbers": passed_numbers})


def _interleaved(detections: Detections, own: Corrections, passed: Sequence[PassedEdit]) -> Iterator[tuple[Edit, bool]]:
    """Each edit, and whether it is the photo's own."""
    shape, waiting, made = (detections.photo.height, detections.photo.width), deque(own.edits), Counter[str]()
    since = list[Edit]()
    for other in sorted(passed, key=lambda each: each.edit.time):
        while waiting and waiting[0].time <= other.edit.time:
            since.append(waiting.popleft())
            yield since[-1], True
        detections = detections.model_copy(update={"cracks": applied(detections, Corrections(edits=since))[0]})
        since = []
        for edit in other.applying(detections.cracks, shape):
            made[edit.id] += 1  # one step may be several edits, and one drawn crack several pieces
            name = f"{edit.id}.{made[edit.id]}"
            since.append(edit.model_copy(update={"id": name, "numbers": own.passed_numbers.get(name, [])}))
            yield since[-1], False
    yield from ((edit, True) for edit in waiting)
