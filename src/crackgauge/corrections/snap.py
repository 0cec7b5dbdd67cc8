"""From a line that someone drew roughly to the crack that runs beside it."""

from dataclasses import replace

import cv2
import numpy as np

from crackgauge.photo.sampling import Grey, sample
from crackgauge.trace.lines import Lines

_MOST_STEPS = 64  # to either side of the stroke
_HALF_WIDTHS = np.array([1, 2, 4, 8, 16, 32])  # in steps
_SIDESTEPS = np.arange(-2, 3)
_BENDING, _STRAYING = 0.12, 0.25  # costs, against a darkness of 1


def snapped(grey: Grey, stroke: np.ndarray, reach: float) -> Lines:
    """The darkest unbroken line within `reach` pixels of the stroke."""
    step = max(reach / _MOST_STEPS, 1)
    count, nothing = len(stroke), np.zeros(len(stroke))
    line = Lines(stroke, nothing + 2, nothing, nothing, np.array([count]), np.array([[0, 1]]), np.array([0]))
    line = line.resampled(nothing + step).smoothed(reach / 2)
    strides = line.tangents(reach)[:, ::-1] * (step, -step)
    steps = round(reach / step)
    sizes = _HALF_WIDTHS[: np.searchsorted(_HALF_WIDTHS, steps, side="right")]
    beyond = 4 * sizes[-1]
    offsets = np.arange(-steps - beyond, steps + beyond + 1, dtype=np.float32)
    strip, offsets = sample(grey, line.points, strides, offsets), offsets[beyond:-beyond]
    # Summed over sizes, the darkness peaks in the middle of a wide crack as well as on a hairline.
    by_size = np.array([_darkness(strip, size)[:, beyond:-beyond] for size in sizes])
    darkness = by_size.sum(axis=0)
    darkness /= max(float(np.median(darkness.max(axis=1))), 1)
    path = _cheapest_path(_STRAYING * (offsets / steps) ** 2 - darkness.clip(max=1.5))
    size = sizes[np.median(by_size[:, np.arange(len(path)), path], axis=1).argmax()]
    points = (line.points + strides * offsets[path, None]).clip(0, np.array(grey.shape[::-1]) - 1)
    return replace(line, points=points, radius=np.full(len(points), max(size * step, 2.0)))


def _darkness(strip: np.ndarray, half_width: int) -> np.ndarray:
    """How much darker each place is than the dimmer of its two sides, so that a shadow's edge has none."""
    smooth = cv2.GaussianBlur(strip, (0, 0), 0.7 * half_width, sigmaY=1)
    sides = np.minimum(np.roll(smooth, 2 * half_width, axis=1), np.roll(smooth, -2 * half_width, axis=1))
    return (sides - smooth).clip(min=0)


def _cheapest_path(costs: np.ndarray) -> np.ndarray:
    """One column for each row, by dynamic programming."""
    columns = np.arange(costs.shape[1])
    sources, bending = (columns + _SIDESTEPS[:, None]).clip(0, columns[-1]), _BENDING * _SIDESTEPS[:, None] ** 2
    total, came_from = costs[0], np.zeros(costs.shape, int)
    for row in range(1, len(costs)):
        options = total[sources] + bending
        best = options.argmin(axis=0)
        total, came_from[row] = options[best, columns] + costs[row], sources[best, columns]
    path = [total.argmin()]
    for row in range(len(costs) - 1, 0, -1):
        path.append(came_from[row, path[-1]])
    return np.array(path[::-1])
