"""A photo's pictures in the survey folder. Each has a stamp of what it shows, and is drawn only when that changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crackgauge.errors import FileInUseError
from crackgauge.render.close_ups import CLOSE_UP_CRACKS, draw_close_ups
from crackgauge.render.colours import WidthColours
from crackgauge.render.marking import draw_marking
from crackgauge.render.mask import draw_mask, encode_png, write_tiled_mask
from crackgauge.render.overlay import PREVIEW_SIDE, draw_overlay, encode_jpeg, preview_of
from crackgauge.sizes.display import Display, Units
from crackgauge.storage.files import digest, remove_file, write_file
from crackgauge.summary.entries import CLOSE_UPS, MARKING, MASK, OVERLAY, PICTURES, PREVIEW, TILED_MASK
from crackgauge.survey.folder import OVERVIEW, SurveyFolder
from crackgauge.survey.pixels import Pixels
from crackgauge.survey.stored_photo import StoredPhoto

ROUGH, STALE = " rough", "stale"
"""The ending of the stamp of what was drawn from the stored overview; the stamp of what could not be drawn again."""
IN_USE = "in use"
"""The stamp of what could not be replaced, since another program had it open."""


def stamps_of(stored: StoredPhoto, units: Units) -> dict[str, str]:
    """For each picture that it should have."""
    result, is_mosaic = stored.reported, stored.detections.is_mosaic
    shapes = {
        crack.id: [(part.points[0], part.points[-1], part.occupancy) for part in crack.segments]
        for crack in stored.result.cracks
    }
    cracks, shown = digest(sorted(shapes.items())), [crack.id for crack in result.cracks]
    colours = WidthColours.of(Display.of(result.unit, units), stored.rules.standard)
    overlay = digest(cracks, shown, result.scale, result.review.excluded, colours)
    mask = {TILED_MASK: digest(cracks, result.photo.georeference)} if is_mosaic else {MASK: cracks}
    stamps = mask | {OVERLAY: overlay, PREVIEW: overlay}
    if result.cracks:
        stamps[CLOSE_UPS] = digest(
            [(crack.max_width_at, shapes[crack.id]) for crack in result.cracks[:CLOSE_UP_CRACKS]]
        )
    if stored.listed.marking and not is_mosaic:
        stamps[MARKING] = digest(cracks, stored.detections.cracked_tiles)
    return stamps


@dataclass(frozen=True)
class Pictures:
    folder: SurveyFolder
    stored: StoredPhoto
    units: Units
    pixels: Pixels

    def update(self, drawn: Mapping[str, str]) -> dict[str, str]:
        """From the stamps of the pictures that there are, to those of the pictures that there are afterwards."""
        wanted, stamps = stamps_of(self.stored, self.units), dict[str, str | None]()
        for kind in PICTURES:
            try:
                stamps[kind] = self._renew(kind, wanted.get(kind), drawn.get(kind))
            except FileInUseError:
                stamps[kind] = IN_USE
        if not (path := self.folder.keyed(self.stored.listed.key, OVERVIEW)).exists() and self.pixels.photo:
            overview = self.pixels.photo.overview
            write_file(path, encode_jpeg(overview if self.pixels.photo.is_mosaic else preview_of(overview), quality=90))
        return {kind: each for kind, each in stamps.items() if each}

    def _renew(self, kind: str, wanted: str | None, had: str | None) -> str | None:
        path = self.folder.named(self.stored.listed.name, kind)
        if wanted is None:
            remove_file(path)
            return None
        if path.exists() and (had == wanted or (had == wanted + ROUGH and not self.pixels.photo)):
            return had
        if kind in (MASK, TILED_MASK) or self.pixels.photo or (self.pixels.overview is not None and kind != MARKING):
            self._draw(kind)
            return wanted + ROUGH * (kind not in (MASK, TILED_MASK) and not self.pixels.photo)
        return STALE if path.exists() else None

    @cached_property
    def _overlay(self) -> np.ndarray:
        assert self.pixels.overview is not None
        return draw_overlay(self.pixels.overview, self.stored.reported, self.units, standard=self.stored.rules.standard)

    @cached_property
    def _overlay_file(self) -> bytes:
        return encode_jpeg(self._overlay)

    def _draw(self, kind: str) -> None:
        result, path = self.stored.result, self.folder.named(self.stored.listed.name, kind)
        if kind == TILED_MASK:
            write_tiled_mask(result, path)
        elif kind == MASK:
            write_file(path, encode_png(draw_mask(result)))
        elif kind == CLOSE_UPS:
            write_file(path, encode_jpeg(draw_close_ups(self.pixels.window, self.stored.reported)))
        elif kind == MARKING:
            pixels = self.pixels.opened().whole().pixels
            write_file(path, encode_jpeg(draw_marking(pixels, result, self.stored.detections.cracked_tiles)))
        elif kind == PREVIEW and max(self._overlay.shape) > PREVIEW_SIDE:
            write_file(path, encode_jpeg(preview_of(self._overlay)))
        else:
            write_file(path, self._overlay_file)
