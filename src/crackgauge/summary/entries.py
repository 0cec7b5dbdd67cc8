"""What every table and export is made from: one entry for each photo of a survey."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, get_args

from pydantic import BaseModel

from crackgauge.errors import UsageError
from crackgauge.gauge.tuning import RESOLVED_PX
from crackgauge.render.close_ups import CLOSE_UP_CRACKS, Spot, close_up_side
from crackgauge.results import Crack, Inspection, Point
from crackgauge.scale.mapping import Mapping
from crackgauge.sizes.assessment import without_small_cracks
from crackgauge.sizes.display import Display, Units
from crackgauge.sizes.rules import Rules
from crackgauge.sizes.width_along_crack import WidthAlongCrack, length_by_width, width_along
from crackgauge.storage.files import as_text

PREVIEW, CLOSE_UPS, MARKING = ".preview.jpg", ".widest.jpg", ".marking.jpg"
MASK, TILED_MASK, OVERLAY = ".mask.png", ".mask.tif", ".overlay.jpg"
MAP = ".map"
"""The files of a surface have its first photo's name with this ending, and then one of those above."""
PICTURES = MASK, TILED_MASK, OVERLAY, PREVIEW, CLOSE_UPS, MARKING


class Presentation(Rules):
    """How a survey is graded and shown. The survey remembers it."""

    units: Units = "mm"
    join: bool = True
    """Whether photos that overlap are counted as one surface."""
    title: str = "Crack survey"
    project: str = ""
    inspector: str = ""
    date: str = ""

    @property
    def rules(self) -> Rules:
        return Rules.model_construct(**{name: getattr(self, name) for name in Rules.model_fields})


@dataclass(frozen=True)
class ReportOptions:
    """Changes to a survey's presentation; None leaves a field as it is."""

    standard: str | os.PathLike[str] | None = None
    """A name, a file, or "none"."""
    units: str | None = None
    title: str | None = None
    project: str | None = None
    inspector: str | None = None
    date: str | None = None
    axis: float | str | None = None
    """Degrees, or "none"."""
    min_width: float | None = None
    min_length: float | None = None
    join: bool | None = None

    def changes(self) -> dict[str, object]:
        """All but the standard, checked."""
        if self.units not in (None, *get_args(Units)):
            raise UsageError(f"the units must be mm or in, not {self.units!r}")
        given = {name: value for name, value in vars(self).items() if value is not None and name != "standard"}
        return {
            name: bool(value) if name == "join" else _checked(name, as_text(str(value)))
            for name, value in given.items()
        }


def _checked(name: str, text: str) -> object:
    if name not in Rules.model_fields:
        return text
    if name == "axis" and text.lower() == "none":
        return None
    with suppress(ValueError):
        if math.isfinite(number := float(text)) and (name == "axis" or number >= 0):
            return number % 180 if name == "axis" else number
    wanted = "a number of degrees, or none" if name == "axis" else "a number from zero up"
    raise UsageError(f"{name.replace('_', '-')} must be {wanted}, not {text!r}")


class Entry(BaseModel):
    name: str
    """The photo's path in the survey, with forward slashes."""
    element: str = ""
    result: Inspection | None = None
    """As it is reported, but without its lines. None where the photo has none."""
    failed: bool = False
    """What was asked for could not be done. It may still have its earlier result."""
    message: str = ""
    """Why it failed, or what else a reader must know of it."""
    width_plot: WidthAlongCrack | None = None
    """Of its widest crack."""
    close_up_sides: list[float] = []
    """How much of the surface each of its close-ups shows, in the result's unit."""
    length_by_width: dict[float, float] = {}
    """By the lower limit of each class of width, as that is shown."""
    pictures: list[str] = []
    """The endings of those that it has."""
    video: str = ""
    time_s: float | None = None
    """In that video."""
    surface: str = ""
    """The name of the first photo of its surface; empty if it is joined to none."""
    map_numbers: dict[int, int] = {}
    """For each of its cracks, the number on the map of its surface."""

    @classmethod
    def of(
        cls, name: str, result: Inspection, units: Units, remarks: Sequence[str] = (), pictures: Sequence[str] = ()
    ) -> Self:
        widest, to_unit = result.cracks[:CLOSE_UP_CRACKS], Mapping(result.scale).homography
        return cls(
            name=name,
            element=result.photo.element,
            result=result.without_lines(),
            message="; ".join(remarks),
            width_plot=width_along(result.cracks[0], result.scale) if result.cracks else None,
            close_up_sides=[close_up_side(result.photo, to_unit, Spot.widest_of(crack)) for crack in widest],
            length_by_width=length_by_width(result, Display.of(result.unit, units)),
            pictures=list(pictures),
        )

    def title(self, number: int) -> str:
        return f"{number}. {self.name}"

    def surface_crack(self, crack: Crack) -> str | None:
        """The same text for all views of one crack. None for one that a later visit no longer shows."""
        number = self.map_numbers.get(crack.id) if self.surface else crack.id
        return f"{self.surface or self.name}#{number}" if number else None

    def despite(self, trouble: str) -> Self:
        message = "; ".join(filter(None, [f"{trouble}, so its earlier result stands", self.message]))
        return self.model_copy(update={"failed": True, "message": message})


