"""What the charts of widths show: a crack's width along its main line, and length by width."""

import math
from dataclasses import dataclass

import numpy as np

from crackgauge.results import Crack, Inspection, Scale, Segment
from crackgauge.scale.mapping import Mapping, along_and_across
from crackgauge.sizes.display import Display, round_down
from crackgauge.sizes.stretches import Stretches

_MEETING_PX = 3


@dataclass(frozen=True)
class WidthAlongCrack:
    """In the inspection's unit."""

    distances: list[float]
    widths: list[float]


def width_along(crack: Crack, scale: Scale | None, most_points: int = 120) -> WidthAlongCrack:
    """Through the widest segment, taking the widest way on at each fork. Thinning it out keeps each peak."""
    widest = crack.widest_segment()
    unused = [segment for segment in crack.segments if segment is not widest]
    before = [(segment, -direction) for segment, direction in reversed(_onward(widest, -1, unused))]
    homography, lengths, widths = Mapping(scale).homography, [], []
    for segment, direction in [*before, (widest, 1), *_onward(widest, 1, unused)]:
        along, across = along_and_across(homography, np.array(segment.points))
        lengths.append(along[::direction])
        widths.append((across * segment.widths_px)[::direction])
    distances = np.cumsum(np.concatenate(lengths))
    starts = np.unique(np.linspace(0, len(distances) - 1, most_points).astype(int))
    return WidthAlongCrack(distances[starts].tolist(), np.maximum.reduceat(np.concatenate(widths), starts).tolist())


def length_by_width(result: Inspection, show: Display) -> dict[float, float]:
    """The classes' limits go 1, 2, 5, 10 in the unit that is shown."""
    if not result.cracks:
        return {}
    stretches = Stretches.of(result)
    floors = round_down((stretches.widths[:, 0] * show.factor).clip(min=10**-show.decimals))
    return {float(floor): float(stretches.lengths[floors == floor].sum()) for floor in np.unique(floors)}


def _onward(segment: Segment, direction: int, unused: list[Segment]) -> list[tuple[Segment, int]]:
    """The segments that follow, each with the direction in which it is walked. They are taken out of `unused`."""
    walked: list[tuple[Segment, int]] = []
    while True:
        end = segment.points[-1 if direction > 0 else 0]
        ways = [
            (other.mean_width, index, way)
            for index, other in enumerate(unused)
            for way, start in ((1, other.points[0]), (-1, other.points[-1]))
            if math.dist(end, start) < _MEETING_PX + segment.widths_px[-1 if direction > 0 else 0]
        ]
        if not ways:
            return walked
        _, index, direction = max(ways)
        segment = unused.pop(index)
        walked.append((segment, direction))
