"""Which stretches of a crack in the later photo are new."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from crackgauge.gauge.cracks import runs
from crackgauge.gauge.segments import PixelSegment
from crackgauge.scale.mapping import stretches
from crackgauge.visits.movement import Meter
from crackgauge.visits.presence import Earlier, presence

LEAST_GROWTH = 36  # samples; shorter stretches come and go with the light
_SURE_SHARE = 0.4  # of a new stretch; the rest may be only probably new
_GAP = 24  # samples of doubt that do not end a new stretch
_DETOUR = 12  # points; for so short a way, two tracings of one crack may part
_OVERLAP = 30  # points by which a new stretch is also sought within what was detected before


@dataclass(frozen=True)
class LaterLine:
    line: PixelSegment
    """In the earlier photo's pixels, to about one of them."""
    in_later: np.ndarray
    """Its exact points in the later photo."""

    def part(self, run: slice) -> Self:
        return type(self)(self.line.part(run), self.in_later[run])


@dataclass(frozen=True)
class Growth:
    new_lines: list[PixelSegment]
    other_lines: list[PixelSegment]
    old_length: float
    """Of the stretches that the earlier photo shows, though they were not detected in it."""


def growth_of(meter: Meter, lines: Sequence[LaterLine], known: np.ndarray) -> Growth:
    """`known` says for each point of the lines whether it was detected in the earlier photo too."""
    new_lines, other_lines, old_length = list[PixelSegment](), list[PixelSegment](), 0.0
    for later, own in zip(lines, np.split(known, np.cumsum([len(each.in_later) for each in lines])[:-1]), strict=True):
        shown, lengths = np.full(len(own), Earlier.TOO_LITTLE), stretches(later.line.points)
        added = scipy.ndimage.binary_opening(~own, np.ones(_DETOUR, bool))
        for run in runs(scipy.ndimage.binary_dilation(added, iterations=_OVERLAP)):
            shown[run] = presence(meter, later.line.part(run), later.in_later[run])
        is_new = _whole_before(shown, lengths / meter.window.step)
        new_lines += map(later.line.part, runs(is_new))
        other_lines += (later.line.part(run) for run in runs(~is_new) if run.stop - run.start > 1)
        old_length += float(lengths @ (shown == Earlier.CRACK))
    return Growth(new_lines, other_lines, old_length)


def _whole_before(shown: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Flags the long runs of points at which there was no crack, across short doubts."""
    whole = shown <= Earlier.PROBABLY_NONE
    for gap in runs(~whole):
        whole[gap] = gap.start > 0 and gap.stop < len(whole) and lengths[gap].sum() < _GAP
    for run in runs(whole):
        whole[run] = lengths[run].sum() >= LEAST_GROWTH and np.mean(shown[run] == Earlier.NO_CRACK) > _SURE_SHARE
    return whole
