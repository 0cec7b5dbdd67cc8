"""Cutting stretches out of cracks, and joining a drawn one to those that it meets. All in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import scipy

from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Crack, Origin, Point
from crackgauge.scale.mapping import stretches

BESIDE = 6
"""Two lines this near, beyond half their width, are the same crack: models differ by about so much."""
SHORTEST_REST = 10
MOSTLY, SHORT_TAIL = 0.7, 150
"""A crack that is rejected for this share of its length goes whole, if no more than so many pixels would be left."""


@dataclass(frozen=True, eq=False)
class Network:
    segments: list[PixelSegment]
    confidence: float | None
    origin: Origin
    sized: Crack | None = None
    """Its sizes, as long as no edit has touched it."""

    @cached_property
    def points(self) -> np.ndarray:
        return np.vstack([segment.points for segment in self.segments])

    @cached_property
    def widths(self) -> np.ndarray:
        return np.concatenate([segment.widths for segment in self.segments])

    @cached_property
    def box(self) -> np.ndarray:
        margin = self.widths.max() + 2 * BESIDE
        return np.array([self.points.min(axis=0) - margin, self.points.max(axis=0) + margin])

    @cached_property
    def tree(self) -> "scipy.spatial.KDTree":
        return scipy.spatial.KDTree(self.points)

    def may_meet(self, box: np.ndarray) -> bool:
        return bool((self.box[0] <= box[1]).all() and (box[0] <= self.box[1]).all())

    def gaps(self, points: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each point lies beyond the wider of its own crack and this one, and this one's nearest point."""
        distance, nearest = self.tree.query(points, distance_upper_bound=max(widths.max(), self.widths.max()) + 30)
        nearest = nearest.clip(max=len(self.points) - 1)
        return distance - np.maximum(widths, self.widths[nearest]) / 2, nearest


def outside(network: Network, polygon: Sequence[Point]) -> list[Network]:
    corners = np.array(polygon, np.float32)
    if not network.may_meet(np.array([corners.min(axis=0), corners.max(axis=0)])):
        return [network]
    inside = [[cv2.pointPolygonTest(corners, at, False) >= 0 for at in s.points.tolist()] for s in network.segments]
    return _without(network, list(map(np.array, inside)))


def apart_from(network: Network, lines: Network, drop_tails: bool) -> list[Network]:
    """What is left of a crack where it does not run along `lines`. Crossing or touching them costs it nothing."""
    if not network.may_meet(lines.box):
        return [network]
    gone = [_running_along(segment, lines) for segment in network.segments]
    if all((lines.gaps(segment.points, segment.widths)[0] < BESIDE).all() for segment in network.segments):
        return []
    lengths = np.concatenate([stretches(segment.points) for segment in network.segments])
    left = lengths[~np.concatenate(gone)].sum()
    if drop_tails and left < min((1 - MOSTLY) * lengths.sum(), SHORT_TAIL):
        return []
    return _without(network, gone)


def joined(networks: Sequence[Network], drawn: Network) -> list[Network]:
    """With the drawn crack in place of what it runs along, and as one crack with those that it meets."""
    rest = [part for network in networks for part in apart_from(network, drawn, drop_tails=False)]
    near = [each for each in rest if each.may_meet(drawn.box)]
    met = [each for each in near if each.gaps(drawn.points, drawn.widths)[0].min() < 2.5 * BESIDE]
    if not met:
        return [*rest, drawn]
    others, segments = Network([part for each in met for part in each.segments], None, "edited"), drawn.segments.copy()
    for end in (0, -1):
        gaps, nearest = others.gaps(segments[end].points[[end]], segments[end].widths[[end]])
        if gaps[0] < 2.5 * BESIDE:
            segments[end] = _extended(segments[end], end, others.points[nearest[0]])
    origin: Origin = "drawn" if all(each.origin == "drawn" for each in met) else "edited"
    return [*(each for each in rest if each not in met), Network(others.segments + segments, met[0].confidence, origin)]


def _extended(segment: PixelSegment, end: int, to: np.ndarray) -> PixelSegment:
    count = len(segment.points)
    longer = segment.part(np.array([0, *range(count)] if end == 0 else [*range(count), count - 1]))
    longer.points[end] = to
    return longer


def _runs(flags: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]


def _running_along(segment: PixelSegment, lines: Network) -> np.ndarray:
    (gaps, nearest), lengths = lines.gaps(segment.points, segment.widths), stretches(segment.points)
    near = gaps < BESIDE
    for run in [] if near.all() else _runs(near):
        own, theirs = (points[-1] - points[0] for points in (segment.points[run], lines.points[nearest[run]]))
        parallel = own @ theirs > 0.9 * np.hypot(*own) * max(np.hypot(*theirs), 0.4 * np.hypot(*own))
        long = lengths[run].sum() > 4 * BESIDE + 2 * max(segment.widths[run].max(), np.median(lines.widths))
        near[run] = parallel or long
    return near


def _without(network: Network, gone: Sequence[np.ndarray]) -> list[Network]:
    if not any(flags.any() for flags in gone):
        return [network]
    kept = []
    for segment, flags in zip(network.segments, gone, strict=True):
        parts = [segment.part(run) for run in _runs(~flags) if run.stop - run.start > 1]
        kept += [part for part in parts if not flags.any() or stretches(part.points).sum() >= SHORTEST_REST]
    origin: Origin = "drawn" if network.origin == "drawn" else "edited"
    return [Network(group, network.confidence, origin) for group in _connected(kept)]


def _connected(segments: list[PixelSegment]) -> list[list[PixelSegment]]:
    """Segments belong together where the end of one lies on another."""
    if not segments:
        return []
    owner = np.repeat(np.arange(len(segments)), [len(segment.points) for segment in segments])
    ends = np.vstack([segment.points[[0, -1]] for segment in segments])
    reach = 3 + np.concatenate([segment.widths[[0, -1]] for segment in segments]) / 2
    found = Network(segments, None, "edited").tree.query_ball_point(ends, reach)
    links = np.array([(end // 2, other) for end, points in enumerate(found) for other in set(owner[points])])
    graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(len(segments),) * 2)
    count, groups = scipy.sparse.csgraph.connected_components(graph, directed=False)
    return [[segments[index] for index in np.flatnonzero(groups == group)] for group in range(count)]
