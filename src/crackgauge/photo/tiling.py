"""Cutting a picture into overlapping tiles whose cores cover it exactly once."""

import math
from dataclasses import dataclass

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Tile:
    window: Window
    """What the network sees, in the picture."""
    core: Window
    """The part of that whose answer is kept, in the picture."""

    @property
    def core_in_window(self) -> Window:
        rows, columns = (
            slice(core.start - window.start, core.stop - window.start)
            for core, window in zip(self.core, self.window, strict=True)
        )
        return rows, columns

    def shrunk(self, factor: int) -> "Tile":
        """In a picture with one value for so many pixels a side."""
        window, core = (
            tuple(slice(side.start // factor, -(-side.stop // factor)) for side in each)
            for each in (self.window, self.core)
        )
        return Tile((window[0], window[1]), (core[0], core[1]))


def tiles(shape: tuple[int, ...], size: int, margin: int, align: int) -> list[Tile]:
    """Cores of near-equal sides, about `size` at most. All start at multiples of `align`, on the network's grid."""
    rows, columns = (_cut(length, size, margin, align) for length in shape[:2])
    return [Tile((row[0], column[0]), (row[1], column[1])) for row in rows for column in columns]


def _cut(length: int, size: int, margin: int, align: int) -> list[tuple[slice, slice]]:
    step = math.ceil(length / math.ceil(length / size) / align) * align
    return [
        (slice(max(start - margin, 0), min(start + step + margin, length)), slice(start, min(start + step, length)))
        for start in range(0, length, step)
    ]
