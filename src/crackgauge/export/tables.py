"""The three CSV tables of a survey."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from crackgauge.export.entries import Entry, inspected
from crackgauge.files import replacing
from crackgauge.results import Sizes

_SIZES = ["length", "area", "mean_width", "mean_width_low", "mean_width_high"]
_SIZES += ["max_width", "max_width_low", "max_width_high", "max_width_x", "max_width_y", "occupancy"]


def write_tables(entries: Sequence[Entry], folder: Path) -> None:
    scale = ["scale_source", "mm_per_px", "scale_uncertainty"]
    photo, trust = ["photo_no", "photo"], ["too_thin", "resolving_mm_per_px", "confidence"]
    write_csv(folder / "photos.csv", [*photo, "status", "message", "cracks", "unit", *_SIZES, *scale], _photos(entries))
    write_csv(
        folder / "cracks.csv", [*photo, "crack", "unit", *_SIZES, "orientation", "segments", *trust], _cracks(entries)
    )
    write_csv(folder / "segments.csv", [*photo, "crack", "segment", "unit", *_SIZES, "orientation"], _segments(entries))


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


def _sizes(sizes: Sizes) -> list[float | None]:
    mean, widest, at = (
        pair or (None, None) for pair in (sizes.mean_width_interval, sizes.max_width_interval, sizes.max_width_at)
    )
    return [sizes.length, sizes.area, sizes.mean_width, *mean, sizes.max_width, *widest, *at, sizes.occupancy]


def _photos(entries: Sequence[Entry]) -> Iterator[list[object]]:
    for number, entry in enumerate(entries, 1):
        row: list[object] = [number, entry.name, "ok" if entry.result else "failed", entry.message]
        if result := entry.result:
            row += [len(result.cracks), result.unit, *_sizes(result.totals)]
            row += [result.scale.source, result.scale.mm_per_px, result.scale.uncertainty] if result.scale else []
        yield row


def _cracks(entries: Sequence[Entry]) -> Iterator[list[object]]:
    for number, entry, result in inspected(entries):
        for crack in result.cracks:
            trust = ["yes" if crack.too_thin else "no", crack.resolving_mm_per_px, crack.confidence]
            yield [
                number,
                entry.name,
                crack.id,
                result.unit,
                *_sizes(crack),
                crack.orientation,
                len(crack.segments),
                *trust,
            ]


def _segments(entries: Sequence[Entry]) -> Iterator[list[object]]:
    for number, entry, result in inspected(entries):
        for crack in result.cracks:
            for segment in crack.segments:
                yield [number, entry.name, crack.id, segment.id, result.unit, *_sizes(segment), segment.orientation]
