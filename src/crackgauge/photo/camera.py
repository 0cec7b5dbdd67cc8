"""What a photo's EXIF and XMP say about the camera that took it."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from PIL import ExifTags, Image

_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0, 5: 0.001}


@dataclass(frozen=True)
class Camera:
    """Each field is None where the file is silent, or says zero for "unknown"."""

    name: str | None = None
    focal_mm: float | None = None
    focal_35mm: float | None = None
    sensor_px_per_mm: float | None = None
    digital_zoom: float | None = None
    recorded_size: tuple[float, float] | None = None
    """The width and height that the camera wrote, which editors often leave as they were."""
    laser_range_m: float | None = None
    position: tuple[float, float] | None = None
    """Longitude and latitude."""
    taken: str | None = None
    """In ISO 8601, with the time zone if the camera wrote one."""

    @classmethod
    def of(cls, image: Image.Image) -> Self:
        return cls.from_tags(image.getexif(), str(image.info.get("xmp", "")))

    @classmethod
    def from_tags(cls, exif: Image.Exif, xmp: str = "") -> Self:
        tag = ExifTags.Base
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        width, height = _positive(tags.get(tag.ExifImageWidth)), _positive(tags.get(tag.ExifImageHeight))
        resolution = _positive(tags.get(tag.FocalPlaneXResolution))
        unit = _MM_PER_RESOLUTION_UNIT.get(tags.get(tag.FocalPlaneResolutionUnit, 2))
        laser_works = _xmp_field(xmp, "LRFStatus") == "Normal"
        return cls(
            name=" ".join(str(tags.get(key, "")).strip("\0 ") for key in (tag.Make, tag.Model)).strip() or None,
            focal_mm=_positive(tags.get(tag.FocalLength)),
            focal_35mm=_positive(tags.get(tag.FocalLengthIn35mmFilm)),
            sensor_px_per_mm=resolution / unit if resolution and unit else None,
            digital_zoom=_positive(tags.get(tag.DigitalZoomRatio)),
            recorded_size=(width, height) if width and height else None,
            laser_range_m=_positive(_xmp_field(xmp, "LRFTargetDistance")) if laser_works else None,
            position=_position(exif.get_ifd(ExifTags.IFD.GPSInfo)),
            taken=_time(tags.get(tag.DateTimeOriginal), tags.get(tag.OffsetTimeOriginal)),
        )


def _time(written: object, zone: object) -> str | None:
    """A camera whose clock was never set writes zeros or blanks."""
    for text, form in ((f"{written} {zone}", "%Y:%m:%d %H:%M:%S %z"), (str(written), "%Y:%m:%d %H:%M:%S")):
        with suppress(ValueError):
            return datetime.strptime(text.replace("\0", "").strip(), form).isoformat()
    return None


def _position(gps: dict[int, Any]) -> tuple[float, float] | None:
    def degrees(tag: int, signs: dict[str, int]) -> float:
        """The hemisphere's letter is in the tag before."""
        whole, minutes, seconds = map(float, gps[tag])
        return signs[gps[tag - 1][0].upper()] * (whole + minutes / 60 + seconds / 3600)

    try:
        east = degrees(ExifTags.GPS.GPSLongitude, {"E": 1, "W": -1})
        north = degrees(ExifTags.GPS.GPSLatitude, {"N": 1, "S": -1})
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    # A camera without a fix writes zeros, or calls its reading void.
    fixed = (east or north) and gps.get(ExifTags.GPS.GPSStatus) != "V"
    return (east, north) if fixed and abs(east) <= 180 and abs(north) <= 90 else None


def _positive(value: object) -> float | None:
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
    return number if 0 < number < math.inf else None


def _xmp_field(xmp: str, name: str) -> str | None:
    """A DJI field, written as an attribute or as an element."""
    match = re.search(rf'drone-dji:{name}(?:="|>)([^"<]*)', xmp)
    return match[1] if match else None
