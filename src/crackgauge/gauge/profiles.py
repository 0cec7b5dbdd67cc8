"""A crack's width from a profile of grey levels across it. Each row of the arrays here is one profile.

A camera blurs a thin crack to the same few pixels whatever its width, and only its darkness tells the width: the
area of the dip, over the depth that an open crack would have. A wide crack shows a flat floor, which may be any
grey, and its width lies between the edges at half that depth.
"""

from dataclasses import dataclass

import numpy as np

OFFSETS = np.arange(-24, 25, dtype=np.float32)
"""Where a profile is sampled, in steps from the centre line."""
FINEST_STEP = 0.5
RESOLVED_PX = 2.0
"""Below this width a photo shows how dark a crack is, but not its edges."""
EDGE_OFFSET = 0.3
"""Stored grey levels are not linear in light, which draws the edges at half depth inward by about this much."""
WIDE_ERROR = (1.4, 0.06)
"""The error of a wide crack in pixels, and as a share of its width. Assumed: no reference is wider than 15 px."""


@dataclass(frozen=True)
class Calibration:
    """The constants that `benchmarks/widths.py` fits to real profiles with widths measured on site."""

    area_gain: float = 1.02
    area_offset: float = 0.12
    error_px: float = 0.2
    """Nine in ten widths are within this, plus `error_share` of the width."""
    error_share: float = 0.23


CALIBRATION = Calibration()


@dataclass(frozen=True)
class Dips:
    centre: np.ndarray
    """In pixels from the middle of the profile."""
    depth: np.ndarray
    """As a share of the background."""
    span: np.ndarray
    """Between the edges at half the depth, in pixels."""
    area: np.ndarray
    """Of the dip, in pixels of full black."""
    flatness: np.ndarray
    """The span at three quarters of the depth over that at a quarter: 0.46 for pure blur, 1 for a box."""

    def widths(self) -> tuple[np.ndarray, np.ndarray]:
        """Each width, and how much wider the crack would be if it were pale inside rather than blurred."""
        by_area, by_edges = CALIBRATION.area_gain * self.area + CALIBRATION.area_offset, self.span + EDGE_OFFSET
        # A shallow dip is more often a stain about a hairline than a pale crack.
        nearly_open = 0.4 * _ramp(self.span, 2.5, 3.2) * _ramp(self.depth, 0.45, 0.7)
        has_floor = _ramp(self.span, 3.5, 5.5) * _ramp(self.flatness, 0.52, 0.66) * _ramp(self.depth, 0.15, 0.35)
        beyond_blur = _ramp(self.span, 7, 12) * _ramp(self.depth, 0.05, 0.2)
        widths = by_area + np.max([nearly_open, has_floor, beyond_blur], axis=0) * (by_edges - by_area)
        return widths, (self.span - widths).clip(min=0) * _ramp(self.span, 3.2, 5.5)


def width_error(width: float) -> float:
    """Half the 90 % interval of a width, in pixels."""
    return min(CALIBRATION.error_px + CALIBRATION.error_share * width, WIDE_ERROR[0] + WIDE_ERROR[1] * width)


def _ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    return ((values - start) / (end - start)).clip(0, 1)


def _median(rows: np.ndarray) -> np.ndarray:
    """Several times faster than NumPy's on short rows."""
    ordered, count = np.sort(rows), rows.shape[1]
    return (ordered[:, count // 2] + ordered[:, (count - 1) // 2]) / 2


def step_for(span: np.ndarray) -> np.ndarray:
    """The step that puts a dip of this span, and enough of the surface on either side, into one profile."""
    return np.maximum(span / 11, FINEST_STEP)


def find_dips(profiles: np.ndarray, step: np.ndarray, slack: np.ndarray, outer: int) -> Dips:
    """Find the dip whose darkest point is within `slack` pixels of the middle.

    The `outer` samples at each end are surface. Each side has its own background, since a shadow's edge often runs
    along a crack, and their medians overlook a second crack.
    """
    rows, step = np.arange(len(profiles)), step.astype(np.float32)
    left, right = (np.maximum(_median(side), 1) for side in (profiles[:, :outer], profiles[:, -outer:]))
    away = np.square(OFFSETS * (step / slack.astype(np.float32))[:, None])
    dimmer = np.minimum(left, right)
    darkest = np.where(away <= 1, (dimmer[:, None] - profiles) * (1 - 0.3 * away), -np.inf).argmax(axis=1)
    floor, sides = profiles[rows, darkest], _Sides(darkest)

    def dip_between(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """From 1 at the floor to 0 at each side's background."""
        background = np.where(sides.before, left[:, None], right[:, None])
        dip = (background - profiles) / np.maximum(background - floor[:, None], 0.5)
        dip[rows, darkest] = 1
        return dip

    # A side counts as brighter only if that begins at the crack. Otherwise the dip would reach to a shadow's edge.
    own, dim = (sides.edges(dip_between(*levels), [0.5])[0] for levels in ((left, right), (dimmer, dimmer)))
    left, right = np.where(np.abs(own - dim) > 1.5 / step + 0.15 * (dim[1] - dim[0]), dimmer, (left, right))
    dip = dip_between(left, right)
    (start, end), foot, bottom = sides.edges(dip, [0.5, 0.25, 0.75])
    depth = np.maximum(1 - 2 * floor / (left + right), 0)
    # The blur's tails count; a stain beyond them is not the crack.
    centre, reach = (start + end) / 2 + OFFSETS[0], (end - start) / 2 + np.maximum(0.25 * (end - start), 1.2 / step)
    counted = ((reach + 0.5)[:, None] - np.abs(OFFSETS - centre[:, None])).clip(0, 1)
    area = np.einsum("ij,ij->i", np.maximum(dip, 0), counted) * depth * step
    flatness = (bottom[1] - bottom[0]) / (foot[1] - foot[0])
    return Dips(centre * step, depth, (end - start) * step, area, flatness)


class _Sides:
    """The samples before and after the darkest of each profile."""

    def __init__(self, darkest: np.ndarray) -> None:
        index = np.arange(len(OFFSETS), dtype=np.int8)
        self.before, self.after = index < darkest.astype(np.int8)[:, None], index > darkest.astype(np.int8)[:, None]
        self._starts = np.arange(len(darkest)) * len(OFFSETS)
        self._before_reversed = self.before[:, ::-1].copy()

    def edges(self, dip: np.ndarray, levels: list[float]) -> np.ndarray:
        """For each level and side, where the dip first falls below it, between samples."""
        level = np.array(levels, np.float32)[:, None, None]
        outside = dip < level
        outside[..., 0] = outside[..., -1] = True
        before = len(OFFSETS) - 1 - (outside[..., ::-1] & self._before_reversed).argmax(axis=-1)
        out, inward = np.stack([before, (outside & self.after).argmax(axis=-1)], axis=1), np.array([[1], [-1]])
        low, high = dip.take(self._starts + out), dip.take(self._starts + out + inward)
        share = ((level - low) / np.maximum(high - low, 1e-6)).clip(0, 0.99)
        return (out + inward * share).astype(np.float32)
