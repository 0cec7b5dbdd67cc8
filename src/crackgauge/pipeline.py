"""One photo from end to end: read, detect, trace, gauge, scale."""

import os
from pathlib import Path

import cv2
import numpy as np

from crackgauge.detect.detector import Detector
from crackgauge.errors import PhotoError, ScaleUnavailableError
from crackgauge.files import as_text
from crackgauge.measure.counting import count_segments
from crackgauge.measure.evidence import FOLLOWED, convincing, probability_at
from crackgauge.measure.gauge import gauge
from crackgauge.measure.segments import PixelSegment, cut_segments
from crackgauge.measure.trace import trace
from crackgauge.photo.masks import fit_mask, read_mask
from crackgauge.photo.read import Photo
from crackgauge.results import Inspection, PhotoInfo, Scale
from crackgauge.scale.mapping import Mapping, depths
from crackgauge.scale.sizes import size_cracks
from crackgauge.scale.sources import ScaleSource

MaskSource = str | os.PathLike[str] | np.ndarray
LONGEST_SIDE = 32_000  # OpenCV's sampling stops at 32,767
WORST_SCALE = 0.5
GAUGES = "profile", "pixel-count"


def inspect_photo(
    photo: Photo, finder: Detector | MaskSource, source: ScaleSource | None = None, gauge_name: str = GAUGES[0]
) -> Inspection:
    """Measure the cracks that a detector finds, or that a mask shows."""
    if max(photo.shape) > LONGEST_SIDE:
        raise PhotoError(f"a side is longer than the limit of {LONGEST_SIDE:,} px")
    scale, covered, reason = None, [], None
    try:
        if source:
            reading = source.read(photo)
            scale, covered = reading.scale, reading.covered
    except ScaleUnavailableError as error:
        reason = str(error)

    if isinstance(finder, Detector):
        model, probability = finder.info, finder.probability(photo.pixels)
        mask = _uncovered(probability > int(255 * FOLLOWED * model.threshold), covered)
        lines = convincing(trace(mask), probability, model.threshold)
    else:
        model, probability = None, None
        mask = _uncovered(_given_mask(photo, finder), covered)
        lines = trace(mask)
    if gauge_name == "pixel-count":
        segments = count_segments(mask, lines)
    else:
        segments = cut_segments(gauge(photo.grey, lines, drawn=model is None))

    if scale and not _reaches(scale, [segment.points for crack in segments for segment in crack]):
        reason = f"the {scale.source} is too small or too tilted to give a scale where the cracks are"
        scale = None
    cracks, totals = size_cracks(
        segments, [_confidence(probability, crack) for crack in segments], scale, photo.grey.size
    )
    path = as_text(photo.path) if photo.path else None
    return Inspection(
        photo=PhotoInfo(width=photo.shape[1], height=photo.shape[0], path=path, sha256=photo.sha256),
        model=model,
        settings={
            "gauge": gauge_name,
            "scale": repr(source) if source else None,
            "mask": as_text(finder) if isinstance(finder, str | os.PathLike) else None,
        },
        unit="mm" if scale else "px",
        scale=scale,
        unscaled_reason=reason,
        totals=totals,
        cracks=cracks,
    )


def _confidence(probability: np.ndarray | None, crack: list[PixelSegment]) -> float | None:
    if probability is None:
        return None
    return round(float(probability_at(probability, np.vstack([segment.points for segment in crack])).mean()), 3)


def _given_mask(photo: Photo, mask: MaskSource) -> np.ndarray:
    if not isinstance(mask, np.ndarray):
        return fit_mask(read_mask(Path(mask)), photo)
    if mask.ndim != 2 or not mask.size:
        raise PhotoError(f"a mask is an array of height x width, not of shape {mask.shape}")
    return fit_mask(mask > mask.max() / 2, photo)


def _uncovered(mask: np.ndarray, covered: list[np.ndarray]) -> np.ndarray:
    for polygon in covered:
        cv2.fillConvexPoly(mask.view(np.uint8), polygon.clip(-(2**20), 2**20).astype(np.int32), 0)
    return mask


def _reaches(scale: Scale, lines: list[np.ndarray]) -> bool:
    """Whether the cracks lie on this side of the surface's horizon, with a scale that still means something."""
    if scale.corners is None:
        return True
    mapping, points = Mapping(scale), np.vstack([scale.corners[0], *lines])
    sides = np.sign(depths(mapping.homography, points))
    return bool((sides == sides[0]).all() and (mapping.uncertainty(points) < WORST_SCALE).all())
