"""From the jumps at a crack's stations to one opening and one sliding, with errors that come from the photos at hand.

The same fit on lines beside the cracks, where nothing moved, shows how wrong it can be in this pair of photos.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import scipy

from crackgauge.visits.measuring.alignment import Alignment
from crackgauge.visits.measuring.estimate import Estimate
from crackgauge.visits.measuring.jump import Jump, Window, measure_jump
from crackgauge.visits.measuring.stations import CrackLines, Station
from crackgauge.visits.measuring.texture import spread
from crackgauge.visits.measuring.viewpoint import Viewpoints
from crackgauge.visits.measuring.widening import checked_by_widths, widening

_CONTROLS = 20
_FEWEST_CONTROLS, _USUAL_INFLATION = 6, 1.4  # with fewer, the fit's own errors are raised by what real pairs needed
_FAR_SEARCH = 56
_COARSER = 1.6
_GOOD_SHARE, _GOOD_CORRELATION = 0.7, 0.35  # of the controls; below either, coarser texture is tried
_RELIEF, _RELIEF_BY_PARALLAX = 0.55, 2.0
"""The share of a station's error that all stations of a crack have in common, and how it grows with the parallax."""
_STEP = 0.1  # the usual step between a crack's two sides, as a share of its width
_LEAST_ERROR = 0.015  # samples
_MOST_SCATTER = 2  # of a station's error; what stations differ by beyond that is the crack's own unevenness
_ASKEW = 0.07  # of the sliding that is taken for opening, and the other way round: a crack's course is never exact
_STILL = 0.12, 0.55
"""Of the crack's greatest movement. A station is still below the first, and below the second if noise explains it."""
_REST = 0.3  # only a part of a crack has moved if the rest moved by less than this share of that
_PART_PENALTY = 1.4  # the part is chosen for having moved most, which noise helps with
_SLIDING_PENALTY = 1.5  # no width can deny it, as one can an opening, where a crack runs over an edge
_COURSE, _CORNER = 700, np.cos(np.radians(55))
"""A crack's general course is taken over so many pixels to either side, without the stretches that turn off further."""
_OUTLIER = 4.7  # Tukey's biweight


@dataclass(frozen=True, eq=False)
class Reading:
    """At one station, in pixels of the earlier photo."""

    at: np.ndarray
    along: np.ndarray
    length: float
    """Of the stretch that it stands for."""
    opening: Estimate
    sliding: Estimate
    to_later: np.ndarray


@dataclass(frozen=True)
class Movement:
    opening: Estimate
    sliding: Estimate
    """Positive where the far side moved to the right."""
    widening: Estimate
    """The difference of the gauged widths alone."""
    readings: list[Reading]
    counted: list[Reading]
    """Those that the figures stand for: all, or those of the part that moved."""
    parallax: float
    """What a step of 1 between the sides would add to the opening."""

    @property
    def is_partial(self) -> bool:
        return len(self.counted) < len(self.readings)

    @property
    def has_slid(self) -> bool:
        return abs(self.sliding.value) > _SLIDING_PENALTY * self.sliding.least


