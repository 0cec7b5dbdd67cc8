"""From what is stored of a photo to its result. This is cheap, and made again for every scale or correction."""

import numpy as np

from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.detections import Detections
from crackgauge.results import Candidate, Inspection, Review, Scale
from crackgauge.scale.mapping import OUT_OF_REACH, in_reach, is_plausible
from crackgauge.scale.sources import PhotoScale
from crackgauge.sizes.sizing import ranked, size_cracks

TOO_FAR = "too far from the scale's reference"
_CANDIDATE_STEP = 4  # of its points, a candidate keeps one in so many


def sized(detections: Detections, photo_scale: PhotoScale, review: Review | None = None) -> Inspection:
    scale, reason, cracks = photo_scale.scale, photo_scale.reason, uncovered(detections.cracks, photo_scale)
    set_aside = [_candidate(crack, "unlikely to be a crack") for crack in detections.set_aside]
    if scale and not is_plausible(scale):
        reason, scale = f"its scale of {scale.mm_per_px:g} mm a pixel cannot be true", None
    if scale and scale.corners:
        near, far = _split_by_reach(cracks, scale)
        if sum(crack.length for crack in far) > sum(crack.length for crack in near):
            reason, scale = OUT_OF_REACH.format(scale.source), None
        else:
            cracks, set_aside = near, [_candidate(crack, TOO_FAR) for crack in far] + set_aside
    rows, totals = ranked(size_cracks(cracks, scale, detections.photo.surface_px))
    return Inspection(
        version=detections.version,
        photo=detections.photo,
        model=detections.model,
        settings=detections.settings | {"scale": photo_scale.source},
        unit="mm" if scale else "px",
        scale=scale,
        unscaled_reason=None if scale else reason,
        totals=totals,
        cracks=rows,
        set_aside=set_aside,
        review=review or Review(),
    )


def uncovered(cracks: list[PixelCrack], photo_scale: PhotoScale) -> list[PixelCrack]:
    """Less what lies on a marker's sheet. A crack that runs under the sheet stays one crack."""
    for polygon in photo_scale.covered:
        cracks = [rest for crack in cracks if (rest := crack.without(crack.inside(polygon))).segments]
    return cracks


def _split_by_reach(cracks: list[PixelCrack], scale: Scale) -> tuple[list[PixelCrack], list[PixelCrack]]:
    if not cracks or (reached := in_reach(scale, np.vstack([crack.points for crack in cracks]))).all():
        return cracks, []
    flags = np.split(reached, np.cumsum([len(crack.points) for crack in cracks])[:-1])
    near, far = (
        [part for crack, own in zip(cracks, flags, strict=True) if (part := crack.without(own ^ is_near)).segments]
        for is_near in (True, False)
    )
    return near, far


def _candidate(crack: PixelCrack, reason: str) -> Candidate:
    lines = [np.vstack([each.points[:-1:_CANDIDATE_STEP], each.points[-1]]).tolist() for each in crack.segments]
    return Candidate(reason=reason, confidence=crack.confidence, max_width_px=float(crack.widths.max()), lines=lines)
