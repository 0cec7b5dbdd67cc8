"""A crack in pixels, and cutting stretches out of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
import scipy

from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Crack, Origin, Point

SHORTEST_REST = 10  # pixels; what a cut leaves of a segment is dropped if it is shorter
MEETING = 3  # pixels beyond its edge within which a segment's end lies on another


@dataclass(frozen=True, eq=False)
class PixelCrack:
    segments: list[PixelSegment]
    confidence: float | None = None
    origin: Origin = "detected"
    number: int = 0
    """0 as long as it has none."""

    @classmethod
    def of(cls, crack: Crack) -> Self:
        return cls(list(map(PixelSegment.of, crack.segments)), crack.confidence, crack.origin, crack.id)

    @property
    def chance(self) -> float:
        """What no verifier has judged is taken as it is."""
        return 1 if self.confidence is None else self.confidence

    @cached_property
    def points(self) -> np.ndarray:
        return np.vstack([segment.points for segment in self.segments])

    @cached_property
    def widths(self) -> np.ndarray:
        return np.concatenate([segment.widths_px for segment in self.segments])

    @cached_property
    def length(self) -> float:
        return float(sum(length_of(segment.points) for segment in self.segments))

    @cached_property
    def tree(self) -> "scipy.spatial.KDTree":
        return scipy.spatial.KDTree(self.points)

    @cached_property
    def box(self) -> np.ndarray:
        """The least and the greatest x, y that it covers."""
        return np.array([self.points.min(axis=0), self.points.max(axis=0)]) + self.widths.max() * np.array([[-1], [1]])

    @cached_property
    def ends(self) -> Counter[Point]:
        """How many segments end at each place."""
        return Counter((x, y) for segment in self.segments for x, y in segment.points[[0, -1]].tolist())

    def junctions(self) -> list[Point]:
        return [place for place, count in self.ends.items() if count > 2]

    def may_meet(self, box: np.ndarray, within: float = 0) -> bool:
        return bool((self.box[0] - within <= box[1]).all() and (box[0] <= self.box[1] + within).all())

    def gaps(self, points: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each point lies beyond the wider of its own crack and this one, and this one's nearest point."""
        distance, nearest = self.tree.query(points, distance_upper_bound=max(widths.max(), self.widths.max()) + 30)
        nearest = nearest.clip(max=len(self.points) - 1)
        return distance - np.maximum(widths, self.widths[nearest]) / 2, nearest

    def inside(self, polygon: Sequence[Point]) -> np.ndarray:
        """For each of its points."""
        corners = np.array(polygon, np.float32)
        if not self.may_meet(np.array([corners.min(axis=0), corners.max(axis=0)])):
            return np.zeros(len(self.points), bool)
        return np.array([cv2.pointPolygonTest(corners, point, False) >= 0 for point in self.points.tolist()])

    def without(self, gone: np.ndarray) -> Self:
        """Less the flagged points. It may be left without any segment."""
        kept, stops = [], np.cumsum([len(segment.points) for segment in self.segments])
        for segment, flags in zip(self.segments, np.split(gone, stops[:-1]), strict=True):
            parts = [segment.part(run) for run in runs(~flags) if run.stop - run.start > 1]
            kept += [part for part in parts if not flags.any() or length_of(part.points) >= SHORTEST_REST]
        return replace(self, segments=kept)

    def pieces(self) -> list[Self]:
        """Segments belong together where the end of one lies on another."""
        segments = self.segments
        if not segments:
            return []
        owner = np.repeat(np.arange(len(segments)), [len(segment.points) for segment in segments])
        ends = np.vstack([segment.points[[0, -1]] for segment in segments])
        reach = MEETING + np.concatenate([segment.widths_px[[0, -1]] for segment in segments]) / 2
        found = self.tree.query_ball_point(ends, reach)
        links = np.array([(end // 2, other) for end, points in enumerate(found) for other in set(owner[points])])
        graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(len(segments),) * 2)
        count, groups = scipy.sparse.csgraph.connected_components(graph, directed=False)
        return [replace(self, segments=[segments[i] for i in np.flatnonzero(groups == each)]) for each in range(count)]


def length_of(points: np.ndarray) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


def runs(flags: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]
