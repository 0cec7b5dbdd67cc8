"""What a person did to one photo, in order. Edits find their cracks by geometry, so they outlast a new model."""

import hashlib
import uuid
from datetime import UTC, datetime
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from crackgauge.gauge.detections import Detections
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import PhotoInfo, Point, Scale


class _Edit(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    numbers: list[int] = []
    """Of the cracks that it made, by drawing or by cutting one in two."""


class Reject(_Edit):
    """Whatever is found along these lines is no crack."""

    kind: Literal["reject"] = "reject"
    lines: list[PixelSegment] = Field(min_length=1)


class Draw(_Edit):
    """A crack that was missed. It is stored as gauged, so that applying it needs no photo."""

    kind: Literal["draw"] = "draw"
    stroke: list[Point]
    lines: list[PixelSegment] = Field(min_length=1)


class Exclude(_Edit):
    kind: Literal["exclude"] = "exclude"
    polygon: list[Point] = Field(min_length=3)


class SetScale(_Edit):
    """Given to several photos at once, it has the same id in each."""

    kind: Literal["scale"] = "scale"
    scale: Scale


class Note(_Edit):
    kind: Literal["note"] = "note"
    text: str = Field(min_length=1)


class MarkReviewed(_Edit):
    kind: Literal["reviewed"] = "reviewed"
    detections: str
    """The fingerprint of what the person saw."""


Edit = Annotated[Reject | Draw | Exclude | SetScale | Note | MarkReviewed, Field(discriminator="kind")]


class Corrections(BaseModel):
    format: Literal[1, 2] = 2
    photo_sha256: str | None = None
    photo_content: str | None = None
    revision: int = 0
    """Counts every change, undoing too."""
    last_number: int = 0
    """The highest that a crack of the photo had when it was last corrected."""
    edits: list[Edit] = []

    def fit(self, photo: PhotoInfo) -> bool:
        """Whether they were made on these pixels."""
        return not self.edits or photo.shows(self.photo_sha256, self.photo_content)


def fingerprint(detections: Detections) -> str:
    """Of where the cracks run; a new scale leaves it as it is."""
    ends = sorted(part.points[[0, -1]].ravel().tolist() for crack in detections.cracks for part in crack.segments)
    return hashlib.sha256(np.array(ends).tobytes()).hexdigest()[:16]
