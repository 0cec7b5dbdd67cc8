"""Guo and Hall's thinning, on the mask's rim alone, so that its time follows the cracks and not the photo."""

import cv2
import numpy as np

# Anticlockwise from the east, as (row, column).
NEIGHBOURS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])


def _removable(turn: int) -> np.ndarray:
    """For each of the 256 neighbourhoods, whether the pass removes its centre (Guo and Hall 1989, algorithm A1)."""
    x = [(np.arange(256) >> ((bit + turn) % 8) & 1).astype(bool) for bit in range(9)]
    sides = (0, 2, 4, 6)
    crossings = np.sum([~x[i] & (x[i + 1] | x[i + 2]) for i in sides], axis=0)
    pairs = np.minimum(*(np.sum([x[i + j] | x[i + j + 1] for i in sides], axis=0) for j in (0, 1)))
    return (crossings == 1) & (pairs >= 2) & (pairs <= 3) & ~((x[1] | x[2] | ~x[7]) & x[0])


_PASSES = _removable(0), _removable(4)
_BITS = 2 ** np.arange(8, dtype=np.uint8)[:, None]


def thin(mask: np.ndarray) -> np.ndarray:
    """The pixels of the mask's skeleton as rows of x, y, in reading order. Equal to MATLAB's `bwmorph("thin")`."""
    padded = cv2.copyMakeBorder(mask.astype(bool, copy=False).view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    flat, steps = padded.ravel(), NEIGHBOURS @ (padded.shape[1], 1)
    pixels = np.flatnonzero(flat.view(bool))
    rim = pixels[
        (flat[pixels + steps[0]] & flat[pixels + steps[2]] & flat[pixels + steps[4]] & flat[pixels + steps[6]]) == 0
    ]
    # A pixel can change only within two passes of a change next to it.
    newer, older, turn = rim, rim[:0], 0
    while len(newer) or len(older):
        waiting = np.concatenate([newer, older])
        waiting.sort()
        fresh = flat.take(waiting).view(bool)
        fresh[1:] &= waiting[1:] != waiting[:-1]
        waiting = waiting[fresh]
        around = steps[:, None] + waiting
        standing = flat.take(around)
        removed = _PASSES[turn].take((standing * _BITS).sum(axis=0, dtype=np.uint8))
        flat[waiting[removed]] = 0
        newer, older, turn = around[standing.view(bool) & removed], newer, 1 - turn
    rows, columns = np.divmod(pixels[flat[pixels].view(bool)], padded.shape[1])
    return np.column_stack([columns, rows]) - 1
