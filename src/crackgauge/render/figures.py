"""Line charts and sheets of captioned pictures, as PNG. A plotting library would add 50 MB to every install."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from crackgauge.render.charts import ticks_around
from crackgauge.storage.files import replacing

_LINE_COLOURS = "black", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933", "grey"
_TEXT, _PLOT, _MARGIN = 24, 900, 130
_PANEL, _CAPTION = (400, 300), 50


@dataclass(frozen=True)
class Chart:
    title: str
    across: str
    lines: Mapping[str, ArrayLike]
    """Points (x, y), by their name in the legend."""
    shares: bool = False
    """Both axes run from 0 to 1."""


def _write(draw: ImageDraw.ImageDraw, at: tuple[float, float], text: str, anchor: str, size: int = _TEXT) -> None:
    draw.text(at, text, "black", ImageFont.load_default(size), anchor, align="center")


def _draw_chart(draw: ImageDraw.ImageDraw, chart: Chart, left: int) -> None:
    lines = {name: np.asarray(points, float).reshape(-1, 2) for name, points in chart.lines.items()}
    lines = {name: points[np.isfinite(points).all(axis=1)] for name, points in lines.items()}
    extent = np.concatenate(list(lines.values()))
    xs, ys = map(ticks_around, (np.eye(2) if chart.shares or not len(extent) else extent).T)
    right, bottom = left + _PLOT, _MARGIN + _PLOT

    def place(x: float, y: float) -> tuple[float, float]:
        return float(np.interp(x, xs[[0, -1]], (left, right))), float(np.interp(y, ys[[0, -1]], (bottom, _MARGIN)))

    for x in xs:
        draw.line([place(x, ys[0]), place(x, ys[-1])], "lightgrey", 2)
        _write(draw, (place(x, 0)[0], bottom + 12), f"{x:g}", "ma")
    for y in ys:
        draw.line([place(xs[0], y), place(xs[-1], y)], "lightgrey", 2)
        _write(draw, (left - 12, place(0, y)[1]), f"{y:g}", "rm")
    _write(draw, (left + _PLOT / 2, _MARGIN / 2), chart.title, "mm", 30)
    _write(draw, (left + _PLOT / 2, bottom + 60), chart.across, "ma")
    for row, ((name, points), colour) in enumerate(zip(lines.items(), cycle(_LINE_COLOURS))):
        places, legend = [place(x, y) for x, y in points], bottom + _MARGIN + 1.5 * _TEXT * row
        if places:
            draw.line(places, colour, 3)
        for point in places:
            draw.circle(point, 4, colour)
        draw.line([(left, legend), (left + 40, legend)], colour, 6)
        _write(draw, (left + 55, legend), name, "lm")


def write_charts(charts: Sequence[Chart], path: Path) -> None:
    """Side by side, each with its legend below."""
    width, legend = _PLOT + 2 * _MARGIN, round(1.5 * _TEXT * max(len(chart.lines) for chart in charts))
    figure = Image.new("RGB", (width * len(charts), width + legend), "white")
    for number, chart in enumerate(charts):
        _draw_chart(ImageDraw.Draw(figure), chart, number * width + _MARGIN)
    _save(figure, path)


def write_sheet(panels: Sequence[tuple[str, np.ndarray] | None], title: str, path: Path, columns: int = 4) -> None:
    """Captioned pictures in a grid: RGB, or one channel from 0 to 1. None leaves a place empty."""
    width, height = _PANEL[0] + 10, _PANEL[1] + _CAPTION
    figure = Image.new("RGB", (width * columns, height * math.ceil(len(panels) / columns) + 2 * _CAPTION), "white")
    draw = ImageDraw.Draw(figure)
    _write(draw, (figure.width / 2, _CAPTION / 2), title, "mm")
    for number, panel in enumerate(panels):
        if panel:
            (caption, pixels), (row, column) = panel, divmod(number, columns)
            if pixels.ndim == 2:
                pixels = cv2.applyColorMap((255 * pixels.clip(0, 1)).astype(np.uint8), cv2.COLORMAP_MAGMA)[..., ::-1]
            left, top = column * width + 5, row * height + 2 * _CAPTION
            zoom = min(np.divide(_PANEL, pixels.shape[1::-1]))
            picture = Image.fromarray(pixels).resize([max(round(zoom * side), 1) for side in pixels.shape[1::-1]])
            figure.paste(picture, (left + (_PANEL[0] - picture.width) // 2, top))
            _write(draw, (left + _PANEL[0] / 2, top - 4), caption, "md", 15)
    _save(figure, path)


def _save(figure: Image.Image, path: Path) -> None:
    with replacing(path) as scratch:
        figure.save(scratch, "PNG")
