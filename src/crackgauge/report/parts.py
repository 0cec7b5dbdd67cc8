"""What reports are made of. The page and the PDF each have one way to lay these out."""

from dataclasses import dataclass, field

import numpy as np

from crackgauge.render.overlay import encode_jpeg

_QUALITY = 72


@dataclass(frozen=True)
class Cell:
    text: str = ""
    small: str = ""
    """A remark after the text, in small print."""
    colour: str = ""
    """Of a grade or a verdict, as CSS."""
    bold: bool = False
    link: str = ""
    """The name of a place in the report. On paper, its page follows the text."""
    order: float | None = None
    """By which the page sorts its column."""


@dataclass(frozen=True)
class Table:
    heads: list[Cell]
    layout: str
    """A letter for each column: `n` for a number, `t` for short text, and `w` for text that takes the room left."""
    rows: list[list[Cell]] = field(default_factory=list)
    sortable: bool = False

    def without_empty_columns(self) -> "Table":
        kept = [
            index for index in range(len(self.heads)) if any(row[index].text or row[index].small for row in self.rows)
        ]
        heads, *rows = ([row[index] for index in kept] for row in (self.heads, *self.rows))
        return Table(heads, "".join(self.layout[index] for index in kept), rows, self.sortable)


@dataclass(frozen=True)
class Figure:
    """A picture that is part of the report's file."""

    jpeg: bytes = field(repr=False)
    width: int
    height: int

    @classmethod
    def of(cls, pixels: np.ndarray) -> "Figure":
        return cls(encode_jpeg(pixels, _QUALITY), pixels.shape[1], pixels.shape[0])