class SurfaceEntry(Entry):
    """Joined photos as one. Its result is their map, and its name that of the map's files."""

    map_no: int = 0
    photos: list[str] = []
    frames: list[list[Point]] = []
    """The corners of each photo on the map."""
    numbers: dict[str, dict[int, int]] = {}
    """The `map_numbers` of each photo."""
    scale_from: str = ""
    """The photo whose scale is trusted most; empty if each has its own."""
    doubted: list[str] = []
    """The photos whose own scale contradicts that."""
    visits: list[str] = []
    """A date for each, where the photos have dates."""

    def title(self, number: int) -> str:
        return f"Map {self.map_no}"

    def surface_crack(self, crack: Crack) -> str:
        return f"{self.surface}#{crack.id}"


Numbered = tuple[int, Entry, Inspection]
"""Photos are numbered in the survey's order, and surfaces after them."""


@dataclass(frozen=True)
class Contents:
    """A survey as the exports see it."""

    entries: Sequence[Entry]
    presentation: Presentation
    folder: Path
    whole_result: Callable[[str], Inspection]
    """By the name of an entry, with its lines. One at a time, so that a large survey need not fit in memory."""
    photo_file: Callable[[str], Path | None]
    surfaces: Sequence[SurfaceEntry] = ()

    @cached_property
    def photos(self) -> dict[str, tuple[int, Entry]]:
        """By name, with their numbers."""
        return {entry.name: (number, entry) for number, entry in enumerate(self.entries, 1)}

    def maps(self) -> list[Numbered]:
        return [(number + len(self.entries), entry, result) for number, entry, result in inspected(self.surfaces)]

    def counted(self) -> list[Numbered]:
        """What holds each crack once: the surfaces, and the photos that are joined to none."""
        return self.maps() + [photo for photo in inspected(self.entries) if not photo[1].surface]

    def reported_result(self, name: str) -> Inspection:
        """The same, less the cracks that are too small for the tables."""
        return without_small_cracks(self.whole_result(name), self.presentation)


def natural_order(name: str) -> tuple[list[tuple[str, int]], str]:
    """2 before 10, whatever the letter case."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name.casefold())], name


def inspected(entries: Sequence[Entry]) -> Iterator[Numbered]:
    """The photos that did not fail, each with its number in the survey."""
    return ((number, entry, entry.result) for number, entry in enumerate(entries, 1) if entry.result)


def is_too_thin(crack: Crack) -> bool:
    """Even at its widest."""
    return (crack.max_width_px or RESOLVED_PX) < RESOLVED_PX


def urgency(result: Inspection, crack: Crack) -> tuple[bool, int, float]:
    """Sorts the worst first. Cracks in millimetres come before those in pixels, since the two cannot be compared."""
    return result.unit == "px", -crack.grade.rank if crack.grade else 0, -crack.max_width


def worst_first(contents: Contents) -> list[tuple[int, Entry, Inspection, Crack]]:
    cracks = [(number, entry, result, crack) for number, entry, result in contents.counted() for crack in result.cracks]
    return sorted(cracks, key=lambda row: urgency(row[2], row[3]))
