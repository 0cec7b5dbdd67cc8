"""survey.json: which photos a survey lists, and the choices that it remembers."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote_from_bytes, unquote_to_bytes

from pydantic import AfterValidator, BaseModel

from crackgauge.detect.detector import DetectorChoice
from crackgauge.summary.entries import Presentation


def _inside(name: str) -> str:
    """A survey may come from someone else, and files are written under its names."""
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError("a photo's name leads out of the survey")
    return name


class Listed(BaseModel):
    places: list[str]
    """Where the photo may be: seen from the survey, which holds when both are moved, and absolute. Percent-encoded."""
    failure: str = ""

    @classmethod
    def at(cls, path: Path, survey: Path) -> Self:
        places = [path]
        with suppress(ValueError):  # another drive
            places.insert(0, Path(os.path.relpath(path, survey.resolve())))
        return cls(places=[quote_from_bytes(os.fsencode(place.as_posix()), "/ :") for place in places])

    def file(self, survey: Path) -> Path | None:
        paths = (survey.resolve() / os.fsdecode(unquote_to_bytes(place)) for place in self.places)
        return next((path.parent.resolve() / path.name for path in paths if path.is_file()), None)


class Record(BaseModel):
    format: Literal[1] = 1
    presentation: Presentation = Presentation()
    detector: DetectorChoice = DetectorChoice()
    """Of the last inspection; photos that are dropped into the review app get the same."""
    photos: dict[Annotated[str, AfterValidator(_inside)], Listed] = {}
