"""Two photos of one place, laid on each other to within a pixel or two.

One homography holds for a flat wall and a perfect lens. What it leaves is found by correlation on a coarse grid, and
only where it is asked for.
"""

from itertools import product

import cv2
import numpy as np

from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import common_part, margins, zoom_at
from crackgauge.visits.measuring.texture import best_match, patch_at, resampled, texture_of

_COARSE_SIDE = 1000
_GRID, _TEMPLATE, _SEARCH = 32, 24, 24  # coarse pixels: between nodes; half a template; how far it is looked for
_NEIGHBOURS = 2  # nodes to each side that a local fit rests on
_RIVAL = 0.8  # a match counts if no other place correlates this nearly as well
_FEWEST_MATCHES = 3
_TOLERANCE = 0.7  # coarse pixels by which a match may miss the local fit
_STIFFNESS = np.diag([1, 1, 0]) * _GRID**2 / 2  # holds the fit to a plain shift where the matches lie on one line


class Alignment:
    def __init__(self, earlier: np.ndarray, later: np.ndarray, homography: np.ndarray) -> None:
        """`homography` leads from the earlier photo's pixels to the later one's."""
        self.earlier, self.later = earlier, later
        size = np.array(earlier.shape[::-1])
        self.homography = homography
        common = common_part(homography, earlier.shape, later.shape)
        self.later_pixel = 1 / zoom_at(homography, common.mean(axis=0, keepdims=True)).item()
        """The size of the later photo's pixels, in those of the earlier."""
        self._shrink = max(size.max() / _COARSE_SIDE, self.later_pixel, 1)
        margin = _TEMPLATE + _SEARCH
        from_coarse = patch_at(np.full(2, -margin * self._shrink), self._shrink)
        width, height = (size / self._shrink + 2 * margin + 1).astype(int).tolist()
        self._coarse = [
            texture_of(resampled(photo, to_photo @ from_coarse, (width, height)))
            for photo, to_photo in ((earlier, np.eye(3)), (later, homography))
        ]
        self._matches: dict[tuple[int, int], np.ndarray | None] = {}
        self._corrections: dict[tuple[int, int], np.ndarray] = {}

    def near(self, point: np.ndarray) -> np.ndarray:
        """The homography that holds about this point of the earlier photo."""
        column, row = np.rint(point / self._shrink / _GRID).astype(int).tolist()
        if (column, row) not in self._corrections:
            self._corrections[column, row] = self._correction(column, row)
        return self.homography @ self._corrections[column, row]

    def to_earlier(self, points: np.ndarray) -> np.ndarray:
        """From the later photo's pixels."""
        rough = to_surface(np.linalg.inv(self.homography), points)
        nodes, owner = np.unique(np.rint(rough / self._shrink / _GRID), axis=0, return_inverse=True)
        for index, node in enumerate(nodes):
            own = owner == index
            rough[own] = to_surface(np.linalg.inv(self.near(node * self._shrink * _GRID)), points[own])
        return rough

    def in_both(self, points: np.ndarray, margin: float = 0) -> np.ndarray:
        """Which points of the earlier photo both photos show."""
        photos = (np.eye(3), self.earlier), (self.homography, self.later)
        return np.min([margins(to_photo, points, photo.shape) for to_photo, photo in photos], axis=0) > margin

    def _correction(self, column: int, row: int) -> np.ndarray:
        steps = range(-_NEIGHBOURS, _NEIGHBOURS + 1)
        found = [
            (x, y, *shift) for x, y in product(steps, steps) if (shift := self._match(column + x, row + y)) is not None
        ]
        if len(found) < _FEWEST_MATCHES:
            return np.eye(3)
        offsets, shifts = np.hsplit(np.array(found), 2)
        design = np.column_stack([offsets * _GRID, np.ones(len(found))])
        closeness = 1 / (1 + np.square(offsets).sum(axis=1))
        fit = np.vstack([np.zeros((2, 2)), np.quantile(shifts, 0.5, axis=0, weights=closeness, method="inverted_cdf")])
        for tolerance in _TOLERANCE * np.array([4, 2, 1, 1]):
            weights = closeness / (1 + np.square((shifts - design @ fit) / tolerance).sum(axis=1)) ** 2
            weighted = design.T * weights / weights.sum()
            fit = np.linalg.solve(weighted @ design + _STIFFNESS / len(found), weighted @ shifts)
        from_node = patch_at(np.array([column, row]) * _GRID * self._shrink, self._shrink)
        return from_node @ (np.eye(3) + np.vstack([fit.T, np.zeros(3)])) @ np.linalg.inv(from_node)

    def _match(self, column: int, row: int) -> np.ndarray | None:
        """The shift at one node, in coarse pixels."""
        if (column, row) not in self._matches:
            self._matches[column, row] = None
            if self.in_both(np.array([[column, row]]) * _GRID * self._shrink)[0]:
                side, (earlier, later) = 2 * (_TEMPLATE + _SEARCH) + 1, self._coarse
                window = np.s_[row * _GRID : row * _GRID + side, column * _GRID : column * _GRID + side]
                template = earlier[window][_SEARCH:-_SEARCH, _SEARCH:-_SEARCH]
                shift, rival = best_match(cv2.matchTemplate(later[window], template, cv2.TM_CCORR))
                self._matches[column, row] = shift if rival < _RIVAL else None
        return self._matches[column, row]
