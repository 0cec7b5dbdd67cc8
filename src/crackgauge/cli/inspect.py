"""`crackgauge inspect`"""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from crackgauge.cli import options
from crackgauge.cli.console import one_line_errors, progress_bar
from crackgauge.cli.summary import conclude
from crackgauge.errors import UsageError
from crackgauge.gauge import Gauge

_SCALE = "Scale (a photo keeps its last one; without any, sizes are in pixels)"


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
    no_scale: Annotated[
        bool, Option("--no-scale", help="Take back the scale that they have.", rich_help_panel=_SCALE)
    ] = False,
    scale_uncertainty: Annotated[float | None, _scale("In place of the source's default.", "PERCENT")] = None,
    method: options.Method = None,
    model: options.Model = None,
    sensitivity: options.Sensitivity = 0.5,
    verifier: Annotated[
        str | None,
        Option(
            metavar="FILE.onnx",
            help="The second look: a file, `shipped` or `none`.",
            show_default="shipped, for the shipped morph-unet",
        ),
    ] = None,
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
    from crackgauge.api.survey import Survey
    from crackgauge.summary.entries import ReportOptions
    from crackgauge.survey.workers import Cluster

    with one_line_errors(), ExitStack() as stack:
        if workers and scheduler:
            raise UsageError("a cluster has its own workers; give no --workers with --scheduler")
        team = stack.enter_context(closing(Cluster(scheduler))) if scheduler else workers
        outcome = Survey(output, workers=team, progress=stack.enter_context(progress_bar("Inspecting"))).add(
            *paths,
            mm_per_px=mm_per_px,
            marker_mm=marker_mm,
            distance_m=distance_m,
            laser_range=laser_range,
            scales=scales,
            no_scale=no_scale,
            scale_uncertainty=None if scale_uncertainty is None else scale_uncertainty / 100,
            method=method,
            model=model,
            sensitivity=sensitivity,
            verifier=verifier,
            masks=masks,
            gauge=gauge,
            marking=marking,
            report=ReportOptions(standard, units, title, project, inspector, date),
            export=export or [],
        )
    conclude(outcome)
