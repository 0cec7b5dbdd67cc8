"""From what a person points at to an edit."""

from collections.abc import Sequence

import numpy as np

from crackgauge.corrections.edits import Draw, Reject, SetScale
from crackgauge.corrections.snap import snapped
from crackgauge.errors import UsageError
from crackgauge.gauge.cracks import PixelCrack, length_of
from crackgauge.gauge.fitting import read_along
from crackgauge.gauge.segments import cut_segments
from crackgauge.photo.picture import Picture
from crackgauge.results import Crack, Point
from crackgauge.scale.mapping import is_plausible
from crackgauge.scale.sources import ScaleSource, read_scale

SHORTEST_STROKE, LONGEST_STROKE = 10, 100_000  # pixels


def rejection(crack: Crack) -> Reject:
    return Reject(lines=PixelCrack.of(crack).segments)


def drawing(photo: Picture, stroke: Sequence[Point], reach: float, blur_px: float = 0) -> Draw:
    """The crack that runs within `reach` pixels of the stroke, gauged like any other."""
    points = np.array(stroke, float).reshape(-1, 2).clip(0, np.array(photo.shape[::-1]) - 1)
    if len(points) < 2 or not SHORTEST_STROKE <= length_of(points) <= LONGEST_STROKE:
        raise UsageError(f"draw a line of {SHORTEST_STROKE} to {LONGEST_STROKE:,} pixels, inside the photo")
    readings = read_along(photo.grey, snapped(photo.grey, points, reach), drawn=True, blur_px=blur_px)
    (segments,) = cut_segments(readings.gauged()).values()
    return Draw(stroke=points.round(1).tolist(), lines=segments)


def scaling(photo: Picture, source: ScaleSource) -> SetScale:
    found = read_scale(source, photo)
    if not (found.scale and is_plausible(found.scale)):
        raise UsageError(found.reason or "this scale cannot be true")
    return SetScale(scale=found.scale)
