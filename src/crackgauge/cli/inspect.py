"""`crackgauge inspect`"""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crackgauge.cli import options
from crackgauge.cli.console import one_line_errors, progress_bar
from crackgauge.cli.summary import conclude
from crackgauge.errors import UsageError
from crackgauge.gauge import Gauge


def inspect(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Photos, videos, or folders to search for them.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The survey folder to write.")],
    mm_per_px: options.MmPerPx = None,
    marker_mm: options.MarkerMm = None,
    distance_m: options.DistanceM = None,
    laser_range: options.LaserRange = False,
    scales: options.Scales = None,
    no_scale: options.NoScale = False,
    scale_uncertainty: options.ScaleUncertainty = None,
    method: options.Method = None,
    model: options.Model = None,
    sensitivity: options.Sensitivity = 0.5,
    verifier: options.Verifier = None,
    masks: options.Masks = None,
    gauge: Annotated[Gauge, Option(help="Widths from the photo's grey levels, or from the mask.")] = Gauge.PROFILE,
    marking: Annotated[bool, Option("--marking", help="Also draw numbered segments and cracked tiles.")] = False,
    export: Annotated[list[str] | None, Option(metavar="FORMATS", help=options.FORMATS_HELP)] = None,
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
            report=ReportOptions(standard, units, title, project, inspector, date, axis, min_width, min_length, join),
            export=export or [],
        )
    conclude(outcome)
