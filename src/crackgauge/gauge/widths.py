"""From single readings to widths. Only readings of the crack itself count: none at a fork, a pore, a stain or a gap."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.profiles import Dips
from crackgauge.trace.lines import Lines


@dataclass(frozen=True)
class Gauged:
    """Each array has a value for every point, in pixels."""

    lines: Lines
    widths: np.ndarray
    doubt: np.ndarray
    """How much wider the crack would be if it were pale inside rather than blurred."""
    deviation: np.ndarray
    """Of the single reading from the width; NaN where that reading does not count."""


@dataclass(frozen=True)
class Readings:
    """What the profile at each point says, taken by itself."""

    lines: Lines
    widths: np.ndarray
    doubt: np.ndarray
    own: np.ndarray
    """Whether it is the crack's own width."""

    @classmethod
    def of(cls, lines: Lines, dips: Dips, filled: np.ndarray, shape: tuple[int, ...], blur_px: float) -> Self:
        widths, doubt = dips.widths(blur_px, filled)
        own = shows_crack(lines, dips) & (lines.bridged < 0.5) & inside(lines.points, shape, lines.radius)
        own &= lines.to_loose_end > tuning.TIP.of(lines.radius)
        own &= ~_in_void(lines, np.where(own, widths, np.nan))
        own &= ~_stained(lines, np.where(own, widths, np.nan), dips) | filled
        own &= ~_stray(lines, np.where(own, widths, np.nan))
        return cls(lines, widths, doubt + tuning.FILLED_DOUBT * widths * filled, own)

    def part(self, kept: np.ndarray) -> tuple[Self, np.ndarray]:
        """The readings at the flagged points, and those points' indices."""
        lines, index = self.lines.part(kept)
        return type(self)(lines, self.widths[index], self.doubt[index], self.own[index]), index

    def doubting(self, points: np.ndarray) -> Self:
        return replace(self, own=self.own & ~points)

    def gauged(self) -> Gauged:
        """Where a reading does not count, the width runs on from its neighbours."""
        widths, doubt = map(self._sustained, (self.widths, self.doubt))
        widths = np.where(self.own, widths, tuning.UNREAD * widths)
        return Gauged(self.lines, widths, doubt, np.where(self.own, self.widths - widths, np.nan))

    def _sustained(self, values: np.ndarray) -> np.ndarray:
        lines, unseen = self.lines, np.where(self.own, 0, np.nan)
        sustained = lines.running(values + unseen, tuning.SUSTAINED.of(lines.radius), taps=13)
        return _borrowed(lines, lines.filled(sustained + unseen, np.nan), values)


