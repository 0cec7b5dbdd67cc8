"""The report's pictures: a place before and after, laid on each other; and where the cracks lie."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import scipy

from crackgauge.gauge.cracks import runs
from crackgauge.photo.read import Photo
from crackgauge.render.colours import Colour
from crackgauge.render.legend import Key, draw_legend
from crackgauge.render.lettering import DARK, draw_tags, text_height
from crackgauge.report.parts import Figure
from crackgauge.scale.mapping import Mapping, to_surface
from crackgauge.sizes.display import Display
from crackgauge.surfaces.geometry import resizing, shrunk, zoom_at
from crackgauge.visits.measuring.movement import Reading
from crackgauge.visits.measuring.texture import patch_at, resampled, shown_part
from crackgauge.visits.observation import Status
from crackgauge.visits.sizing import Sized

CLOSE_UP, OVERVIEW_SIDE = (720, 480), 900
_LEAST_VIEW, _VIEW_IN_WIDTHS = 300, 24  # how wide a close-up's view is: in pixels at least, and in widths of the crack
STATUS_COLOURS: dict[Status, Colour] = {
    "grown": (240, 10, 50),
    "new": (255, 0, 220),
    "closed": (0, 150, 255),
    "unclear": (255, 200, 0),
    "unchanged": (40, 220, 70),
}
_RULER, _BEYOND = (0, 255, 255), (235, 235, 235)


def before_and_after(earlier: Photo, later: Photo, crack: Sized, reading: Reading, show: Display) -> list[Figure]:
    """About one reading. The later one is brought to the earlier one's brightness, so that only the crack changes."""
    finding, size = crack.seen.finding, np.array(CLOSE_UP)
    step = max(_LEAST_VIEW, _VIEW_IN_WIDTHS * (finding.first_width + max(reading.opening.value, 0))) / size[0]
    centre = np.clip(reading.at, size * step / 2, np.maximum(earlier.shape[::-1] - size * step / 2, size * step / 2))
    to_earlier = patch_at(centre - size * step / 2, step)
    before = resampled(earlier.pixels, to_earlier, CLOSE_UP)
    after = resampled(later.pixels, reading.to_later @ to_earlier, CLOSE_UP)
    after *= np.median(before, axis=(0, 1)) / np.median(after, axis=(0, 1)).clip(min=1)
    per_pixel = step * zoom_at(Mapping(crack.scale).homography, centre[None]).item()
    pair = [cv2.convertScaleAbs(each) for each in (before, after)]
    for picture, photo, to_photo in zip(
        pair, (earlier, later), (to_earlier, reading.to_later @ to_earlier), strict=True
    ):
        picture[~shown_part(photo.shape, to_photo, picture.shape[:2]).view(bool)] = _BEYOND
        draw_legend(picture, [Key.scale_bar(show, per_pixel, size[0] / 5)], 20, np.empty((0, 2)))
    return list(map(Figure.of, pair))


def overview(photo: Photo, cracks: Sequence[Sized], ruler: np.ndarray | None) -> Figure:
    """The earlier photo, with each crack in the colour of its status, and new stretches in that of new cracks."""
    picture = shrunk(photo.overview, OVERVIEW_SIDE / max(photo.overview.shape)).copy()
    to_picture, height = resizing(photo.shape, picture.shape[:2]), 1.3 * text_height(picture.shape)

    def draw(line: np.ndarray, colour: Colour, thickness: int = 2) -> None:
        points = np.rint(8 * to_surface(to_picture, line)).astype(np.int32)
        cv2.polylines(picture, [points], False, colour, thickness, cv2.LINE_AA, shift=3)

    shown = set[Status]()
    if ruler is not None:
        draw(ruler, DARK, 6)  # or it would be lost in speckles
        draw(ruler, _RULER)
    for crack in reversed(cracks):
        for line, status in _coloured(crack):
            draw(line, STATUS_COLOURS[status])
            shown.add(status)
    places = to_surface(to_picture, np.array([(crack.change.x, crack.change.y) for crack in cracks]).reshape(-1, 2))
    keys = [Key(status, colour, height) for status, colour in STATUS_COLOURS.items() if status in shown]
    taken = draw_legend(picture, keys, height, places) if keys else None
    if cracks:
        draw_tags(
            picture,
            [(str(crack.change.crack), at, DARK) for crack, at in zip(cracks, places, strict=True)],
            height,
            taken,
        )
    return Figure.of(picture)


def _coloured(crack: Sized) -> Iterator[tuple[np.ndarray, Status]]:
    """Where only a part of a crack moved, the rest has not changed."""
    finding, status = crack.seen.finding, crack.change.status
    for line in finding.old_lines:
        moved = np.ones(len(line.points), bool)
        if (movement := finding.movement) and movement.is_partial:
            nearest = scipy.spatial.KDTree([each.at for each in movement.readings]).query(line.points)[1]
            moved = np.array([each in movement.counted for each in movement.readings])[nearest]
        yield from ((line.points[run], "unchanged") for run in runs(~moved))
        yield from ((line.points[run], status) for run in runs(moved))
    yield from ((line.points, "new") for line in finding.new_lines)
