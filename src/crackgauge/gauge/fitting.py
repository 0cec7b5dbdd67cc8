"""The gauge: reads the photo across the centre lines, moves them onto the crack, finds its ends and its widths."""

from dataclasses import dataclass, replace

import numpy as np

from crackgauge.gauge.appearance import Appearance, appearance_of
from crackgauge.gauge.cross_sections import SURFACE_FAR, SURFACE_NEAR, first_step, normals_of, read_dips
from crackgauge.gauge.profiles import Dips, step_for
from crackgauge.photo.sampling import Grey
from crackgauge.trace.lines import Lines

END_SEARCH = 20
"""How far beyond the mask a crack's end is looked for, in pixels."""
SUSTAINED = 11
"""A width is the median over this many pixels along the crack, or over the width itself if that is more."""
FILLED_DOUBT = 0.3
"""How much wider than its dark band a filled crack may be, as a share. Assumed: there are no references."""


@dataclass(frozen=True)
class Gauged:
    lines: Lines
    widths: np.ndarray
    """At each point, in pixels."""
    doubt: np.ndarray
    """At each point, how much wider the crack would be if it were pale inside rather than blurred."""


def gauge(grey: Grey, lines: Lines, drawn: bool = False) -> Gauged:
    """Measure the cracks that `lines` follow. A mask `drawn` by someone may be a thin line on a wide crack."""
    if not len(lines):
        return Gauged(lines, np.zeros(0), np.zeros(0))
    lines = lines.resampled(np.ones(len(lines.points)))
    lines = replace(lines, radius=lines.running(lines.radius, 4 + 2 * lines.radius))
    lines = lines.smoothed(1.5 + lines.radius / 2).resampled(_spacing(lines.radius))
    look = appearance_of(grey, lines, drawn)
    lines, overhang = _with_overhang(lines)
    step = first_step(lines) * look.coarseness[lines.owner]
    dips = read_dips(grey, lines, look.bright, look.filled, step, lines.radius + 2, SURFACE_FAR)
    # Beyond this, the dip has run into a stain.
    widest = 64 * step if drawn else (4 * lines.radius + 6) * look.coarseness[lines.owner]
    lines = _recentred(lines, dips, widest)
    dips = _read_closely(grey, lines, look)
    lines = _recentred(lines, dips, widest)
    lines = lines.resampled(_spacing(lines.radius), _end_margins(lines, dips, overhang, grey.shape))
    lines = replace(lines, points=lines.points.clip(0, np.array(grey.shape[::-1]) - 1))
    return _widths(lines, _read_closely(grey, lines, look), look.filled, grey.shape)


def _spacing(radius: np.ndarray) -> np.ndarray:
    return (radius / 3).clip(1.5, 4)


def _read_closely(grey: Grey, lines: Lines, look: Appearance) -> Dips:
    step = step_for(2 * lines.radius)
    return read_dips(grey, lines, look.bright, look.filled, step, lines.radius + 0.5, SURFACE_NEAR)


def _with_overhang(lines: Lines) -> tuple[Lines, np.ndarray]:
    """Continue each loose end straight on; also return how far each end now reaches beyond its mask."""
    loose, radius = lines.degree == 1, lines.running(lines.radius, 6 + 3 * lines.radius, 0.75)[lines.ends]
    # A skeleton's last stretch veers into a corner of the mask.
    hook = np.minimum(1.5 * radius, lines.lengths[:, None] / 4) * loose
    to_tip = hook + lines.radius[lines.ends]
    lines = lines.resampled(_spacing(lines.radius), hook)
    outward = lines.tangents(5 + 1.5 * lines.radius)[lines.ends] * np.array([-1, 1])[:, None]
    overhang = (END_SEARCH + radius / 2) * loose
    return lines.resampled(_spacing(lines.radius), -(to_tip + overhang) * loose, outward), overhang


def _near_junction(lines: Lines) -> np.ndarray:
    """Where a profile would run into another line of the same fork."""
    widest = np.zeros(lines.nodes.max() + 1)
    np.maximum.at(widest, lines.nodes, lines.radius[lines.ends])
    clearance = np.where(lines.degree > 2, 1.5 * widest[lines.nodes] + lines.radius[lines.ends] + 2, -1)
    return np.logical_or(*(lines.to_ends < clearance.take(lines.owner, axis=0)).T)


def _shows_crack(lines: Lines, dips: Dips, overhang: np.ndarray | float = 0) -> np.ndarray:
    """Where a profile crosses the whole crack and nothing else: not in a gap, at a fork or through a blunt end."""
    deep = dips.depth > np.maximum(0.35 * lines.running(dips.depth, 50 + 2 * lines.radius, 0.75), 0.01)
    span = lines.running(dips.span * deep, 6 + 2 * lines.radius, 0.75)
    cut_off = (lines.to_loose_end < overhang + span) & (dips.span < 0.9 * span - 1.5)
    return deep & ~cut_off & ~_near_junction(lines)


