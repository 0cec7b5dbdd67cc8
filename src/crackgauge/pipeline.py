"""One photo from end to end: read, detect, trace, gauge, scale."""

import os
from pathlib import Path

from crackgauge.detect.detector import Detector
from crackgauge.errors import PhotoError, ScaleUnavailableError
from crackgauge.gauge import Gauge
from crackgauge.gauge.counting import count_segments
from crackgauge.gauge.fitting import gauge
from crackgauge.gauge.segments import cut_segments
from crackgauge.photo.picture import Picture
from crackgauge.photo.read import Photo
from crackgauge.results import Inspection, PhotoInfo
from crackgauge.scale.mapping import OUT_OF_REACH, reaches
from crackgauge.scale.sources import Georeferenced, ScaleSource
from crackgauge.sizes.sizing import ranked, size_cracks
from crackgauge.storage.files import as_text, sha256_of
from crackgauge.trace.centre_lines import trace
from crackgauge.trace.evidence import confidences, convincing
from crackgauge.trace.locating import MaskSource, locate

_GAUGED_AT_ONCE = 100_000  # pixels of centre line


def inspect_photo(
    photo: Picture, finder: Detector | MaskSource, source: ScaleSource | None = None, gauge_by: Gauge = Gauge.PROFILE
) -> Inspection:
    """Measure the cracks that a detector finds, or that a mask shows."""
    if gauge_by is Gauge.PIXEL_COUNT and not isinstance(photo, Photo):
        raise PhotoError("the pixel-count gauge does not work on a mosaic")
    try:
        reading = (source or Georeferenced()).read(photo)
        scale, covered, reason = reading.scale, reading.covered, None
    except ScaleUnavailableError as error:
        scale, covered, reason = None, [], str(error) or None

    found = locate(photo, finder, covered)
    info, model = _info(photo, found.blank_px), finder.info if isinstance(finder, Detector) else None
    if not info.surface_px:
        raise PhotoError("it is wholly transparent, or has no data")
    lines = trace(found.skeleton_pixels, detected=model is not None)
    if model:
        lines = convincing(lines, found.skeleton_pixels, model, info.surface_px)
    if gauge_by is Gauge.PIXEL_COUNT and found.mask is not None:
        segments = count_segments(found.mask, lines)
    else:
        gauged = (gauge(photo.grey, batch, drawn=model is None) for batch in lines.batches(_GAUGED_AT_ONCE))
        segments = [crack for batch in gauged for crack in cut_segments(batch)]

    if scale and not reaches(scale, [segment.points for crack in segments for segment in crack]):
        reason, scale = OUT_OF_REACH.format(scale.source), None
    sure = confidences(lines, found.skeleton_pixels) if model else [None] * len(segments)
    cracks, totals = ranked(size_cracks(segments, sure, scale, info.surface_px))
    return Inspection(
        photo=info,
        model=model,
        settings=settings_of(finder, source, gauge_by),
        unit="mm" if scale else "px",
        scale=scale,
        unscaled_reason=reason,
        totals=totals,
        cracks=cracks,
    )


def settings_of(
    finder: Detector | MaskSource, source: ScaleSource | None, gauge_by: Gauge
) -> dict[str, str | float | None]:
    """With the photo, the model and the version, these decide a result."""
    mask = Path(finder) if isinstance(finder, str | os.PathLike) else None
    return {
        "gauge": gauge_by.value,
        "scale": repr(source) if source else None,
        "mask": as_text(mask) if mask else None,
        "mask_sha256": sha256_of(mask) if mask else None,
    }


def _info(photo: Picture, blank_px: int) -> PhotoInfo:
    return PhotoInfo(
        width=photo.shape[1],
        height=photo.shape[0],
        path=as_text(photo.path) if photo.path else None,
        sha256=photo.sha256,
        content=photo.content,
        blank_px=blank_px,
        position=photo.camera.position,
        georeference=photo.georeference,
    )
