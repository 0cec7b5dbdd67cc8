"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from crackgauge.survey.formats import FORMATS

Method = Annotated[str | None, Option(metavar="NAME", help="morph-unet or cin-kmeans.", show_default="morph-unet")]
Model = Annotated[Path | None, Option(metavar="FILE.onnx", help="A model that `crackgauge train` made.")]
Data = Annotated[Path, Option(metavar="DIR", help="Labelled pictures, in a published layout or as images/ and masks/.")]
Sensitivity = Annotated[float, Option(metavar="X", help="From 0 to 1: higher misses less, with more false alarms.")]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="How many photos are worked on at once.", show_default="one a core")
]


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
