"""The colours of grades and of widths. The same colour means the same in every picture of a survey."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crackgauge.sizes.display import Display
from crackgauge.sizes.standard import Standard

Colour = tuple[int, int, int]
# From mild to bad. The first are for text and charts on white; the second, in the same hues, stand out on concrete.
_ON_PAPER = "#2e7d32", "#6b7d12", "#a36a00", "#c75000", "#c4162a", "#7d0f45"
_ON_PHOTOS = (40, 220, 70), (185, 240, 0), (255, 210, 0), (255, 125, 0), (240, 10, 50), (255, 0, 220)
_THINNEST = 0, 215, 255
_LIMITS = {"mm": (0.1, 0.3, 1, 5, 20), "in": (0.004, 0.012, 0.05, 0.2, 0.8), "px": (2, 5, 12, 30, 80)}
"""Where nothing is graded."""


def _place(rank: int, standard: Standard | None) -> int:
    count = len(standard.grades) if standard else 2
    return round(rank / (count - 1) * (min(max(count, 5), 6) - 1))


def grade_colour(rank: int, standard: Standard | None) -> str:
    """As CSS, from green for the mildest grade to red for the worst."""
    return _ON_PAPER[_place(rank, standard)]


@dataclass(frozen=True)
class WidthColours:
    """Classes of width: a standard's grades, or else round numbers."""

    limits: tuple[float, ...]
    """Between the classes, in the result's unit."""
    colours: tuple[Colour, ...]
    labels: tuple[str, ...]

    @classmethod
    def of(cls, show: Display, standard: Standard | None) -> Self:
        if standard and show.unit != "px":
            limits, ranks = standard.limits_mm, range(len(standard.grades))
            labels = (f"{standard.grades[rank].name}: {show.between(limits, rank)}" for rank in ranks)
            return cls(limits, tuple(_ON_PHOTOS[_place(rank, standard)] for rank in ranks), tuple(labels))
        limits = tuple(limit / show.factor for limit in _LIMITS[show.unit])
        labels = (show.between(limits, index) for index in range(len(limits) + 1))
        return cls(limits, (_THINNEST, _ON_PHOTOS[0], *_ON_PHOTOS[2:]), tuple(labels))

    def classes(self, widths: np.ndarray | float) -> np.ndarray:
        return np.searchsorted(self.limits, widths, side="right")

    def css(self, index: int) -> str:
        return "#" + bytes(self.colours[index]).hex()
