"""How far the two sides of a crack moved against each other, from the texture beside it.

In a window about a station, the later photo is fitted to the earlier by Newton's method. Both sides share one affine
motion, which takes up the change of viewpoint; on top of that they may shift and turn against each other.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from crackgauge.visits.measuring.alignment import Alignment
from crackgauge.visits.measuring.stations import CrackLines, Station
from crackgauge.visits.measuring.texture import FILTER_REACH, best_match, patch_at, resampled, shown_part, texture_of

_CELL = 8  # samples; the sums of the fit are taken by cell, and cells that do not match count less
_LEAST_CELL = 0.25  # of a cell must be surface
_MISFIT = 2  # a cell that differs so many times more than is usual counts half
_LEAST_SIDE = 0.03  # of the window
_RIVAL = 0.85  # a side is found if no other place correlates this nearly as well
_LEAST_CORRELATION = 0.2
_BY_CHANCE = 16  # over the root of a side's samples: the correlation that unrelated texture reaches when fitted
_MOST_STEPS, _SETTLED = 12, 0.01
_CLEAR_OF_EDGE = np.ones((FILTER_REACH, FILTER_REACH), np.uint8)
_JUMP = slice(6, 8)


@dataclass(frozen=True)
class Window:
    half: int
    """Half its side, in samples. A larger one is surer on a flat wall, and less so on a curved one."""
    search: int
    """How many samples each side may lie from where it is expected."""
    step: float = 1
    """Pixels of the earlier photo from one sample to the next."""

    @property
    def reach(self) -> float:
        return self.half * self.step


HAND_HELD = Window(half=96, search=16)
FIXED_CAMERA = Window(half=48, search=24)
"""From one stand the surface's relief does no harm, and a specimen's cracks lie close together."""


@dataclass(frozen=True)
class Jump:
    """In pixels of the earlier photo."""

    station: Station
    shift: np.ndarray
    """Opening; and sliding, which is positive where the far side moved to the right."""
    error: np.ndarray
    """The standard error of both, from the fit alone."""
    correlation: float
    to_later: np.ndarray
    """The homography that holds midway between the two sides."""


def measure_jump(alignment: Alignment, cracks: CrackLines, station: Station, window: Window) -> Jump | None:
    """None where a side is out of view, or its texture is not found again."""
    half, margin = window.half, window.search + FILTER_REACH
    to_earlier = patch_at(station.centre - (half - 0.5) * window.step, window.step)
    to_later = alignment.near(station.centre) @ to_earlier
    sides = cracks.sides(station, half, window.step)
    for photo, to_photo in ((alignment.earlier, to_earlier), (alignment.later, to_later)):
        sides *= cv2.erode(shown_part(photo.shape, to_photo, sides.shape), _CLEAR_OF_EDGE)
    if min(np.mean(sides > 0), np.mean(sides < 0)) < _LEAST_SIDE:
        return None
    earlier, later = (
        texture_of(resampled(photo, to_photo @ patch_at(np.full(2, -rim)), (2 * (half + rim),) * 2))
        for photo, to_photo, rim in ((alignment.earlier, to_earlier, FILTER_REACH), (alignment.later, to_later, margin))
    )
    inner = np.s_[FILTER_REACH:-FILTER_REACH, FILTER_REACH:-FILTER_REACH]
    fit = _Fit(np.ascontiguousarray(earlier[inner]), np.ascontiguousarray(later[inner]), sides)
    if (motion := fit.search()) is None or not (found := fit.refine(motion)):
        return None
    motion, covariance, correlation = found
    axes = station.axes * window.step
    from_centre = patch_at(np.full(2, half - 0.5), half)
    shared = np.eye(3) + np.vstack([motion[:6].reshape(2, 3) / half, np.zeros(3)])
    midway = to_later @ from_centre @ shared @ np.linalg.inv(to_earlier @ from_centre)
    error = np.sqrt(np.diag(axes @ covariance[_JUMP, _JUMP] @ axes.T))
    return Jump(station, axes @ motion[_JUMP], error, correlation, midway)


class _Fit:
    """A motion is nine numbers: the rows of the shared affine part, the jump in x and y, and the turn between sides."""

    def __init__(self, earlier: np.ndarray, later: np.ndarray, sides: np.ndarray) -> None:
        self.earlier, self.later, self.sides = earlier, later, sides
        side = len(earlier)
        self.margin, self.used = (len(later) - side) // 2, np.abs(sides)
        self.slopes = [slope * self.used for slope in _slopes(earlier)]
        self.x, self.y = np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2)
        self.share = self._by_cell(self.used)
        self.cells = cells = self.share > _LEAST_CELL
        x, y, sign = (
            (self._by_cell(each * self.used)[cells] / self.share[cells]) for each in (self.x, self.y, sides / 2)
        )
        x, y = ((each + 0.5) / (side / 2) - 1 for each in (x, y))
        one, none = np.ones_like(x), np.zeros_like(x)
        self.design = np.array(
            [[x, y, one, none, none, none, sign, none, -sign * y], [none, none, none, x, y, one, none, sign, sign * x]],
            float,
        ).transpose(2, 0, 1)

    def search(self) -> np.ndarray | None:
        """Each side's shift, to about half a sample."""
        shifts = []
        for side in (self.sides > 0, self.sides < 0):
            left, top, width, height = cv2.boundingRect(side.view(np.uint8))
            template = (self.earlier * side)[top : top + height, left : left + width]
            area = self.later[top : top + height + 2 * self.margin, left : left + width + 2 * self.margin]
            shift, rival = best_match(cv2.matchTemplate(area, template, cv2.TM_CCORR))
            if rival > _RIVAL:
                return None
            shifts.append(shift)
        x, y = np.mean(shifts, axis=0)
        return np.array([0, 0, x, 0, 0, y, *(shifts[0] - shifts[1]), 0])

    def refine(self, motion: np.ndarray) -> tuple[np.ndarray, np.ndarray, float] | None:
        """The motion, its covariance, and the correlation of the side that matches worse."""
        design, cells = self.design, self.cells
        for _ in range(_MOST_STEPS):
            moved = self._moved(motion)
            residual = (self.earlier - moved) * self.used
            # Slopes of one photo times those of the other: noise cancels, which would otherwise slow the steps down.
            products = [[self._by_cell(one * other)[cells] for other in _slopes(moved)] for one in self.slopes]
            misfit = self._by_cell(cv2.blur(residual**2, (_CELL, _CELL)))[cells] / self.share[cells]
            typical = np.median(misfit) + 1e-6
            weights = 1 / (1 + (misfit / typical / _MISFIT) ** 2)
            stiffness = np.array(products).transpose(2, 0, 1) * weights[:, None, None]
            hessian = design.reshape(-1, 9).T @ (stiffness @ design).reshape(-1, 9)
            hessian = (hessian + hessian.T) / 2
            pulls = np.column_stack([self._by_cell(slope * residual)[cells] for slope in self.slopes])
            scores = np.einsum("ca,cap->cp", pulls * weights[:, None], design)
            if np.linalg.eigvalsh(hessian)[0] <= 0:
                return None
            step = np.linalg.solve(hessian, scores.sum(axis=0))
            motion = motion + step / max(np.abs(step).max(), 1)
            if np.abs(step[_JUMP]).max() < _SETTLED and np.abs(step).max() < 5 * _SETTLED:
                break
        else:
            return None
        both = self.sides > 0, self.sides < 0
        correlation = min(_correlation(self.earlier[side], moved[side]) for side in both)
        if correlation < max(_LEAST_CORRELATION, _BY_CHANCE / np.sqrt(min(map(np.count_nonzero, both)))):
            return None
        inverse = np.linalg.inv(hessian)
        return motion, inverse @ scores.T @ scores @ inverse, correlation

    def _moved(self, motion: np.ndarray) -> np.ndarray:
        half = len(self.earlier) / 2
        xx, xy, x0, yx, yy, y0, jump_x, jump_y, turn = motion.tolist()
        x, y, sign = (self.x[:1] + 0.5) / half - 1, (self.y[:, :1] + 0.5) / half - 1, self.sides / 2
        to_x = (self.x[:1] + xx * x + x0 + self.margin) + xy * y + sign * (jump_x - turn * y)
        to_y = (self.y[:, :1] + yy * y + y0 + self.margin) + yx * x + sign * (jump_y + turn * x)
        return cv2.remap(self.later, to_x, to_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    @staticmethod
    def _by_cell(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA).ravel()


def _slopes(values: np.ndarray) -> list[np.ndarray]:
    return [cv2.Sobel(values, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0)]


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(one @ other / np.sqrt(max((one @ one) * (other @ other), 1e-12)))
