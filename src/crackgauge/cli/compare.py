"""`crackgauge compare`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from crackgauge.cli import options
from crackgauge.cli.console import UNFINISHED, err, one_line_errors, out, printable, progress_bar
from crackgauge.errors import UsageError

if TYPE_CHECKING:
    from crackgauge.visits.comparison import Comparison

LISTED_CRACKS = 8
_VISITS = "Survey folders, folders of photos or single photos, earliest first."


def compare(
    visits: Annotated[list[Path], Argument(metavar="VISIT...", help=_VISITS)],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    series: Annotated[
        bool, Option("--series", help="One folder or video from a fixed camera; each frame is a visit.")
    ] = False,
    every: Annotated[int | None, Option(min=1, metavar="N", help="Of a series, measure one frame in so many.")] = None,
    line: Annotated[
        str | None, Option(metavar="X1,Y1,X2,Y2", help="Also measure where cracks cross this line in the first photo.")
    ] = None,
    dates: Annotated[
        str | None,
        Option(metavar="DATE,DATE...", help="One for each visit, as 2027-03-31.", show_default="the photos'"),
    ] = None,
    mm_per_px: options.MmPerPx = None,
    marker_mm: options.MarkerMm = None,
    distance_m: options.DistanceM = None,
    laser_range: options.LaserRange = False,
    scales: options.Scales = None,
    scale_uncertainty: options.ScaleUncertainty = None,
    method: options.Method = None,
    model: options.Model = None,
    sensitivity: options.Sensitivity = 0.5,
    verifier: options.Verifier = None,
    masks: options.Masks = None,
    standard: options.StandardName = None,
    units: options.Units = None,
    title: options.Title = None,
    project: options.Project = None,
    inspector: options.Inspector = None,
    date: options.Date = None,
    workers: options.Workers = None,
) -> None:
    """Find which cracks have grown between visits, or follow them through a series. A scale in one visit serves all."""
    from crackgauge.api import compare as library
    from crackgauge.summary.entries import ReportOptions

    with one_line_errors(), progress_bar("Comparing") as progress:
        comparison = library.compare(
            *visits,
            output=output,
            series=series,
            every=every,
            line=None if line is None else _numbers(line),
            dates=None if dates is None else dates.split(","),
            mm_per_px=mm_per_px,
            marker_mm=marker_mm,
            distance_m=distance_m,
            laser_range=laser_range,
            scales=scales,
            scale_uncertainty=None if scale_uncertainty is None else scale_uncertainty / 100,
            method=method,
            model=model,
            sensitivity=sensitivity,
            verifier=verifier,
            masks=masks,
            report=ReportOptions(standard, units, title, project, inspector, date),
            workers=workers,
            progress=lambda _, done, total: progress(done, total),
        )
    _conclude(comparison, output)


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise UsageError(f"the line needs four numbers, X1,Y1,X2,Y2, not {text}") from None


def _conclude(comparison: "Comparison", output: Path) -> None:
    from crackgauge.visits.output import FILES
    from crackgauge.visits.wording import findings_text, warnings_of

    for name, reason in comparison.failed.items():
        err.print(printable(f"Failed: {name}: {reason}"), style="red")
    out.print(findings_text(comparison))
    _print_cracks(comparison)
    for warning, _ in warnings_of(comparison):
        out.print(printable(warning), style="yellow")
    for name, head in (("html", "Report"), ("pdf", "Report"), ("csv", "Table")):
        if name in comparison.unwritten:
            err.print(printable(f"Not written: {name}: {comparison.unwritten[name]}"), style="red")
        else:
            out.print(printable(f"{head}: {output / FILES[name][0]}"))
    if comparison.failed or comparison.unwritten:
        raise typer.Exit(UNFINISHED)


def _print_cracks(comparison: "Comparison") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    from crackgauge.sizes.display import Display
    from crackgauge.visits.wording import amount, interval_text

    numbers = (Column(head, justify="right", no_wrap=True) for head in ("Opening", "90 % interval", "New length"))
    table = Table(Column("Crack", justify="right"), "Status", *numbers, Column("Photo", overflow="fold"), box=None)
    for change in (crack.change for crack in comparison.latest[:LISTED_CRACKS]):
        show = Display.of(change.unit, comparison.presentation.units)
        opening = amount(change.opening, show, "+"), interval_text(change.opening_low, change.opening_high, show)
        longer = show.length(change.new_length) if change.new_length else ""
        cells = change.crack, change.kind, *opening, longer, change.photo or ""
        table.add_row(*(Text(printable(cell).replace("\N{MINUS SIGN}", "-")) for cell in cells))
    if table.rows:
        out.print(table)
