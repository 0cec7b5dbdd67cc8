"""A photo's focal length in pixels, from those EXIF tags that can be checked against the size of a real sensor."""

import math
import re
from dataclasses import dataclass

from crackgauge.errors import ScaleUnavailableError
from crackgauge.photo.camera import Camera

FULL_FRAME_DIAGONAL_MM = 43.27
_SHAPES = 1, 5 / 4, 4 / 3, 3 / 2, 16 / 10, 16 / 9
_SCREEN_SHAPES = 16 / 9, 2.4  # a phone also offers the shape of its screen
_SHAPE_TOLERANCE = 0.02
_SHORTEST_EQUIVALENT_MM = 9  # some phones write the true focal length, of about 4 mm, in its place
_CROP_FACTORS = 0.5, 20  # from a medium-format sensor to the middle of a phone's smallest
_SENSOR_TOLERANCE = 0.05  # sound tags are up to 4 % off; more would let a cropped photo pass


@dataclass(frozen=True)
class FocalLength:
    px: float
    uncertainty: float = 0
    """As a share of it, where the tags can be read in more than one way."""


@dataclass(frozen=True)
class _Sensor:
    cameras: str
    """A pattern for their names."""
    width_mm: float
    shape: float = 3 / 2
    width_px: int | None = None
    """Of a camera that writes a wrong resolution, whose photos are known by their full size instead."""


_SENSORS = [
    _Sensor(r"EOS 6D Mark II\b", 35.9, width_px=6240),
    _Sensor(r"EOS 5D Mark IV\b", 36, width_px=6720),
    _Sensor(r"EOS[ -](1D[ -]?[SXC]|5D|6D|R[AP13568]?(m\d)?\b)", 36),
    _Sensor(r"EOS[ -]1D\b", 28.2),
    _Sensor(r"\bEOS\b", 22.3),
    _Sensor(r"PowerShot G[3579] X", 13.2),
    _Sensor(r"PowerShot (G[79]|G1[0-6]|S9[05]|S1[0-2]0)$", 7.5, 4 / 3),
    _Sensor(r"PowerShot (SX|SD|ELPH|[AD]\d)|\bIXUS\b|\bIXY\b", 6, 4 / 3),
    _Sensor("", 36),
]
"""Canon's cameras, which write no 35 mm equivalent; the first that fits the name counts. Any other is believed only
as a full-frame camera, since a photo that was shrunk passes for one from a smaller sensor."""


def focal_length(camera: Camera, shape: tuple[int, int]) -> FocalLength:
    """Raises `ScaleUnavailableError` with the reason where the tags cannot be trusted."""
    short, long = sorted(shape)
    recorded = sorted(camera.recorded_size or shape)
    if not math.isclose(recorded[1] / recorded[0], long / short, rel_tol=0.01):
        raise ScaleUnavailableError("the photo was cropped after it was taken, so its EXIF focal length does not apply")
    if (camera.digital_zoom or 1) > 1.01:
        raise ScaleUnavailableError("the photo was zoomed digitally, which its EXIF focal length may not include")
    if not (camera.focal_35mm or (camera.focal_mm and camera.sensor_px_per_mm)):
        raise ScaleUnavailableError("EXIF gives neither a 35 mm focal length nor the sensor's resolution")
    if not _is_a_cameras_shape(long / short):
        raise ScaleUnavailableError("no camera takes photos of this shape, so it was cropped or stitched")
    if camera.focal_35mm:
        return _from_equivalent(camera.focal_35mm, camera.focal_mm, long, short)
    assert camera.focal_mm and camera.sensor_px_per_mm
    return FocalLength(camera.focal_mm * _px_per_mm(camera.name or "", camera.sensor_px_per_mm, long, short))


def _is_a_cameras_shape(shape: float) -> bool:
    usual = any(math.isclose(shape, each, rel_tol=_SHAPE_TOLERANCE) for each in _SHAPES)
    return usual or _SCREEN_SHAPES[0] < shape < _SCREEN_SHAPES[1]


def _sensor_width_px(long: int, short: int, sensor_shape: float) -> float:
    """A camera makes another shape than its sensor's by leaving out rows, or columns, but never both."""
    return max(long, short * sensor_shape)


def _from_equivalent(equivalent_mm: float, focal_mm: float | None, long: int, short: int) -> FocalLength:
    """The equivalent holds for the whole sensor's diagonal, though a few cameras restate it for each shape of photo."""
    crop_factor = equivalent_mm / focal_mm if focal_mm else None
    real = crop_factor is None or _CROP_FACTORS[0] < crop_factor < _CROP_FACTORS[1]
    if equivalent_mm < _SHORTEST_EQUIVALENT_MM or not real:
        raise ScaleUnavailableError(f"the 35 mm focal length in EXIF, {equivalent_mm:g} mm, fits no real camera")
    likeliest, *others = (
        _sensor_width_px(long, short, each) * math.hypot(1, 1 / each)
        for each in _sensor_shapes(crop_factor, long / short)
    )
    spread = max(abs(likeliest / other - 1) for other in (*others, math.hypot(long, short)))
    # The other readings are the rarer ones, so half their distance widens the interval enough.
    return FocalLength(equivalent_mm * likeliest / FULL_FRAME_DIAGONAL_MM, spread / 2)


def _sensor_shapes(crop_factor: float | None, photo_shape: float) -> list[float]:
    """Those that the sensor may have, the likeliest first."""
    if crop_factor is None or 2.5 < crop_factor < 2.9:  # one-inch sensors are made in both
        return [3 / 2, 4 / 3] if math.isclose(photo_shape, 3 / 2, rel_tol=_SHAPE_TOLERANCE) else [4 / 3, 3 / 2]
    full_frame_to_aps_c = 0.9 < crop_factor < 1.8
    return [3 / 2 if full_frame_to_aps_c else 4 / 3]


def _px_per_mm(name: str, stated: float, long: int, short: int) -> float:
    sensor = next(each for each in _SENSORS if re.search(each.cameras, name, re.I))
    width_px = _sensor_width_px(long, short, sensor.shape)
    implied_mm = width_px / stated
    if width_px == sensor.width_px or math.isclose(implied_mm, sensor.width_mm, rel_tol=_SENSOR_TOLERANCE):
        return width_px / sensor.width_mm
    check = f"not this camera's {sensor.width_mm:g} mm" if sensor.cameras else "and this camera's own is not known"
    raise ScaleUnavailableError(
        f"EXIF implies a sensor {implied_mm:.3g} mm wide, {check}; the photo may have been resized or cropped"
    )
