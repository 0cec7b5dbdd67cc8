"""A stretch of crack in pixels, and cutting gauged lines into such segments at their sharp turns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, GetPydanticSchema
from pydantic_core import core_schema

from crackgauge.gauge import tuning
from crackgauge.gauge.widths import Gauged
from crackgauge.results import Point, SeenIn, Segment
from crackgauge.trace.lines import Lines


def _point_array(points: Sequence[Point]) -> np.ndarray:
    """Three times as quick as `np.array`."""
    return np.fromiter(chain.from_iterable(points), float, 2 * len(points)).reshape(-1, 2)


def _stored_as(kind: Any, to_array: Any) -> GetPydanticSchema:
    as_list = core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist)
    return GetPydanticSchema(
        lambda _, handler: core_schema.no_info_after_validator_function(
            to_array, handler(Annotated[kind, Field(min_length=2)]), serialization=as_list
        )
    )


@dataclass(frozen=True, eq=False)
class PixelSegment:
    points: Annotated[np.ndarray, _stored_as(list[Point], _point_array)]
    widths_px: Annotated[np.ndarray, _stored_as(list[float], np.array)]
    doubt_px: float | None
    """None where the widths were not gauged in the photo, and so have no known error."""
    scatter_px: float | None = None
    seen_in: SeenIn | None = None

    @classmethod
    def rounded(cls, points: np.ndarray, widths: np.ndarray, *errors: float | None) -> Self:
        """As it is stored, so that the record gives the same sizes again."""
        doubt, scatter = (None if error is None else round(float(error), 3) for error in errors)
        return cls(points.round(2), widths.astype(float).round(3), doubt, scatter)

    @classmethod
    def of(cls, segment: Segment) -> Self:
        points, widths = _point_array(segment.points), np.array(segment.widths_px)
        return cls(points, widths, segment.doubt_px, segment.scatter_px, segment.seen_in)

    def part(self, index: slice | np.ndarray) -> Self:
        return replace(self, points=self.points[index], widths_px=self.widths_px[index])


def cut_segments(gauged: Gauged) -> dict[int, list[PixelSegment]]:
    """The segments of each crack, by its number in the lines. Neighbouring segments share a point."""
    lines, cracks = gauged.lines, dict[int, list[PixelSegment]]()
    if not len(lines):
        return cracks
    turns, counted = _sharp_turns(lines), ~np.isnan(gauged.deviation)
    squares = np.nan_to_num(gauged.deviation) ** 2
    for crack, (first, last), (low, high) in zip(
        lines.crack.tolist(), lines.ends, np.searchsorted(turns, lines.ends), strict=True
    ):
        for start, end in pairwise([first, *turns[low:high], last]):
            part = slice(start, end + 1)
            scatter = (squares[part].sum() / count) ** 0.5 if (count := counted[part].sum()) else None
            segment = PixelSegment.rounded(lines.points[part], gauged.widths[part], gauged.doubt[part].mean(), scatter)
            cracks.setdefault(crack, []).append(segment)
    return cracks


def _sharp_turns(lines: Lines) -> np.ndarray:
    arm = tuning.TURN_ARM.of(lines.radius)
    before, after = lines.points[lines.neighbours(lines.offsets(arm, 2))].transpose(1, 0, 2)
    incoming, outgoing = (lines.points - before) @ (1, 1j), (after - lines.points) @ (1, 1j)
    angle = np.abs(np.angle(outgoing * incoming.conj())) * (lines.to_ends.min(axis=1) > arm)
    sharp = np.flatnonzero(angle > tuning.SHARP_TURN)
    # One turn for each bend: its sharpest point.
    apart = np.diff(sharp) * lines.spacing[sharp[1:]] > arm[sharp[1:]] / 2
    bends = np.split(sharp, np.flatnonzero(apart) + 1)
    return np.array([bend[angle[bend].argmax()] for bend in bends if len(bend)], int)
