"""One photo from end to end: read, detect, trace, gauge and verify, in pixels; then number and size."""

import os
from pathlib import Path

import numpy as np

from crackgauge.detect.detector import Detector
from crackgauge.errors import PhotoError
from crackgauge.gauge import Gauge, tuning
from crackgauge.gauge.counting import count_segments
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.detections import Detections
from crackgauge.gauge.fitting import read_along
from crackgauge.gauge.linking import linked
from crackgauge.gauge.second_look import least_chance, second_look
from crackgauge.gauge.segments import cut_segments
from crackgauge.photo.mask_pieces import MaskSource
from crackgauge.photo.picture import Picture
from crackgauge.photo.quality import Quality, assess
from crackgauge.results import Inspection, PhotoInfo
from crackgauge.scale.sources import ScaleSource, read_scale
from crackgauge.sizes.inspection import sized
from crackgauge.sizes.numbering import numbered
from crackgauge.storage.files import as_text, sha256_of
from crackgauge.trace.centre_lines import trace
from crackgauge.trace.evidence import convincing
from crackgauge.trace.lines import Lines
from crackgauge.trace.locating import locate

_GAUGED_AT_ONCE = 100_000  # pixels of centre line
_MOST_SET_ASIDE = 200


def inspect_photo(
    photo: Picture, finder: Detector | MaskSource, source: ScaleSource | None = None, gauge: Gauge = Gauge.PROFILE
) -> Inspection:
    """Measure the cracks that a detector finds, or that a mask shows."""
    scale = read_scale(source, photo)
    return sized(numbered(detect(photo, finder, gauge), scale), scale)


def detect(photo: Picture, finder: Detector | MaskSource, gauge: Gauge) -> Detections:
    """The cracks have no numbers yet."""
    if gauge is Gauge.PIXEL_COUNT:
        photo = photo.whole()
    located, detector = locate(photo, finder), finder if isinstance(finder, Detector) else None
    info = _info(photo, located.blank_px, assess(photo))
    if not info.surface_px:
        raise PhotoError("it is wholly transparent, or has no data")
    lines = trace(located.skeleton, detected=detector is not None)
    if detector:
        lines = convincing(lines, detector.info, info.surface_px)
    if gauge is Gauge.PIXEL_COUNT:
        cracks, set_aside = list(map(PixelCrack, count_segments(located.mask, lines))), list[PixelCrack]()
    else:
        pieces = [each for batch in lines.batches(_GAUGED_AT_ONCE) for each in _gauged(photo, batch, detector, info)]
        pieces, set_aside = _accepted(pieces, detector) if detector else (pieces, [])
        cracks = linked(pieces, photo.grey, detected=detector is not None)
    return Detections(
        photo=info,
        is_mosaic=photo.is_mosaic,
        model=detector.info if detector else None,
        settings=settings_of(finder, gauge),
        cracks=cracks,
        set_aside=set_aside,
        cracked_tiles=[(x.start, y.start, x.stop, y.stop) for y, x in located.cracked_tiles],
    )


def _gauged(photo: Picture, lines: Lines, detector: Detector | None, info: PhotoInfo) -> list[PixelCrack]:
    readings = read_along(photo.grey, lines, detector is None, info.blur_px or 0)
    if not (detector and detector.verifier):
        return list(map(PixelCrack, cut_segments(readings.gauged()).values()))
    return [
        PixelCrack(segments, round(float(verdict.chance[crack]), 3))
        for verdict in second_look(photo, readings, detector.verifier, info.surface_px)
        for crack, segments in cut_segments(verdict.readings.gauged()).items()
    ]


def _accepted(pieces: list[PixelCrack], detector: Detector) -> tuple[list[PixelCrack], list[PixelCrack]]:
    """The cracks, and the likeliest of the other candidates."""
    cracks, others, least = list[PixelCrack](), list[PixelCrack](), least_chance(detector.info.sensitivity)
    for piece in pieces:
        is_slender = piece.length > tuning.SHORTEST_CRACK * np.median(piece.widths)
        (cracks if is_slender and (piece.confidence is None or piece.confidence >= least) else others).append(piece)
    return cracks, sorted(others, key=lambda piece: -(piece.confidence or 0))[:_MOST_SET_ASIDE]


def settings_of(finder: Detector | MaskSource, gauge: Gauge) -> dict[str, str | float | None]:
    """With the photo, the model and the version, these decide the detections."""
    mask = Path(finder) if isinstance(finder, str | os.PathLike) else None
    return {
        "gauge": gauge.value,
        "mask": as_text(mask.name) if mask else None,
        "mask_sha256": sha256_of(mask) if mask else None,
    }


def _info(photo: Picture, blank_px: int, quality: Quality) -> PhotoInfo:
    return PhotoInfo(
        width=photo.shape[1],
        height=photo.shape[0],
        path=as_text(photo.path.name) if photo.path else None,
        sha256=photo.sha256,
        content=photo.content,
        blank_px=blank_px,
        position=photo.camera.position,
        georeference=photo.georeference,
        taken=photo.camera.taken,
        quality=quality.fault,
        blur_px=quality.blur_px,
    )
