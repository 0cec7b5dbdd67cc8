"""From what a person points at to an edit."""

from collections.abc import Sequence

import numpy as np

from crackgauge.corrections.edits import Draw, Reject, SetScale, Stretch
from crackgauge.corrections.snap import snapped
from crackgauge.errors import ScaleUnavailableError, UsageError
from crackgauge.gauge.fitting import gauge
from crackgauge.gauge.segments import cut_segments
from crackgauge.photo.picture import Picture
from crackgauge.results import Crack, Inspection, Point, Scale
from crackgauge.scale.mapping import OUT_OF_REACH, reaches, stretches
from crackgauge.scale.sources import ScaleSource
from crackgauge.sizes.sizing import in_pixels

SHORTEST_STROKE, LONGEST_STROKE = 10, 100_000  # pixels


def rejection(crack: Crack) -> Reject:
    return Reject(lines=[Stretch.of(in_pixels(segment)) for segment in crack.segments])


def drawing(photo: Picture, stroke: Sequence[Point], reach: float) -> Draw:
    """The crack that runs within `reach` pixels of the stroke, gauged like any other."""
    points = np.array(stroke, float).reshape(-1, 2).clip(0, np.array(photo.shape[::-1]) - 1)
    if len(points) < 2 or not SHORTEST_STROKE <= stretches(points).sum() <= LONGEST_STROKE:
        raise UsageError(f"draw a line of {SHORTEST_STROKE} to {LONGEST_STROKE:,} pixels, inside the photo")
    (segments,) = cut_segments(gauge(photo.grey, snapped(photo.grey, points, reach), drawn=True))
    return Draw(stroke=points.round(1).tolist(), lines=list(map(Stretch.of, segments)))


def scaling(photo: Picture, source: ScaleSource) -> SetScale:
    try:
        return SetScale(scale=source.read(photo).scale)
    except ScaleUnavailableError as error:
        raise UsageError(str(error)) from error


def require_reach(scale: Scale, result: Inspection) -> None:
    if not reaches(scale, [np.array(segment.points) for crack in result.cracks for segment in crack.segments]):
        raise UsageError(OUT_OF_REACH.format(scale.source))
