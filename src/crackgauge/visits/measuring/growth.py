"""Which stretches of a crack in the later photo are new."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import scipy

from crackgauge.gauge.cracks import PixelCrack, runs
from crackgauge.gauge.segments import PixelSegment
from crackgauge.scale.mapping import stretches
from crackgauge.sizes.numbering import BESIDE
from crackgauge.visits.measuring.finding import total_length
from crackgauge.visits.measuring.movement import Meter
from crackgauge.visits.measuring.presence import Earlier, presence

LEAST_GROWTH = 36  # samples; shorter stretches come and go with the light
_SURE_SHARE = 0.4  # of a new stretch; the rest may be only probably new
_GAP = 24  # samples of doubt that do not end a new stretch, between longer pieces of it
_DETOUR = 12  # points; for so short a way, two tracings of one crack may part
_ALONGSIDE = 20
"""Pixels. A stretch that never gets further from an old crack is that one, traced otherwise, as under a tell-tale."""
_TIP = 70  # pixels by which a detection may run on past a crack's tip
_APART, _OWN_CRACK = 40, 150  # pixels; a new stretch that is so far from the old crack, and so long, is one by itself
_LEAST_MISSED = 150  # points
_OVERLAP = 30  # points by which a new stretch is also sought within what was detected before


@dataclass(frozen=True)
class LaterLine:
    line: PixelSegment
    """In the earlier photo's pixels, to about one of them."""
    in_later: np.ndarray
    """Its exact points in the later photo."""


@dataclass(frozen=True)
class Growth:
    new_lines: list[PixelSegment]
    other_lines: list[PixelSegment]
    missed_lines: list[PixelSegment]
    """Those of the other lines that are long, and were not detected in the earlier photo."""
    old_length: float
    """Of the stretches that were read in the earlier photo, and that it shows."""

    def split_off(self, owners: Sequence[PixelCrack]) -> tuple[list[list[PixelSegment]], "Growth"]:
        """New cracks of their own, which the later detection joined to old ones across a gap; and what is left."""
        parts = [PixelCrack([*self.missed_lines, *(line for crack in owners for line in crack.segments)])]
        parts += [PixelCrack([line]) for line in self.new_lines]
        touching = [[one.tree.query(other.points)[0].min() < _APART for other in parts] for one in parts]
        old, *groups = scipy.sparse.csgraph.connected_components(np.array(touching), directed=False)[1].tolist()
        pieces = {
            each: [line for line, own in zip(self.new_lines, groups, strict=True) if own == each] for each in groups
        }
        apart = [lines for each, lines in pieces.items() if each != old and total_length(lines) > _OWN_CRACK]
        kept = [line for line in self.new_lines if not any(line in lines for lines in apart)]
        return apart, replace(self, new_lines=kept)


def growth_of(meter: Meter, lines: Sequence[LaterLine], known: Sequence[PixelCrack]) -> Growth:
    """`known` are the cracks nearby that were detected in the earlier photo. Only their tips are doubted."""
    new_lines, other_lines, missed_lines, old_length = [], [], [], 0.0
    tips = [place for crack in known for place, count in crack.ends.items() if count == 1]
    for later in lines:
        line = later.line
        gaps = np.min(
            [np.full(len(line.points), np.inf), *(each.gaps(line.points, line.widths_px)[0] for each in known)], axis=0
        )
        added = scipy.ndimage.binary_opening(gaps >= BESIDE, np.ones(_DETOUR, bool))
        at_tip = scipy.spatial.KDTree(np.reshape(tips, (-1, 2))).query(line.points)[0] < _TIP
        shown, lengths = np.full(len(added), Earlier.TOO_LITTLE), stretches(line.points)
        for run in runs(scipy.ndimage.binary_dilation(added | at_tip, iterations=_OVERLAP)):
            shown[run] = presence(meter, line.part(run), later.in_later[run])
        is_new = _whole_before(shown, lengths / meter.window.step)
        for run in runs(is_new):
            is_new[run] = (at_tip[run] | (gaps[run] > _ALONGSIDE)).any()
        new_lines += _parts(line, is_new, 2)
        other_lines += _parts(line, ~is_new, 2)
        missed_lines += _parts(line, added & ~is_new, _LEAST_MISSED)
        old_length += float(lengths @ (shown == Earlier.CRACK))
    return Growth(new_lines, other_lines, missed_lines, old_length)


def _parts(line: PixelSegment, flags: np.ndarray, fewest_points: int) -> list[PixelSegment]:
    return [line.part(run) for run in runs(flags) if run.stop - run.start >= fewest_points]


def _whole_before(shown: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Flags the long runs of points at which there was no crack, across short doubts."""
    whole = shown <= Earlier.PROBABLY_NONE
    for one, other in pairwise(runs(whole)):
        shortest = min(lengths[one].sum(), lengths[other].sum(), _GAP)
        whole[one.stop : other.start] = lengths[one.stop : other.start].sum() < shortest
    for run in runs(whole):
        whole[run] = lengths[run].sum() >= LEAST_GROWTH and np.mean(shown[run] == Earlier.NO_CRACK) > _SURE_SHARE
    return whole
