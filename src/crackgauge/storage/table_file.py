"""The one reader of tables that people keep in a spreadsheet: any usual separator, a title, empty rows, any case."""

import csv
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from crackgauge.errors import UsageError


@dataclass(frozen=True)
class Columns:
    key: str
    """With one other known column, it marks the header."""
    numbers: Collection[str]
    others: Collection[str]
    fractional: Collection[str]
    """The numbers that are seldom whole, so that a bare decimal comma is to be suspected."""


@dataclass(frozen=True)
class TypedRow:
    cells: dict[str, str]
    """Those that are not empty."""
    separator: str

    def number(self, column: str, may_be_thousands: bool = True) -> float:
        text = self.cells[column]
        # In the other convention, this mark would group thousands.
        grouping = {",": ",", ";": r"\.", "\t": "[.,]"}[self.separator]
        if may_be_thousands and re.fullmatch(rf"[1-9]\d{{0,2}}{grouping}\d{{3}}", text):
            raise UsageError(
                f"{column} {text} may or may not be thousands; write it without the mark, or with a fourth decimal"
            )
        try:
            return float(text.replace(",", ".").removesuffix("%" if column.endswith("percent") else ""))
        except ValueError:
            raise UsageError(f"{column} must be a number, not {text!r}") from None

    def yes(self, column: str, default: bool) -> bool:
        word = self.cells.get(column, str(default)).lower()
        if word not in ("yes", "true", "1", "no", "false", "0"):
            raise UsageError(f"{column} must be yes or no, not {word!r}")
        return word in ("yes", "true", "1")


def read_table(path: Path, columns: Columns, take: Callable[[TypedRow], None]) -> None:
    """Hand each row to `take`. A `UsageError` from it gains the file's name and the line."""
    try:
        lines = path.read_text("utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError as error:
        raise UsageError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from error
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from error
    start, separator, header = _header(lines, columns, path)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise UsageError("it has more cells than the header; is a decimal comma taken for a separator?")
            if separator == ",":
                _refuse_split_number(header, cells, columns)
            if filled := {column: cell.strip() for column, cell in zip(header, cells, strict=False) if cell.strip()}:
                take(TypedRow(filled, separator))
    except (UsageError, csv.Error) as error:
        raise UsageError(f"{path}, line {start + reader.line_num}: {error}") from error


def _header(lines: Sequence[str], columns: Columns, path: Path) -> tuple[int, str, list[str]]:
    """The number of the header's line, its separator and its columns."""
    for number, line in enumerate(lines, 1):
        for separator in ",;\t":
            names = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in line.split(separator)]
            known = [name for name in names if name in (columns.key, *columns.numbers, *columns.others)]
            if columns.key in known and len(known) > 1:
                if len(set(known)) < len(known):
                    raise UsageError(f"{path}, line {number}: a column appears twice")
                return number, separator, names
    raise UsageError(f"{path} has no header with `{columns.key}` and a column such as {', '.join(columns.fractional)}")


def _refuse_split_number(header: Sequence[str], cells: Sequence[str], columns: Columns) -> None:
    """A whole number with bare digits after it, in a column that takes no number."""
    for (column, cell), (next_column, next_cell) in pairwise(zip(header, cells, strict=False)):
        suspect = column in columns.fractional and next_column not in columns.numbers
        if suspect and cell.isdigit() and next_cell.isdigit():
            raise UsageError(f"{cell},{next_cell} may be one number with a decimal comma; write it with a point")
