"""A quick look across each line, which decides how the gauge reads it."""

from dataclasses import dataclass

import numpy as np

from crackgauge.gauge.cross_sections import SURFACE_FAR, evened, first_step, profiles_of
from crackgauge.gauge.profiles import OFFSETS, find_dips
from crackgauge.photo.sampling import Grey
from crackgauge.trace.lines import Lines

WIDEST_STEP = 16
"""Profiles with this step hold a crack 500 px wide."""
BRIGHT_MARGIN = 1.8
"""A crack counts as bright only where that contrast is this many times the dark one; a lip in the sun is not it."""
ROUGH = 0.07
"""A surface whose grey levels vary by this share shows its stones."""
FILLED_COARSENESS = 1.8


@dataclass(frozen=True)
class Appearance:
    """For each line."""

    coarseness: np.ndarray
    """How many times wider than its mask it must be looked at."""
    bright: np.ndarray
    filled: np.ndarray
    """It holds stones or dirt, and is read as the dark band that they make together."""


def appearance_of(grey: Grey, lines: Lines, drawn: bool) -> Appearance:
    sparse = lines.resampled(np.full(len(lines.points), 8.0))
    coarseness, bright = _size_and_sign(grey, lines, sparse, drawn)
    filled = _is_filled(grey, sparse) & ~bright
    return Appearance(np.where(filled, np.maximum(coarseness, FILLED_COARSENESS), coarseness), bright, filled)


def _is_filled(grey: Grey, sparse: Lines) -> np.ndarray:
    """In a stony surface, a dark band much wider than its darkest gap, and with more darkness than that can explain.

    On smooth concrete, such a band is a stain.
    """
    step = FILLED_COARSENESS * first_step(sparse)
    wide = profiles_of(grey, sparse, step)
    sides = wide[:, :SURFACE_FAR], wide[:, -SURFACE_FAR:]
    rough = sparse.per_line(np.minimum(*(side.std(axis=1) / (side.mean(axis=1) + 1) for side in sides)), 0.5) > ROUGH
    if not rough.any():
        return rough
    slack = sparse.radius + 2
    band = find_dips(evened(wide, sparse, np.ones(len(step), bool)), step, slack, SURFACE_FAR)
    gap = find_dips(profiles_of(grey, sparse, first_step(sparse)), first_step(sparse), slack, SURFACE_FAR)
    wider = (band.depth > 0.15) & (band.span > 1.5 * gap.span + 4) & (band.area > 1.5 * gap.area)
    return rough & (np.bincount(sparse.owner, wider) > 0.25 * sparse.counts)


def _size_and_sign(grey: Grey, lines: Lines, sparse: Lines, drawn: bool) -> tuple[np.ndarray, np.ndarray]:
    """For each line, how many times wider than its mask it must be looked at, and whether it is a bright crack."""
    step = first_step(sparse)
    factors = 2.0 ** np.arange(np.ceil(np.log2(WIDEST_STEP / 0.75)) + 1 if drawn else 1)
    contrasts = np.zeros((len(factors), 2, len(lines)))
    for level, factor in enumerate(factors):
        steps = np.maximum(np.minimum(step * factor, WIDEST_STEP), step)
        profiles = profiles_of(grey, sparse, steps)
        sides = np.median([profiles[:, :SURFACE_FAR], profiles[:, -SURFACE_FAR:]], axis=2)
        on_line = profiles[:, OFFSETS == 0]
        middle = np.where(np.abs(OFFSETS) * steps[:, None] <= sparse.radius[:, None] + 2, profiles, on_line)
        contrasts[level, 0] = sparse.per_line(sides.min(axis=0) - middle.min(axis=1), 0.5)
        contrasts[level, 1] = sparse.per_line(middle.max(axis=1) - sides.max(axis=0), 0.5) / BRIGHT_MARGIN
        if level:
            # A wider look must find a clear band, much longer than wide, with the line near its middle. Otherwise it
            # has found a beam or a shadow that a faint crack happens to lie on.
            alike = np.abs(profiles - on_line) < np.abs(sides.mean(axis=0)[:, None] - on_line) / 2
            span = alike.sum(axis=1).clip(min=1)
            off_centre = sparse.per_line(np.abs(alike @ OFFSETS) / span**2, 0.5)
            slender = np.bincount(lines.crack, lines.lengths)[lines.crack] > 2 * sparse.per_line(span * steps, 0.5)
            clear = contrasts[level].max(axis=0) > 0.25 * sparse.per_line(sides.min(axis=0), 0.5)
            contrasts[level] *= slender & clear & (off_centre < 0.3)
    strongest = contrasts.max(axis=1)
    level = (strongest >= 0.25 * strongest.max(axis=0)).argmax(axis=0)
    return factors[level], contrasts[level, :, np.arange(len(lines))].argmax(axis=1).astype(bool)
