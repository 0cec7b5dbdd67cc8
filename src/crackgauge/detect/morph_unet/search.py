"""Which parts of a photo are worth a look at full size. Most of a photo is sound wall."""

from collections.abc import Iterator

import cv2
import numpy as np

from crackgauge.photo.tiling import Tile, Window

BLOCK = 96
"""Smaller blocks follow a crack more closely, but more of the work goes into their margins."""
_CELL = 16  # a line this near to a block's edge may go on in the next one


class Search:
    """Starts wherever a coarse view gives the least hint of a crack, and follows what is found from block to block."""

    def __init__(self, shape: tuple[int, ...], hints: np.ndarray, margin: int, longest: int) -> None:
        """`hints` is a mask of the photo at any size. No tile is longer than `longest`."""
        self._shape, self._margin, self._most_blocks = shape[:2], margin, max(longest // BLOCK, 1)
        blocks = tuple(-(-side // BLOCK) for side in self._shape)
        self._done = np.zeros(blocks, bool)
        self._cells = np.zeros(np.multiply(blocks, BLOCK // _CELL), np.uint8)
        self.found((slice(0, shape[0]), slice(0, shape[1])), hints)

    def found(self, window: Window, mask: np.ndarray) -> None:
        """`mask` covers the window, at any size."""
        cells = self._cells[tuple(slice(side.start // _CELL, -(-side.stop // _CELL)) for side in window)]
        cells |= _any_in_parts(mask, cells.shape)

    def next_tiles(self) -> list[Tile]:
        """Empty once nothing leads any further."""
        near = cv2.dilate(self._cells, np.ones((3, 3), np.uint8))
        wanted = _any_in_parts(near, self._done.shape) & ~self._done
        self._done |= wanted
        return [self._tile(*rectangle) for rectangle in _rectangles(wanted, self._most_blocks)]

    def _tile(self, rows: range, columns: range) -> Tile:
        window, core = (
            tuple(
                slice(max(blocks.start * BLOCK - margin, 0), min(blocks.stop * BLOCK + margin, side))
                for blocks, side in zip((rows, columns), self._shape, strict=True)
            )
            for margin in (self._margin, 0)
        )
        return Tile((window[0], window[1]), (core[0], core[1]))


def _any_in_parts(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """For each of so many equal parts of the mask, whether it holds anything."""
    parts = np.zeros(shape, bool)
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    parts[rows * shape[0] // mask.shape[0], columns * shape[1] // mask.shape[1]] = True
    return parts


def _rectangles(blocks: np.ndarray, longest: int) -> Iterator[tuple[range, range]]:
    """Covering the flagged blocks exactly: each run along a row, with the same runs below it."""
    begun: dict[range, int] = {}
    for row, flags in enumerate([*blocks, blocks[0] & False]):
        edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
        runs = [
            range(first, min(first + longest, stop)) for start, stop in edges for first in range(start, stop, longest)
        ]
        for run in [run for run, first in begun.items() if run not in runs or row - first == longest]:
            yield range(begun.pop(run), row), run
        begun |= {run: row for run in runs if run not in begun}
