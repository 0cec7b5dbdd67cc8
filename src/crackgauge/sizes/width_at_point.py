"""One place on a crack: its width there, and the grey levels that it was read from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crackgauge.gauge.profiles import OFFSETS, step_for
from crackgauge.gauge.segments import PixelSegment
from crackgauge.photo.sampling import Grey, sample
from crackgauge.results import Crack, Interval, Point, Scale
from crackgauge.scale.mapping import Mapping, along_and_across
from crackgauge.sizes.sizing import width_interval


@dataclass(frozen=True)
class WidthAtPoint:
    width: float
    interval: Interval | None
    width_px: float
    gap_px: float
    """From the crack's edge to the point that was asked for."""
    beside: np.ndarray
    """The place on the centre line with its two neighbours, whose profiles the gauge averages."""
    edges: np.ndarray
    """The two points between which the width lies."""
    normal: np.ndarray

    def profile(self, grey: Grey) -> tuple[np.ndarray, np.ndarray]:
        """Offsets across the crack in pixels, and the grey level at each."""
        step = step_for(np.array(self.width_px + 2))
        strides = np.tile(self.normal * step, (len(self.beside), 1))
        return OFFSETS * step, sample(grey, self.beside, strides, OFFSETS).mean(axis=0)


def nearest_width(cracks: Sequence[Crack], scale: Scale | None, near: Point) -> WidthAtPoint | None:
    """At the point of these cracks that is nearest to `near`."""
    segments = [PixelSegment.of(segment) for crack in cracks for segment in crack.segments]
    if not segments:
        return None
    segment = min(segments, key=lambda each: np.hypot(*(each.points - near).T).min())
    points, mapping, distances = segment.points, Mapping(scale), np.hypot(*(segment.points - near).T)
    index = int(distances.argmin())
    width_px, across = float(segment.widths_px[index]), along_and_across(mapping.homography, points)[1][index]
    width, normal = float(width_px * across), normal_at(points, index)
    return WidthAtPoint(
        width,
        width_interval(width, width_px, segment.doubt_px, across, mapping.uncertainty(points[[index]])[0]),
        width_px,
        float(distances[index] - width_px / 2),
        points[max(index - 1, 0) : index + 2],
        points[index] + np.outer((-0.5, 0.5), normal * width_px),
        normal,
    )


def normal_at(points: np.ndarray, index: int) -> np.ndarray:
    along = points[min(index + 3, len(points) - 1)] - points[max(index - 3, 0)]
    return along[::-1] * (1, -1) / max(np.hypot(*along), 1e-9)
