"""What `inspect` and `export` print while a survey is updated, and after."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import typer

from crackgauge.cli.console import err, out, printable

if TYPE_CHECKING:
    from crackgauge.summary.entries import Contents, Entry
    from crackgauge.survey.run import Outcome

SOME_FAILED = 1
LISTED_CRACKS = 5


def reporting(advance: Callable[[], None]) -> Callable[["Entry"], None]:
    def report(entry: "Entry") -> None:
        if entry.message:
            kind = "Failed" if not entry.result else "In pixels" if entry.result.unscaled_reason else "Note"
            err.print(printable(f"{kind}: {entry.name}: {entry.message}"), style="yellow" if entry.result else "red")
        advance()

    return report


def conclude(outcome: "Outcome") -> None:
    from crackgauge.survey.formats import FORMATS

    contents = outcome.contents
    _print_cracks(contents)
    if not outcome.unwritten.keys() - FORMATS.keys():
        out.print(printable(f"Report: {contents.folder / 'report.html'}"))
    for name, file in FORMATS.items():
        if name in outcome.remarks:
            out.print(printable("; ".join([f"Written: {contents.folder / file}", *outcome.remarks[name]])))
        elif (contents.folder / file).exists() and name not in outcome.unwritten:
            out.print(printable(f"Left as it was, and perhaps out of date: {contents.folder / file}"))
    for name, cause in outcome.unwritten.items():
        err.print(printable(f"Not written: {name}: {cause}"), style="red")
    if outcome.unwritten or not all(entry.result for entry in contents.entries):
        raise typer.Exit(SOME_FAILED)


def _print_cracks(contents: "Contents") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    from crackgauge.report.content import GRADE_CAUTION, crack_text
    from crackgauge.sizes.display import Display
    from crackgauge.summary.entries import inspected, worst_first

    shown, entries = contents.presentation, contents.entries
    results, cracks = [result for _, _, result in inspected(entries)], worst_first(entries)
    out.print(f"Photos inspected: {len(results)} of {len(entries)}. Cracks found: {len(cracks)}.")
    graded = any(crack.grade for *_, crack in cracks)
    heads = {"id": "Crack", "max_width": "Max width", "max_interval": "90 % interval", "mean_width": "Mean width"}
    heads |= {"length": "Length"} | ({"grade": "Grade"} if graded else {})
    table = Table(Column("Photo", overflow="fold"), *(Column(h, justify="right") for h in heads.values()), box=None)
    for _, entry, result, crack in cracks[:LISTED_CRACKS]:
        text = crack_text(crack, Display.of(result.unit, shown.units), shown.standard)
        table.add_row(*(Text(printable(cell)) for cell in (entry.name, *map(text.get, heads))))
    if cracks:
        out.print(table)
    if graded:
        out.print(GRADE_CAUTION)
    if thin := sum(crack.too_thin for *_, crack in cracks):
        out.print(
            f"Cracks under 2 px wide, too thin for their photo: {thin}. Closer photos would narrow their intervals."
        )
    if unscaled := sum(result.scale is None for result in results):
        ungraded = " and not graded" * bool(shown.standard)
        out.print(f"Photos without a scale, measured in pixels{ungraded}: {unscaled}.")
