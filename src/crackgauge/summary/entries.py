"""What every table and export is made from: one entry for each photo of a survey."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from crackgauge.results import Crack, Inspection
from crackgauge.sizes.display import Units
from crackgauge.sizes.standard import Standard, read_standard
from crackgauge.sizes.width_along_crack import WidthAlongCrack, width_along
from crackgauge.storage.files import as_text

CLOSE_UP_CRACKS = 3
"""How many of a photo's widest cracks get a close-up and a width plot."""
PREVIEW, CLOSE_UPS = ".preview.jpg", ".widest.jpg"
MASK, TILED_MASK, OVERLAY = ".mask.png", ".mask.tif", ".overlay.jpg"


class Presentation(BaseModel):
    """How a survey is graded and shown. The survey remembers it."""

    standard: Standard | None = None
    units: Units = "mm"
    title: str = "Crack survey"
    project: str = ""
    inspector: str = ""
    date: str = ""


def presentation_changes(standard: str | None, **texts: str | None) -> dict[str, Any]:
    """The fields of a `Presentation` that are given. The standard is a name, a file, or "none"."""
    changes: dict[str, Any] = {key: as_text(str(text)) for key, text in texts.items() if text is not None}
    if standard is not None:
        changes["standard"] = None if standard.lower() == "none" else read_standard(standard)
    return changes


@dataclass(frozen=True)
class Entry:
    name: str
    """The photo's path in the survey, with forward slashes."""
    result: Inspection | None
    """Corrected and graded, but without its lines. None where the photo failed."""
    message: str = ""
    """Why it failed, or what else a reader must know of it."""
    width_plots: Sequence[WidthAlongCrack] = ()
    """Of its widest cracks."""
    pictured: bool = False
    """Whether its pictures show this result."""

    @classmethod
    def of(cls, name: str, result: Inspection, remarks: Sequence[str | None] = (), pictured: bool = True) -> "Entry":
        width_plots = [width_along(crack, result.scale) for crack in result.cracks[:CLOSE_UP_CRACKS]]
        message = "; ".join(filter(None, [result.unscaled_reason, *remarks]))
        return cls(name, result.without_lines(), message, width_plots, pictured)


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
