"""`crackgauge export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crackgauge.cli import options
from crackgauge.cli.console import one_line_errors, progress_bar
from crackgauge.cli.summary import conclude


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A survey folder.")],
    to: Annotated[list[str] | None, Option(metavar="FORMATS", help=options.FORMATS_HELP)] = None,
    standard: options.StandardName = None,
    units: options.Units = None,
    title: options.Title = None,
    project: options.Project = None,
    inspector: options.Inspector = None,
    date: options.Date = None,
    axis: options.Axis = None,
    min_width: options.MinWidth = None,
    min_length: options.MinLength = None,
    join: options.Join = None,
    workers: options.Workers = None,
) -> None:
    """Write a survey's report and exports again, with its corrections. Nothing is detected."""
    from crackgauge.api.survey import Survey
    from crackgauge.summary.entries import ReportOptions

    with one_line_errors(), progress_bar("Exporting") as progress:
        report = ReportOptions(standard, units, title, project, inspector, date, axis, min_width, min_length, join)
        outcome = Survey(folder, workers=workers, progress=progress).export(*to or [], report=report)
    conclude(outcome)
