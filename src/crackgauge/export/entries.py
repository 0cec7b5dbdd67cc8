"""What every table and report is made from: one entry for each photo of a survey."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crackgauge.results import Crack, Inspection


@dataclass(frozen=True)
class Entry:
    name: str
    """The photo's path in the survey, with forward slashes."""
    result: Inspection | None
    """None where the photo failed."""
    message: str = ""
    """Why it failed, or why it has no scale although one was asked for."""


def inspected(entries: Sequence[Entry]) -> Iterator[tuple[int, Entry, Inspection]]:
    """The photos that did not fail, each with its number in the survey."""
    return ((number, entry, entry.result) for number, entry in enumerate(entries, 1) if entry.result)


def widest_first(entries: Sequence[Entry]) -> list[tuple[int, Entry, Inspection, Crack]]:
    """All cracks. Those in millimetres come before those in pixels, since the two cannot be compared."""
    cracks = [(number, entry, result, crack) for number, entry, result in inspected(entries) for crack in result.cracks]
    return sorted(cracks, key=lambda row: (row[2].unit == "px", -row[3].max_width))
