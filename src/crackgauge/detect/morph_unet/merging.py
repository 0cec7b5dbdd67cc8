"""One probability map from those of several scales."""

from collections.abc import Sequence

import cv2
import numpy as np

REACH = 5
"""How far a view's answer spreads beside a thin crack, in its own pixels."""
_DISTRUSTED = np.rint(255 * np.linspace(0, 1, 256) ** 2).astype(np.uint8)
"""A coarse view must be surer: without the surface's grain, a narrow shadow looks like a wide crack."""
_NEAR, _REGROWN, _WIDE = (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * (REACH + r) + 1,) * 2) for r in (-1, 0, 2))


def merge_views(views: Sequence[np.ndarray], level: int) -> np.ndarray:
    """Views are uint8, finest first. A coarser one adds wide cracks, and what finer ones did not find above `level`.

    A plain maximum would bury every thin crack, and the forks between them, under its coarse and fat copy.
    """
    additions, found = [views[0]], views[0]
    for view in (cv2.LUT(view, _DISTRUSTED) for view in views[1:]):
        widened = cv2.dilate(found, np.ones((round(len(found) / len(view)),) * 2, np.uint8))
        found = cv2.resize(widened, view.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        apart = np.maximum(view * (cv2.dilate(found, _NEAR) <= level), cv2.erode(view, _WIDE))
        additions.append(np.minimum(view, cv2.dilate(apart, _REGROWN)))
        found = np.maximum(found, additions[-1])
    merged = additions.pop()
    for finer in reversed(additions):
        merged = cv2.resize(merged, finer.shape[::-1])
        np.maximum(merged, finer, out=merged)
    return merged
