"""A mask's skeleton as a graph: nodes where it ends or forks, and edges that run from pixel to pixel between them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crackgauge.trace.skeleton_pixels import SkeletonPixels
from crackgauge.trace.thinning import NEIGHBOURS


@dataclass(frozen=True, eq=False)
class Edge:
    pixels: list[int]
    """Indices of skeleton pixels. The first and last are its nodes; a jump between two is a bridged gap."""
    length: float

    @cached_property
    def nodes(self) -> tuple[int, int]:
        return self.pixels[0], self.pixels[-1]

    def leaving(self, node: int) -> list[int]:
        return self.pixels if self.pixels[0] == node else self.pixels[::-1]


class Skeleton:
    def __init__(self, skeleton_pixels: SkeletonPixels) -> None:
        self.points, self.radius, self.certainty = (
            skeleton_pixels.points,
            skeleton_pixels.radius,
            skeleton_pixels.certainty,
        )
        self.edges: dict[Edge, None] = {}  # a set that keeps its order
        self.at: defaultdict[int, list[Edge]] = defaultdict(list)
        for pixels in _chains(_adjacency(self.points)):
            self.add(pixels)

    def add(self, pixels: list[int], length: float | None = None) -> None:
        if length is None:
            length = float(np.hypot(*np.diff(self.points[pixels], axis=0).T).sum())
        edge = Edge(pixels, length)
        self.edges[edge] = None
        for node in edge.nodes:
            self.at[node].append(edge)

    def remove(self, edge: Edge) -> None:
        del self.edges[edge]
        for node in edge.nodes:
            self.at[node].remove(edge)

    def degree(self, node: int) -> int:
        return len(self.at[node])

    def join_through(self) -> None:
        """Make one edge of every two that meet where nothing else does."""
        for node, edges in list(self.at.items()):
            if len(edges) == 2 and edges[0] is not edges[1]:
                one, other = edges
                self.remove(one)
                self.remove(other)
                self.add(one.leaving(node)[:0:-1] + other.leaving(node), one.length + other.length)


def _adjacency(points: np.ndarray) -> list[list[int]]:
    """Each pixel's neighbours. A diagonal does not count where two straight steps lead the same way."""
    stride = points[:, 0].max(initial=0) + 2
    keys = points @ (1, stride)
    wanted = keys[:, None] + NEIGHBOURS @ (stride, 1)
    found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    linked = keys[found] == wanted
    linked[:, 1::2] &= ~(linked[:, ::2] | np.roll(linked[:, ::2], -1, axis=1))
    flat, stops = found[linked].tolist(), np.cumsum(linked.sum(axis=1)).tolist()
    return [flat[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def _chains(neighbours: list[list[int]]) -> list[list[int]]:
    chains, walked = [], [False] * len(neighbours)

    def walk(node: int, pixel: int) -> None:
        chain = [node, pixel]
        while len(neighbours[pixel]) == 2 and not walked[pixel]:
            walked[pixel] = True
            one, other = neighbours[pixel]
            pixel = other if one == chain[-2] else one
            chain.append(pixel)
        chains.append(chain)

    for node, around in enumerate(neighbours):
        if len(around) != 2:
            for pixel in around:
                if not walked[pixel] if len(neighbours[pixel]) == 2 else node < pixel:
                    walk(node, pixel)
    for pixel, around in enumerate(neighbours):
        if len(around) == 2 and not walked[pixel]:  # a ring without a node
            walked[pixel] = True
            walk(pixel, around[0])
    return chains
