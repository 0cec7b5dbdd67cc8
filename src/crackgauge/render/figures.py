"""Matplotlib figures, without a window and without its import time until one is drawn."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from crackgauge.storage.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> "Figure":
    """Sizes are in inches."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: "Figure", path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=110)


def write_sheet(panels: Sequence[tuple[str, np.ndarray] | None], title: str, path: Path, columns: int = 4) -> None:
    """Captioned pictures in a grid: RGB, or one channel from 0 to 1. None leaves a place empty."""
    rows = math.ceil(len(panels) / columns)
    figure = new_figure(3.6 * columns, 3.1 * rows + 0.4)
    figure.suptitle(title)
    for number, panel in enumerate(panels, 1):
        if panel:
            axes = figure.add_subplot(rows, columns, number)
            axes.imshow(panel[1], cmap="magma", vmin=0, vmax=1)
            axes.set_title(panel[0], fontsize=9, parse_math=False)
            axes.set_axis_off()
    save_figure(figure, path)
