"""What every table and export is made from: one entry for each photo of a survey."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

from pydantic import BaseModel

from crackgauge.errors import UsageError
from crackgauge.render.close_ups import CLOSE_UP_CRACKS
from crackgauge.results import Crack, Inspection
from crackgauge.sizes.display import Units
from crackgauge.sizes.standard import Standard
from crackgauge.sizes.width_along_crack import WidthAlongCrack, width_along
from crackgauge.storage.files import as_text

PREVIEW, CLOSE_UPS, MARKING = ".preview.jpg", ".widest.jpg", ".marking.jpg"
MASK, TILED_MASK, OVERLAY = ".mask.png", ".mask.tif", ".overlay.jpg"
PICTURES = MASK, TILED_MASK, OVERLAY, PREVIEW, CLOSE_UPS, MARKING


class Presentation(BaseModel):
    """How a survey is graded and shown. The survey remembers it."""

    standard: Standard | None = None
    units: Units = "mm"
    title: str = "Crack survey"
    project: str = ""
    inspector: str = ""
    date: str = ""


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

    def texts(self) -> dict[str, object]:
        if self.units not in (None, *get_args(Units)):
            raise UsageError(f"the units must be mm or in, not {self.units!r}")
        given = {name: value for name, value in vars(self).items() if value is not None and name != "standard"}
        return {name: as_text(str(value)) for name, value in given.items()}


class Entry(BaseModel):
    name: str
    """The photo's path in the survey, with forward slashes."""
    element: str = ""
    result: Inspection | None = None
    """Corrected and graded, but without its lines. None where the photo has none."""
    failed: bool = False
    """What was asked for could not be done. It may still have its earlier result."""
    message: str = ""
    """Why it failed, or what else a reader must know of it."""
    width_plots: list[WidthAlongCrack] = []
    """Of its widest cracks."""
    pictures: list[str] = []
    """The endings of those that it has."""

    @classmethod
    def of(cls, name: str, result: Inspection, remarks: Sequence[str] = (), pictures: Sequence[str] = ()) -> Self:
        return cls(
            name=name,
            element=result.photo.element,
            result=result.without_lines(),
            message="; ".join(remarks),
            width_plots=[width_along(crack, result.scale) for crack in result.cracks[:CLOSE_UP_CRACKS]],
            pictures=list(pictures),
        )

    def despite(self, trouble: str) -> Self:
        message = "; ".join(filter(None, [f"{trouble}, so its earlier result stands", self.message]))
        return self.model_copy(update={"failed": True, "message": message})


@dataclass(frozen=True)
class Contents:
    """A survey as the exports see it."""

    entries: Sequence[Entry]
    presentation: Presentation
    folder: Path
    whole_result: Callable[[str], Inspection]
    """By name, with its lines. One at a time, so that a large survey need not fit in memory."""
    photo_file: Callable[[str], Path | None]


def inspected(entries: Sequence[Entry]) -> Iterator[tuple[int, Entry, Inspection]]:
    """The photos that did not fail, each with its number in the survey."""
    return ((number, entry, entry.result) for number, entry in enumerate(entries, 1) if entry.result)


def urgency(result: Inspection, crack: Crack) -> tuple[bool, int, float]:
    """Sorts the worst first. Cracks in millimetres come before those in pixels, since the two cannot be compared."""
    return result.unit == "px", -crack.grade.rank if crack.grade else 0, -crack.max_width


def worst_first(entries: Sequence[Entry]) -> list[tuple[int, Entry, Inspection, Crack]]:
    cracks = [(number, entry, result, crack) for number, entry, result in inspected(entries) for crack in result.cracks]
    return sorted(cracks, key=lambda row: urgency(row[2], row[3]))
