"""Which parts of a large photo the detector looks at. Most of a photo is sound wall."""

import math

import cv2
import numpy as np

from crackgauge.photo.tiling import Tile, Window

CELL = 16
"""The search keeps its books in squares of so many pixels, as the scout answers."""
BLOCK = 2 * CELL
"""Tiles are made of these, so that they lie on the network's grid. Each has a margin of one: with less of its
surroundings, the network loses faint cracks."""
SPARE, AHEAD = 1, 3
"""In cells: what is looked at around a hint, and beyond a line that runs out of what has been looked at."""
_TILE_COST = 6  # in blocks, for starting the network at all
_SMALL_TILE = 4  # blocks a side; cutting it in two never pays
_CELLS = BLOCK // CELL

_Box = tuple[int, int, int, int]  # top, bottom, left, right, in blocks


class Search:
    """Starts at the hints, and follows what the detector finds there for as long as it goes on."""

    def __init__(self, shape: tuple[int, ...], longest: int) -> None:
        """No tile's core is longer than `longest`."""
        self._shape, self._most_blocks = shape[:2], longest // BLOCK
        cells = [math.ceil(side / BLOCK) * _CELLS for side in self._shape]
        self._hints, self._lines, self._seen = np.zeros((3, *cells), np.uint8)

    def hint(self, mask: np.ndarray, shrink: float) -> None:
        """`mask` shows the whole photo, so many times smaller."""
        _flag(self._hints, mask, shrink)

    def found(self, core: Window, mask: np.ndarray) -> None:
        """`mask` shows the lines in a tile's core. None is under two pixels wide."""
        cells = tuple(slice(side.start // CELL, math.ceil(side.stop / BLOCK) * _CELLS) for side in core)
        self._seen[cells] = 1
        _flag(self._lines[cells], mask[::2, ::2], 2)

    def next_tiles(self) -> list[Tile]:
        """Their cores do not overlap. There are none once nothing leads any further."""
        unseen = 1 - self._seen
        leads = self._lines & _around(unseen, 1)
        wanted = (_around(self._hints, SPARE) | _around(leads, AHEAD)) & unseen
        blocks = np.argwhere(wanted.reshape(len(wanted) // _CELLS, _CELLS, -1, _CELLS).any(axis=(1, 3))).tolist()
        return [Tile(self._window(box, 1), self._window(box, 0)) for box in self._cover(blocks)[1]] if blocks else []

    def _cover(self, blocks: list[list[int]]) -> tuple[float, list[_Box]]:
        """The cheaper of one box around the blocks and the covers of its halves, with its cost."""
        rows, columns = zip(*blocks, strict=True)
        box = min(rows), max(rows) + 1, min(columns), max(columns) + 1
        sides = box[1] - box[0], box[3] - box[2]
        whole = (sides[0] + 2) * (sides[1] + 2) + _TILE_COST if max(sides) <= self._most_blocks else math.inf
        if max(sides) <= _SMALL_TILE:
            return whole, [box]
        axis = int(sides[1] > sides[0])
        middle = box[2 * axis] + sides[axis] // 2
        first = self._cover([each for each in blocks if each[axis] < middle])
        second = self._cover([each for each in blocks if each[axis] >= middle])
        return min((whole, [box]), (first[0] + second[0], first[1] + second[1]))

    def _window(self, box: _Box, margin: int) -> Window:
        rows, columns = (
            slice(max(BLOCK * (start - margin), 0), min(BLOCK * (stop + margin), side))
            for (start, stop), side in zip((box[:2], box[2:]), self._shape, strict=True)
        )
        return rows, columns


def _flag(cells: np.ndarray, mask: np.ndarray, shrink: float) -> None:
    places = (np.array(np.divmod(np.flatnonzero(mask), mask.shape[1])) + 0.5) * shrink / CELL
    cells[tuple(np.minimum(places.astype(int), np.array(cells.shape)[:, None] - 1))] = 1


def _around(cells: np.ndarray, reach: int) -> np.ndarray:
    return cv2.dilate(cells, np.ones((2 * reach + 1,) * 2, np.uint8))
