"""`crackgauge.inspect`"""

import os
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import PrivateAttr

from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import PhotoError, UsageError
from crackgauge.gauge import Gauge
from crackgauge.photo.mask_pieces import MaskSource
from crackgauge.photo.opening import open_photo
from crackgauge.photo.read import PhotoSource
from crackgauge.pipeline import inspect_photo
from crackgauge.render.mask import draw_mask
from crackgauge.render.overlay import draw_overlay, encode_jpeg
from crackgauge.results import Inspection
from crackgauge.scale.sources import ScaleSource, one_source, simple_sources
from crackgauge.sizes.assessment import assessed
from crackgauge.sizes.display import Units
from crackgauge.sizes.rules import Rules
from crackgauge.sizes.standard import Standard, read_standard
from crackgauge.sizes.width_at_point import nearest_width
from crackgauge.summary.entries import ReportOptions

NOTEBOOK_SIDE = 1400
WIDTH_AT_REACH = 20


class Result(Inspection):
    """An inspection that can draw itself. It keeps the photo's pixels only where there is no file to read again."""

    _source: Path | np.ndarray | None = PrivateAttr(None)
    _standard: Standard | None = PrivateAttr(None)

    @classmethod
    def of(cls, inspection: Inspection, source: Path | np.ndarray | None, standard: Standard | None) -> Self:
        result = cls(**dict(inspection))
        result._source, result._standard = source, standard
        return result

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Inspection) and dict(self) == dict(other)

    def __repr__(self) -> str:
        widest = f", the widest {self.totals.max_width:.2f} {self.unit}" if self.cracks else ""
        return f"<Inspection of {self.photo.width} x {self.photo.height} px: {len(self.cracks)} cracks{widest}>"

    __str__ = __repr__

    def width_at(self, x: float, y: float) -> float | None:
        """The width, in the result's unit, of the crack that runs within 20 px of this pixel; None if none does."""
        nearest = nearest_width(self.cracks, self.scale, (x, y))
        return nearest.width if nearest and nearest.gap_px <= WIDTH_AT_REACH else None

    def mask(self) -> np.ndarray:
        """The cracks at their measured widths, as booleans."""
        return draw_mask(self) > 0

    def overlay(self, units: Units = "mm", longest_side: int | None = None) -> np.ndarray:
        """The photo as RGB, with its cracks numbered and coloured by width. Of a mosaic, a preview."""
        if self._source is None:
            raise PhotoError("its file is not at hand")
        with open_photo(self._source) as photo:
            return draw_overlay(photo.overview, self, units, longest_side, self._standard)

    def _repr_jpeg_(self) -> bytes:
        return encode_jpeg(self.overlay(longest_side=NOTEBOOK_SIDE))


def gauge_named(name: str) -> Gauge:
    if name not in list(Gauge):
        raise UsageError(f"there is no gauge {name!r}; choose from: {', '.join(Gauge)}")
    return Gauge(name)


def require_masks_or_detector(masked: bool, *detector_options: object) -> None:
    if masked and any(detector_options):
        raise UsageError("masks take the place of detection; give no method, model or verifier with them")


def inspect(
    photo: PhotoSource,
    *,
    mm_per_px: float | None = None,
    marker_mm: float | None = None,
    distance_m: float | None = None,
    scale: ScaleSource | None = None,
    scale_uncertainty: float | None = None,
    method: str | None = None,
    model: str | os.PathLike[str] | None = None,
    sensitivity: float = 0.5,
    verifier: str | os.PathLike[str] | None = None,
    mask: MaskSource | None = None,
    gauge: str = "profile",
    standard: str | os.PathLike[str] | None = None,
    axis: float | None = None,
) -> Result:
    """Find and measure the cracks in one photo: a path, an RGB or grey array, or a Pillow image.

        result = crackgauge.inspect("pier.jpg", mm_per_px=0.21)
        result.cracks[0].max_width

    Give one source of scale at most; without one, sizes are in pixels. `scale_uncertainty` is a share, such as 0.02.
    A `mask` (a path or an array) takes the place of detection. The `gauge` "pixel-count" takes sizes from the
    mask's pixels, as the CIN and K-means paper does, and not from the photo. A `standard` (a name or a
    file) grades the cracks. `axis` is the direction of the road or member, in degrees from the photo's horizontal.
    """
    source = one_source(
        simple_sources(mm_per_px, marker_mm, distance_m) + ([scale] if scale else []), scale_uncertainty
    )
    chosen = gauge_named(gauge)
    require_masks_or_detector(mask is not None, method, model, verifier)
    finder = DetectorChoice.of(method, model, sensitivity, verifier).load() if mask is None else mask
    scheme = read_standard(Path(standard)) if standard else None
    rules = Rules(standard=scheme, **ReportOptions(axis=axis).changes())
    with open_photo(photo) as loaded:
        result = assessed(inspect_photo(loaded, finder, source, chosen), rules)
        return Result.of(result, loaded.path or loaded.overview.copy(), scheme)
