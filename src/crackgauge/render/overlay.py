"""The photo with its cracks outlined in the colour of their width, numbered, with a legend and a scale bar."""

import math
from itertools import pairwise

import cv2
import numpy as np

from crackgauge.render.colours import WidthColours
from crackgauge.render.legend import Key, draw_legend
from crackgauge.render.lettering import DARK, draw_tags, text_height
from crackgauge.render.mask import SHIFT, banks, fixed_point
from crackgauge.results import Inspection
from crackgauge.sizes.display import Display, Units
from crackgauge.sizes.standard import Standard
from crackgauge.sizes.stretches import Stretches

MOST_NUMBERS = 99
PREVIEW_SIDE = 1400
_EXCLUDED, _MAP_CRACKING = (170, 90, 255), (255, 255, 255)


def draw_overlay(
    pixels: np.ndarray,
    result: Inspection,
    units: Units = "mm",
    longest_side: int | None = None,
    standard: Standard | None = None,
) -> np.ndarray:
    """RGB. The lines run beside each crack, so that the crack itself can be checked. `pixels` may be shrunk."""
    shrink = min((longest_side or math.inf) / max(pixels.shape[:2]), 1)
    size = [max(round(side * shrink), 1) for side in pixels.shape[1::-1]]
    zoom = max(size) / max(result.photo.width, result.photo.height)
    picture = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    show, height = Display.of(result.unit, units), text_height(picture.shape)
    thickness, keys, places = max(round(height / 13), 1), list[Key](), np.zeros((0, 2))
    if result.cracks:
        stretches, colours = Stretches.of(result), WidthColours.of(show, standard)
        places, classes = (stretches.pixels + 0.5) * zoom - 0.5, colours.classes(stretches.widths[:, 0])
        for rows in stretches.segments:
            sides = banks(places[rows], stretches.widths_px[rows] * zoom / 2 + 1 + 1.5 * thickness)
            _draw_banks(picture, sides, classes[rows], colours, thickness)
        keys += [Key(colours.labels[index], colours.colours[index], height) for index in np.unique(classes)]
    areas = [("excluded", _EXCLUDED, result.review.excluded)]
    areas.append(("map cracking", _MAP_CRACKING, [area.outline for area in result.map_areas]))
    for text, colour, polygons in (area for area in areas if area[2]):
        outlines = [fixed_point(np.array(polygon) * zoom) for polygon in polygons]
        cv2.polylines(picture, outlines, True, colour, thickness, cv2.LINE_AA, SHIFT)
        keys.append(Key(text, colour, height))
    legend = draw_legend(picture, [*keys, _scale_bar(result, show, zoom, height)], 1.15 * height, places[::4])
    tags = [(str(crack.id), np.array(crack.max_width_at) * zoom, DARK) for crack in result.cracks[:MOST_NUMBERS]]
    draw_tags(picture, tags, height, legend)
    return picture


def _draw_banks(
    picture: np.ndarray, sides: tuple[np.ndarray, ...], classes: np.ndarray, colours: WidthColours, thickness: int
) -> None:
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(classes)) + 1, len(classes)]):
        # Points that are nearer than the line is thick add only time.
        runs = [fixed_point(side[start : stop + 1][np.r_[: stop - start : thickness, -1]]) for side in sides]
        cv2.polylines(picture, runs, False, colours.colours[classes[start]], thickness, cv2.LINE_AA, SHIFT)


def _scale_bar(result: Inspection, show: Display, zoom: float, height: float) -> Key:
    scale = result.scale
    remark = " (no scale)" if not scale else f" at the {scale.source}" if scale.corners else ""
    return Key.scale_bar(show, (scale.mm_per_px if scale else 1) / zoom, 7 * height, remark)


def preview_of(overlay: np.ndarray) -> np.ndarray:
    """Shrunk by a whole factor. Halving is OpenCV's quickest step, and what is left of the factor needs no average."""
    factor = math.ceil(max(overlay.shape[:2]) / PREVIEW_SIDE)
    rows, columns = (max(side // factor, 1) for side in overlay.shape[:2])
    preview = overlay[: rows * factor, : columns * factor]
    while preview.shape[0] > 2 * rows and preview.shape[1] > 2 * columns:
        preview = cv2.resize(preview, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(preview, (columns, rows))


def encode_jpeg(picture: np.ndarray, quality: int = 85) -> bytes:
    """Without metadata, so that no position leaves with it."""
    options = [cv2.IMWRITE_JPEG_QUALITY, quality]
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), options)[1].tobytes()
