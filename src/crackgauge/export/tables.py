"""The CSV tables of a survey."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from crackgauge.storage.files import replacing
from crackgauge.summary.entries import Contents
from crackgauge.summary.rows import TABLES


def write(contents: Contents, path: Path) -> list[str]:
    """All of them, in the folder of `path`."""
    for name, (columns, rows) in TABLES.items():
        cells = (list(map(row.get, columns)) for row in rows(contents))
        write_csv(path.with_name(f"{name}.csv"), columns, cells)
    return []


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """With a byte order mark, without which Excel garbles names in other scripts. Short rows are filled."""
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
        table = csv.writer(file)
        table.writerow(header)
        table.writerows([*map(_cell, row), *[""] * (len(header) - len(row))] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.8g}"
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
