"""The ways to tell a photo's scale. Each checks its numbers when it is made, and gives a `Scale` for a photo.

Every `uncertainty` is half a 90 % interval, as a share of the scale.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict

from crackgauge.errors import ScaleUnavailableError, UsageError
from crackgauge.photo.georeference import mm_per_step
from crackgauge.photo.picture import Picture
from crackgauge.results import Inspection, Point, Scale
from crackgauge.scale import marker
from crackgauge.scale.lens import focal_length
from crackgauge.scale.mapping import PIXEL_SIZES_MM, Z_90, area_per_pixel, homography_between

HAND_HELD = 0.10
"""A camera tilted by 10 degrees changes the scale by this much towards the edge of a phone's photo."""
CLICK_ERROR_PX, MARKER_ERROR_PX = 1.0, 0.1
_LARGEST = 1e8, PIXEL_SIZES_MM[1]  # of a length, and of a pixel


class PhotoScale(BaseModel):
    """What a source of scale gave for one photo. A survey stores it apart from the detections."""

    model_config = ConfigDict(frozen=True)

    format: Literal[2] = 2
    source: str | None = None
    """What was asked for, as text."""
    scale: Scale | None = None
    reason: str | None = None
    """Why that source did not apply."""
    covered: list[list[Point]] = []
    """Polygons in which the reference hides the surface."""

    @classmethod
    def of(cls, result: Inspection) -> Self:
        source = result.settings.get("scale")
        return cls(source=str(source) if source else None, scale=result.scale, reason=result.unscaled_reason)


@dataclass(frozen=True, kw_only=True)
class ScaleSource(ABC):
    uncertainty: float = HAND_HELD

    def __post_init__(self) -> None:
        if not 0 <= self.uncertainty < 1:
            raise UsageError(f"the scale's uncertainty must be from 0 to below 100 %, not {self.uncertainty:.0%}")
        for name, value in vars(self).items():
            if name.endswith(("mm", "_m", "per_px")) and not 0 < value < math.inf:
                raise UsageError(f"{name} must be a number above zero, not {value}")
            if (
                name.endswith(("mm", "_m", "per_px"))
                and not PIXEL_SIZES_MM[0] <= value <= _LARGEST[name == "mm_per_px"]
            ):
                raise UsageError(f"{name} cannot be {value:g}")

    @abstractmethod
    def read(self, photo: Picture) -> PhotoScale:
        """Raises `ScaleUnavailableError` with the reason where the photo does not give what this source needs."""

    def _square_on(self, source: Any, mm_per_px: float, more_uncertainty: float = 0) -> PhotoScale:
        homography = (mm_per_px, 0, 0), (0, mm_per_px, 0), (0, 0, 1)
        uncertainty = math.hypot(self.uncertainty, more_uncertainty)
        return PhotoScale(
            scale=Scale(source=source, mm_per_px=mm_per_px, uncertainty=uncertainty, homography=homography)
        )

    def _from_afar(self, source: Any, photo: Picture, distance_m: float) -> PhotoScale:
        focal = focal_length(photo.camera, photo.shape)
        # A lens focused close stands further from its sensor than its focal length.
        distance_mm = 1000 * distance_m - (photo.camera.focal_mm or 0)
        if distance_mm <= 0:
            raise ScaleUnavailableError("the distance is shorter than the lens's focal length")
        return self._square_on(source, distance_mm / focal.px, focal.uncertainty)

    def _in_perspective(self, source: Any, corners: np.ndarray, size: Point, corner_error_px: float) -> Scale:
        homography = homography_between(corners, marker.SQUARE * size)
        return Scale(
            source=source,
            mm_per_px=math.sqrt(area_per_pixel(homography, corners.mean(axis=0, keepdims=True))[0]),
            uncertainty=self.uncertainty,
            homography=homography.tolist(),
            corners=corners.tolist(),
            corner_error_px=corner_error_px,
        )


@dataclass(frozen=True)
class PixelSize(ScaleSource):
    """A number that is known already."""

    mm_per_px: float

    def read(self, photo: Picture) -> PhotoScale:
        return self._square_on("number", self.mm_per_px)


@dataclass(frozen=True)
class TwoPoints(ScaleSource):
    """Two points in the photo and the length between them."""

    start: Point
    end: Point
    length_mm: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= math.dist(self.start, self.end) < math.inf:
            raise UsageError("the two points of a scale must be a pixel apart at least")

    def read(self, photo: Picture) -> PhotoScale:
        _require_inside([self.start, self.end], photo)
        base = math.dist(self.start, self.end)
        return self._square_on("two-points", self.length_mm / base, Z_90 * math.sqrt(2) * CLICK_ERROR_PX / base)


