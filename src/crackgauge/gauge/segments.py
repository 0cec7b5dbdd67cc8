"""Cutting gauged lines into segments at their sharp turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np

from crackgauge.gauge.fitting import Gauged
from crackgauge.trace.lines import Lines

SHARP_TURN = np.radians(60)
ARM = 24
"""A turn is the angle between the chords of this length, plus two widths, before and after a point."""


@dataclass(frozen=True)
class PixelSegment:
    points: np.ndarray
    widths: np.ndarray
    doubt: np.ndarray | None
    """None where the widths were not gauged in the photo, and so have no known error."""

    @classmethod
    def stored(cls, points: Sequence[tuple[float, float]], widths: Sequence[float], doubt: float | None) -> Self:
        flat = np.fromiter(chain.from_iterable(points), float, 2 * len(points))
        return cls(flat.reshape(-1, 2), np.array(widths), None if doubt is None else np.full(len(points), doubt))

    def part(self, index: slice | np.ndarray) -> Self:
        return type(self)(self.points[index], self.widths[index], None if self.doubt is None else self.doubt[index])


def cut_segments(gauged: Gauged) -> list[list[PixelSegment]]:
    """The segments of each crack. Neighbouring segments share a point."""
    lines, cracks = gauged.lines, dict[int, list[PixelSegment]]()
    if not len(lines):
        return []
    turns = _sharp_turns(lines)
    for crack, (first, last), (low, high) in zip(
        lines.crack, lines.ends, np.searchsorted(turns, lines.ends), strict=True
    ):
        for start, end in pairwise([first, *turns[low:high], last]):
            part = slice(start, end + 1)
            cracks.setdefault(crack, []).append(
                PixelSegment(lines.points[part], gauged.widths[part], gauged.doubt[part])
            )
    return list(cracks.values())


def _sharp_turns(lines: Lines) -> np.ndarray:
    arm = ARM + 4 * lines.radius
    before, after = lines.points[lines.neighbours(lines.offsets(arm, 2))].transpose(1, 0, 2)
    incoming, outgoing = (lines.points - before) @ (1, 1j), (after - lines.points) @ (1, 1j)
    angle = np.abs(np.angle(outgoing * incoming.conj())) * (lines.to_ends.min(axis=1) > arm)
    sharp = np.flatnonzero(angle > SHARP_TURN)
    # One turn for each bend: its sharpest point.
    apart = np.diff(sharp) * lines.spacing[sharp[1:]] > arm[sharp[1:]] / 2
    bends = np.split(sharp, np.flatnonzero(apart) + 1)
    return np.array([bend[angle[bend].argmax()] for bend in bends if len(bend)], int)
