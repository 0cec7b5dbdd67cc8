"""The scales table: a CSV file that gives each photo its own source of scale."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any

from crackgauge.errors import UsageError
from crackgauge.scale.sources import Rectangle, ScaleSource, TwoPoints, one_source, simple_sources

_POINTS = [f"{axis}{number}" for number in (1, 2, 3, 4) for axis in "xy"]
_NUMBERS = [
    "mm_per_px",
    "marker_mm",
    "distance_m",
    "length_mm",
    "width_mm",
    "height_mm",
    "uncertainty_percent",
    *_POINTS,
]


def read_scales(path: Path, photos: Sequence[str], uncertainty: float | None = None) -> dict[str, ScaleSource]:
    """The source for each of `photos` that has one. A row names a photo by its path, or by an end of it."""
    try:
        lines = path.read_text("utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError as error:
        raise UsageError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from error
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from error
    start, separator, header = _header(lines, path)
    rows, reader = (
        dict[str, ScaleSource | None](),
        csv.reader(lines[start:], delimiter=separator, skipinitialspace=True),
    )
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise UsageError("it has more cells than the header; is a decimal comma taken for a separator?")
            if separator == "," and (number := _split_number(header, cells)):
                raise UsageError(f"{number} may be one number with a decimal comma; write it with a point")
            row = {column: cell.strip() for column, cell in zip(header, cells, strict=False) if cell.strip()}
            source, name = _source(row, separator, uncertainty), _key(row.get("photo", ""))
            if source and not name:
                raise UsageError("it names no photo")
            if rows.setdefault(name, source) != source:
                raise UsageError(f"{row['photo']} has another scale in an earlier line")
    except (UsageError, csv.Error) as error:
        raise UsageError(f"{path}, line {start + reader.line_num}: {error}") from error
    return _match(rows, photos, path)


def _key(name: str) -> str:
    """macOS stores an accent apart from its letter, and a keyboard types the two as one."""
    return PurePosixPath(unicodedata.normalize("NFKC", name).replace("\\", "/")).as_posix().casefold() if name else ""


def _header(lines: Sequence[str], path: Path) -> tuple[int, str, list[str]]:
    """The number of the header's line, its separator and its columns. A title may stand above it."""
    for number, line in enumerate(lines, 1):
        for separator in ",;\t":
            columns = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in line.split(separator)]
            known = [column for column in columns if column in (*_NUMBERS, "laser_range", "photo")]
            if "photo" in known and len(known) > 1:
                if len(set(known)) < len(known):
                    raise UsageError(f"{path}, line {number}: a column appears twice")
                return number, separator, columns
    raise UsageError(f"{path} has no header with `photo` and a scale, such as mm_per_px, marker_mm or distance_m")


def _split_number(header: Sequence[str], cells: Sequence[str]) -> str | None:
    """A whole-number scale with bare digits after it, in a column that takes no number."""
    for (column, cell), (next_column, next_cell) in pairwise(zip(header, cells, strict=False)):
        if (
            column in ("mm_per_px", "distance_m")
            and next_column not in _NUMBERS
            and cell.isdigit()
            and next_cell.isdigit()
        ):
            return f"{cell},{next_cell}"
    return None


def _number(column: str, text: str, separator: str) -> float:
    # In the other convention, this mark would group thousands.
    grouping = "," if separator == "," else "[.,]" if separator == "\t" else r"\."
    if column != "mm_per_px" and re.fullmatch(rf"[1-9]\d{{0,2}}{grouping}\d{{3}}", text):
        raise UsageError(
            f"{column} {text} may or may not be thousands; write it without the mark, or with a fourth decimal"
        )
    try:
        return float(text.replace(",", ".").removesuffix("%" if column == "uncertainty_percent" else ""))
    except ValueError:
        raise UsageError(f"{column} must be a number, not {text!r}") from None


def _source(row: dict[str, str], separator: str, uncertainty: float | None) -> ScaleSource | None:
    numbers = {column: _number(column, row[column], separator) for column in _NUMBERS if column in row}
    laser = row.get("laser_range", "no").lower()
    if laser not in ("yes", "true", "1", "no", "false", "0"):
        raise UsageError(f"laser_range must be yes or no, not {laser!r}")
    mm_per_px, marker_mm, distance_m = map(numbers.get, _NUMBERS[:3])
    sources = simple_sources(mm_per_px, marker_mm, distance_m, laser in ("yes", "true", "1"))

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
