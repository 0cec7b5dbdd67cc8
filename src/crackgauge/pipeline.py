"""One photo from end to end: read, detect, trace, gauge and verify, in pixels; then number and size."""

import os
from pathlib import Path

from crackgauge.detect.detector import Detector
from crackgauge.errors import PhotoError
from crackgauge.gauge import Gauge, tuning
from crackgauge.gauge.counting import count_segments
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.detections import Detections
from crackgauge.gauge.fitting import read_along
from crackgauge.gauge.linking import linked
from crackgauge.gauge.second_look import CONTINUING, least_chance, second_look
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
        cracks, set_aside = _decided(pieces, photo, detector) if detector else (linked(pieces, photo.grey, False), [])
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


def _decided(pieces: list[PixelCrack], photo: Picture, detector: Detector) -> tuple[list[PixelCrack], list[PixelCrack]]:
    """The cracks, and the likeliest of the other candidates. A doubtful piece counts where it continues a sure one."""
    least, possible, others = least_chance(detector.info.sensitivity), list[PixelCrack](), list[PixelCrack]()
    for piece in pieces:
        (possible if piece.chance >= CONTINUING * least and _is_slender(piece, photo) else others).append(piece)
    candidates = linked(possible, photo.grey, detected=True, least_chance=least)
    others += [each for each in candidates if each.chance < least]
    cracks = [each for each in candidates if each.chance >= least]
    return cracks, sorted(others, key=lambda each: -each.chance)[:_MOST_SET_ASIDE]


def _is_slender(piece: PixelCrack, photo: Picture) -> bool:
    widths = piece.length / max(piece.widths.mean(), 1e-3)
    if piece.length > tuning.CLOSE_UP_SHARE * min(photo.shape):
        return widths > tuning.CLOSE_UP_CRACK
    return widths > (tuning.SHORTEST_CRACK if piece.chance >= tuning.SURE else tuning.SHORTEST_UNSURE_CRACK)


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
