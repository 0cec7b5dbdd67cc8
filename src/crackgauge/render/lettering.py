"""Text on photos."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from crackgauge.render.colours import Colour
from crackgauge.render.labels import place_labels

WHITE, DARK = (255, 255, 255), (25, 25, 25)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def text_height(shape: tuple[int, ...]) -> float:
    """Legible when the whole picture fills half a page."""
    return max(math.sqrt(shape[0] * shape[1]) / 55, 10)


def text_width(text: str, height: float) -> int:
    return cv2.getTextSize(text, _FONT, height / 28, max(round(height / 16), 1))[0][0]


def write(picture: np.ndarray, text: str, x: float, y: float, height: float) -> None:
    """`y` is the middle of the line."""
    origin = round(x), round(y + 0.38 * height)
    cv2.putText(picture, text, origin, _FONT, height / 28, WHITE, max(round(height / 16), 1), cv2.LINE_AA)


def fill_box(picture: np.ndarray, x: float, y: float, width: float, height: float, colour: Colour) -> None:
    cv2.rectangle(picture, (round(x), round(y)), (round(x + width) - 1, round(y + height) - 1), colour, cv2.FILLED)


def draw_tags(
    picture: np.ndarray,
    tags: Sequence[tuple[str, np.ndarray, Colour]],
    height: float,
    taken: np.ndarray | None = None,
) -> None:
    """Each is a text, the place that it points at, and a colour. None covers another; the first have precedence."""
    sizes = np.array([(text_width(text, height) + 0.5 * height, 1.3 * height) for text, *_ in tags])
    frame = np.array([(0, 0), picture.shape[1::-1]])
    middles = place_labels(np.array([at for _, at, _ in tags]), sizes, frame, taken)
    for index, middle in middles.items():
        _, at, colour = tags[index]
        leader, thickness = np.array([at, middle], np.int32), max(round(height / 20), 1)
        cv2.polylines(picture, [leader], False, WHITE if colour == DARK else colour, thickness, cv2.LINE_AA)
    for index, middle in middles.items():
        (text, _, colour), (x, y) = tags[index], middle - sizes[index] / 2
        fill_box(picture, x, y, sizes[index, 0], sizes[index, 1], colour)
        write(picture, text, x + 0.25 * height, middle[1], height)
