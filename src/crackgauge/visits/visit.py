"""A visit: the inspected photos of a survey, with its corrections."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from crackgauge.corrections.edits import Reject
from crackgauge.corrections.joining import apart_from
from crackgauge.errors import PhotoError
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.scale.sources import ScaleSource, read_scale
from crackgauge.surfaces.keypoints import Keypoints
from crackgauge.survey.stored_photo import StoredPhoto
from crackgauge.visits.shot import Shot


@dataclass
class Visit:
    number: int
    name: str
    shots: list[Shot] = field(default_factory=list)
    keypoints: dict[str, Keypoints] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """The photos that cannot be compared, each with the reason."""
    unscaled: dict[str, str] = field(default_factory=dict)
    """Those to which their source of scale did not apply, each with the reason."""
    same_cracks: dict[tuple[str, int], str | None] = field(default_factory=dict)
    """By photo and number, a text that the views of one crack share."""


def shot_of(visit: int, stored: StoredPhoto, file: Path | None, date: str | None) -> Shot:
    """`date` takes the place of the camera's."""
    if file is None:
        raise PhotoError("its file is not where it was inspected; inspect it again from where it is now")
    result = stored.result
    cracks = list(map(PixelCrack.of, result.cracks))
    rejected = [PixelCrack(edit.lines) for edit in stored.in_force.edits if isinstance(edit, Reject)]
    for crack in cracks:  # a person may have drawn it in again
        rejected = [part for each in rejected for part in apart_from(each, crack, drop_tails=True)]
    return Shot(
        visit,
        stored.listed.name,
        file,
        result.photo.model_copy(update={"taken": date or result.photo.taken}),
        cracks=cracks,
        rejected=[line for each in rejected for line in each.segments],
        hidden=[*result.review.excluded, *stored.scale.covered],
        scale=result.scale,
        reviewed=result.review.reviewed == "yes",
    )


def rescaled(stored: StoredPhoto, shot: Shot, source: ScaleSource) -> StoredPhoto:
    """With the scale that `source` gives, for this comparison alone. Where it gives none, the photo keeps its own."""
    found = read_scale(source, shot.read())
    if stored.result.scale and not found.scale:
        return stored
    return replace(stored, scale=found, passed=replace(stored.passed, loan=None))
