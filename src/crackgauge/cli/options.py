"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Method = Annotated[str | None, Option(metavar="NAME", help="morph-unet or cin-kmeans.", show_default="morph-unet")]
Model = Annotated[Path | None, Option(metavar="FILE.onnx", help="A model that `crackgauge train` made.")]
Data = Annotated[Path, Option(metavar="DIR", help="Labelled pictures, in a published layout or as images/ and masks/.")]
Sensitivity = Annotated[float, Option(metavar="X", help="From 0 to 1: higher misses less, with more false alarms.")]
