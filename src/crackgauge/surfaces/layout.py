"""Where the photos of one surface lie, on its plane and on each other."""

from collections import deque
from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from crackgauge.results import MatrixRow, Point
from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import Shape, corners_of, middle_of, zoom_at
from crackgauge.surfaces.registration import Link

Matrix = tuple[MatrixRow, MatrixRow, MatrixRow]
Pair = tuple[int, int]
_ALMOST_ALL = 0.95


class Tie(BaseModel):
    """What is kept of a link."""

    homography: Matrix
    """From the first photo to the second."""
    points: tuple[Point, Point, Point, Point]
    """In the first photo. They are spread as the link's points are."""
    slack: float
    """How far the homography misses where the surface is not flat, in pixels of the second photo."""

    @classmethod
    def of(cls, link: Link) -> Self:
        variances, axes = np.linalg.eigh(np.cov(link.first.T))
        arms = (axes * np.sqrt(2 * variances.clip(min=1))).T
        missed = np.hypot(*(to_surface(link.homography, link.first) - link.second).T)
        points = link.first.mean(axis=0) + np.vstack([arms, -arms])
        slack = np.quantile(missed, _ALMOST_ALL)
        return cls(homography=link.homography.tolist(), points=points.round(1).tolist(), slack=round(slack, 2))

    def reversed(self) -> Self:
        homography, points = np.array(self.homography), np.array(self.points)
        return type(self)(
            homography=np.linalg.inv(homography).tolist(),
            points=to_surface(homography, points).tolist(),
            slack=self.slack / zoom_at(homography, points).mean(),
        )


class Layout(BaseModel):
    """Photos are known by their places in its lists."""

    shapes: list[Shape]
    placements: list[Matrix]
    """From each photo to the plane, whose pixels are the first photo's at its middle."""
    slacks: list[float]
    """How far each may lie from its place, in its own pixels."""
    ties: list[tuple[int, int, Tie]]

    @cached_property
    def to_plane(self) -> np.ndarray:
        return np.array(self.placements)

    @cached_property
    def _ties(self) -> dict[Pair, Tie]:
        return {(first, second): tie for first, second, tie in self.ties}

    @cached_property
    def _boxes(self) -> np.ndarray:
        frames = np.array(
            [to_surface(each, corners_of(shape)) for each, shape in zip(self.to_plane, self.shapes, strict=True)]
        )
        return np.array([frames.min(axis=1), frames.max(axis=1)])

    def overlapping(self, photo: int) -> list[int]:
        """The others that it may overlap."""
        low, high = self._boxes
        meeting = ((low <= high[photo]) & (low[photo] <= high)).all(axis=1)
        return [other for other in np.flatnonzero(meeting).tolist() if other != photo]

    def between(self, source: int, target: int) -> tuple[np.ndarray, float]:
        """The homography from one photo to another, and how far it may miss in the latter's pixels."""
        if tie := self._ties.get((source, target)) or ((back := self._ties.get((target, source))) and back.reversed()):
            return np.array(tie.homography), tie.slack
        zoom = self.pixel_size(source) / self.pixel_size(target)
        slack = zoom * self.slacks[source] + self.slacks[target]
        return np.linalg.inv(self.to_plane[target]) @ self.to_plane[source], slack

    def pixel_size(self, photo: int) -> float:
        """On the plane, at its middle."""
        return zoom_at(self.to_plane[photo], middle_of(self.shapes[photo])).item()

    def walk(self, starts: Iterable[int]) -> dict[int, tuple[int, int]]:
        """For each photo, the nearest of `starts` and the number of ties on the way there."""
        found = dict[int, tuple[int, int]]()
        for photo, before in spreading(self._ties, starts):
            found[photo] = (photo, 0) if before is None else (found[before][0], found[before][1] + 1)
        return found


def spreading(pairs: Iterable[Pair], starts: Iterable[int]) -> list[tuple[int, int | None]]:
    """The photos that can be reached, nearest first, each with the one from which it was reached."""
    neighbours, reached = dict[int, list[int]](), dict[int, int | None].fromkeys(starts)
    for first, second in pairs:
        neighbours.setdefault(first, []).append(second)
        neighbours.setdefault(second, []).append(first)
    waiting = deque(reached)
    while waiting:
        for other in neighbours.get(photo := waiting.popleft(), []):
            if other not in reached:
                reached[other] = photo
                waiting.append(other)
    return list(reached.items())
