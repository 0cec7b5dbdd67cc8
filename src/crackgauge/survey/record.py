"""survey.json: which photos a survey holds, and the choices that it remembers."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote_from_bytes, unquote_to_bytes

from pydantic import AfterValidator, BaseModel, StringConstraints

from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import UsageError
from crackgauge.sizes.standard import STANDARDS, Standard, read_standard
from crackgauge.summary.entries import Presentation, ReportOptions, natural_order
from crackgauge.surfaces.layout import Matrix


def _inside(name: str) -> str:
    """A survey may come from someone else, and files are written under its names."""
    if not name or Path(name).anchor or ".." in Path(name).parts:
        raise ValueError("a name leads out of the survey")
    return name


Name = Annotated[str, AfterValidator(_inside)]
Key = Annotated[str, StringConstraints(pattern="^[0-9a-f]{24}$")]


def key_of(sha256: str) -> str:
    """Short, since Windows limits the length of paths."""
    return sha256[:24]


def places_of(paths: Iterable[Path], survey: Path) -> list[str]:
    """Each seen from the survey, which holds when both are moved, and absolute. Percent-encoded."""
    places = []
    for path in paths:
        with suppress(ValueError):  # another drive
            places.append(Path(os.path.relpath(path, survey)))
        places.append(path)
    return [quote_from_bytes(os.fsencode(place.as_posix()), "/ :") for place in places]


def paths_of(places: Iterable[str], survey: Path) -> list[Path]:
    return [Path(os.path.normpath(survey / os.fsdecode(unquote_to_bytes(place)))) for place in places]


class VideoFrame(BaseModel):
    video: str = ""
    """The video's name in the survey."""
    video_key: Key
    index: int
    """Among the frames that were chosen."""
    time_s: float
    from_last: Matrix | None
    """The camera's motion since the one before, if it could be followed."""


class ListedPhoto(BaseModel):
    key: Key
    """From the first file in which it was seen. Its detections are stored under this, whatever its name."""
    name: Name
    places: list[str] = []
    """Where its file was last seen."""
    other_keys: list[Key] = []
    """Of files with the same pixels and other metadata."""
    copies: list[str] = []
    """The other names under which it was found."""
    element: str = ""
    element_is_given: bool = False
    """By a person, so that its folder no longer counts."""
    marking: bool = False
    failure: str = ""
    """Why it has no result."""
    frame: VideoFrame | None = None

    @property
    def keys(self) -> list[str]:
        return [self.key, *self.other_keys]

    def file(self, survey: Path) -> Path | None:
        return next((path for path in paths_of(self.places, survey) if path.is_file()), None)


class Record(BaseModel):
    format: Literal[2]
    presentation: Presentation = Presentation()
    own_standards: dict[str, Standard] = {}
    """Every scheme that was ever given as a file."""
    detector: DetectorChoice = DetectorChoice()
    """Of the last inspection; photos that are dropped into the review app get the same."""
    photos: list[ListedPhoto] = []
    """In the order in which they came."""
    removed: list[ListedPhoto] = []
    """Their detections, scales and corrections are kept, for when they are added again."""

    def in_order(self) -> list[ListedPhoto]:
        return sorted(self.photos, key=lambda photo: natural_order(photo.name))

    def named(self, name: str) -> ListedPhoto:
        """As photos.csv spells it, or with backslashes."""
        for spelling in (name, name.removeprefix("'"), name.replace("\\", "/")):
            for photo in self.photos:
                if spelling == photo.name or (photo.failure and spelling in photo.copies):
                    return photo
        raise UsageError(f"the survey has no photo named {name}; photos.csv lists the names")

    def all_named(self, name: str) -> list[ListedPhoto]:
        """The frames of a video, or else one photo."""
        spellings = name, name.replace("\\", "/")
        return [photo for photo in self.photos if photo.frame and photo.frame.video in spellings] or [self.named(name)]

    def remove(self, keys: Collection[str]) -> None:
        self.removed += [photo.model_copy(update={"places": []}) for photo in self.photos if photo.key in keys]
        self.photos = [photo for photo in self.photos if photo.key not in keys]

    def configure(self, options: ReportOptions) -> None:
        changes = options.changes()
        if options.standard is not None:
            changes["standard"] = self._standard(os.fspath(options.standard))
        self.presentation = self.presentation.model_copy(update=changes)

    def _standard(self, given: str) -> Standard | None:
        if given.lower() == "none":
            return None
        if given.lower() in STANDARDS:
            return read_standard(given)
        if not Path(given).is_file() and (kept := self.own_standards.get(Path(given).name.removesuffix(".csv"))):
            return kept
        return self.keep(read_standard(given))

    def keep(self, standard: Standard) -> Standard:
        if standard.name.lower() in STANDARDS:
            if standard == read_standard(standard.name):
                return standard
            standard = standard.model_copy(update={"name": f"{standard.name} (own)"})
        self.own_standards[standard.name] = standard
        return standard
