"""The report's pictures, made from those in the survey folder and small enough to be mailed."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from crackgauge.render.close_ups import MARK, SIDE
from crackgauge.render.legend import Key, draw_legend
from crackgauge.render.overlay import PREVIEW_SIDE
from crackgauge.render.stitching import LONGEST_SIDE, folded
from crackgauge.report.parts import Figure
from crackgauge.results import Point
from crackgauge.sizes.display import Display
from crackgauge.summary.entries import CLOSE_UPS, OVERLAY, PREVIEW, Entry
from crackgauge.surfaces.geometry import shrunk, side_of

_LOCATOR_SIDE, _BAR_TEXT = 300, 21


@dataclass(frozen=True)
class Figures:
    """Each is None where the photo's picture is missing or damaged."""

    folder: Path
    entry: Entry

    def overlay(self, side: int) -> Figure | None:
        pixels = self._read(PREVIEW, side)
        return None if pixels is None else Figure.of(pixels)

    def map(self, side: int) -> Figure | None:
        """Folded, if it is a long strip."""
        if (pixels := self._read(OVERLAY, LONGEST_SIDE)) is None:
            return None
        return Figure.of(shrunk(page := folded(pixels), side / max(page.shape)))

    def locator(self, share: Point) -> Figure | None:
        """The whole photo, with a ring at this share of its width and height."""
        if (pixels := self._read(PREVIEW, PREVIEW_SIDE if self.entry.surface else _LOCATOR_SIDE)) is None:
            return None
        pixels = shrunk(pixels, _LOCATOR_SIDE / side_of(pixels.shape[:2]))
        centre = np.multiply(share, pixels.shape[1::-1]).astype(int).tolist()
        for colour, thickness in (((255, 255, 255), 10), (MARK, 5)):
            cv2.circle(pixels, centre, round(side_of(pixels.shape[:2]) / 10), colour, thickness, cv2.LINE_AA)
        return Figure.of(folded(pixels) if self.entry.surface else pixels)

    def close_ups(self, show: Display) -> list[Figure | None]:
        """Each with a scale bar."""
        strip, figures = self._read(CLOSE_UPS, SIDE * len(self.entry.close_up_sides)), list[Figure | None]()
        for index, side in enumerate(self.entry.close_up_sides):
            if strip is None or strip.shape[1] < (index + 1) * SIDE:
                figures.append(None)
                continue
            pixels = strip[:, index * SIDE : (index + 1) * SIDE].copy()
            draw_legend(pixels, [Key.scale_bar(show, side / SIDE, 0.45 * SIDE)], _BAR_TEXT, np.zeros((0, 2)))
            figures.append(Figure.of(pixels))
        return figures

    def _read(self, ending: str, side: int) -> np.ndarray | None:
        """Pillow decodes a JPEG at a fraction of its size, and so a thousand of them in seconds."""
        if ending not in self.entry.pictures:
            return None
        try:
            with Image.open(self.folder / "photos" / f"{self.entry.name}{ending}", formats=["JPEG"]) as image:
                zoom = side / max(image.size)
                image.draft("RGB", (math.ceil(zoom * image.width), math.ceil(zoom * image.height)))
                return shrunk(np.array(image.convert("RGB")), side / max(image.size))
        except OSError:
            return None
