"""A quick look across each line, which decides how the gauge reads it."""

from dataclasses import dataclass

import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.cross_sections import evened, first_step, profiles_of
from crackgauge.gauge.profiles import OFFSETS, find_dips
from crackgauge.photo.sampling import Grey
from crackgauge.trace.lines import Lines


@dataclass(frozen=True)
class Appearance:
    """For each line."""

    coarseness: np.ndarray
    """How many times wider than its mask it must be looked at."""
    bright: np.ndarray
    filled: np.ndarray
    """It holds stones or dirt, and is read as the dark band that they make together."""


def appearance_of(grey: Grey, lines: Lines, drawn: bool) -> Appearance:
    sparse = lines.resampled(np.full(len(lines.points), tuning.APPEARANCE_SPACING))
    coarseness, bright = _size_and_sign(grey, lines, sparse, drawn)
    filled = _is_filled(grey, sparse) & ~bright
    return Appearance(np.where(filled, np.maximum(coarseness, tuning.FILLED_COARSENESS), coarseness), bright, filled)


def _is_filled(grey: Grey, sparse: Lines) -> np.ndarray:
    """In a stony surface, a dark band much wider than its darkest gap, and with more darkness than that can explain.

    On smooth concrete, such a band is a stain.
    """
    step = tuning.FILLED_COARSENESS * first_step(sparse)
    wide = profiles_of(grey, sparse, step)
    sides = wide[:, : tuning.SURFACE_FAR], wide[:, -tuning.SURFACE_FAR :]
    rough = (
        sparse.per_line(np.minimum(*(side.std(axis=1) / (side.mean(axis=1) + 1) for side in sides)), 0.5) > tuning.ROUGH
    )
    if not rough.any():
        return rough
    slack = tuning.FIRST_SLACK.of(sparse.radius)
    band = find_dips(evened(wide, sparse, np.ones(len(step), bool)), step, slack, tuning.SURFACE_FAR)
    gap = find_dips(profiles_of(grey, sparse, first_step(sparse)), first_step(sparse), slack, tuning.SURFACE_FAR)
    wider = (band.depth > tuning.FILLED_DEPTH) & (band.span > tuning.FILLED_SPAN.of(gap.span))
    wider &= band.area > tuning.FILLED_AREA * gap.area
    return rough & (np.bincount(sparse.owner, wider) > tuning.FILLED_SHARE * sparse.counts)


def _size_and_sign(grey: Grey, lines: Lines, sparse: Lines, drawn: bool) -> tuple[np.ndarray, np.ndarray]:
    """For each line, how many times wider than its mask it must be looked at, and whether it is a bright crack."""
    step = first_step(sparse)
    factors = 2.0 ** np.arange(np.ceil(np.log2(tuning.WIDEST_STEP / tuning.FINEST_FIRST_STEP)) + 1 if drawn else 1)
    contrasts = np.zeros((len(factors), 2, len(lines)))
    for level, factor in enumerate(factors):
        steps = np.maximum(np.minimum(step * factor, tuning.WIDEST_STEP), step)
        profiles = profiles_of(grey, sparse, steps)
        sides = np.median([profiles[:, : tuning.SURFACE_FAR], profiles[:, -tuning.SURFACE_FAR :]], axis=2)
        on_line = profiles[:, OFFSETS == 0]
        middle = np.where(
            np.abs(OFFSETS) * steps[:, None] <= tuning.FIRST_SLACK.of(sparse.radius)[:, None], profiles, on_line
        )
        contrasts[level, 0] = sparse.per_line(sides.min(axis=0) - middle.min(axis=1), 0.5)
        contrasts[level, 1] = sparse.per_line(middle.max(axis=1) - sides.max(axis=0), 0.5) / tuning.BRIGHT_MARGIN
        if level:
            # A wider look must find a clear band, much longer than wide, with the line near its middle. Otherwise it
            # has found a beam or a shadow that a faint crack happens to lie on.
            alike = np.abs(profiles - on_line) < np.abs(sides.mean(axis=0)[:, None] - on_line) / 2
            span = alike.sum(axis=1).clip(min=1)
            off_centre = sparse.per_line(np.abs(alike @ OFFSETS) / span**2, 0.5)
            slender = np.bincount(lines.crack, lines.lengths)[lines.crack] > tuning.SHORTEST_BAND * sparse.per_line(
                span * steps, 0.5
            )
            clear = contrasts[level].max(axis=0) > tuning.CLEAR_CONTRAST * sparse.per_line(sides.min(axis=0), 0.5)
            contrasts[level] *= slender & clear & (off_centre < tuning.OFF_CENTRE)
    strongest = contrasts.max(axis=1)
    level = (strongest >= tuning.CLEAR_CONTRAST * strongest.max(axis=0)).argmax(axis=0)
    return factors[level], contrasts[level, :, np.arange(len(lines))].argmax(axis=1).astype(bool)
