"""The tables as a workbook, with real numbers and the units in the headers."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xlsxwriter

from crackgauge.errors import UsageError
from crackgauge.storage.files import write_file
from crackgauge.summary.entries import Contents, inspected
from crackgauge.summary.joining import joining_warnings
from crackgauge.summary.rows import LENGTHS, TABLES, OutputRow
from crackgauge.summary.wording import cautions, header_facts, left_out_text, method_facts, review_text

_FIXED_UNITS = {"max_width_x": "px", "max_width_y": "px", "orientation": "°"}
_EXTENTS = "length", "length_low", "length_high", "area", "area_low", "area_high", "spacing"
_FORMATS = dict.fromkeys(LENGTHS[1:], "0.00") | dict.fromkeys(_EXTENTS, "#,##0.0")
_FORMATS |= {"occupancy": "0.000%", "scale_uncertainty": "0.0%", "mm_per_px": "0.0000", "resolving_mm_per_px": "0.000"}
_PLAIN = {"align": "left", "indent": 1}
_WIDTHS = {"photo": 32, "message": 36, "notes": 40, "corrections": 28, "grade": 34, "standard": 20}
_WIDTHS |= {"worst_grade": 16, "element": 24, "surface": 32, "surface_crack": 34, "video": 24}


@dataclass(frozen=True)
class _Column:
    key: str
    head: str
    unit: str | None = None
    """Only rows in this unit fill it, so that no sum mixes pixels with millimetres."""


def write(contents: Contents, path: Path) -> list[str]:
    units = sorted({result.unit for *_, result in inspected(contents.entries)}) or ["mm"]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        for name, (columns, rows) in TABLES.items():
            _write_sheet(book, name.replace("_", " ").capitalize(), _columns(columns, units), rows(contents))
        about = book.add_worksheet("About")
        about.set_column(0, 0, 16, book.add_format({"bold": True, "valign": "top"}))
        about.set_column(1, 1, 160, book.add_format({"text_wrap": True, "valign": "top"}))
        lines = [("Title", contents.presentation.title), *header_facts(contents.presentation), *method_facts(contents)]
        notes = filter(
            None, [review_text(contents), left_out_text(contents), *joining_warnings(contents), *cautions(contents)]
        )
        lines += [("Note", note) for note in notes]
        for row, (label, text) in enumerate(lines):
            about.write_string(row, 0, label)
            _write_text(about, row, 1, text)
    write_file(path, file.getvalue())
    return []


def _columns(keys: Sequence[str], units: Sequence[str]) -> list[_Column]:
    columns, others = [], []
    for key in keys:
        head = key.replace("_", " ").capitalize().replace("Mm ", "mm ")
        if key in (*LENGTHS, *_EXTENTS):
            first, *rest = (_Column(key, f"{head} ({unit}{'²' * key.startswith('area')})", unit) for unit in units)
            columns.append(first)
            others += rest
        else:
            columns.append(_Column(key, f"{head} ({_FIXED_UNITS[key]})" if key in _FIXED_UNITS else head))
    return columns + others


def _write_sheet(book: Any, name: str, columns: Sequence[_Column], rows: Iterable[OutputRow]) -> None:
    sheet, number = book.add_worksheet(name), 0
    head = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#e8edf2", **_PLAIN})
    sheet.set_row(0, 48)
    for index, column in enumerate(columns):
        style = book.add_format({"num_format": _FORMATS[column.key]} if column.key in _FORMATS else _PLAIN)
        sheet.set_column(index, index, _WIDTHS.get(column.key, 13), style)
        sheet.write_string(0, index, column.head, head)
    for number, row in enumerate(rows, 1):
        if number >= sheet.xls_rowmax:
            raise UsageError(f"a sheet cannot hold so many {name.lower()}; use the CSV tables")
        for index, column in enumerate(columns):
            value = row.get(column.key)
            if isinstance(value, str) and value:
                _write_text(sheet, number, index, value)
            elif isinstance(value, int | float) and column.unit in (None, row.get("unit")):
                sheet.write_number(number, index, value)
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, number, len(columns) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    """`write` would take =1+1 for a formula, and even `write_string` takes <r>...</r> for XML."""
    sheet.write_string(row, column, f"{text} " if text.endswith("</r>") else text)
