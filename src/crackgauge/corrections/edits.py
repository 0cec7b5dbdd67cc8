"""What a person did to one photo, in order. Edits find their cracks by geometry, so they outlast a new model."""

import hashlib
import uuid
from collections.abc import Sequence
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
    """The edits of one step share it: several rejections, or one scale in several photos."""
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    numbers: list[int] = []
    """Of the cracks that it made, by drawing or by cutting one in two."""
    about: list[int] = []
    """The numbers that its cracks had when it was made. They tell people which step it was, and find nothing."""


class Reject(_Edit):
    """Whatever is found along these lines is no crack."""

    kind: Literal["reject"] = "reject"
    lines: list[PixelSegment] = Field(min_length=1)


class Draw(_Edit):
    """A crack that was missed. It is stored as gauged, so that applying it needs no photo."""

    kind: Literal["draw"] = "draw"
    stroke: list[Point]
    lines: list[PixelSegment] = Field(min_length=1)
    unseen: float = 0
    """The share of its length along which the photo shows no crack, and whose width comes from elsewhere."""
    candidate: bool = False
    """The detector had found it and set it aside, so it has no stroke."""


class Exclude(_Edit):
    kind: Literal["exclude"] = "exclude"
    polygon: list[Point] = Field(min_length=3)


class Split(_Edit):
    """The crack that runs here is two."""

    kind: Literal["split"] = "split"
    at: Point


class Join(_Edit):
    """The cracks at the two ends of each bridge are one, which is hidden along it."""

    kind: Literal["join"] = "join"
    bridges: list[tuple[Point, Point]] = Field(min_length=1)


class IgnoreWidth(_Edit):
    """What was read within this circle is not the crack's width."""

    kind: Literal["ignore-width"] = "ignore-width"
    at: Point
    radius: float = Field(gt=0)


class SetScale(_Edit):
    kind: Literal["scale"] = "scale"
    scale: Scale
    points: list[Point] = []
    lengths_mm: list[float] = []
    """As the person gave them: one between two points, or the first two sides of four corners."""
    passed_from: str = ""
    """The photo on which it was measured, if that is another."""


class Note(_Edit):
    kind: Literal["note"] = "note"
    text: str = Field(min_length=1)


class NoteAt(_Edit):
    """On the crack that runs here."""

    kind: Literal["note-at"] = "note-at"
    at: Point
    text: str = ""
    reading_mm: float | None = Field(None, gt=0)
    """The width that was read on site."""


class MarkReviewed(_Edit):
    kind: Literal["reviewed"] = "reviewed"
    detections: str
    """The fingerprint of what the person saw."""
    borrowed_mm_per_px: float = 0
    """And the scale that they saw, if it came from another photo."""


Edit = Annotated[
    Reject | Draw | Exclude | Split | Join | IgnoreWidth | SetScale | Note | NoteAt | MarkReviewed,
    Field(discriminator="kind"),
]


class Corrections(BaseModel):
    format: Literal[1, 2] = 2
    photo_sha256: str | None = None
    photo_content: str | None = None
    revision: int = 0
    """Counts every change, undoing too."""
    last_number: int = 0
    """The highest that a crack of the photo had when it was last corrected."""
    edits: list[Edit] = []
    passed_numbers: dict[str, list[int]] = {}
    """By the id of an edit in another view of the surface, the numbers of the cracks that it made here."""

    def fit(self, photo: PhotoInfo) -> bool:
        """Whether they were made on these pixels."""
        return not self.edits or photo.shows(self.photo_sha256, self.photo_content)


def scale_by_hand(edits: Sequence[Edit]) -> SetScale | None:
    """The one that holds."""
    return next((edit for edit in reversed(edits) if isinstance(edit, SetScale)), None)


def borrowed_mm_per_px(edits: Sequence[Edit], scale: Scale | None) -> float:
    """0 unless the photo's `scale` comes from another photo. Such a one changes sizes that nobody is looking at."""
    is_passed = (by_hand := scale_by_hand(edits)) and by_hand.passed_from
    return scale.mm_per_px if scale and (is_passed or scale.source == "overlap") else 0


def fingerprint(detections: Detections) -> str:
    """Of where the cracks run; a new scale leaves it as it is."""
    ends = sorted(part.points[[0, -1]].ravel().tolist() for crack in detections.cracks for part in crack.segments)
    return hashlib.sha256(np.array(ends).tobytes()).hexdigest()[:16]
