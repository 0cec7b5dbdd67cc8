"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option
from typer.models import OptionInfo

from crackgauge.survey.formats import FORMATS

Method = Annotated[str | None, Option(metavar="NAME", help="morph-unet or cin-kmeans.", show_default="morph-unet")]
Model = Annotated[Path | None, Option(metavar="FILE.onnx", help="A model that `crackgauge train` made.")]
Verifier = Annotated[
    str | None,
    Option(
        metavar="FILE.onnx",
        help="The second look: a file, `shipped` or `none`.",
        show_default="shipped, for the shipped morph-unet",
    ),
]
Masks = Annotated[Path | None, Option(metavar="DIR", help="Measure these masks; detect nothing.")]
Data = Annotated[Path, Option(metavar="DIR", help="Labelled pictures, in a published layout or as images/ and masks/.")]
Sensitivity = Annotated[float, Option(metavar="X", help="From 0 to 1: higher misses less, with more false alarms.")]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="How many photos are worked on at once.", show_default="one a core")
]


def _scale(help: str, *names: str, metavar: str | None = "X") -> OptionInfo:
    panel = "Scale (a photo keeps its last one; without any, sizes are in pixels)"
    return Option(*names, help=help, metavar=None if names else metavar, rich_help_panel=panel)


MmPerPx = Annotated[float | None, _scale("The size of a pixel on the surface.")]
MarkerMm = Annotated[float | None, _scale("The side of the black square of a marker in each photo.")]
DistanceM = Annotated[float | None, _scale("From the camera to the surface; the lens is read from EXIF.")]
LaserRange = Annotated[bool, _scale("Use the laser range in a DJI drone's photos.", "--laser-range")]
Scales = Annotated[Path | None, _scale("A table with each photo's own scale and element.", metavar="FILE.csv")]
NoScale = Annotated[bool, _scale("Take back the scale that they have.", "--no-scale")]
ScaleUncertainty = Annotated[float | None, _scale("In place of the source's default.", metavar="PERCENT")]


class UnitChoice(StrEnum):
    MM = "mm"
    INCH = "in"


REPORT = "Report (the survey remembers these)"
FORMATS_HELP = f"Any of {', '.join(FORMATS)}, with commas between."
StandardName = Annotated[
    str | None, Option(metavar="NAME", help="Grade by a standard, a CSV file, or `none`.", rich_help_panel=REPORT)
]
Units = Annotated[UnitChoice | None, Option(help="Of reports and pictures.", show_default="mm", rich_help_panel=REPORT)]
Title = Annotated[str | None, Option(metavar="TEXT", help="The report's heading.", rich_help_panel=REPORT)]
Project = Annotated[str | None, Option(metavar="TEXT", help="The project's name.", rich_help_panel=REPORT)]
Inspector = Annotated[str | None, Option(metavar="TEXT", help="Who signs it.", rich_help_panel=REPORT)]
Date = Annotated[
    str | None,
    Option(metavar="TEXT", help="Its date, as it is to be shown.", show_default="today", rich_help_panel=REPORT),
]
Axis = Annotated[
    str | None,
    Option(
        metavar="DEGREES",
        help="Which way the road or member runs in the photos: 0 left to right, 90 bottom to top; or `none`.",
        rich_help_panel=REPORT,
    ),
]
Join = Annotated[
    bool | None,
    Option(
        "--join/--no-join",
        help="Count a crack once where photos overlap, or once in each photo.",
        show_default="join",
        rich_help_panel=REPORT,
    ),
]
_LEAST = "Leave {} cracks out of the tables. In mm, or in px without a scale."
MinWidth = Annotated[float | None, Option(metavar="X", help=_LEAST.format("narrower"), rich_help_panel=REPORT)]
MinLength = Annotated[float | None, Option(metavar="X", help=_LEAST.format("shorter"), rich_help_panel=REPORT)]
