"""Lines that were built, not broken. They can be as ragged as any crack, but keep their course for longer than a
network sees."""

import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.cross_sections import chunks, normals_of
from crackgauge.photo.sampling import Grey, sample
from crackgauge.trace.lines import Lines

_BESIDE = np.array([-3, -2, -1, 1, 2, 3], np.float32)
_TAPS = np.linspace(0, 1, 9)
_MOST_SEEDS = 40
_BLACK_LEVEL = 10  # keeps the noise of dark places from counting as contrast


def along_a_border(grey: Grey, lines: Lines, widths: np.ndarray) -> np.ndarray:
    """For each point, from 0 to 1: whether it lies on a straight line between two different surfaces.

    The stretch before it, around it or after it may show that, since a frame has corners.
    """
    width = lines.per_line(widths, 0.5)[lines.owner]
    strides = normals_of(lines) * tuning.BORDER_SIDES.of(width)[:, None]
    levels = np.vstack([sample(grey, lines.points[part], strides[part], _BESIDE) for part in chunks(len(width))])
    left, right = (np.median(side, axis=1) + _BLACK_LEVEL for side in np.split(levels, 2, axis=1))
    contrast, (first, last) = np.log(left / right), lines.bounds
    span = np.minimum(tuning.BORDER_LENGTH.of(width) / lines.spacing, last - first)
    surest, chords = np.zeros(len(width)), np.ones(len(width), complex)
    for before in (0, 0.5, 1):
        start = (np.arange(len(width)) - before * span).clip(first, last - span)
        taps = np.rint(start[:, None] + span[:, None] * _TAPS).astype(int)
        places = lines.points[taps] @ (1, 1j)
        chord = places[:, -1] - places[:, 0] + 1e-9
        bend = np.abs(((places - places[:, :1]) / chord[:, None]).imag).max(axis=1)
        sure = tuning.BORDER_CONTRAST.of(np.abs(np.median(contrast[taps], axis=1))) * tuning.BORDER_BEND.of(bend)
        sure *= tuning.BORDER_SEEN.of(np.abs(chord) / tuning.BORDER_LENGTH.of(width))
        sure *= tuning.BORDER_WIDTH.of(lines.per_line(widths, 0.75))[lines.owner]
        surest, chords = np.maximum(surest, sure), np.where(sure > surest, chord, chords)
    differs = np.abs(lines.running(contrast, tuning.BORDER_LENGTH.pixels / 4)) > tuning.BORDER_CONTRAST.start
    return np.maximum(surest, differs * _continued(lines.points @ (1, 1j), widths, surest, chords))


def _continued(places: np.ndarray, widths: np.ndarray, surest: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """A border goes on where holes and forks cut it into lines too short to show that. Places are complex numbers."""
    continued, seeds = np.zeros(len(places)), np.flatnonzero(surest > 0.5)
    for seed in seeds[:: len(seeds) // _MOST_SEEDS + 1]:
        length = abs(chords[seed])
        offsets = (places - places[seed]) * length / chords[seed]
        ahead = np.abs(offsets.real)
        within = tuning.BORDER_SIDES.of(np.maximum(widths, widths[seed])) + tuning.BORDER_BEND.end * ahead
        in_line = (ahead < tuning.BORDER_REACH * length) & (np.abs(offsets.imag) < within)
        continued = np.maximum(continued, surest[seed] * in_line)
    return continued


def like_formwork(lines: Lines, widths: np.ndarray) -> np.ndarray:
    """For each crack, from 0 to 1: whether it is long, faint and straight as a whole, as the seam of two boards is."""
    crack = lines.crack[lines.owner]
    count, places = np.bincount(crack), lines.points @ (1, 1j)

    def mean(values: np.ndarray) -> np.ndarray:
        return (np.bincount(crack, values.real) + 1j * np.bincount(crack, values.imag)) / count

    offsets = places - mean(places)[crack]
    spread, along = mean(np.abs(offsets) ** 2).real, np.abs(mean(offsets**2))
    breadth = np.sqrt((spread - along).clip(min=0) / (spread + along + 1e-9))
    long = (np.bincount(crack, lines.steps) / tuning.FORMWORK_LENGTH).clip(max=1)
    return tuning.FORMWORK_BREADTH.of(breadth) * tuning.FORMWORK_WIDTH.of(mean(widths).real) * long
