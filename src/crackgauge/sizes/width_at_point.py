"""One place on a crack: its width there, and the grey levels that it was read from."""

from dataclasses import dataclass

import numpy as np

from crackgauge.gauge.profiles import OFFSETS, step_for
from crackgauge.photo.sampling import Grey, sample
from crackgauge.results import Crack, Interval, Point, Scale
from crackgauge.scale.mapping import Mapping, along_and_across
from crackgauge.sizes.sizing import in_pixels, width_interval


@dataclass(frozen=True)
class WidthAtPoint:
    width: float
    interval: Interval | None
    width_px: float
    edges: np.ndarray
    """The two points between which the width lies."""
    offsets_px: np.ndarray
    levels: np.ndarray


def width_at_point(grey: Grey, crack: Crack, scale: Scale | None, near: Point) -> WidthAtPoint:
    """At the crack's point that is nearest to `near`."""
    segment = min(crack.segments, key=lambda each: np.hypot(*(in_pixels(each).points - near).T).min())
    points, mapping = in_pixels(segment).points, Mapping(scale)
    index = int(np.hypot(*(points - near).T).argmin())
    width_px, across = segment.widths_px[index], along_and_across(mapping.homography, points)[1][index]
    normal, step = normal_at(points, index), step_for(np.array(width_px + 2))
    beside = points[max(index - 1, 0) : index + 2]  # the gauge averages these three
    levels = sample(grey, beside, np.tile(normal * step, (len(beside), 1)), OFFSETS).mean(axis=0)
    unsure, width = mapping.uncertainty(points[[index]])[0], float(width_px * across)
    interval = width_interval(width, width_px, segment.doubt_px, across, unsure)
    return WidthAtPoint(
        width, interval, width_px, points[index] + np.outer((-0.5, 0.5), normal * width_px), OFFSETS * step, levels
    )


def normal_at(points: np.ndarray, index: int) -> np.ndarray:
    along = points[min(index + 3, len(points) - 1)] - points[max(index - 3, 0)]
    return along[::-1] * (1, -1) / max(np.hypot(*along), 1e-9)
