"""From centre lines and widths in pixels to sizes on the surface, with their intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.profiles import width_error
from crackgauge.gauge.segments import PixelSegment
from crackgauge.gauge.tuning import RESOLVED_PX
from crackgauge.results import Crack, Interval, Scale, Segment, Sizes
from crackgauge.scale.mapping import Mapping, along_and_across, stretches


@dataclass(frozen=True)
class _Measured:
    fields: dict[str, Any]
    direction: complex
    """The chord's length, at twice its angle, so that opposite directions add up."""
    length_px: float
    mean_px: float
    max_px: float
    """Both in the pixels of the photo in which it was read."""


def size_cracks(cracks: Sequence[PixelCrack], scale: Scale | None, pixels: int) -> list[Crack]:
    """Not ranked yet. `pixels` is the photo's area."""
    mapping = Mapping(scale)
    return [
        _crack(crack, [_measure(segment, mapping, pixels) for segment in crack.segments], scale is not None)
        for crack in cracks
    ]


def ranked(cracks: Sequence[Crack]) -> tuple[list[Crack], Sizes]:
    """The cracks from the widest down, and their totals."""
    order = sorted(cracks, key=lambda crack: -crack.max_width)
    return [crack.model_copy(update={"rank": rank}) for rank, crack in enumerate(order, 1)], Sizes(**_summed(order))


def _measure(segment: PixelSegment, mapping: Mapping, pixels: int) -> _Measured:
    points, widths, doubt = segment.points, segment.widths_px, segment.doubt_px
    along_px, (along, across) = stretches(points), along_and_across(mapping.homography, points)
    widest = int((widths * across).argmax())
    unsure_mean, unsure_max = mapping.uncertainty(points[[len(points) // 2, widest]])
    zoom = 1.0
    if seen := segment.seen_in:
        along, zoom, unsure_mean, unsure_max = along * seen.lengthening, seen.zoom, *[seen.scale_uncertainty] * 2
    length, length_px = float(along.sum()), float(along_px.sum())
    area, area_px = float(widths * across @ along), float(widths @ along_px)
    mean_px, mean_across = area_px / length_px / zoom, float(across @ along) / length * zoom
    max_px = float(widths[widest]) / zoom
    mean_width, max_width = area / length, float(widths[widest] * across[widest])
    # An open segment's direction is its chord's; a ring has none.
    chord = complex(*((points[-1] - points[0]) * (1, -1)))
    direction = chord**2 / abs(chord) if chord else 0j
    fields = {
        "length": length,
        "area": area,
        "mean_width": min(mean_width, max_width),
        "mean_width_interval": width_interval(mean_width, mean_px, doubt, mean_across, unsure_mean),
        "max_width": max_width,
        "max_width_interval": width_interval(max_width, max_px, doubt, across[widest] * zoom, unsure_max),
        "max_width_at": points[widest].tolist(),
        "occupancy": area_px / pixels,
        "orientation": _degrees(direction),
        "points": points.tolist(),
        "widths_px": widths.tolist(),
        "doubt_px": doubt,
        "bias_px": None if doubt is None else round(width_error(mean_px), 3),
        "scatter_px": segment.scatter_px,
        "seen_in": seen,
    }
    return _Measured(fields, direction, length_px, mean_px, float(widths.max()) / zoom)


def width_interval(
    width: float, width_px: float, doubt_px: float | None, across: float, unsure: float
) -> Interval | None:
    if doubt_px is None:
        return None
    low, high = width_bounds(width, width_px, doubt_px, across, unsure)
    return float(low), float(high)


def width_bounds(width: Any, width_px: Any, doubt_px: Any, across: Any, unsure: Any) -> tuple[Any, Any]:
    """For numbers or arrays. The gauge's error and the scale's are independent, and both are mostly bias."""
    below, above = (np.hypot((width_error(width_px) + extra) * across, width * unsure) for extra in (0, doubt_px))
    return np.maximum(width - below, 0), width + above


def _degrees(direction: complex) -> float:
    return round(math.degrees(math.atan2(direction.imag, direction.real)) / 2, 1) % 180


def _crack(crack: PixelCrack, parts: Sequence[_Measured], scaled: bool) -> Crack:
    segments = [Segment(id=index, **part.fields) for index, part in enumerate(parts, 1)]
    sums = _summed(segments)
    too_thin = sum(part.mean_px * part.length_px for part in parts) < RESOLVED_PX * sum(
        part.length_px for part in parts
    )
    return Crack(
        id=crack.number,
        orientation=_degrees(sum((part.direction for part in parts), 0j)),
        max_width_px=max(part.max_px for part in parts),
        confidence=crack.confidence,
        origin=crack.origin,
        junctions=crack.junctions(),
        too_thin=too_thin,
        resolving_mm_per_px=sums["mean_width"] / RESOLVED_PX if too_thin and scaled else None,
        segments=segments,
        **sums,
    )


def _summed(parts: Sequence[Sizes]) -> dict[str, Any]:
    """A whole has an interval only if all its parts have: that of some says nothing of the others."""
    length, area = sum(part.length for part in parts), sum(part.area for part in parts)
    widest = max(parts, key=lambda part: part.max_width, default=None)
    means = [np.multiply(p.mean_width_interval, p.length / length) for p in parts if p.mean_width_interval]
    maxima = [part.max_width_interval for part in parts if part.max_width_interval]
    return {
        "length": length,
        "area": area,
        "mean_width": min(area / length, widest.max_width) if widest else 0,
        "mean_width_interval": np.sum([np.zeros(2), *means], axis=0).tolist() if len(means) == len(parts) else None,
        "max_width": widest.max_width if widest else 0,
        "max_width_interval": np.max([(0, 0), *maxima], axis=0).tolist() if len(maxima) == len(parts) else None,
        "max_width_at": widest.max_width_at if widest else None,
        "occupancy": sum(part.occupancy for part in parts),
    }
