"""A photo's pictures in the survey folder. A stamp says which result they show, so they are drawn only when due."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

from crackgauge.errors import PhotoError
from crackgauge.photo.picture import Picture
from crackgauge.photo.read import Photo, read_photo
from crackgauge.photo.tiling import Window
from crackgauge.render.close_ups import draw_close_ups
from crackgauge.render.marking import draw_marking
from crackgauge.render.mask import draw_mask, encode_png, write_tiled_mask
from crackgauge.render.overlay import PREVIEW_SIDE, draw_overlay, encode_jpeg, preview_of
from crackgauge.results import Inspection
from crackgauge.sizes.display import Units
from crackgauge.storage.files import write_file
from crackgauge.summary.entries import CLOSE_UPS, MASK, OVERLAY, PREVIEW, TILED_MASK
from crackgauge.survey.folder import MARKING, OVERVIEW, OWN_PICTURES, STAMP, SurveyFolder


def _stamp(result: Inspection, units: Units) -> str:
    cracks = [(crack.length, crack.area, crack.max_width_at) for crack in result.cracks]
    shown = result.photo.sha256, result.scale, cracks, result.review.excluded, units
    return hashlib.sha256(repr(shown).encode()).hexdigest()


def are_current(folder: SurveyFolder, name: str, result: Inspection, units: Units) -> bool:
    try:
        stamp, *endings = folder.file(name, STAMP).read_text("ascii").split()
    except (OSError, ValueError):
        return False
    return stamp == _stamp(result, units) and all(folder.file(name, ending).exists() for ending in endings)


def draw_pictures(
    folder: SurveyFolder, name: str, result: Inspection, photo: Picture, units: Units, marked: Sequence[Window] | None
) -> None:
    """With `marked` tiles, even none, there is a marking picture too."""
    folder.file(name, STAMP).unlink(missing_ok=True)
    written = []

    def write(ending: str, content: bytes) -> bytes:
        write_file(folder.file(name, ending), content)
        written.append(ending)
        return content

    if isinstance(photo, Photo):
        write(MASK, encode_png(draw_mask(result)))
        if marked is not None:
            write(MARKING, encode_jpeg(draw_marking(photo.pixels, result, marked)))
    else:
        write_tiled_mask(result, folder.file(name, TILED_MASK))
        written.append(TILED_MASK)
        if not photo.overview_is_stored:
            write_file(folder.file(name, OVERVIEW), encode_jpeg(photo.overview, quality=95))
        written.append(OVERVIEW)
    overlay = draw_overlay(photo.overview, result, units)
    whole = write(OVERLAY, encode_jpeg(overlay))
    write(PREVIEW, whole if max(overlay.shape) <= PREVIEW_SIDE else encode_jpeg(preview_of(overlay)))
    if result.cracks:
        write(CLOSE_UPS, encode_jpeg(draw_close_ups(photo, result)))
    for ending in set(OWN_PICTURES) - set(written):
        folder.file(name, ending).unlink(missing_ok=True)
    write_file(folder.file(name, STAMP), " ".join([_stamp(result, units), *written]).encode())


def recall(folder: SurveyFolder, name: str, result: Inspection, photo: Picture) -> None:
    """Make sure that a reopened photo is the one of the result, and spare a mosaic being read through again."""
    if not result.photo.shows(photo.sha256, photo.content):
        raise PhotoError("it has changed since it was inspected")
    if not isinstance(photo, Photo):
        with suppress(PhotoError):
            photo.overview = read_photo(folder.file(name, OVERVIEW)).pixels
            photo.overview_is_stored = True
