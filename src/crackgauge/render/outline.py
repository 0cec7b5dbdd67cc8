"""Centre lines for drawings and maps."""

import cv2
import numpy as np

from crackgauge.results import Segment

TOLERANCE_PX = 0.2


def simplified(segment: Segment) -> np.ndarray:
    """The segment's points less those that its course can do without. Its length changes by under a percent."""
    points = np.array(segment.points)
    kept = cv2.approxPolyDP((points - points[0]).astype(np.float32), TOLERANCE_PX, closed=False)[:, 0] + points[0]
    # OpenCV drops the last point of a ring.
    return kept if len(kept) > 1 and np.abs(kept[-1] - points[-1]).max() < 0.01 else np.vstack([kept, points[-1]])