def _borrowed(lines: Lines, values: np.ndarray, readings: np.ndarray) -> np.ndarray:
    """A line that shows no width of its own is no wider than the lines that it meets, or else than its crack's mean."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    most, least = np.full((2, lines.nodes.max() + 1), np.nan)
    np.fmax.at(most, lines.nodes, values[lines.ends])
    np.fmin.at(least, lines.nodes, values[lines.ends])
    is_twig = lines.degree.min(axis=1) == 1
    limit = np.where(is_twig, np.fmin(*least[lines.nodes].T), np.fmin(*most[lines.nodes].T))
    crack = lines.crack[lines.owner]
    with np.errstate(invalid="ignore"):
        means = np.bincount(crack, np.nan_to_num(values)) / np.bincount(crack, ~missing)
    limit = np.where(np.isnan(limit), means[lines.crack], limit)
    # With nothing to go by, the low readings are the likelier to be free of stains.
    own = np.where(np.isnan(limit), lines.per_line(readings, 0.25), lines.per_line(readings, 0.5))
    return np.where(missing, np.fmin(own, limit)[lines.owner], values)


def inside(points: np.ndarray, shape: tuple[int, ...], margin: np.ndarray | float = 0) -> np.ndarray:
    return np.minimum(*np.minimum(points + 0.5, np.array(shape[::-1]) - 0.5 - points).T) >= margin


def shows_crack(lines: Lines, dips: Dips, overhang: np.ndarray | float = 0) -> np.ndarray:
    """Where a profile crosses the whole crack and nothing else: not in a gap, at a fork or through a blunt end."""
    usual = lines.running(dips.depth, tuning.GAP_REACH.of(lines.radius), 0.75)
    deep = dips.depth > np.maximum(tuning.GAP_DEPTH * usual, tuning.FAINTEST)
    span = lines.running(dips.span * deep, tuning.BLUNT_REACH.of(lines.radius), 0.75)
    cut_off = (lines.to_loose_end < overhang + span) & (dips.span < tuning.BLUNT_SPAN.of(span))
    return deep & ~cut_off & ~_near_junction(lines)


def _near_junction(lines: Lines) -> np.ndarray:
    """The two widest lines at a fork are its trunk. However wide, that must keep clear only of the branch."""
    if not (lines.degree > 2).any():
        return np.zeros(len(lines.points), bool)
    radius = lines.running(lines.radius, tuning.FORK_RADIUS_REACH.of(lines.radius), 0.2)[lines.ends].ravel()
    order = np.lexsort((-radius, lines.nodes.ravel()))
    widest = np.searchsorted(lines.nodes.ravel()[order], lines.nodes.ravel())
    is_trunk = order.argsort() < widest + 2
    other = radius[order][np.minimum(widest + 2 * is_trunk, len(order) - 1)]
    clearance = (tuning.FORK_CLEARANCE.of(other) + np.minimum(radius, other)).reshape(-1, 2)
    return np.logical_or(*(lines.to_ends < np.where(lines.degree > 2, clearance, -1).take(lines.owner, axis=0)).T)


def _spread(lines: Lines, flags: np.ndarray) -> np.ndarray:
    return flags[lines.neighbours(lines.offsets(tuning.SHOULDER_REACH.of(lines.radius), 9))].any(axis=1)


def _in_void(lines: Lines, widths: np.ndarray) -> np.ndarray:
    """A bulge much wider than the crack on either side and hardly longer than wide is a pore or a spall."""
    size = lines.running(widths, tuning.VOID_SIZE_REACH.of(lines.radius), 1, taps=5)
    size = np.nan_to_num(np.maximum(size, 2 * lines.radius))
    near_fork = np.where(lines.degree[lines.owner] > 2, lines.to_ends, np.inf).min(axis=1) < tuning.NEAR_FORK.of(size)
    reach = np.where(near_fork, tuning.FORK_VOID_REACH.of(size), tuning.VOID_REACH.of(size))
    usual = lines.running(widths, reach, 0.4, taps=21)
    return _spread(lines, widths > np.where(near_fork, tuning.FORK_VOID.of(usual), tuning.VOID.of(usual)))


def _stained(lines: Lines, widths: np.ndarray, dips: Dips) -> np.ndarray:
    """A crack that truly widens stays as dark and as sharp. Damp, dirt, tape, a shadow or a shallow spall does not."""
    reach, near = tuning.STAIN_REACH.of(np.nan_to_num(widths)), tuning.VOID_SIZE_REACH.of(lines.radius)
    depth, edge = (lines.running(each, near, taps=5) for each in (dips.depth, dips.edge))
    measures, stained = [each + 0 * widths for each in (widths, depth, edge)], np.zeros(len(widths), bool)
    # Against the line around it; and against the whole crack, since a stain may fill a line from fork to fork.
    for limit, (usual, usual_depth, usual_edge) in (
        (tuning.WIDENED, [lines.running(each, reach, taps=21) for each in measures]),
        (tuning.MUCH_WIDENED, [_crack_median(lines, each) for each in measures]),
    ):
        softer = edge > np.maximum(tuning.STAIN_EDGE.of(usual_edge), tuning.RAGGED_EDGE * widths)
        softer &= depth < tuning.DARKEST_STAIN
        stained |= (widths > limit.of(usual)) & ((depth < tuning.STAIN_DEPTH * usual_depth) | softer)
    return _spread(lines, stained)


def _crack_median(lines: Lines, values: np.ndarray) -> np.ndarray:
    """At each point, the median over its whole crack, leaving out NaN."""
    crack = lines.crack[lines.owner]
    counts = np.bincount(crack)
    middle = np.cumsum(counts) - counts + np.bincount(crack, ~np.isnan(values)).astype(int) // 2
    return values[np.lexsort((values, crack))][middle[crack]]


def _stray(lines: Lines, widths: np.ndarray) -> np.ndarray:
    """A few wide readings in a stretch that cannot be read, as under a clamp, are not the crack's width."""
    size, index, (first, last) = np.nan_to_num(widths), np.arange(len(widths)), lines.bounds
    reach = np.rint(tuning.STRAY_REACH / lines.spacing).astype(int)
    read = np.concatenate([[0], np.cumsum(~np.isnan(widths) * lines.spacing)])
    alone = read[np.minimum(index + reach, last) + 1] - read[np.maximum(index - reach, first)] < tuning.STRAY_SUPPORT
    usual = lines.running(widths, tuning.STRAY_USUAL_REACH.of(size), 0.4, taps=21)
    around = widths[lines.neighbours(lines.offsets(tuning.STRAY_GAP_REACH.of(size), 9))]
    in_a_gap = (np.isnan(around).mean(axis=1) > 0.5) & ~(widths <= tuning.STRAY.of(usual))
    return in_a_gap | (alone & (widths > tuning.WIDENED.of(_crack_median(lines, widths))))
