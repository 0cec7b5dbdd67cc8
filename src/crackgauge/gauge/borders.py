"""The gap beside a frame can be as ragged as any crack. But it keeps its course, and parts two different surfaces."""

import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.cross_sections import chunks, normals_of
from crackgauge.photo.sampling import Grey, sample
from crackgauge.trace.lines import Lines

_BESIDE = np.array([-3, -2, -1, 1, 2, 3], np.float32)
_TAPS = np.linspace(0, 1, 9)
_BLACK_LEVEL = 10  # keeps the noise of dark places from counting as contrast


def along_a_border(grey: Grey, lines: Lines, widths: np.ndarray) -> np.ndarray:
    """For each point, from 0 to 1. The stretch before it, around it or after it may show it, as a frame has corners."""
    width = lines.per_line(widths, 0.5)[lines.owner]
    strides = normals_of(lines) * tuning.BORDER_SIDES.of(width)[:, None]
    levels = np.vstack([sample(grey, lines.points[part], strides[part], _BESIDE) for part in chunks(len(width))])
    left, right = (np.median(side, axis=1) + _BLACK_LEVEL for side in np.split(levels, 2, axis=1))
    contrast, (first, last) = np.log(left / right), lines.bounds
    span = np.minimum(tuning.BORDER_LENGTH.of(width) / lines.spacing, last - first)
    surest = np.zeros(len(width))
    for before in (0, 0.5, 1):
        start = (np.arange(len(width)) - before * span).clip(first, last - span)
        taps = np.rint(start[:, None] + span[:, None] * _TAPS).astype(int)
        places = lines.points[taps] @ (1, 1j)
        chord = places[:, -1:] - places[:, :1] + 1e-9
        bend = np.abs(((places - places[:, :1]) / chord).imag).max(axis=1)
        differs = tuning.BORDER_CONTRAST.of(np.abs(np.median(contrast[taps], axis=1)))
        long_enough = (np.abs(chord[:, 0]) / tuning.BORDER_LENGTH.of(width) * 2).clip(max=1)
        surest = np.maximum(surest, differs * tuning.BORDER_BEND.of(bend) * long_enough)
    return surest
