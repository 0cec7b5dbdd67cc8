"""What `inspect` and `export` print once a survey is updated."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from crackgauge.cli.console import err, out, printable

if TYPE_CHECKING:
    from crackgauge.summary.entries import Contents, Entry
    from crackgauge.survey.update import Outcome

SOME_FAILED = 1
LISTED_CRACKS, LISTED_MAPS = 5, 10


def conclude(outcome: "Outcome") -> None:
    from crackgauge.survey.formats import ALWAYS, OUTPUTS

    for note in outcome.notes:
        err.print(printable(f"Note: {note}"), style="yellow")
    for entry, name in _grouped((*outcome.concerned, *outcome.contents.surfaces), lambda entry: entry.message):
        kind = "Failed" if entry.failed else "In pixels" if entry.result and entry.result.unscaled_reason else "Note"
        err.print(printable(f"{kind}: {name}: {entry.message}"), style="red" if entry.failed else "yellow")
    _print_cracks(outcome.contents)
    paths = {name: _short(outcome.contents.folder / files[0]) for name, files in OUTPUTS.items()}
    for name, remarks in outcome.written.items():
        if name != "csv" or remarks:
            head = "Report" if name == "html" else "Tables" if name in ALWAYS else "Written"
            out.print(printable("; ".join([f"{head}: {paths[name]}", *remarks])))
    for name in outcome.out_of_date:
        out.print(printable(f"Out of date, and marked so: {paths[name]}"))
    for name, cause in outcome.unwritten.items():
        err.print(printable(f"Not written: {name}: {cause}"), style="red")
    if outcome.unwritten or outcome.failed:
        raise typer.Exit(SOME_FAILED)


def _grouped(entries: "Iterable[Entry]", text: "Callable[[Entry], str]") -> "Iterator[tuple[Entry, str]]":
    """Those that have a text, each with its name. The frames of a video that have the same text are one."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in filter(text, entries):
        groups.setdefault((entry.video or entry.name, text(entry)), []).append(entry)
    for first, *others in groups.values():
        yield first, f"{len(others) + 1} frames of {first.video}" if others else first.name


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _print_cracks(contents: "Contents") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    from crackgauge.sizes.display import Display
    from crackgauge.summary.entries import inspected, is_too_thin, worst_first
    from crackgauge.summary.joining import joined_text, joining_warnings, photos_text
    from crackgauge.summary.wording import GRADE_CAUTION, left_out_text, unfit_text

    shown, entries = contents.presentation, contents.entries
    results, cracks = [result for _, _, result in inspected(entries)], worst_first(contents)
    unfit = {entry.name: unfit_text(result) for _, entry, result in inspected(entries) if result.photo.quality}
    fit = " and fit to measure" * bool(unfit)
    out.print(f"Photos inspected{fit}: {len(results) - len(unfit)} of {len(entries)}. Cracks found: {len(cracks)}.")
    if joined := joined_text(contents):
        out.print(joined)
    for surface in contents.surfaces[:LISTED_MAPS]:
        out.print(printable(f"  Map {surface.map_no}: {photos_text(surface, contents)}"))
    for warning in joining_warnings(contents):
        out.print(printable(warning), style="yellow")
    for entry, name in _grouped(entries, lambda entry: unfit.get(entry.name, "")):
        out.print(printable(f"Not fit to measure: {name}: {unfit[entry.name]}"), style="yellow")
    graded = any(crack.grade for *_, crack in cracks)
    heads = ["Crack", "Max width", "90 % interval", "Mean width", "Length", *["Grade"] * graded]
    table = Table(Column("Photo", overflow="fold"), *(Column(head, justify="right") for head in heads), box=None)
    for number, entry, result, crack in cracks[:LISTED_CRACKS]:
        show = Display.of(result.unit, shown.units)
        place = entry.title(number) if entry.surface else entry.name
        cells = [place, crack.id, show.width(crack.max_width), show.interval(crack.max_width_interval)]
        cells += [
            show.width(crack.mean_width),
            show.length(crack.length),
            *[crack.grade.label if crack.grade else ""] * graded,
        ]
        table.add_row(*(Text(printable(cell)) for cell in cells))
    if cracks:
        out.print(table)
    if graded:
        out.print(GRADE_CAUTION)
    if left_out := left_out_text(contents):
        out.print(left_out)
    if thin := sum(is_too_thin(crack) for *_, crack in cracks):
        out.print(f"Cracks under 2 px wide in their photo: {thin}. Closer photos would measure them better.")
    if unscaled := sum(result.scale is None for result in results):
        ungraded = " and not graded" * bool(shown.standard)
        out.print(f"Photos without a scale, measured in pixels{ungraded}: {unscaled}.")
