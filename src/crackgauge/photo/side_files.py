"""A georeference in files beside the picture: a world file with its .prj, or an .aux.xml."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from crackgauge.errors import ScaleUnavailableError, needing
from crackgauge.results import Georeference
from crackgauge.storage.files import digest, sha256_of

_DRIVERS = ["GTiff", "JPEG", "PNG", "BMP", "WEBP"]  # GDAL knows many more, and some of them follow links
_PLACING_ELEMENTS = b"<SRS", b"<GeoTransform", b"<GeodataXform", b"<GCPList"


@dataclass(frozen=True)
class SideFiles:
    world: Path | None
    projection: Path | None
    aux: Path | None
    """Only one that places the picture. Map programs also leave such files for mere statistics."""

    @classmethod
    def of(cls, picture: Path) -> Self:
        def first(*endings: str, stem: str = picture.stem) -> Path | None:
            names = (stem + spelling for ending in endings for spelling in (ending.lower(), ending.upper()))
            return next(filter(Path.is_file, map(picture.with_name, names)), None)

        suffix, aux = picture.suffix or ".", first(".aux.xml", stem=picture.name)
        world = first(f"{suffix[:2]}{suffix[-1]}w", f"{suffix}w", ".wld")
        return cls(world, first(".prj"), aux if aux and _places_a_picture(aux) else None)

    @property
    def placing(self) -> Path | None:
        """The one to name to the user."""
        return self.world or self.aux

    @property
    def fingerprint(self) -> str:
        """Changes with their content. Empty where there are none."""
        files = self.world, self.projection, self.aux
        return digest([path and sha256_of(path) for path in files]) if any(files) else ""


def _places_a_picture(aux: Path) -> bool:
    with suppress(OSError):
        content = aux.read_bytes()
        return any(element in content for element in _PLACING_ELEMENTS)
    return False


def georeference_beside(picture: Path) -> Georeference | None:
    """Of the pixels as they are stored. Raises `ScaleUnavailableError` where there are such files, but of no use."""
    if not (side := SideFiles.of(picture).placing):
        return None
    try:
        with needing("geo", ScaleUnavailableError):
            import rasterio
    except ScaleUnavailableError as error:
        raise ScaleUnavailableError(f"{side.name} is not used: {error}") from error
    warnings.filterwarnings("ignore", category=rasterio.errors.NotGeoreferencedWarning)
    try:
        with rasterio.Env(), rasterio.io.DatasetReader(picture.absolute(), driver=_DRIVERS) as file:
            return georeference_of(file, picture)
    except rasterio.errors.RasterioError as error:
        raise ScaleUnavailableError(f"{side.name} is not used with this kind of picture; save it as a TIFF") from error


def georeference_of(file: Any, picture: Path) -> Georeference | None:
    """Of a file that rasterio has opened. GDAL takes an .aux.xml first, then a TIFF's own tags, then a world file."""
    sides, transform = SideFiles.of(picture), file.transform[:6]
    if tuple(map(abs, transform)) == (1, 0, 0, 0, 1, 0):  # what none reads as
        if sides.placing:
            raise ScaleUnavailableError(f"{sides.placing.name} is not used: it gives no size of a pixel")
        return None
    if file.crs:
        return Georeference(crs=file.crs.to_wkt(), transform=transform)
    if not sides.projection:
        raise ScaleUnavailableError(
            f"{sides.placing.name if sides.placing else 'its georeference'} is not used: it has no unit without a"
            f" coordinate system; put {picture.stem}.prj beside it, or give the scale"
        )
    return Georeference(crs=_read_projection(sides.projection), transform=transform)


def _read_projection(path: Path) -> str:
    """GDAL reads no .prj beside a picture, though many programs write one."""
    import rasterio

    try:
        with rasterio.Env():
            return rasterio.CRS.from_wkt(path.read_text("utf-8-sig", "replace").strip()).to_wkt()
    except (OSError, ValueError) as error:
        raise ScaleUnavailableError(f"{path.name} holds no coordinate system that can be read") from error


def turned_upright(georeference: Georeference, orientation: int, upright_shape: tuple[int, int]) -> Georeference:
    """Map programs ignore the EXIF orientation, which we have undone."""
    height, width = upright_shape
    to_stored = np.eye(3)
    if orientation in (2, 3, 6, 7):
        to_stored[0] = -1, 0, width
    if orientation in (3, 4, 7, 8):
        to_stored[1] = 0, -1, height
    if orientation >= 5:
        to_stored = to_stored[[1, 0, 2]]
    transform = np.reshape(georeference.transform, (2, 3)) @ to_stored
    return Georeference(crs=georeference.crs, transform=transform.ravel().tolist())
