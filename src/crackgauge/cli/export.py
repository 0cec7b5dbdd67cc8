"""`crackgauge export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crackgauge.cli import options
from crackgauge.cli.console import one_line_errors, progress_bar
from crackgauge.cli.summary import conclude, reporting
from crackgauge.survey.formats import parse_formats


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A survey folder.")],
    to: Annotated[list[str] | None, Option(metavar="FORMATS", help=options.FORMATS_HELP)] = None,
    standard: options.StandardName = None,
    units: options.Units = None,
    title: options.Title = None,
    project: options.Project = None,
    inspector: options.Inspector = None,
    date: options.Date = None,
    workers: options.Workers = None,
) -> None:
    """Write a survey's report and exports again, with its corrections. Nothing is detected."""
    from crackgauge.summary.entries import presentation_changes
    from crackgauge.survey.folder import SurveyFolder
    from crackgauge.survey.run import Survey
    from crackgauge.survey.workers import Local

    with one_line_errors():
        formats, survey = parse_formats(to or []), SurveyFolder(folder)
        shown = presentation_changes(
            standard, units=units, title=title, project=project, inspector=inspector, date=date
        )
        with progress_bar("Exporting", len(survey.record().photos)) as advance:
            outcome = Survey(survey, shown, Local(workers), reporting(advance)).update(formats=formats)
    conclude(outcome)
