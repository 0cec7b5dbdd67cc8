"""Where along the cracks the movement is measured, and which surface beside each place belongs to which side."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import scipy

from crackgauge.gauge.cracks import length_of
from crackgauge.gauge.segments import PixelSegment
from crackgauge.visits.measuring.texture import FILTER_REACH

_CHORD = 64  # pixels to either side over which a crack's direction is taken, so that single jags do not count
_POINT_SPACING = 4
_SHORTEST_LINE = 16
_SPLINTER = 1 / 64  # of a window; a smaller piece between two strands is no side


@dataclass(frozen=True)
class Station:
    centre: np.ndarray
    along: np.ndarray
    """A unit vector."""
    course: np.ndarray
    """The line that parts its two sides."""
    length: float = 0
    """Of the stretch of crack that it stands for."""
    width: float = 0

    @property
    def across(self) -> np.ndarray:
        return np.array([-self.along[1], self.along[0]])

    @property
    def axes(self) -> np.ndarray:
        """The directions of opening, and of sliding to the right, for the side to which `across` points."""
        return np.array([self.across, -self.along])

    def moved(self, distance: float) -> "Station":
        """The same, to one side of the crack, where nothing should be found."""
        offset = self.across * distance
        return Station(self.centre + offset, self.along, self.course + offset)


def travelled(points: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])


def points_at(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """So far along a line; beyond an end, that end."""
    way = travelled(points)
    return np.column_stack([np.interp(distances, way, values) for values in points.T])


def normals_of(points: np.ndarray, smoothing: float) -> np.ndarray:
    """Unit vectors across a line that is smoothed over so many of its points."""
    along = np.gradient(scipy.ndimage.gaussian_filter1d(points, smoothing, axis=0, mode="nearest"), axis=0)
    along[~along.any(axis=1)] = (1, 0)
    return along[:, ::-1] * (-1, 1) / np.hypot(*along.T)[:, None]


def evenly(line: PixelSegment, spacing: float) -> PixelSegment:
    way = travelled(line.points)
    distances = np.linspace(0, way[-1], max(round(way[-1] / spacing), 1) + 1)
    return PixelSegment(points_at(line.points, distances), np.interp(distances, way, line.widths_px), line.doubt_px)


def strands(segments: Sequence[PixelSegment]) -> list[PixelSegment]:
    """Segments joined end to end, and at a fork those two that continue each other best."""
    meeting: dict[tuple[float, ...], list[tuple[int, int]]] = {}
    for index, segment in enumerate(segments):
        for end in (0, -1):
            meeting.setdefault(tuple(segment.points[end]), []).append((index, end))

    def leaving(index: int, end: int) -> complex:
        points = segments[index].points[:: 1 + 2 * end]
        chord = complex(*(points_at(points, np.array([_CHORD / 2]))[0] - points[0]))
        return chord / (abs(chord) or 1)

    partner: dict[tuple[int, int], tuple[int, int]] = {}
    for ends in meeting.values():
        heading = {end: leaving(*end) for end in ends}
        turns = sorted(
            (abs(heading[one] + heading[other]), one, other) for one in ends for other in ends if one < other
        )
        for _, one, other in turns:
            if one not in partner and other not in partner:
                partner[one], partner[other] = other, one
    left, joined = set(range(len(segments))), []
    starts = sorted(((index, end) for index in left for end in (0, -1)), key=lambda start: start in partner)
    for start in starts:  # loose ends first; what is left then are rings
        parts, at = [], start
        while at[0] in left:
            left.remove(at[0])
            parts.append(segments[at[0]].part(slice(None, None, 1 + 2 * at[1])))
            at = partner.get((at[0], -1 - at[1]), at)
        if parts:
            points, widths = np.vstack([each.points for each in parts]), np.hstack([each.widths_px for each in parts])
            joined.append(PixelSegment(points, widths, parts[0].doubt_px))
    return joined


def stations_along(line: PixelSegment, spacing: float, reach: float) -> list[Station]:
    """`reach` is half the side of the window that each is measured in."""
    if (length := length_of(line.points)) < _SHORTEST_LINE:
        return []
    count = max(round(length / spacing), 1)
    return [_station(line, (index + 0.5) * length / count, length / count, reach) for index in range(count)]


def stations_across(line: PixelSegment, ruler: np.ndarray, reach: float) -> list[Station]:
    """Where the line crosses the straight one between the two points of `ruler`. A jag does not count twice."""
    way, (start, end) = travelled(line.points), ruler @ (1, 1j)
    places = (line.points @ (1, 1j) - start) / (end - start)
    before = np.flatnonzero(np.diff(places.imag > 0))
    share = places.imag[before] / (places.imag[before] - places.imag[before + 1])
    where, distances = (values[before] + share * np.diff(values)[before] for values in (places.real, way))
    distances = distances[(where >= 0) & (where <= 1)]
    groups = np.split(distances, np.flatnonzero(np.diff(distances) > _CHORD) + 1)
    return [_station(line, group[len(group) // 2], reach, reach) for group in groups if len(group)]


def _station(line: PixelSegment, distance: float, length: float, reach: float) -> Station:
    way = travelled(line.points)
    behind, centre, ahead = points_at(line.points, distance + np.array([-_CHORD, 0, _CHORD]))
    along = (ahead - behind) / chord if (chord := np.hypot(*(ahead - behind))) else np.array([1.0, 0])
    stretch = np.arange(max(distance - 1.5 * reach, 0), min(distance + 1.5 * reach, way[-1]), _POINT_SPACING)
    width = float(np.median(np.interp(distance + np.linspace(-0.5, 0.5, 15) * reach, way, line.widths_px)))
    return Station(centre, along, points_at(line.points, stretch), length, width)


class CrackLines:
    """All cracks that either photo shows. A window leaves out what lies on them, and what lies beyond them."""

    def __init__(self, lines: Sequence[PixelSegment]) -> None:
        dense = [evenly(line, _POINT_SPACING) for line in lines]
        self._points = np.vstack([np.empty((0, 2)), *(line.points for line in dense)])
        self._widths = np.hstack([[], *(line.widths_px for line in dense)])
        self._owner = np.repeat(np.arange(len(dense)), [len(line.points) for line in dense])
        self._tree = scipy.spatial.KDTree(self._points)

    def distance(self, point: np.ndarray) -> float:
        return float(self._tree.query(point)[0])

    def sides(self, station: Station, half: int, step: float) -> np.ndarray:
        """A window of `step` pixels a sample: 1 on the side to which `across` points, -1 on the other, else 0."""
        free, band = np.ones((2 * half, 2 * half), np.uint8), FILTER_REACH

        def leave_out(points: np.ndarray, width: float) -> None:
            corners = np.rint((points - station.centre) / step + half - 0.5).astype(np.int32)
            cv2.polylines(free, [corners], False, 0, round(width / step) + 2 * band)

        onward = station.along * 4 * half * step
        leave_out(np.vstack([station.course[0] - onward, station.course, station.course[-1] + onward]), station.width)
        near = np.array(
            self._tree.query_ball_point(station.centre, (half + 2 * band) * step, np.inf, return_sorted=True), int
        )
        for run in np.split(near, np.flatnonzero((np.diff(near) > 1) | (np.diff(self._owner[near]) != 0)) + 1):
            if len(run):
                leave_out(self._points[run], np.quantile(self._widths[run], 0.8))
        # Beyond a crack's tip, its two sides are one.
        reached = ((station.course[[0, -1]] - station.centre) @ station.along / step).tolist()
        places = np.arange(2 * half, dtype=np.float32) - half
        forward = places * np.float32(station.along[0]) + places[:, None] * np.float32(station.along[1])
        free &= (forward > min(reached[0], -half / 2) - band) & (forward < max(reached[1], half / 2) + band)
        labels = cv2.connectedComponents(free, connectivity=4)[1]
        areas, sides = np.bincount(labels.ravel()), np.zeros(labels.max() + 1, np.float32)
        areas[0] = 0
        for side in (1, -1):
            x, y = (half + np.outer(side * station.across, np.arange(half - 1))).astype(int)
            met = labels[y, x][areas[labels[y, x]] > _SPLINTER * free.size]
            sides[met[:1]] += side
        return sides[labels]
