"""A crack's width from a profile of grey levels across it. Each row of the arrays here is one profile.

A camera blurs a thin crack to the same few pixels whatever its width, and only its darkness tells the width: the
area of the dip, over the depth that an open crack would have. A wide crack shows a flat floor, which may be any
grey, and its width lies between the edges at half that depth.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crackgauge.gauge import tuning

OFFSETS = np.arange(-24, 25, dtype=np.float32)
"""Where a profile is sampled, in steps from the centre line."""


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
    core: np.ndarray
    """The span at three quarters of the depth."""
    foot: np.ndarray
    """The span at a quarter of the depth."""

    @property
    def edge(self) -> np.ndarray:
        """How soft its edges are, in pixels."""
        return (self.foot - self.core) / 2

    def widths(self, blur_px: float, filled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each width, and how much wider the crack would be if it were pale inside rather than blurred."""
        blurred = float(np.hypot(excess_blur(blur_px) / tuning.LENS_BLUR, 1))
        span, flatness = self.span / blurred, self.core / self.foot  # 0.46 for pure blur, 1 for a box
        by_area = tuning.CALIBRATION.area_gain * self.area + tuning.CALIBRATION.area_offset
        # The floor of a deep, wide crack is uneven by itself.
        is_open = np.maximum(tuning.UNEVEN_CORE.of(self.core) * tuning.OPEN_DEPTH.of(self.depth), filled)
        shoulder = (self.span - blurred * tuning.SHOULDER.of(self.core / blurred)).clip(min=0)
        between_edges = self.span - (1 - is_open) * shoulder
        nearly_open = tuning.OPEN_WEIGHT * tuning.OPEN_SPAN.of(span) * tuning.OPEN_DEPTH.of(self.depth)
        has_floor = tuning.FLOOR_SPAN.of(span) * tuning.FLOOR_FLATNESS.of(flatness) * tuning.FLOOR_DEPTH.of(self.depth)
        is_wide = tuning.WIDE_SPAN.of(span) * tuning.WIDE_DEPTH.of(self.depth)
        is_wide *= np.maximum(tuning.WIDE_FLATNESS.of(flatness), is_open)
        resolved = np.max([nearly_open, has_floor, is_wide], axis=0)
        widths = by_area + resolved * (between_edges + tuning.EDGE_OFFSET - by_area)
        widths = np.minimum(widths, np.maximum(between_edges + tuning.EDGE_OFFSET, tuning.RESOLVED_PX))
        hidden_by_blur = np.minimum(self.span - widths, excess_blur(blur_px))
        if_pale = np.minimum((self.span - widths) * tuning.PALE_SPAN.of(span), tuning.PALE_MOST.of(widths))
        return widths, np.maximum(if_pale, hidden_by_blur).clip(min=0)


def excess_blur(blur_px: float) -> float:
    """What a photo has beyond the blur of a sharp one."""
    return max(blur_px**2 - tuning.SHARP_BLUR**2, 0) ** 0.5


def width_error(width: Any) -> Any:
    """Half the 90 % interval of a width, in pixels."""
    fitted, wide = tuning.CALIBRATION, tuning.WIDE_ERROR
    return np.minimum(fitted.error_px + fitted.error_share * width, wide.pixels + wide.factor * width)


def _median(rows: np.ndarray) -> np.ndarray:
    """Several times faster than NumPy's on short rows."""
    ordered, count = np.sort(rows), rows.shape[1]
    return (ordered[:, count // 2] + ordered[:, (count - 1) // 2]) / 2


def step_for(span: np.ndarray) -> np.ndarray:
    """The step that puts a dip of this span, and enough of the surface on either side, into one profile."""
    return np.maximum(span / tuning.STEPS_IN_SPAN, tuning.FINEST_STEP)


def find_dips(profiles: np.ndarray, step: np.ndarray, slack: np.ndarray, outer: int) -> Dips:
    """Find the dip whose darkest point is within `slack` pixels of the middle.

    The `outer` samples at each end are surface. Each side has its own background, since a shadow's edge often runs
    along a crack, and their medians overlook a second crack.
    """
    rows, step = np.arange(len(profiles)), step.astype(np.float32)
    left, right = (np.maximum(_median(side), 1) for side in (profiles[:, :outer], profiles[:, -outer:]))
    away = np.square(OFFSETS * (step / slack.astype(np.float32))[:, None])
    dimmer = np.minimum(left, right)
    darkest = np.where(
        away <= 1, (dimmer[:, None] - profiles) * (1 - tuning.OFF_CENTRE_PENALTY * away), -np.inf
    ).argmax(axis=1)
    floor, sides = profiles[rows, darkest], _Sides(darkest)

    def dip_between(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """From 1 at the floor to 0 at each side's background."""
        background = np.where(sides.before, left[:, None], right[:, None])
        dip = (background - profiles) / np.maximum(background - floor[:, None], 0.5)
        dip[rows, darkest] = 1
        return dip

    # A side counts as brighter only if that begins at the crack. Otherwise the dip would reach to a shadow's edge.
    own, dim = (sides.edges(dip_between(*levels), [0.5])[0] for levels in ((left, right), (dimmer, dimmer)))
    left, right = np.where(
        np.abs(own - dim) * step > tuning.OWN_BACKGROUND.of((dim[1] - dim[0]) * step), dimmer, (left, right)
    )
    dip = dip_between(left, right)
    (start, end), foot, bottom = sides.edges(dip, [0.5, 0.25, 0.75])
    depth = np.maximum(1 - 2 * floor / (left + right), 0)
    centre, reach = (
        (start + end) / 2 + OFFSETS[0],
        (end - start) / 2 + np.maximum(tuning.TAIL_SHARE * (end - start), tuning.SHORTEST_TAIL / step),
    )
    counted = ((reach + 0.5)[:, None] - np.abs(OFFSETS - centre[:, None])).clip(0, 1)
    area = np.einsum("ij,ij->i", np.maximum(dip, 0), counted) * depth * step
    return Dips(
        centre * step, depth, (end - start) * step, area, (bottom[1] - bottom[0]) * step, (foot[1] - foot[0]) * step
    )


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