def _recentred(lines: Lines, dips: Dips, widest: np.ndarray) -> Lines:
    """Move the lines to the middle of their dips; their radius becomes the dip's."""
    unseen = np.where(_shows_crack(lines, dips, END_SEARCH + lines.radius) & (dips.span < widest), 0, np.nan)
    radius = lines.filled(lines.running(dips.span / 2 + unseen, 6 + lines.radius) + unseen, lines.radius)
    shift = lines.filled(lines.running(dips.centre + unseen, 3 + radius / 2, taps=5) + unseen, 0)
    points = lines.points + normals_of(lines) * shift[:, None]
    # Lines that meet go on meeting, at the mean of their ends.
    nodes, ends = lines.nodes.ravel(), lines.ends.ravel()
    for axis in (0, 1):
        points[ends, axis] = np.bincount(nodes, points[ends, axis])[nodes] / lines.degree.ravel()
    return replace(lines, points=points, radius=radius).smoothed(1.5 + radius / 3)


def _inside(points: np.ndarray, shape: tuple[int, ...], margin: np.ndarray | float = 0) -> np.ndarray:
    return np.minimum(*np.minimum(points + 0.5, np.array(shape[::-1]) - 0.5 - points).T) >= margin


def _end_margins(lines: Lines, dips: Dips, overhang: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How much to take off each loose end, so that it lies where the crack fades to half."""
    surplus = dips.area - 0.5 * lines.running(dips.area, 10 + 2 * lines.radius, 0.75)
    shows = surplus > 0
    shows &= dips.depth > np.maximum(0.2 * lines.per_line(dips.depth, 0.75), 0.01)[lines.owner]
    shows &= _inside(lines.points, shape)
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


def _widths(lines: Lines, dips: Dips, filled: np.ndarray, shape: tuple[int, ...]) -> Gauged:
    raw, doubt = dips.widths()
    doubt = doubt + FILLED_DOUBT * raw * filled[lines.owner]
    clear = _shows_crack(lines, dips) & (lines.bridged < 0.5) & _inside(lines.points, shape, lines.radius)
    clear &= lines.to_loose_end > SUSTAINED / 2 + lines.radius / 4  # a line is least sure of its course at its tips
    clear &= ~_in_void(lines, np.where(clear, raw, np.nan))
    clear &= ~_stray(lines, np.where(clear, raw, np.nan))
    # A line too short to show its own width takes its crack's; a crack that shows none, its median reading.
    network = lines.crack[lines.owner]
    seen = np.bincount(network, clear)[network]
    results = []
    for values in (raw, doubt):
        mean = np.bincount(network, values * clear)[network] / np.maximum(seen, 1)
        fallback = np.where(seen > 0, mean, lines.per_line(values, 0.5)[lines.owner])
        sustained = lines.running(np.where(clear, values, np.nan), np.maximum(SUSTAINED / 2, lines.radius), taps=9)
        results.append(lines.filled(np.where(clear, sustained, np.nan), fallback))
    return Gauged(lines, *results)


def _in_void(lines: Lines, widths: np.ndarray) -> np.ndarray:
    """A bulge much wider than the crack on either side and hardly longer than wide is a pore or a spall.

    Near a fork even a slight bulge is not the crack's width: two branches at a narrow angle run as one for a while.
    """
    size = np.nan_to_num(np.maximum(lines.running(widths, 4 + lines.radius, 1, taps=5), 2 * lines.radius))
    near_fork = np.where(lines.degree[lines.owner] > 2, lines.to_ends, np.inf).min(axis=1) < 10 + 4 * size
    usual = lines.running(widths, 15 + np.where(near_fork, 8, 2.5) * size, 0.4, taps=21)
    bulging = widths > np.where(near_fork, 1.15 * usual + 0.5, 1.5 * usual + 1)
    return bulging[lines.neighbours(np.arange(-2, 3))].any(axis=1)


def _stray(lines: Lines, widths: np.ndarray) -> np.ndarray:
    """A few wide readings in a stretch that cannot be read, as under a clamp, are not the crack's width."""
    size = np.nan_to_num(widths)
    around = widths[lines.neighbours(lines.offsets(np.maximum(SUSTAINED, 1.5 * size), 9))]
    usual = lines.running(widths, 40 + 10 * size, 0.4, taps=21)
    return (np.isnan(around).mean(axis=1) > 0.5) & ~(widths <= 2 * usual + 1)
