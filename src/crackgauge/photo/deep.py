"""Pictures of more than 8 bits, decoded by OpenCV."""

from pathlib import Path

import cv2
import numpy as np


def decode_deep(path: Path) -> np.ndarray | None:
    """Height x width x channels, with colour as RGB or RGBA. None if the file is damaged."""
    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        return None
    return values[..., None] if values.ndim == 2 else values[..., [2, 1, 0, 3][: values.shape[2]]]
