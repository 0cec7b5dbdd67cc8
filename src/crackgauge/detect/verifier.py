"""The second look: a stronger network judges stretches of what the detector proposes, each in its surroundings."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from crackgauge.detect.model_file import Model
from crackgauge.photo.picture import Picture

INPUT_SIDE = 128
WIDTHS_ACROSS = 50
"""A view shows so many of the crack's widths: enough to see a frame, a ledge or the rest of a letter."""
SMALLEST_SHARE, SMALLEST_SIDES = 1 / 6, (INPUT_SIDE, 288)
"""Of the photo's longer side, within these limits: a large photo has less detail in each pixel."""
JUDGED_SHARE = 0.9
"""Of a view's side. At its rim the network sees too little."""
WIDTH_RANGE = 2.5
"""A view also judges lines that would ask for a view so many times smaller than it is."""
_SUREST = 0.999


def side_for(widths: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Of the view in which a crack of each width is judged, in the photo's pixels."""
    return np.maximum(
        np.minimum(WIDTHS_ACROSS * widths, max(shape)), np.clip(SMALLEST_SHARE * max(shape), *SMALLEST_SIDES)
    )


@dataclass(frozen=True)
class View:
    """A square of the photo. It leaves the photo only where that is too small for it."""

    corner: np.ndarray
    side: int

    @classmethod
    def around(cls, point: np.ndarray, side: float, shape: tuple[int, int]) -> Self:
        room = np.array(shape[::-1]) - round(side)
        return cls(np.rint(np.where(room > 0, (point - side / 2).clip(0, room), room / 2)).astype(int), round(side))

    def judges(self, points: np.ndarray, sides: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """Which of these points it can judge, given the side that each asks for."""
        rim, end = self.side * (1 - JUDGED_SHARE) / 2, self.corner + self.side
        low, high = np.where(self.corner > 0, self.corner + rim, -1), np.where(end < shape[::-1], end - rim, end)
        fits = (sides * WIDTH_RANGE > self.side) & (sides < 1.5 * self.side)
        return ((points >= low) & (points <= high)).all(axis=1) & fits


class Verifier:
    def __init__(self, model: Model) -> None:
        self.model = model

    def logits(self, photo: Picture, asked: Sequence[tuple[View, np.ndarray]]) -> list[np.ndarray]:
        """For each view, the log odds that each of its points lies on a crack."""
        with ThreadPoolExecutor(self.model.threads) as pool:
            return list(pool.map(lambda each: self._logits(photo, *each), asked))

    def _logits(self, photo: Picture, view: View, points: np.ndarray) -> np.ndarray:
        low, high = view.corner.clip(min=0), np.minimum(view.corner + view.side, photo.shape[::-1])
        pixels = photo.window((slice(low[1], high[1]), slice(low[0], high[0]))).pixels
        (left, top), (right, bottom) = (low - view.corner).tolist(), (view.corner + view.side - high).tolist()
        pixels = cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_REFLECT_101)
        answer = self.model.run(cv2.resize(pixels, (INPUT_SIDE,) * 2, interpolation=cv2.INTER_AREA)[None])[0, 0]
        columns, rows = ((points - view.corner + 0.5) * len(answer) / view.side).astype(int).clip(0, len(answer) - 1).T
        chance = answer[rows, columns].clip(1 - _SUREST, _SUREST)
        return np.log(chance / (1 - chance))
