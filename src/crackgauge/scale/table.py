"""The scales table: a CSV file that gives each photo its own source of scale."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from crackgauge.errors import UsageError
from crackgauge.scale.sources import Rectangle, ScaleSource, TwoPoints, one_source, simple_sources
from crackgauge.storage.table_file import Columns, TypedRow, read_table

_SIMPLE = "mm_per_px", "marker_mm", "distance_m"
_POINTS = [f"{axis}{number}" for number in (1, 2, 3, 4) for axis in "xy"]
_NUMBERS = [*_SIMPLE, "length_mm", "width_mm", "height_mm", "uncertainty_percent", *_POINTS]
_COLUMNS = Columns("photo", _NUMBERS, others=["laser_range"], fractional=["mm_per_px", "distance_m"])


def read_scales(path: Path, photos: Sequence[str], uncertainty: float | None = None) -> dict[str, ScaleSource]:
    """The source for each of `photos` that has one. A row names a photo by its path, or by an end of it."""
    rows = dict[str, ScaleSource | None]()

    def take(row: TypedRow) -> None:
        source, name = _source(row, uncertainty), _key(row.cells.get("photo", ""))
        if source and not name:
            raise UsageError("it names no photo")
        if rows.setdefault(name, source) != source:
            raise UsageError(f"{row.cells['photo']} has another scale in an earlier line")

    read_table(path, _COLUMNS, take)
    return _match(rows, photos, path)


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


def _match(rows: dict[str, ScaleSource | None], photos: Sequence[str], path: Path) -> dict[str, ScaleSource]:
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
    return {photo: source for photo, name in chosen.items() if name and (source := rows[name])}
