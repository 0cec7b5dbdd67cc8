"""A grading scheme, read from a table: one row a grade, from the mildest up."""

import math
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from crackgauge.errors import UsageError
from crackgauge.results import MM_PER_INCH
from crackgauge.storage.table_file import Columns, TypedRow, read_table

STANDARDS = {path.stem: path for path in sorted((Path(__file__).parent / "standards").glob("*.csv"))}
_COLUMNS = Columns("grade", numbers=["up_to"], others=["inclusive", "unit", "width", "source"], fractional=["up_to"])
_SPELLINGS = {
    "unit": {"mm": "mm", "in": "in", "inch": "in", "inches": "in"},
    "width": {"max": "max", "maximum": "max", "mean": "mean", "average": "mean"},
}


class Band(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    up_to: float | None
    """In the standard's unit; None for the last grade."""
    inclusive: bool
    """Whether a width of just `up_to` is still in this grade."""


class Standard(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    source: str
    unit: Literal["mm", "in"]
    width: Literal["max", "mean"]
    grades: tuple[Band, ...]

    def rank(self, width_mm: float) -> int:
        """From 0, the mildest."""
        width = round(width_mm / (MM_PER_INCH if self.unit == "in" else 1), 9)  # a limit stays itself when converted
        limits = [(band.up_to or 0, band.inclusive) for band in self.grades[:-1]]
        return sum(width > limit if inclusive else width >= limit for limit, inclusive in limits)

    def range_text(self, rank: int) -> str:
        band, before = self.grades[rank], self.grades[rank - 1]
        lower = f"{'over' if before.inclusive else 'from'} {before.up_to:g}" if rank else ""
        upper = f"{'up to' if band.inclusive else 'under'} {band.up_to:g}" if band.up_to else ""
        return f"{', '.join(filter(None, (lower, upper)))} {self.unit}"


def read_standard(name_or_path: str | Path) -> Standard:
    """One of `STANDARDS` by name, or a firm's own CSV file."""
    path = STANDARDS.get(str(name_or_path).lower(), Path(name_or_path))
    if not path.is_file():
        raise UsageError(f"the standard {name_or_path} is neither a file nor one of: {', '.join(STANDARDS)}")
    grades, facts = list[Band](), dict[str, Any]()

    def take(row: TypedRow) -> None:
        _note_facts(row, facts)
        grades.append(_band(row, grades))

    read_table(path, _COLUMNS, take)
    if len(grades) < 2 or grades[-1].up_to is not None:
        raise UsageError(f"{path} needs two grades at least, and the last one has no up_to")
    if "unit" not in facts:
        raise UsageError(f"{path} does not say whether its unit is mm or in")
    return Standard(**{"name": path.stem, "source": path.name, "width": "max", **facts, "grades": grades})


def _note_facts(row: TypedRow, facts: dict[str, Any]) -> None:
    """What holds for the whole scheme may stand in one row or in all."""
    for column, spellings in _SPELLINGS.items():
        if word := row.cells.get(column):
            if word.lower() not in spellings:
                raise UsageError(f"{column} must be {' or '.join(dict.fromkeys(spellings.values()))}, not {word!r}")
            if facts.setdefault(column, spellings[word.lower()]) != spellings[word.lower()]:
                raise UsageError(f"{column} differs from that of an earlier line")
    if "source" in row.cells:
        facts.setdefault("source", row.cells["source"])


def _band(row: TypedRow, milder: list[Band]) -> Band:
    name, up_to = row.cells.get("grade"), row.number("up_to") if "up_to" in row.cells else None
    if not name or name in (band.name for band in milder):
        raise UsageError("each grade needs a name of its own")
    floor = milder[-1].up_to if milder else 0
    if floor is None:
        raise UsageError("it follows a grade without up_to, which must be the last")
    if up_to is not None and not floor < up_to < math.inf:
        raise UsageError(f"up_to must be above {floor:g}: grades go from the mildest up")
    return Band(name=name, up_to=up_to, inclusive=row.yes("inclusive", default=True))
