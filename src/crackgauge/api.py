"""The Python entry point."""

import os
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import PrivateAttr

from crackgauge.detect.detector import load_detector
from crackgauge.errors import UsageError
from crackgauge.gauge import Gauge
from crackgauge.photo.picture import open_photo
from crackgauge.photo.read import PhotoSource
from crackgauge.pipeline import inspect_photo
from crackgauge.render.mask import draw_mask
from crackgauge.render.overlay import draw_overlay, encode_jpeg
from crackgauge.results import Inspection
from crackgauge.scale.sources import ScaleSource, one_source, simple_sources
from crackgauge.sizes.display import Units
from crackgauge.sizes.grade import graded
from crackgauge.sizes.standard import read_standard
from crackgauge.trace.locating import MaskSource

NOTEBOOK_SIDE = 1400


class Result(Inspection):
    """An inspection that can draw itself. It keeps the photo's pixels only where there is no file to read again."""

    _pixels: np.ndarray | None = PrivateAttr(None)

    @classmethod
    def _of(cls, inspection: Inspection, pixels: np.ndarray) -> Self:
        result = cls(**dict(inspection))
        result._pixels = None if inspection.photo.path else pixels.copy()
        return result

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Inspection) and dict(self) == dict(other)

    def __repr__(self) -> str:
        widest = f", the widest {self.totals.max_width:.2f} {self.unit}" if self.cracks else ""
        return f"<Inspection of {self.photo.width} x {self.photo.height} px: {len(self.cracks)} cracks{widest}>"

    __str__ = __repr__

    def mask(self) -> np.ndarray:
        """The cracks at their measured widths, as booleans."""
        return draw_mask(self) > 0

    def overlay(self, units: Units = "mm", longest_side: int | None = None) -> np.ndarray:
        """The photo as RGB, with its cracks numbered and coloured by width. Of a mosaic, a preview."""
        with open_photo(self.photo.path or "" if self._pixels is None else self._pixels) as photo:
            return draw_overlay(photo.overview, self, units, longest_side)

    def _repr_jpeg_(self) -> bytes:
        return encode_jpeg(self.overlay(longest_side=NOTEBOOK_SIDE))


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
    mask: MaskSource | None = None,
    gauge: str = "profile",
    standard: str | os.PathLike[str] | None = None,
) -> Result:
    """Find and measure the cracks in one photo: a path, an RGB or grey array, or a Pillow image.

        result = crackgauge.inspect("pier.jpg", mm_per_px=0.21)
        result.cracks[0].max_width

    Give one source of scale at most; without one, sizes are in pixels. `scale_uncertainty` is a share, such as 0.02.
    A `mask` (a path or an array) takes the place of detection. The `gauge` "pixel-count" takes sizes from the
    mask's pixels, as the CIN and K-means paper does, and not from the photo. A `standard` (a name or a
    file) grades the cracks.
    """
    source = one_source(
        simple_sources(mm_per_px, marker_mm, distance_m) + ([scale] if scale else []), scale_uncertainty
    )
    if gauge not in list(Gauge):
        raise UsageError(f"there is no gauge {gauge!r}; choose from: {', '.join(Gauge)}")
    if mask is not None and (method or model):
        raise UsageError("a mask takes the place of detection; give no method or model with it")
    finder = load_detector(method, Path(model) if model else None, sensitivity) if mask is None else mask
    scheme = read_standard(Path(standard)) if standard else None
    with open_photo(photo) as loaded:
        return Result._of(graded(inspect_photo(loaded, finder, source, Gauge(gauge)), scheme), loaded.overview)
