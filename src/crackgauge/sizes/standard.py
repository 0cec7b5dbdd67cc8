"""A grading scheme, read from a table: one row a grade, from the mildest up."""

import math
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict

from crackgauge.errors import UsageError
from crackgauge.results import MM_PER_INCH
from crackgauge.storage.table_file import Columns, TypedRow, read_table

STANDARDS = {path.stem: path for path in sorted((Path(__file__).parent / "standards").glob("*.csv"))}
_COLUMNS = Columns(
    "grade",
    numbers=["up_to", "spacing_under", "alligator_under"],
    others=["inclusive", "meaning", "unit", "width", "title", "source"],
    fractional=["up_to"],
)
_SPELLINGS = {
    "unit": {"mm": "mm", "in": "in", "inch": "in", "inches": "in"},
    "width": {"max": "max", "maximum": "max", "mean": "mean", "average": "mean"},
}


class Band(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    up_to: float | None
    """None for the last grade."""
    inclusive: bool
    """Whether a width of just `up_to` is still in this grade."""
    spacing_under: float | None = None
    """Map cracking that is closer than this is in this grade at least, however thin it is."""
    meaning: str = ""


class Standard(BaseModel):
    """All its lengths are in its `unit`."""

    model_config = ConfigDict(frozen=True)

    name: str
    title: str = ""
    """As people know it; empty where that is its name."""
    source: str
    unit: Literal["mm", "in"]
    width: Literal["max", "mean"]
    grades: tuple[Band, ...]
    alligator_under: float | None = None
    """Map cracking that is closer than this is called alligator cracking, and the rest block cracking."""

    @property
    def mm_per_unit(self) -> float:
        return MM_PER_INCH if self.unit == "in" else 1

    @property
    def limits_mm(self) -> tuple[float, ...]:
        return tuple(band.up_to * self.mm_per_unit for band in self.grades if band.up_to)

    def ranks(self, widths_mm: ArrayLike) -> np.ndarray:
        """From 0, the mildest."""
        widths = np.divide(widths_mm, self.mm_per_unit).round(9)  # a limit stays itself when converted
        passed = [widths > band.up_to if band.inclusive else widths >= band.up_to for band in self.grades[:-1]]
        return np.sum(passed, axis=0)

    def spacing_rank(self, spacing_mm: float) -> int:
        spacing = spacing_mm / self.mm_per_unit
        return max((rank for rank, band in enumerate(self.grades) if spacing < (band.spacing_under or 0)), default=0)

    def pattern(self, spacing_mm: float) -> Literal["", "alligator", "block"]:
        if self.alligator_under is None:
            return ""
        return "alligator" if spacing_mm / self.mm_per_unit < self.alligator_under else "block"

    def renewed(self) -> "Standard":
        """A survey stores its standard. A stored copy of one that is shipped gains what that has gained since."""
        if self.name not in STANDARDS:
            return self
        shipped = read_standard(self.name)
        stated = [
            (each.source, each.unit, each.width, [(band.name, band.up_to, band.inclusive) for band in each.grades])
            for each in (self, shipped)
        ]
        return shipped if stated[0] == stated[1] else self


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
    for column in row.cells.keys() & {"title", "source"}:
        facts.setdefault(column, row.cells[column])
    if limit := _spacing(row, "alligator_under"):
        facts.setdefault("alligator_under", limit)


def _spacing(row: TypedRow, column: str) -> float | None:
    if column in row.cells and not 0 < row.number(column) < math.inf:
        raise UsageError(f"{column} must be above zero")
    return row.number(column) if column in row.cells else None


def _band(row: TypedRow, milder: list[Band]) -> Band:
    name, up_to = row.cells.get("grade"), row.number("up_to") if "up_to" in row.cells else None
    if not name or name in (band.name for band in milder):
        raise UsageError("each grade needs a name of its own")
    floor = milder[-1].up_to if milder else 0
    if floor is None:
        raise UsageError("it follows a grade without up_to, which must be the last")
    if up_to is not None and not floor < up_to < math.inf:
        raise UsageError(f"up_to must be above {floor:g}: grades go from the mildest up")
    return Band(
        name=name,
        up_to=up_to,
        inclusive=row.yes("inclusive", default=True),
        spacing_under=_spacing(row, "spacing_under"),
        meaning=row.cells.get("meaning", ""),
    )
