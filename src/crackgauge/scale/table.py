"""The scales table: a CSV file that gives each photo its own source of scale, and its element."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from crackgauge.errors import UsageError
from crackgauge.scale.sources import Rectangle, ScaleSource, TwoPoints, one_source, simple_sources
from crackgauge.storage.table_file import Columns, TypedRow, read_table

_SIMPLE = "mm_per_px", "marker_mm", "distance_m"
_POINTS = [f"{axis}{number}" for number in (1, 2, 3, 4) for axis in "xy"]
_NUMBERS = [*_SIMPLE, "length_mm", "width_mm", "height_mm", "uncertainty_percent", *_POINTS]
_COLUMNS = Columns("photo", _NUMBERS, others=["laser_range", "element"], fractional=["mm_per_px", "distance_m"])


@dataclass(frozen=True)
class ScalesTable:
    """By name, for the photos that have one."""

    sources: dict[str, ScaleSource]
    elements: dict[str, str]


def read_scales(path: Path, photos: Sequence[str], uncertainty: float | None = None) -> ScalesTable:
    """A row names one of `photos` by its path, or by an end of it."""
    rows, spellings = dict[str, tuple[ScaleSource | None, str]](), dict[str, str]()

    def take(row: TypedRow) -> None:
        element = " ".join(row.cells.get("element", "").split())
        given = _source(row, uncertainty), spellings.setdefault(element.casefold(), element)
        if not (name := _key(row.cells.get("photo", ""))) and any(given):
            raise UsageError("it names no photo")
        if rows.setdefault(name, given) != given:
            raise UsageError(f"{row.cells['photo']} has another scale or element in an earlier line")

    read_table(path, _COLUMNS, take)
    chosen = {photo: rows[name] for photo, name in _match(rows, photos, path).items()}
    return ScalesTable(
        {photo: source for photo, (source, _) in chosen.items() if source},
        {photo: element for photo, (_, element) in chosen.items() if element},
    )


def _key(name: str) -> str:
    """macOS stores an accent apart from its letter, and a keyboard types the two as one."""
    return PurePosixPath(unicodedata.normalize("NFKC", name).replace("\\", "/")).as_posix().casefold() if name else ""


def _source(row: TypedRow, uncertainty: float | None) -> ScaleSource | None:
    numbers = {column: row.number(column, column != "mm_per_px") for column in _NUMBERS if column in row.cells}
    mm_per_px, marker_mm, distance_m = map(numbers.get, _SIMPLE)
    sources = simple_sources(mm_per_px, marker_mm, distance_m, row.yes("laser_range", default=False))

    def points(count: int) -> Any:
        return tuple((numbers[f"x{number}"], numbers[f"y{number}"]) for number in range(1, count + 1))

    try:
        if "width_mm" in numbers or "height_mm" in numbers:
            sources.append(Rectangle(points(4), numbers["width_mm"], numbers["height_mm"]))
        if "length_mm" in numbers or ("x1" in numbers and not sources):
            start, end = points(2)
            sources.append(TwoPoints(start, end, numbers["length_mm"]))
    except KeyError as error:
        raise UsageError(f"{error.args[0]} is missing") from None
    if "uncertainty_percent" in numbers:
        uncertainty = numbers["uncertainty_percent"] / 100
    return one_source(sources, uncertainty) if sources else None


def _match(rows: Collection[str], photos: Sequence[str], path: Path) -> dict[str, str]:
    """For each photo that has a row, the name in that row."""

    def spellings(photo: str) -> list[str]:
        """From the most exact down: shorter ends of its path, each with and without the extension."""
        parts = PurePosixPath(_key(photo)).parts
        ends = [PurePosixPath(*parts[start:]) for start in range(len(parts))]
        return [spelling.as_posix() for end in ends for spelling in (end, end.with_suffix(""))]

    chosen = {photo: next((name for name in spellings(photo) if name in rows), None) for photo in photos}
    for name, count in Counter(filter(None, chosen.values())).items():
        fitting = [photo for photo in photos if chosen[photo] == name] if count > 1 else []
        exact = [photo for photo in fitting if _key(photo) == name]
        if fitting and len(exact) != 1:
            raise UsageError(f"{path}: {name} may mean {fitting[0]} or {fitting[1]}; give its whole path")
        chosen |= {photo: None for photo in fitting if photo not in exact}
    if not any(chosen.values()):
        raise UsageError(f"{path} names none of the photos, such as {photos[0]}")
    return {photo: name for photo, name in chosen.items() if name}
