"""What is stored of a photo: its cracks in pixels, and apart from them, its scale. All sizes are derived from these."""

from pathlib import PureWindowsPath
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from crackgauge.gauge.cracks import PixelCrack
from crackgauge.results import Inspection, ModelInfo, PhotoInfo
from crackgauge.version import __version__


class Detections(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal[2] = 2
    version: str = __version__
    photo: PhotoInfo
    is_mosaic: bool = False
    model: ModelInfo | None
    """None where a mask was given."""
    settings: dict[str, str | float | None]
    cracks: list[PixelCrack]
    set_aside: list[PixelCrack] = []
    """Candidates that the verifier did not accept."""
    cracked_tiles: list[tuple[int, int, int, int]] = []
    """Left, top, right and bottom, where the detector classifies tiles."""
    last_number: int = 0
    """The highest that a crack of this photo has ever had from a detection. None is given twice."""

    @classmethod
    def of(cls, result: Inspection) -> Self:
        """The pixels that a result without corrections was sized from."""
        photo, mask = result.photo, result.settings.get("mask")
        # Format 1 held whole paths.
        path, mask = (PureWindowsPath(str(each)).name if each else None for each in (photo.path, mask))
        return cls(
            version=result.version,
            photo=photo.model_copy(update={"path": path}),
            model=result.model,
            settings={name: value for name, value in result.settings.items() if name != "scale"} | {"mask": mask},
            cracks=list(map(PixelCrack.of, result.cracks)),
            last_number=max((crack.id for crack in result.cracks), default=0),
        )
