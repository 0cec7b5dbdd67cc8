"""What the page may ask to be done."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from crackgauge.sizes.display import Units

_Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Place = tuple[_Coordinate, _Coordinate]
_Text = Annotated[str, Field(max_length=5000)]
_Length = Annotated[str, Field(max_length=40)]
"""As it was typed."""


class Request(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)

    answers: dict[str, str] = {}
    """To the questions that it has met."""


class _Step(Request):
    id: str = Field(min_length=1, max_length=64)
    """Chosen by the page. A step that arrives twice is taken once."""
    photo: str


class OnWhatWasSeen(_Step):
    version: str
    """Of the photo as the page showed it. The step would mean something else on another, and is refused."""


class DrawCrack(_Step):
    kind: Literal["draw"]
    points: list[Place]
    reach: float = Field(ge=4, le=2000)


class ExcludeArea(_Step):
    kind: Literal["exclude"]
    points: list[Place] = Field(min_length=3)


class AddNote(_Step):
    kind: Literal["note"]
    text: _Text = Field(min_length=1)


class AddNoteAt(_Step):
    kind: Literal["note-at"]
    at: Place
    text: _Text = ""
    reading: _Length = ""


class OnCracks(OnWhatWasSeen):
    kind: Literal["reject", "join"]
    cracks: list[int] = Field(min_length=1)


class AtPlace(OnWhatWasSeen):
    kind: Literal["split", "ignore-width"]
    crack: int
    at: Place


class BringBack(OnWhatWasSeen):
    kind: Literal["bring-back"]
    candidate: int = Field(ge=0)


class GiveScale(OnWhatWasSeen):
    kind: Literal["scale"]
    points: list[Place]
    """Two with one length, or four corners with two."""
    lengths: list[_Length]
    either_way: bool = False
    """The photo is to tell which side has which length."""
    others: list[str] = []


class MarkAsReviewed(OnWhatWasSeen):
    kind: Literal["reviewed"]


class TakeBack(_Step):
    """Of any step in a photo's history."""

    kind: Literal["take-back"]
    step: str


class RemovePhotos(_Step):
    kind: Literal["remove"]
    others: list[str] = []


class GiveElement(_Step):
    kind: Literal["element"]
    element: str = Field(max_length=200)
    others: list[str] = []


OnPhoto = DrawCrack | ExcludeArea | AddNote | AddNoteAt | OnCracks | AtPlace | BringBack | MarkAsReviewed
Step = Annotated[OnPhoto | GiveScale | TakeBack | RemovePhotos | GiveElement, Field(discriminator="kind")]


class Settings(Request):
    """None leaves a setting as it is."""

    standard: str | None = None
    units: Units | None = None
    title: _Text | None = None
    project: _Text | None = None
    inspector: _Text | None = None
    date: _Text | None = None
    axis: _Length | None = None
    min_width: _Length | None = None
    min_length: _Length | None = None
    join: bool | None = None


class Export(Request):
    format: str


class Compare(Request):
    earlier: str = Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")
    """The path of a survey, or of a folder of photos."""


class OfferedFile(BaseModel):
    name: str = Field(max_length=1000)
    """With the folders that it was dropped in."""
    size: int
