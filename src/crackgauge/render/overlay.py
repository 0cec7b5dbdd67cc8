"""The photo with its cracks outlined in the colour of their width, numbered, with a legend and a scale bar."""

import math
from itertools import pairwise

import cv2
import numpy as np

from crackgauge.gauge.segments import PixelSegment
from crackgauge.render.mask import SHIFT, banks, fixed_point
from crackgauge.results import Inspection
from crackgauge.sizes.display import Display, Units, round_down

Colour = tuple[int, int, int]
# From thin to wide; all stand out on grey, and they differ in lightness as well as hue.
COLOURS = [(0, 215, 255), (60, 220, 60), (255, 225, 0), (255, 125, 0), (235, 0, 60)]
# The same colour is the same width in every photo.
LIMITS = {"mm": (0.1, 0.3, 1, 5), "in": (0.004, 0.012, 0.05, 0.2), "px": (2, 5, 12, 30)}
MOST_NUMBERS = 99
SMALLEST_LEGEND = 240
PREVIEW_SIDE = 1400
_EXCLUDED = 170, 90, 255
_FONT, _WHITE, _DARK = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255), (25, 25, 25)


def draw_overlay(
    pixels: np.ndarray, result: Inspection, units: Units = "mm", longest_side: int | None = None
) -> np.ndarray:
    """RGB. The lines run beside each crack, so that the crack itself can be checked. `pixels` may be shrunk."""
    shrink = min((longest_side or math.inf) / max(pixels.shape[:2]), 1)
    size = [max(round(side * shrink), 1) for side in pixels.shape[1::-1]]
    zoom = max(size) / max(result.photo.width, result.photo.height)
    picture = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    display, height = Display.of(result.unit, units), text_height(picture.shape)
    thickness = max(round(height / 12), 1)
    for polygon in result.review.excluded:
        cv2.polylines(picture, [fixed_point(np.array(polygon) * zoom)], True, _EXCLUDED, thickness, cv2.LINE_AA, SHIFT)
    for segment in (segment for crack in result.cracks for segment in crack.segments):
        stored = PixelSegment.of(segment)
        points, widths = (stored.points + 0.5) * zoom - 0.5, stored.widths_px
        shown = widths * segment.max_width / max(widths.max(), 1e-9) * display.factor
        classes = np.searchsorted(LIMITS[display.unit], shown, side="right")
        changes = [0, *np.flatnonzero(np.diff(classes)) + 1, len(classes)]
        sides = [fixed_point(bank) for bank in banks(points, widths * zoom / 2 + 1 + 1.5 * thickness)]
        for start, stop in pairwise(changes):
            runs = [side[start : stop + 1] for side in sides]
            cv2.polylines(picture, runs, False, COLOURS[classes[start]], thickness, cv2.LINE_AA, SHIFT)
    if min(size) >= SMALLEST_LEGEND:
        _draw_legend(picture, result, display, zoom, height)
    for crack in reversed(result.cracks[:MOST_NUMBERS]):
        draw_tag(picture, str(crack.id), np.array(crack.max_width_at) * zoom, height)
    return picture


def width_colour(width: float, show: Display) -> str:
    """As CSS."""
    return "#" + bytes(COLOURS[np.searchsorted(LIMITS[show.unit], width * show.factor, side="right")]).hex()


def preview_of(overlay: np.ndarray) -> np.ndarray:
    """Shrunk by a whole factor, which takes OpenCV's fast path."""
    factor = min(math.ceil(max(overlay.shape) / PREVIEW_SIDE), *overlay.shape[:2])
    rows, columns = (side // factor for side in overlay.shape[:2])
    return cv2.resize(overlay[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)


def encode_jpeg(picture: np.ndarray, quality: int = 85) -> bytes:
    """Without metadata, so that no position leaves with it."""
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[
        1
    ].tobytes()


def _text_width(text: str, height: float) -> int:
    return cv2.getTextSize(text, _FONT, height / 28, max(round(height / 16), 1))[0][0]


def _write(picture: np.ndarray, text: str, x: float, y: float, height: float) -> None:
    """`y` is the middle of the line."""
    origin = round(x), round(y + 0.38 * height)
    cv2.putText(picture, text, origin, _FONT, height / 28, _WHITE, max(round(height / 16), 1), cv2.LINE_AA)


def _box(picture: np.ndarray, x: float, y: float, width: float, height: float, colour: Colour) -> None:
    cv2.rectangle(picture, (round(x), round(y)), (round(x + width) - 1, round(y + height) - 1), colour, cv2.FILLED)


def text_height(shape: tuple[int, ...]) -> float:
    """Legible when the whole picture is on a screen."""
    return max(math.sqrt(shape[0] * shape[1]) / 70, 11)


def draw_tag(
    picture: np.ndarray, text: str, at: np.ndarray, height: float, fill: Colour = _DARK, leader: Colour = _WHITE
) -> None:
    size = np.array([_text_width(text, height) + 0.6 * height, 1.4 * height])
    inward = np.where(at < np.array(picture.shape[1::-1]) / 2, 1, -1)
    centre = at + inward * (1.2 * height + size / 2)
    cv2.polylines(picture, [np.array([at, centre], np.int32)], False, leader, max(round(height / 20), 1), cv2.LINE_AA)
    x, y = centre - size / 2
    _box(picture, x, y, size[0], size[1], fill)
    _write(picture, text, x + 0.3 * height, centre[1], height)


def _draw_legend(picture: np.ndarray, result: Inspection, display: Display, zoom: float, height: float) -> None:
    limits, unit, line = LIMITS[display.unit], display.unit, 1.45 * height
    ranges = [
        f"under {limits[0]}",
        *(f"{a} to {b}" for a, b in pairwise(limits)),
        f"{limits[-1]} and more",
    ]
    title = f"Width in {unit}" if result.scale else "Width in px (no scale)"
    per_pixel = (result.scale.mm_per_px * display.factor if result.scale else 1) / zoom
    bar = round_down(9 * height * per_pixel)
    bar_text = f"{bar:g} {unit}" + (f" at the {result.scale.source}" if result.scale and result.scale.corners else "")
    size = np.array(
        [max(_text_width(title, height), _text_width(bar_text, height), 9 * height) + 2 * height, 8.6 * line]
    )
    x, y = _emptiest_corner(np.array(picture.shape[1::-1]), size, result, zoom)
    _box(picture, x, y, size[0], size[1], _DARK)
    _write(picture, title, x + height, y + 0.8 * line, height)
    for row, (colour, text) in enumerate(zip(COLOURS, ranges, strict=True)):
        middle = y + (1.9 + row) * line
        _box(picture, x + height, middle - 0.3 * height, 1.2 * height, 0.6 * height, colour)
        _write(picture, text, x + 2.7 * height, middle, height)
    _box(picture, x + height, y + 6.9 * line, bar / per_pixel, 0.3 * height, _WHITE)
    _write(picture, bar_text, x + height, y + 7.8 * line, height)


def _emptiest_corner(picture: np.ndarray, size: np.ndarray, result: Inspection, zoom: float) -> np.ndarray:
    points = [point for crack in result.cracks for segment in crack.segments for point in segment.points[::4]]
    places = np.reshape(points, (-1, 2)) * zoom
    corners = np.array([(0, 1), (1, 1), (0, 0), (1, 0)]) * (picture - size)
    return min(corners, key=lambda corner: ((places >= corner) & (places <= corner + size)).all(axis=1).sum())
