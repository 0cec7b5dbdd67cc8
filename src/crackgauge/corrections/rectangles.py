"""Whether four corners in a photo can be a rectangle of the given sides. With two sides swapped, they still map."""

import numpy as np

from crackgauge.photo.picture import Picture
from crackgauge.scale.lens import FULL_FRAME_DIAGONAL_MM
from crackgauge.scale.mapping import homography_between
from crackgauge.scale.marker import SQUARE
from crackgauge.scale.sources import Rectangle

USUAL_LENSES = 17, 70
"""Focal lengths in 35 mm terms, where EXIF gives none. A longer lens could explain swapped sides as a steep view."""
LENS_DOUBT = 1.25
"""The factor by which the focal length in EXIF may be off."""
FITTING = 1.12
"""The `stretch` that rough clicks and a cropped photo can give."""


def stretch(rectangle: Rectangle, photo: Picture) -> float:
    """By what factor the sides' ratio differs from one that the camera could have seen from anywhere; 1 if it fits."""
    size = np.array(photo.shape[::-1])
    sides = SQUARE * (rectangle.width_mm, rectangle.height_mm)
    axes = homography_between(sides, np.array(rectangle.corners) - size / 2)[:, :2]
    known = photo.camera.focal_35mm
    shortest, longest = (known / LENS_DOUBT, known * LENS_DOUBT) if known else USUAL_LENSES
    # In space, the rectangle's two axes are equally long and square to each other.
    focals = np.geomspace(shortest, longest, 30) / FULL_FRAME_DIAGONAL_MM * np.hypot(*size)
    return float(min(np.linalg.cond(axes * [[1], [1], [focal]]) for focal in focals))
