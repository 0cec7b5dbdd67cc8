"""`crackgauge inspect`"""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from crackgauge.cli.console import err, one_line_errors, out, printable, progress_bar
from crackgauge.cli.options import Method, Model, Sensitivity
from crackgauge.errors import UsageError

if TYPE_CHECKING:
    from crackgauge.export.entries import Entry
    from crackgauge.survey.folder import SurveyFolder

SOME_FAILED = 1
LISTED_CRACKS = 5
_SCALE = "Scale (without one, sizes are in pixels)"


class UnitChoice(StrEnum):
    MM = "mm"
    INCH = "in"


class GaugeChoice(StrEnum):
    PROFILE = "profile"
    PIXEL_COUNT = "pixel-count"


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
    method: Method = None,
    model: Model = None,
    sensitivity: Sensitivity = 0.5,
    masks: Annotated[Path | None, Option(metavar="DIR", help="Measure these masks; detect nothing.")] = None,
    gauge: Annotated[
        GaugeChoice, Option(help="Widths from the photo's grey levels, or from the mask.")
    ] = GaugeChoice.PROFILE,
    marking: Annotated[bool, Option("--marking", help="Also draw numbered segments and cracked tiles.")] = False,
    units: Annotated[UnitChoice, Option(help="For the summary, the overlays and the report.")] = UnitChoice.MM,
    workers: Annotated[int, Option(min=1, metavar="N", help="How many photos are worked on at once.")] = 2,
) -> None:
    """Find and measure the cracks in photos."""
    from crackgauge.detect.detector import load_detector
    from crackgauge.scale.sources import one_source, simple_sources
    from crackgauge.scale.table import read_scales
    from crackgauge.survey.find import MaskFolder, find_photos
    from crackgauge.survey.folder import SurveyFolder
    from crackgauge.survey.run import Survey

    with one_line_errors():
        uncertainty = None if scale_uncertainty is None else scale_uncertainty / 100
        sources = simple_sources(mm_per_px, marker_mm, distance_m, laser_range)
        if sources and scales:
            raise UsageError("give one source of scale, not several")
        source = None if scales else one_source(sources, uncertainty)
        if masks and (method or model):
            raise UsageError("--masks takes the place of detection; give no --method or --model with it")
        folder = SurveyFolder(output, "in" if units is UnitChoice.INCH else "mm")
        photos = find_photos(paths, output, masks)
        table = read_scales(scales, [photo.name for photo in photos], uncertainty) if scales else None
        finder = MaskFolder(masks) if masks else load_detector(method, model, sensitivity)
        survey = Survey(photos, folder, finder, source or table, gauge.value, marking)
        with progress_bar("Inspecting", len(photos)) as advance:

            def report(entry: "Entry") -> None:
                if entry.message:
                    kind = "In pixels" if entry.result else "Failed"
                    err.print(
                        printable(f"{kind}: {entry.name}: {entry.message}"), style="yellow" if entry.result else "red"
                    )
                advance()

            entries = survey.run(workers, report)
    _print_summary(entries, folder)
    if not all(entry.result for entry in entries):
        raise typer.Exit(SOME_FAILED)


def _print_summary(entries: Sequence["Entry"], folder: "SurveyFolder") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    from crackgauge.export.entries import inspected, widest_first
    from crackgauge.export.units import Display

    results, cracks = [result for _, _, result in inspected(entries)], widest_first(entries)
    out.print(f"Photos inspected: {len(results)} of {len(entries)}. Cracks found: {len(cracks)}.")
    heads = (Column(head, justify="right") for head in ("Crack", "Max width", "90 % interval", "Mean width", "Length"))
    table = Table(Column("Photo", overflow="fold"), *heads, box=None)
    for _, entry, result, crack in cracks[:LISTED_CRACKS]:
        show = Display.of(result.unit, folder.units)
        widths = show.width(crack.max_width), show.interval(crack.max_width_interval), show.width(crack.mean_width)
        table.add_row(Text(printable(entry.name)), str(crack.id), *widths, show.length(crack.length))
    if cracks:
        out.print(table)
    if thin := sum(crack.too_thin for *_, crack in cracks):
        out.print(
            f"Cracks under 2 px wide, too thin for their photo: {thin}. Closer photos would narrow their intervals."
        )
    if unscaled := sum(result.scale is None for result in results):
        out.print(f"Photos without a scale, measured in pixels: {unscaled}.")
    out.print(printable(f"Report: {folder.root / 'report.html'}"))
