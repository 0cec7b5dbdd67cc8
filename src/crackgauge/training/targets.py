"""What the network is taught at each pixel: crack, background, or nothing where labellers disagree."""

import cv2
import numpy as np

from crackgauge.trace.thinning import thin

BACKGROUND, LOOK_ALIKE, IGNORED, CRACK = range(4)
"""A look-alike is background that a detector might take for a crack. Of two targets, the higher value holds."""
_BAND = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


def make_target(label: np.ndarray, style: str) -> np.ndarray:
    """Turn a mask into a target.

    "as-drawn" keeps it. "thickened" makes it three pixels wide at least. "centre-line" teaches only its inner half
    and ignores a band around that, since public sets disagree on a crack's width by a factor of five.
    """
    if style == "as-drawn" or not label.any():
        return label.astype(np.uint8) * CRACK
    off_line = np.ones(label.shape, np.uint8)
    off_line[tuple(thin(label).T[::-1])] = 0
    to_line = cv2.distanceTransform(off_line, cv2.DIST_L2, 5)
    if style == "thickened":
        return (label | (to_line < 1.2)).astype(np.uint8) * CRACK
    to_edge = cv2.distanceTransform(label.astype(np.uint8), cv2.DIST_L2, 5)
    return banded((to_line < 1.5) | (to_edge > to_line), label)


def banded(crack: np.ndarray, doubtful: np.ndarray) -> np.ndarray:
    """A target that ignores what is doubtful, and a band around it and the crack."""
    return np.where(crack, np.uint8(CRACK), cv2.dilate((crack | doubtful) * np.uint8(IGNORED), _BAND))


def mark_look_alike(target: np.ndarray, cover: np.ndarray) -> None:
    """For something that was drawn over the picture, covering each pixel from 0 to 1."""
    target[(cover > 0.4) & (target == CRACK)] = IGNORED
    target[(cover > 0.4) & (target == BACKGROUND)] = LOOK_ALIKE
    target[(cover > 0.9) & (cv2.erode((cover > 0.9).view(np.uint8), _BAND) > 0)] = LOOK_ALIKE
