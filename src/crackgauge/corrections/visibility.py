"""Where a line that someone drew shows a crack. The gauge reads a width off anything, even off sound paint."""

import cv2
import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.cracks import runs
from crackgauge.gauge.cross_sections import normals_of
from crackgauge.gauge.profiles import excess_blur, find_dips
from crackgauge.gauge.tuning import Linear
from crackgauge.gauge.widths import Readings
from crackgauge.photo.sampling import Grey, sample
from crackgauge.trace.lines import Lines

STANDS_OUT = 3
"""A crack has so many times the contrast that nine in ten places beside it stay under. The darkest course through
plain grain has about 1.7; a higher limit loses faint hairlines."""
STONY = 0.06
"""Grain counts up to this share of the surface's level, or the gaps between stones would hide any crack in asphalt."""
SOFT_EDGE, SOFT_SHARE = Linear(3, 1), 0.3
"""A band whose edges are softer than both, of the photo's blur and of its own span, is damp or a shadow."""
PALE, NARROWEST_STAIN = 0.5, 4
"""Unless it is darker than this share of the surface's level, as ragged cracks are, or reads as fewer pixels."""
SHORTEST_RUN = 20
"""Pixels. What shows for less, or for less than three of its widths, is a pore or a spot."""

_OFFSETS = np.arange(-24, 25, dtype=np.float32)  # in steps of half the radius
_TO_SURFACE, _OWN = 5, 8  # steps from a crack's middle: to the surface beside it, and to what it no longer darkens
_STEADY = Linear(20, 1)  # of the radius: each measure is the median over this far to either side
_LEAST_GRAIN = 0.5  # grey levels


def shows_crack(grey: Grey, readings: Readings, blur_px: float, continued_px: float | None) -> np.ndarray:
    """For each point. `continued_px` is the width of the cracks that the line continues, if it does."""
    lines = readings.lines
    widths = np.maximum(readings.gauged().widths, _steady(lines, readings.widths))
    step = np.maximum(_steady(lines, lines.radius) / 2, tuning.FINEST_FIRST_STEP)
    strip = cv2.GaussianBlur(sample(grey, lines.points, normals_of(lines) * step[:, None], _OFFSETS), (1, 5), 1)
    dark, bright = (_prominence(lines, sign * strip) for sign in (1, -1))
    if np.median(bright) > np.median(dark):
        shows = bright > STANDS_OUT
    else:
        shows = (dark > STANDS_OUT) & ~(_is_soft(lines, strip, step, blur_px) & (widths > NARROWEST_STAIN))
    for run in runs(shows):
        least = max(min(SHORTEST_RUN, lines.lengths[0] / 2), tuning.CLOSE_UP_CRACK * np.median(widths[run]))
        shows[run] = lines.steps[run].sum() > least
    if continued_px is not None:  # a crack does not swell for a short way between thin ends
        for run in runs(widths > tuning.MUCH_WIDENED.of(np.array(continued_px))):
            shows[run] &= lines.steps[run].sum() > tuning.SHORTEST_CRACK * widths[run].max()
    return shows


def _steady(lines: Lines, values: np.ndarray) -> np.ndarray:
    return lines.running(values, _STEADY.of(lines.radius), taps=13)


def _prominence(lines: Lines, strip: np.ndarray) -> np.ndarray:
    """How much darker than both its sides the line is at each point, over the same of the grain beside it."""
    smooth, reach = cv2.GaussianBlur(strip, (5, 1), 1), _TO_SURFACE
    darkness = np.minimum(smooth[:, : -2 * reach], smooth[:, 2 * reach :]) - smooth[:, reach:-reach]
    away = np.abs(_OFFSETS[reach:-reach])
    grain = min(np.quantile(darkness[:, away > _OWN], 0.9), STONY * abs(np.median(strip)))
    return _steady(lines, darkness[:, away <= 1].max(axis=1)) / max(grain, _LEAST_GRAIN)


def _is_soft(lines: Lines, strip: np.ndarray, step: np.ndarray, blur_px: float) -> np.ndarray:
    dips = find_dips(strip, step, 2 * step, tuning.SURFACE_NEAR)
    edge, span, depth = (_steady(lines, each) for each in (dips.edge, dips.span, dips.depth))
    soft = edge > np.maximum(SOFT_EDGE.of(np.array(excess_blur(blur_px))), SOFT_SHARE * span)
    return soft & (depth < PALE)
