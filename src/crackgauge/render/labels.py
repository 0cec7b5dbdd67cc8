"""Finding room for labels beside the points that they name."""

import numpy as np

_DIRECTIONS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])
_DISTANCES = 1, 2.5, 4  # in heights of the label


def place_labels(
    points: np.ndarray, sizes: np.ndarray, frame: np.ndarray, taken: np.ndarray | None = None
) -> dict[int, np.ndarray]:
    """By the index of each point, the middle of its label. The first come first, and one that finds no room gets none.

    `frame` is the least and the greatest x, y; `taken` is such a box, which stays free.
    """
    boxes, middles = np.reshape([] if taken is None else taken, (-1, 2, 2)), {}
    for index, (point, size) in enumerate(zip(points, sizes, strict=True)):
        places = np.vstack([point + _DIRECTIONS * (size / 2 + distance * size[1]) for distance in _DISTANCES])
        low, high = places - size / 2, places + size / 2
        covers = ((low[:, None] < boxes[:, 1]) & (high[:, None] > boxes[:, 0])).all(axis=2).any(axis=1)
        hides = ((low[:, None] < points) & (high[:, None] > points)).all(axis=2).any(axis=1)
        if (free := ((low >= frame[0]) & (high <= frame[1])).all(axis=1) & ~covers).any():
            chosen = (2 * free - hides).argmax()
            boxes, middles[index] = np.vstack([boxes, [[low[chosen], high[chosen]]]]), places[chosen]
    return middles
