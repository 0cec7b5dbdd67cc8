"""A visit: the inspected photos of a survey, with its corrections."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from crackgauge.corrections.edits import Reject
from crackgauge.corrections.joining import apart_from
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.scale.sources import ScaleSource, read_scale
from crackgauge.surfaces.keypoints import Keypoints, find_keypoints
from crackgauge.survey.stored_photo import StoredPhoto
from crackgauge.visits.shot import Shot


@dataclass(frozen=True)
class Visit:
    number: int
    name: str
    """As the user gave it."""
    shots: list[Shot] = field(default_factory=list)
    keypoints: dict[str, Keypoints] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """The photos that cannot be compared, each with the reason."""
    notes: list[str] = field(default_factory=list)
    same_cracks: Mapping[tuple[str, int], str] = field(default_factory=dict)
    """By photo and number, a text that the views of one crack share."""


def shot_of(
    visit: int, stored: StoredPhoto, file: Path | None, source: ScaleSource | None, date: str | None
) -> tuple[Shot, Keypoints]:
    """`source` gives a scale to a photo that has none, and `date` takes the place of the camera's."""
    photo = stored.detections.photo
    shot = Shot(visit, stored.listed.name, file, photo.model_copy(update={"taken": date or photo.taken}))
    with shot.opened() as picture:
        keypoints = find_keypoints(picture)
        if source and not stored.result.scale:
            stored = replace(stored, scale=read_scale(source, picture))
    result = stored.result
    cracks = list(map(PixelCrack.of, result.cracks))
    rejected = [PixelCrack(edit.lines) for edit in stored.edits if isinstance(edit, Reject)]
    for crack in cracks:  # a person may have drawn it in again
        rejected = [part for each in rejected for part in apart_from(each, crack, drop_tails=True)]
    return replace(
        shot,
        cracks=cracks,
        rejected=[line for each in rejected for line in each.segments],
        hidden=[*result.review.excluded, *stored.scale.covered],
        scale=result.scale,
        reviewed=result.review.reviewed == "yes",
    ), keypoints