@dataclass(frozen=True)
class Rectangle(ScaleSource):
    """The corners of a known rectangle, in order around it; the first two are `width_mm` apart. Corrects tilt."""

    corners: tuple[Point, Point, Point, Point]
    width_mm: float
    height_mm: float
    uncertainty: float = field(default=0.02, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        corners = np.array(self.corners, np.float32)
        if corners.shape != (4, 2) or not (cv2.isContourConvex(corners) and 16 <= cv2.contourArea(corners) < math.inf):
            raise UsageError("a rectangle needs four corners, in order around it")

    def read(self, photo: Picture) -> PhotoScale:
        _require_inside(list(self.corners), photo)
        size = self.width_mm, self.height_mm
        return PhotoScale(scale=self._in_perspective("rectangle", np.array(self.corners, float), size, CLICK_ERROR_PX))


@dataclass(frozen=True)
class Marker(ScaleSource):
    """An ArUco marker (4X4_50, any id) whose black square has this side. Corrects tilt."""

    marker_mm: float
    uncertainty: float = field(default=0.02, kw_only=True)

    def read(self, photo: Picture) -> PhotoScale:
        if photo.is_mosaic:
            raise ScaleUnavailableError("markers are not looked for in a mosaic")
        grey = photo.whole().grey
        if not (found := marker.find_markers(grey)):
            raise ScaleUnavailableError("no marker was found")
        scale = self._in_perspective("marker", found[0], (self.marker_mm, self.marker_mm), MARKER_ERROR_PX)
        sheets = [marker.sheet_outline(grey, corners, self.marker_mm).clip(-1e6, 1e6).tolist() for corners in found]
        return PhotoScale(scale=scale, covered=sheets)


@dataclass(frozen=True)
class Distance(ScaleSource):
    """The distance from the camera to the surface, with the focal length from EXIF."""

    distance_m: float
    uncertainty: float = field(default=0.12, kw_only=True)

    def read(self, photo: Picture) -> PhotoScale:
        return self._from_afar("distance", photo, self.distance_m)


@dataclass(frozen=True)
class LaserRange(ScaleSource):
    """As `Distance`, with the range that a DJI drone's laser wrote into the photo."""

    uncertainty: float = field(default=0.12, kw_only=True)

    def read(self, photo: Picture) -> PhotoScale:
        if photo.camera.laser_range_m is None:
            raise ScaleUnavailableError("the photo records no valid laser range")
        return self._from_afar("laser-range", photo, photo.camera.laser_range_m)


@dataclass(frozen=True)
class Georeferenced(ScaleSource):
    """The pixel size on the ground at a map's middle. It applies wherever no other source is given."""

    otherwise: str = ""
    """The reason to give for a picture without a georeference."""
    uncertainty: float = field(default=0.02, kw_only=True)

    def read(self, photo: Picture) -> PhotoScale:
        if not photo.georeference:
            raise ScaleUnavailableError(photo.georeference_fault or self.otherwise)
        homography = np.eye(3)
        homography[:2, :2] = mm_per_step(photo.georeference, np.array(photo.shape[::-1]) / 2)
        size, rows = math.sqrt(abs(np.linalg.det(homography))), homography.tolist()
        return PhotoScale(
            scale=Scale(source="georeference", mm_per_px=size, uncertainty=self.uncertainty, homography=rows)
        )


@dataclass(frozen=True)
class NoScale(ScaleSource):
    """Takes back a scale that a photo was given earlier."""

    def read(self, photo: Picture) -> PhotoScale:
        return PhotoScale()


def read_scale(source: ScaleSource | None, photo: Picture) -> PhotoScale:
    """Where the source does not apply to the photo, the answer has no scale and says why."""
    try:
        found = (source or Georeferenced()).read(photo)
    except ScaleUnavailableError as error:
        found = PhotoScale(reason=str(error) or None)
    return found.model_copy(update={"source": repr(source) if source else None})


def after_placing(earlier: PhotoScale, photo: Picture) -> PhotoScale:
    """Once a photo's georeference may have changed. A scale from another source, or one taken back, stays so."""
    if earlier.scale:
        follows = earlier.scale.source == "georeference"
    else:
        follows = earlier.source is None or earlier.source.startswith(Georeferenced.__name__)
    if not follows:
        return earlier
    new = read_scale(None, photo)
    return earlier.model_copy(update={"scale": new.scale or earlier.scale, "reason": new.reason})


def _require_inside(points: list[Point], photo: Picture) -> None:
    height, width = photo.shape
    if not all(-1 <= x <= width and -1 <= y <= height for x, y in points):
        raise ScaleUnavailableError(f"the scale's points lie outside the photo of {width} x {height} px")


def one_source(sources: list[ScaleSource], uncertainty: float | None = None) -> ScaleSource | None:
    """The only source, if there is one, with `uncertainty` in place of its default."""
    if len(sources) > 1:
        raise UsageError("give one source of scale, not several")
    if not sources and uncertainty is not None:
        raise UsageError("an uncertainty of the scale is given, but no scale")
    if not sources:
        return None
    return sources[0] if uncertainty is None else replace(sources[0], uncertainty=uncertainty)


def simple_sources(
    mm_per_px: float | None, marker_mm: float | None, distance_m: float | None, laser_range: bool = False
) -> list[ScaleSource]:
    """The sources that one number, or none, describes."""
    kinds = (PixelSize, mm_per_px), (Marker, marker_mm), (Distance, distance_m)
    return [kind(value) for kind, value in kinds if value is not None] + [LaserRange()] * laser_range
