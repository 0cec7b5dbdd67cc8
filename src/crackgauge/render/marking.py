"""The marking picture: each segment in a colour of its own, numbered as in segments.csv."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from crackgauge.render.lettering import draw_tags, text_height
from crackgauge.render.mask import draw_segment
from crackgauge.results import Inspection

COLOURS = [(213, 30, 30), (0, 140, 60), (150, 40, 190), (230, 130, 0), (0, 140, 160), (40, 40, 40)]
TILE_COLOUR = 60, 110, 255
_MOST_TAGS = 2000  # no more find room


def draw_marking(
    pixels: np.ndarray, result: Inspection, cracked_tiles: Sequence[tuple[int, int, int, int]] = ()
) -> np.ndarray:
    """RGB, over a pale copy of the photo. A tag reads crack.segment."""
    picture, height = cv2.convertScaleAbs(pixels, alpha=0.3, beta=178), 0.6 * text_height(pixels.shape)
    for left, top, right, bottom in cracked_tiles:
        cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), TILE_COLOUR, max(round(height / 10), 1))
    segments = [(f"{crack.id}.{segment.id}", segment) for crack in result.cracks for segment in crack.segments]
    for (_, segment), colour in zip(segments, itertools.cycle(COLOURS)):
        draw_segment(picture, segment, colour, thinnest=max(round(height / 8), 1))
    middles = [(name, np.array(segment.points[len(segment.points) // 2])) for name, segment in segments]
    draw_tags(picture, [(*tag, colour) for tag, colour in zip(middles, itertools.cycle(COLOURS))][:_MOST_TAGS], height)
    return picture