@dataclass(frozen=True)
class Meter:
    """Measures movement in one pair of photos."""

    alignment: Alignment
    cracks: CrackLines
    window: Window
    inflation: float = _USUAL_INFLATION
    """The true errors of the jumps, over those that the fit states."""

    def calibrated(self, stations: Sequence[Station]) -> "Meter":
        """With the window that suits the texture beside these stations, and the errors that it makes there."""
        meter, controls = self, self._controls(stations)
        if _poor(controls):
            coarser = replace(self, window=replace(self.window, step=self.window.step * _COARSER))
            if _found(others := coarser._controls(stations)) >= _found(controls):
                meter, controls = coarser, others
        found = [jump.shift / jump.error for jump in controls if jump and jump.error.all()]
        return replace(meter, inflation=max(spread(np.array(found)), 1)) if len(found) >= _FEWEST_CONTROLS else meter

    def _controls(self, stations: Sequence[Station]) -> list[Jump | None]:
        reach = self.window.reach
        beside = [each.moved(side * 1.2 * reach) for each in stations for side in (1, -1)]
        clear = [
            each
            for each in beside
            if self.alignment.in_both(each.centre[None], reach / 2)[0] and self.cracks.distance(each.centre) > reach / 2
        ]
        chosen = np.unique(np.linspace(0, len(clear) - 1, min(_CONTROLS, len(clear))).astype(int))
        return [measure_jump(self.alignment, self.cracks, clear[index], self.window) for index in chosen]

    def jump(self, station: Station) -> Jump | None:
        """Sides that are not found nearby are sought further away, and then in coarser texture, which bears a turn."""
        own = self.window
        windows = own, replace(own, search=_FAR_SEARCH), Window(own.half // 2, _FAR_SEARCH // 2, 2 * own.step)
        return next(filter(None, (measure_jump(self.alignment, self.cracks, station, each) for each in windows)), None)

    def movement(self, stations: Sequence[Station]) -> Movement | None:
        """Of one crack. Where a part of it clearly moved and the rest did not, of that part."""
        jumps = [jump for station in stations if (jump := self.jump(station))]
        if not jumps:
            return None
        viewpoints = Viewpoints(self.alignment)
        parallax = np.mean([viewpoints.parallax(jump.station) for jump in jumps], axis=0)
        readings = [self._reading(jump, parallax) for jump in jumps]

        def movement_of(chosen: np.ndarray) -> Movement:
            part, counted = list(compress(jumps, chosen)), list(compress(readings, chosen))
            (opening, sliding), wider = self._pooled(part, parallax), widening(self.alignment, part)
            return Movement(checked_by_widths(opening, wider), sliding, wider, readings, counted, float(parallax[0]))

        if 1 < (moving := _moving(readings)).sum() < len(jumps):
            found, rest = movement_of(moving), self._pooled(list(compress(jumps, ~moving)), parallax)
            own = found.opening, found.sliding
            if any(abs(each.value) > _PART_PENALTY * each.least for each in own) and _size(rest) < _REST * _size(own):
                return found
        return movement_of(np.ones(len(jumps), bool))

    def _reading(self, jump: Jump, parallax: np.ndarray) -> Reading:
        station, (opening, sliding) = jump.station, self._pooled([jump], parallax)
        return Reading(station.centre, station.along, station.length, opening, sliding, jump.to_later)

    def _pooled(self, jumps: Sequence[Jump], parallax: np.ndarray) -> tuple[Estimate, Estimate]:
        shifts, errors = _across_the_course(jumps), np.array([jump.error for jump in jumps])
        errors = np.hypot(errors * self.inflation, _LEAST_ERROR * self.window.step)
        # Neighbouring windows overlap, so they count as less than one each.
        lengths = np.array([jump.station.length for jump in jumps])
        overlap = np.minimum(lengths / (2 * self.window.reach), 1).mean()
        independent = 1 + (len(jumps) - 1) * overlap
        width = np.median([jump.station.width for jump in jumps])
        pooled, sizes = [], np.abs(np.median(shifts, axis=0))
        for values, own, seen_aside, other in zip(shifts.T, errors.T, parallax, sizes[::-1], strict=True):
            value, scatter, usual = _typical(values, own, lengths)
            chance = min(scatter, _MOST_SCATTER * usual) / np.sqrt(independent)
            relief = _RELIEF * usual + _RELIEF_BY_PARALLAX * seen_aside * scatter
            parts = chance, relief, _STEP * width * seen_aside, _LEAST_ERROR * self.window.step, _ASKEW * other
            pooled.append(Estimate(value, float(np.linalg.norm(parts))))
        return pooled[0], pooled[1]


def _size(movement: tuple[Estimate, Estimate]) -> float:
    return float(np.hypot(movement[0].value, movement[1].value))


def _moving(readings: Sequence[Reading]) -> np.ndarray:
    """Which share in the greatest movement. That is taken from three neighbours, since a single one may be wrong."""
    sizes = np.array([_size((each.opening, each.sliding)) for each in readings])
    greatest = scipy.ndimage.median_filter(sizes, 3, mode="mirror").max()
    return sizes > np.clip([each.opening.least for each in readings], *np.multiply(_STILL, greatest))


def _across_the_course(jumps: Sequence[Jump]) -> np.ndarray:
    """Opening and sliding by the crack's general course, as a tell-tale would show them, and not by each bend."""
    along, centres = (
        np.array([getattr(jump.station, name) for jump in jumps]) @ (1, 1j) for name in ("along", "centre")
    )
    turns = along / along[:, None]
    turns *= np.sign(turns.real)
    course = (turns * ((turns.real > _CORNER) & (np.abs(centres - centres[:, None]) < _COURSE))).sum(axis=1)
    shifts = np.array([jump.shift for jump in jumps]) @ (1, 1j) * np.exp(-1j * np.angle(course))
    return np.column_stack([shifts.real, shifts.imag])


def _typical(values: np.ndarray, errors: np.ndarray, lengths: np.ndarray) -> tuple[float, float, float]:
    """Their mean without outliers, their scatter about it, and the usual error of one."""
    value, usual = float(np.quantile(values, 0.5, weights=lengths, method="inverted_cdf")), float(np.median(errors))
    scatter = max(spread(values - value), usual)
    variances = errors**2 + scatter**2 - usual**2 / 2
    for _ in range(3):
        weights = (1 - (values - value) ** 2 / variances / _OUTLIER**2).clip(min=0) ** 2 / variances * lengths
        value = float(np.average(values, weights=weights))
    return value, scatter, usual


def _found(controls: Sequence[Jump | None]) -> int:
    return sum(jump is not None for jump in controls)


def _poor(controls: Sequence[Jump | None]) -> bool:
    correlations = [jump.correlation for jump in controls if jump]
    return bool(controls) and (
        len(correlations) < _GOOD_SHARE * len(controls) or bool(np.median(correlations) < _GOOD_CORRELATION)
    )
