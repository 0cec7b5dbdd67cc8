"""A strip along a picture's edge that explains its colours and shows its scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crackgauge.render.colours import Colour
from crackgauge.render.lettering import DARK, WHITE, fill_box, text_width, write
from crackgauge.sizes.display import Display, round_down

MOST_COVERED = 0.1
"""A legend that would hide a larger share of its picture is left out."""
_LINE, _GAP = 1.4, 0.5  # in heights of the text


@dataclass(frozen=True)
class Key:
    text: str
    colour: Colour
    length: float
    """Of the bar before the text, in pixels."""

    @classmethod
    def scale_bar(cls, show: Display, per_pixel: float, longest: float, remark: str = "") -> "Key":
        """`per_pixel` is in the result's unit."""
        shown = round_down(longest * per_pixel * show.factor)
        return cls(f"{shown:g} {show.unit}{remark}", WHITE, shown / (per_pixel * show.factor))


def draw_legend(picture: np.ndarray, keys: Sequence[Key], height: float, avoid: np.ndarray) -> np.ndarray | None:
    """In the corner with the fewest of the points to `avoid`. Returns its least and greatest x, y."""
    room, x, row, widest = picture.shape[1], _GAP * height, 0, 0.0
    starts: list[tuple[float, float]] = []
    for key in keys:
        width = key.length + text_width(key.text, height) + 2 * _GAP * height
        if x + width > room and starts:
            x, row = _GAP * height, row + 1
        starts.append((x, (row + 0.5) * _LINE * height))
        widest = max(widest, x := x + width)
        x += _GAP * height
    size = np.array([widest, (row + 1) * _LINE * height])
    if widest > room or size.prod() > MOST_COVERED * picture.shape[0] * room:
        return None
    corners = np.array([(0, 1), (1, 1), (0, 0), (1, 0)]) * (picture.shape[1::-1] - size)
    left, top = min(corners, key=lambda corner: ((avoid >= corner) & (avoid <= corner + size)).all(axis=1).sum())
    fill_box(picture, left, top, size[0], size[1], DARK)
    for key, (x, y) in zip(keys, starts, strict=True):
        fill_box(picture, left + x, top + y - 0.2 * height, key.length, 0.4 * height, key.colour)
        write(picture, key.text, left + x + key.length + _GAP * height, top + y, height)
    return np.outer((0, 1), size) + np.array([left, top])
