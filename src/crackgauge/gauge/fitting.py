"""Moving centre lines onto their cracks, finding their ends, and reading a profile at every point."""

from dataclasses import replace

import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.appearance import Appearance, appearance_of
from crackgauge.gauge.cross_sections import first_step, normals_of, read_dips
from crackgauge.gauge.profiles import Dips, excess_blur, step_for
from crackgauge.gauge.widths import Readings, inside, shows_crack
from crackgauge.photo.sampling import Grey
from crackgauge.trace.lines import Lines


def read_along(grey: Grey, lines: Lines, drawn: bool = False, blur_px: float = 0) -> Readings:
    """A mask `drawn` by someone may be a thin line on a wide crack. `blur_px` is the photo's."""
    lines = lines.resampled(np.ones(len(lines.points)))
    lines = replace(lines, radius=lines.running(lines.radius, tuning.MASK_RADIUS_REACH.of(lines.radius)))
    lines = lines.smoothed(tuning.MASK_SMOOTHING.of(lines.radius)).resampled(_spacing(lines.radius))
    lines = replace(lines, radius=np.maximum(lines.radius, excess_blur(blur_px)))
    look = appearance_of(grey, lines, drawn)
    lines, overhang = _with_overhang(lines)
    coarseness = look.coarseness[lines.owner]
    step = first_step(lines) * coarseness
    dips = read_dips(
        grey, lines, look.bright, look.filled, step, tuning.FIRST_SLACK.of(lines.radius), tuning.SURFACE_FAR
    )
    widest = tuning.STAIN_STEPS * step if drawn else tuning.STAIN_SPAN.of(lines.radius) * coarseness
    lines = _recentred(lines, dips, widest)
    dips = _read_closely(grey, lines, look)
    lines = _recentred(lines, dips, widest)
    lines = lines.resampled(_spacing(lines.radius), _end_margins(lines, dips, overhang, grey.shape))
    lines = replace(lines, points=lines.points.clip(0, np.array(grey.shape[::-1]) - 1))
    return Readings.of(lines, _read_closely(grey, lines, look), look.filled[lines.owner], grey.shape, blur_px)


def _spacing(radius: np.ndarray) -> np.ndarray:
    return (tuning.SPACING_SHARE * radius).clip(*tuning.SPACING_RANGE)


def _read_closely(grey: Grey, lines: Lines, look: Appearance) -> Dips:
    step, slack = step_for(2 * lines.radius), tuning.CLOSE_SLACK.of(lines.radius)
    return read_dips(grey, lines, look.bright, look.filled, step, slack, tuning.SURFACE_NEAR)


def _with_overhang(lines: Lines) -> tuple[Lines, np.ndarray]:
    """Continue each loose end straight on; also return how far each end now reaches beyond its mask."""
    radius = lines.running(lines.radius, tuning.END_RADIUS_REACH.of(lines.radius), 0.75)[lines.ends]
    loose = lines.degree == 1
    hook = np.minimum(tuning.HOOK * radius, lines.lengths[:, None] / 4) * loose
    to_tip = hook + lines.radius[lines.ends]
    lines = lines.resampled(_spacing(lines.radius), hook)
    outward = lines.tangents(tuning.END_DIRECTION.of(lines.radius))[lines.ends] * np.array([-1, 1])[:, None]
    overhang = tuning.END_SEARCH.of(radius) * loose
    return lines.resampled(_spacing(lines.radius), -(to_tip + overhang) * loose, outward), overhang


def _recentred(lines: Lines, dips: Dips, widest: np.ndarray) -> Lines:
    """Move the lines to the middle of their dips; their radius becomes the dip's."""
    seen = shows_crack(lines, dips, tuning.END_SEARCH.of(2 * lines.radius)) & (dips.span < widest)
    unseen = np.where(seen, 0, np.nan)
    radius = lines.running(dips.span / 2 + unseen, tuning.RADIUS_REACH.of(lines.radius))
    radius = lines.filled(radius + unseen, lines.radius)
    shift = lines.filled(lines.running(dips.centre + unseen, tuning.SHIFT_REACH.of(radius), taps=5) + unseen, 0)
    points = lines.points + normals_of(lines) * shift[:, None]
    # Lines that meet go on meeting, at the mean of their ends.
    nodes, ends = lines.nodes.ravel(), lines.ends.ravel()
    for axis in (0, 1):
        points[ends, axis] = np.bincount(nodes, points[ends, axis])[nodes] / lines.degree.ravel()
    return replace(lines, points=points, radius=radius).smoothed(tuning.LINE_SMOOTHING.of(radius))


def _end_margins(lines: Lines, dips: Dips, overhang: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How much to take off each loose end, so that it lies where the crack fades to half."""
    surplus = dips.area - tuning.END_AREA * lines.running(dips.area, tuning.END_AREA_REACH.of(lines.radius), 0.75)
    shows = surplus > 0
    shows &= dips.depth > np.maximum(tuning.END_DEPTH * lines.per_line(dips.depth, 0.75), tuning.FAINTEST)[lines.owner]
    shows &= inside(lines.points, shape)
    first, last = lines.ends.T
    margins = overhang.copy()
    for side, (shown, faded) in enumerate(zip(lines.nearest(shows)[::-1], lines.nearest(~shows), strict=True)):
        # From the mask's end, go outward while the crack shows, or else inward until it does.
        beyond = np.bincount(lines.owner, lines.to_ends[:, side] < overhang[lines.owner, side]).astype(int)
        inward = 1 - 2 * side
        anchor = (lines.ends[:, side] + inward * beyond).clip(first, last)
        end = np.where(shows[anchor], faded[anchor] + inward, shown[anchor])
        # A crack that runs on past the search keeps the mask's end, as does one that never shows.
        found = (end > first) & (end < last) & (lines.degree[:, side] == 1)
        inner, outer = end[found], end[found] - inward
        share = surplus[inner] / np.maximum(surplus[inner] + np.abs(surplus[outer]), 1e-9)
        margins[found, side] = (1 - share) * lines.to_ends[inner, side] + share * lines.to_ends[outer, side]
    margins = margins.clip(min=0)
    room = (lines.lengths - 2).clip(min=0) / np.maximum(margins.sum(axis=1), 1e-9)
    return margins * room.clip(max=1)[:, None]
