"""`crackgauge inspect`"""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from crackgauge.cli import options
from crackgauge.cli.console import one_line_errors, progress_bar
from crackgauge.cli.summary import conclude, reporting
from crackgauge.errors import UsageError
from crackgauge.gauge import Gauge
from crackgauge.survey.formats import parse_formats

_SCALE = "Scale (without one, sizes are in pixels)"


def _scale(help: str, metavar: str | None = "X") -> typer.models.OptionInfo:
    return Option(help=help, metavar=metavar, rich_help_panel=_SCALE)


def inspect(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Photos, or folders to search for them.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The survey folder to write.")],
    mm_per_px: Annotated[float | None, _scale("The size of a pixel on the surface.")] = None,
    marker_mm: Annotated[float | None, _scale("The side of the black square of a marker in each photo.")] = None,
    distance_m: Annotated[float | None, _scale("From the camera to the surface; the lens is read from EXIF.")] = None,
    laser_range: Annotated[
        bool, Option("--laser-range", help="Use the laser range in a DJI drone's photos.", rich_help_panel=_SCALE)
    ] = False,
    scales: Annotated[Path | None, _scale("A table with each photo's own scale.", "FILE.csv")] = None,
    scale_uncertainty: Annotated[float | None, _scale("In place of the source's default.", "PERCENT")] = None,
    method: options.Method = None,
    model: options.Model = None,
    sensitivity: options.Sensitivity = 0.5,
    masks: Annotated[Path | None, Option(metavar="DIR", help="Measure these masks; detect nothing.")] = None,
    gauge: Annotated[Gauge, Option(help="Widths from the photo's grey levels, or from the mask.")] = Gauge.PROFILE,
    marking: Annotated[bool, Option("--marking", help="Also draw numbered segments and cracked tiles.")] = False,
    export: Annotated[list[str] | None, Option(metavar="FORMATS", help=options.FORMATS_HELP)] = None,
    standard: options.StandardName = None,
    units: options.Units = None,
    title: options.Title = None,
    project: options.Project = None,
    inspector: options.Inspector = None,
    date: options.Date = None,
    workers: options.Workers = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")] = None,
) -> None:
    """Find and measure the cracks in photos. Run again, it does only what is missing or changed."""
    from crackgauge.detect.detector import DetectorChoice
    from crackgauge.scale.sources import one_source, simple_sources
    from crackgauge.scale.table import read_scales
    from crackgauge.summary.entries import presentation_changes
    from crackgauge.survey.find import MaskFolder, find_photos
    from crackgauge.survey.folder import SurveyFolder
    from crackgauge.survey.run import Inspecting, Survey
    from crackgauge.survey.workers import Cluster, Local

    with one_line_errors(), ExitStack() as stack:
        uncertainty = None if scale_uncertainty is None else scale_uncertainty / 100
        sources = simple_sources(mm_per_px, marker_mm, distance_m, laser_range)
        if sources and scales:
            raise UsageError("give one source of scale, not several")
        source = None if scales else one_source(sources, uncertainty)
        if masks and (method or model):
            raise UsageError("--masks takes the place of detection; give no --method or --model with it")
        if workers and scheduler:
            raise UsageError("a cluster has its own workers; give no --workers with --scheduler")
        formats = parse_formats(export or [])
        shown = presentation_changes(
            standard, units=units, title=title, project=project, inspector=inspector, date=date
        )
        photos = find_photos(paths, output, masks)
        table = read_scales(scales, [photo.name for photo in photos], uncertainty) if scales else None
        detector = DetectorChoice(method=method, model=model and model.absolute(), sensitivity=sensitivity)
        inspecting = Inspecting(photos, MaskFolder(masks) if masks else detector, source or table, gauge, marking)
        team = stack.enter_context(closing(Cluster(scheduler))) if scheduler else Local(workers)
        advance = stack.enter_context(progress_bar("Inspecting", len(photos)))
        outcome = Survey(SurveyFolder(output), shown, team, reporting(advance)).update(inspecting, formats)
    conclude(outcome)
