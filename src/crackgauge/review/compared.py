"""What the app keeps of a comparison with an earlier visit, so that it can be shown again at once."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from crackgauge.results import PhotoInfo
from crackgauge.review.views import course_of
from crackgauge.surfaces.layout import Matrix
from crackgauge.survey.record import ListedPhoto, key_of, places_of
from crackgauge.visits.changes import Change
from crackgauge.visits.comparison import Comparison
from crackgauge.visits.pictures import STATUS_COLOURS
from crackgauge.visits.shot import Shot
from crackgauge.visits.wording import findings_text, grade_text, warnings_of

_Lines = list[list[list[float]]]


class ComparedPhoto(BaseModel):
    listed: ListedPhoto
    info: PhotoInfo

    @classmethod
    def of(cls, shot: Shot, survey: Path) -> Self:
        files = [shot.source] if isinstance(shot.source, Path) else []
        listed = ListedPhoto(key=key_of(shot.photo.sha256 or ""), name=shot.name, places=places_of(files, survey))
        return cls(listed=listed, info=shot.photo)


class Pair(BaseModel):
    earlier: ComparedPhoto
    later: ComparedPhoto
    to_later: Matrix


class ComparedCrack(BaseModel):
    change: Change
    kind: str
    grade: str
    pair: int | None
    """None where this survey does not show it."""
    later_cracks: list[int]
    old_lines: _Lines
    """In the earlier photo, as are the new ones."""
    new_lines: _Lines


class Compared(BaseModel):
    format: Literal[2] = 2
    earlier: str
    """The folder."""
    time: datetime
    findings: str
    warnings: list[str]
    colours: dict[str, str]
    pairs: list[Pair]
    cracks: list[ComparedCrack]
    """What grew comes first."""

    @classmethod
    def of(cls, comparison: Comparison, survey: Path) -> Self:
        matches = {(match.earlier.key, match.later.key): match for match in comparison.matches}
        used = list(dict.fromkeys((seen.earlier.key, seen.later.key) for seen in comparison.observations if seen.later))
        pairs = [
            Pair(
                earlier=ComparedPhoto.of(match.earlier, survey),
                later=ComparedPhoto.of(match.later, survey),
                to_later=match.homography.tolist(),
            )
            for match in map(matches.__getitem__, used)
        ]
        cracks = [
            ComparedCrack(
                change=crack.change,
                kind=crack.change.kind,
                grade=grade_text(crack.change),
                pair=used.index((seen.earlier.key, seen.later.key)) if (seen := crack.seen).later else None,
                later_cracks=list(seen.finding.later),
                old_lines=list(map(course_of, seen.finding.old_lines)),
                new_lines=list(map(course_of, seen.finding.new_lines)),
            )
            for crack in comparison.latest
        ]
        return cls(
            earlier=comparison.names[0],
            time=datetime.now(UTC),
            findings=findings_text(comparison),
            warnings=[text for text, _ in warnings_of(comparison)] + list(comparison.unwritten.values()),
            colours={status: f"#{bytes(colour).hex()}" for status, colour in STATUS_COLOURS.items()},
            pairs=pairs,
            cracks=cracks,
        )
