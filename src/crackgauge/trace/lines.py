"""Many polylines in one array, with the operations along them that tracing and gauging need.

A photo of map cracking has thousands of lines, so nothing here loops over them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy


@dataclass(frozen=True)
class Lines:
    """Each line runs between two nodes and has two points at least."""

    points: np.ndarray
    """x, y of all lines, one line after the other."""
    radius: np.ndarray
    """At each point, half the width of what is known of the crack: at first the mask's."""
    bridged: np.ndarray
    """At each point, 1 where it spans a gap in the mask, else 0."""
    evidence: np.ndarray
    """At each point, how sure the detector is, from 0 to 1, over the width of its band."""
    counts: np.ndarray
    """The number of points in each line."""
    nodes: np.ndarray
    """Each line's first and last node."""
    crack: np.ndarray
    """For each line, the connected network that it belongs to."""

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def owner(self) -> np.ndarray:
        """Each point's line."""
        return np.repeat(np.arange(len(self)), self.counts)

    @cached_property
    def ends(self) -> np.ndarray:
        """The indices of each line's first and last point."""
        stops = np.cumsum(self.counts)
        return np.column_stack([stops - self.counts, stops - 1])

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """For each point, the indices of its line's first and last."""
        return np.repeat(self.ends[:, 0], self.counts), np.repeat(self.ends[:, 1], self.counts)

    @cached_property
    def degree(self) -> np.ndarray:
        """How many lines meet at each line's first and last node."""
        return np.bincount(self.nodes.ravel())[self.nodes]

    @cached_property
    def steps(self) -> np.ndarray:
        """The distance to each point from the one before it; 0 at a line's start."""
        steps = np.hypot(*np.diff(self.points, axis=0, prepend=self.points[:1]).T)
        steps[self.ends[:, 0]] = 0
        return steps

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.bincount(self.owner, self.steps, len(self))

    @cached_property
    def to_ends(self) -> np.ndarray:
        """Each point's distance along its line to the first and to the last point."""
        travelled = np.cumsum(self.steps)
        return np.abs(travelled[:, None] - travelled[self.ends].take(self.owner, axis=0))

    @cached_property
    def to_loose_end(self) -> np.ndarray:
        return np.minimum(*np.where(self.degree.take(self.owner, axis=0) == 1, self.to_ends, np.inf).T)

    @cached_property
    def spacing(self) -> np.ndarray:
        """The mean step about each point, in pixels."""
        first, last = self.bounds
        index, travelled = np.arange(len(self.points)), self.to_ends[:, 0]
        behind, ahead = np.maximum(index - 4, first), np.minimum(index + 4, last)
        return ((travelled[ahead] - travelled[behind]) / (ahead - behind)).clip(min=0.25)

    def neighbours(self, offsets: np.ndarray) -> np.ndarray:
        """The indices that lie `offsets` (a row for all points, or for each) along the line, mirrored at its ends."""
        first, last = (end[:, None] for end in self.bounds)
        from_first = np.abs(np.arange(len(self.points))[:, None] - first + offsets)
        return np.maximum(last - np.abs(last - first - from_first), first)

    def offsets(self, reach: np.ndarray | float, taps: int) -> np.ndarray:
        """Offsets that spread `taps` samples over `reach` pixels to either side."""
        return np.rint((np.arange(taps) * (2 / (taps - 1)) - 1) * (reach / self.spacing)[:, None]).astype(int)

    def running(
        self, values: np.ndarray, reach: np.ndarray | float, quantile: float = 0.5, taps: int = 11
    ) -> np.ndarray:
        """A quantile of the values within `reach` pixels along the line, leaving out NaN."""
        ordered = values.astype(np.float32).take(self.neighbours(self.offsets(reach, taps)))
        ordered.sort()
        known = (ordered == ordered).view(np.uint8) @ np.ones(taps, np.uint8)
        rank, rows = (np.maximum(known, 1) - 1) * quantile, np.arange(0, ordered.size, taps)
        return (ordered.take(rows + rank.astype(int)) + ordered.take(rows + np.ceil(rank).astype(int))) / 2

    def per_line(self, values: np.ndarray, quantile: float) -> np.ndarray:
        ordered = values[np.lexsort((values, self.owner))]
        return ordered[self.ends[:, 0] + np.rint((self.counts - 1) * quantile).astype(int)]

    def nearest(self, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point, the last flagged point up to it and the first from it on; perhaps in other lines."""
        index = np.arange(len(flags))
        before = np.maximum.accumulate(np.where(flags, index, -1))
        return before, np.minimum.accumulate(np.where(flags, index, len(flags))[::-1])[::-1]

    def filled(self, values: np.ndarray, fallback: np.ndarray | float) -> np.ndarray:
        """NaN replaced by interpolation along the line, or by `fallback` where the whole line is NaN."""
        (before, after), (first, last) = self.nearest(~np.isnan(values)), self.bounds
        before, after = np.where(before < first, after, before), np.where(after > last, before, after)
        before, after = before.clip(first, last), after.clip(first, last)
        share = ((np.arange(len(values)) - before) / np.maximum(after - before, 1)).clip(0, 1)
        filled = values[before] + share * (values[after] - values[before])
        return np.where(np.isnan(filled), fallback, filled)

    def smoothed(self, sigma: np.ndarray | float) -> Self:
        """The ends stay where they are."""
        index = np.arange(len(self.points))
        room = np.minimum(index - self.bounds[0], self.bounds[1] - index)
        reach, points = np.minimum(np.rint(1.1 * sigma / self.spacing).astype(int), room), self.points
        for _ in range(2):  # two running means come close to a Gaussian, at any width for the same cost
            sums = np.cumsum(np.vstack([(0, 0), points]), axis=0)
            points = (sums.take(index + reach + 1, axis=0) - sums.take(index - reach, axis=0)) / (2 * reach + 1)[
                :, None
            ]
        return replace(self, points=points)

    def tangents(self, reach: np.ndarray | float) -> np.ndarray:
        (first, last), index = self.bounds, np.arange(len(self.points))
        offset = np.maximum(np.rint(reach / self.spacing).astype(int), 1)
        behind, ahead = np.maximum(index - offset, first), np.minimum(index + offset, last)
        along = self.points.take(ahead, axis=0) - self.points.take(behind, axis=0)
        along[(along[:, 0] == 0) & (along[:, 1] == 0)] = (1, 0)
        return along / np.hypot(*along.T)[:, None]

    def resampled(
        self, spacing: np.ndarray, margins: np.ndarray | None = None, outward: np.ndarray | None = None
    ) -> Self:
        """Points `spacing` pixels apart, which may vary along the line.

        `margins` says how much to take off each line's start and end. Where it is negative, the line is continued
        by that much in the direction `outward`.
        """
        pace = self.steps / spacing
        pace[self.ends[:, 0]] = 1  # keeps neighbouring lines apart
        clock = np.cumsum(pace)
        limits, wanted = clock[self.ends], clock[self.ends]
        if margins is not None:
            travelled = np.cumsum(np.where(self.steps > 0, self.steps, 1e-3))
            wanted = np.interp(travelled[self.ends] + margins.clip(min=0) * (1, -1), travelled, clock)
            wanted += margins.clip(max=0) * (1, -1) / spacing[self.ends]
        counts = np.rint(wanted[:, 1] - wanted[:, 0]).astype(int).clip(min=1) + 1
        owner = np.repeat(np.arange(len(self)), counts)
        share = (np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]) / (counts - 1)[owner]
        times = wanted[owner, 0] + share * (wanted[:, 1] - wanted[:, 0])[owner]
        inside = times.clip(limits[owner, 0], limits[owner, 1])
        x, y, *values = (np.interp(inside, clock, each) for each in (*self.points.T, *self._values))
        points, side = np.column_stack([x, y]), (times > inside).astype(int)
        if outward is not None:
            points += (np.abs(times - inside) * spacing[self.ends][owner, side])[:, None] * outward[owner, side]
        return self._with(points, values, counts, self.nodes, self.crack)

    @property
    def _values(self) -> list[np.ndarray]:
        return [self.radius, self.bridged, self.evidence]

    def _with(self, points: np.ndarray, values: list[np.ndarray], *of_lines: np.ndarray) -> Self:
        return type(self)(points, *values, *of_lines)

    def select(self, lines: np.ndarray) -> Self:
        """Only the lines that are flagged."""
        kept = lines[self.owner]
        values = [each[kept] for each in self._values]
        return self._with(self.points[kept], values, self.counts[lines], self.nodes[lines], self.crack[lines])

    def runs(self, flags: np.ndarray) -> np.ndarray:
        """For each point, the number of its run of equal flags. A run ends with its line."""
        starts = np.diff(flags, prepend=False)
        starts[self.ends[:, 0]] = True
        return np.cumsum(starts) - 1

    def part(self, kept: np.ndarray) -> tuple[Self, np.ndarray]:
        """The runs of flagged points as lines, with their cracks numbered anew; and the indices of their points."""
        run = self.runs(kept)
        index = np.flatnonzero(kept & (np.bincount(run)[run] > 1))
        _, first, counts = np.unique(run[index], return_index=True, return_counts=True)
        ends, line = index[np.column_stack([first, first + counts - 1])], self.owner[index[first]]
        nodes = np.where(ends == self.ends[line], self.nodes[line], self.nodes.max() + 1 + ends)
        return self._with(self.points[index], [each[index] for each in self._values], counts, *networks(nodes)), index

    def batches(self, points: int) -> Iterator[Self]:
        """Whole cracks of about so many points together, in the order of their first lines."""
        cracks = np.array(list(dict.fromkeys(self.crack.tolist())), int)
        batch = np.zeros(self.crack.max(initial=0) + 1, int)
        batch[cracks] = np.cumsum(np.bincount(self.crack, self.counts)[cracks]) // points
        return (self.select(batch[self.crack] == number) for number in np.unique(batch[cracks]))


def networks(ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From any labels of each line's two ends: its nodes numbered from 0, and the network that it belongs to."""
    distinct, nodes = np.unique(ends, return_inverse=True)
    nodes = nodes.reshape(-1, 2)
    links = scipy.sparse.coo_array((np.ones(len(nodes)), tuple(nodes.T)), shape=(len(distinct),) * 2)
    return nodes, scipy.sparse.csgraph.connected_components(links, directed=False)[1][nodes[:, 0]]
