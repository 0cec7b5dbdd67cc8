"""A drawing in true millimetres: maps and single photos side by side, with a layer for each grade."""

import math
import re
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np
from ezdxf import colors, units, zoom

from crackgauge.errors import UsageError
from crackgauge.render.colours import grade_colour
from crackgauge.render.labels import place_labels
from crackgauge.render.outline import simplified
from crackgauge.results import Inspection
from crackgauge.scale.mapping import Mapping, depths, to_surface
from crackgauge.sizes.display import Display
from crackgauge.storage.files import replacing
from crackgauge.summary.entries import Contents, Entry, SurfaceEntry
from crackgauge.summary.joining import photos_text
from crackgauge.summary.rows import crack_row
from crackgauge.summary.wording import GRADE_CAUTION, left_out_text
from crackgauge.surfaces.geometry import corners_of

APPLICATION = "CRACKGAUGE"
_ATTACHED = "photo_no", "crack", "length", "area", "mean_width", "max_width", "grade", "type", "origin", "surface_crack"
_LETTER_WIDTH = 0.85  # of the height of a text, with room to spare
_LABELLED = 20  # cracks a photo; all carry their sizes as extended data


def write(contents: Contents, path: Path) -> list[str]:
    """Pixels cannot share a drawing with millimetres, so photos without a scale are drawn only if none has one."""
    if not (photos := contents.counted()):
        raise UsageError("no photo has been inspected, so there is nothing to draw")
    drawn = [photo for photo in photos if photo[2].scale] or photos
    in_mm = any(result.scale for *_, result in drawn)
    remarks = [] if in_mm else ["no photo has a scale, so the drawing is in pixels"]
    if left_out := len(contents.entries) - sum(
        len(entry.photos) if isinstance(entry, SurfaceEntry) else 1 for _, entry, _ in drawn
    ):
        remarks.append(f"photos that failed or have no scale are not drawn: {left_out}")
    drawing = ezdxf.new("R2010", units=units.MM if in_mm else 0)
    drawing.appids.add(APPLICATION)
    drawing.styles.get("Standard").dxf.font = "arial.ttf"  # the default stroke font has few letters
    for name, colour in {"FRAMES": 8, "LABELS": 7, **({"PHOTOS": 9} if contents.surfaces else {})}.items():
        drawing.layers.add(name, color=colour)
    space, layers = drawing.modelspace(), _add_layers(drawing, contents)
    across, corner, far, row_height = math.ceil(math.sqrt(len(drawn))), np.zeros(2), np.ones(2), 0.0
    for index, (number, entry, _) in enumerate(drawn):
        if index and index % across == 0:
            corner, row_height = np.array([0, corner[1] - row_height]), 0
        size = _draw_photo(space, contents, number, entry, corner, layers)
        far = np.maximum(far, (corner[0] + size[0], size[1] - corner[1]))
        corner, row_height = corner + size * (1.15, 0), max(row_height, size[1] + 0.15 * size.max())
    height = far.max() / 60
    lines = [contents.presentation.title, "Units: mm" if in_mm else "", GRADE_CAUTION * (len(layers) > 1)]
    lines += [remark.capitalize() for remark in remarks] + [left_out_text(contents)]
    for row, line in enumerate(reversed(list(filter(None, lines)))):
        _add_text(space, line, (0, height * (4 + 1.7 * row)), height)
    zoom.window(space, (0, -far[1]), (far[0], 12 * height))
    with replacing(path) as scratch:
        drawing.saveas(scratch)
    return remarks


def _add_layers(drawing: Any, contents: Contents) -> dict[int | None, str]:
    layers: dict[int | None, str] = {None: "CRACKS"}
    drawing.layers.add("CRACKS", color=4)
    standard = contents.presentation.standard
    for rank, band in enumerate(standard.grades if standard else ()):
        name = "CRACKS " + re.sub(r'[<>/\\":;?*|=`,\x00-\x1f]', "_", band.name)[:200]
        layers[rank] = f"{name} {rank}" if name in drawing.layers else name
        colour = bytes.fromhex(grade_colour(rank, standard)[1:])
        drawing.layers.add(layers[rank], true_color=colors.rgb2int((colour[0], colour[1], colour[2])))
    return layers


def _draw_photo(
    space: Any, contents: Contents, number: int, entry: Entry, corner: np.ndarray, layers: dict[int | None, str]
) -> np.ndarray:
    """With its top left at `corner`. Returns its size."""
    result = contents.reported_result(entry.name)
    homography, show = _upright(result), Display.of(result.unit, "mm")
    lines = [[to_surface(homography, simplified(segment)) for segment in crack.segments] for crack in result.cracks]
    frame = _frame(result, homography)
    extent = np.vstack([frame, *(line for crack in lines for line in crack)])
    shift, size = corner - (extent[:, 0].min(), extent[:, 1].max()), np.ptp(extent, axis=0)
    _add_line(space, frame + shift, "FRAMES").close()
    corrections = result.review.corrections()
    caption = entry.title(number) + f" (corrected: {corrections})" * bool(corrections)
    if isinstance(entry, SurfaceEntry):
        caption += f": {photos_text(entry, contents)}"
        for outline in entry.frames:
            _add_line(space, to_surface(homography, np.array(outline)) + shift, "PHOTOS").close()
    _add_text(
        space, caption, (corner[0], corner[1] + size.max() / 100), min(size.max() / 45, 1.3 * size[0] / len(caption))
    )
    for crack, parts in zip(result.cracks, lines, strict=True):
        row = crack_row(number, entry, result, crack)
        if entry.surface:
            row["photo_no"] = None
        attached = [(1000, f"{key}={row[key]}"[:255]) for key in _ATTACHED if row[key] is not None]
        for part in parts:
            line = _add_line(space, part + shift, layers[crack.grade.rank if crack.grade else None])
            line.set_xdata(APPLICATION, attached)
    if labelled := result.cracks[:_LABELLED]:
        places = to_surface(homography, np.array([crack.max_width_at for crack in labelled])) + shift
        texts = [f"{crack.id}: {show.width(crack.max_width)}" for crack in labelled]
        _add_labels(space, texts, places, corner + size * np.array([(0, -1), (1, 0)]))
    return size


def _add_labels(space: Any, texts: list[str], places: np.ndarray, frame: np.ndarray) -> None:
    """Each with a line to its place, and clear of the others."""
    height = np.ptp(frame, axis=0).max() / 90
    sizes = np.array([(_LETTER_WIDTH * len(text), 1.5) for text in texts]) * height
    for index, middle in place_labels(places, sizes, frame).items():
        low, high = middle - sizes[index] / 2, middle + sizes[index] / 2
        _add_text(space, texts[index], (low[0], low[1] + height / 4), height)
        space.add_line(tuple(places[index]), tuple(places[index].clip(low, high)), dxfattribs={"layer": "LABELS"})


def _upright(result: Inspection) -> np.ndarray:
    """From pixels to the drawing, whose y runs up. A marker stuck on at any angle must not turn or mirror it."""
    homography = Mapping(result.scale).homography
    if result.scale and result.scale.corners:
        middle = np.mean(result.scale.corners, axis=0)
        origin, *steps = to_surface(homography, middle + np.array([(0, 0), (1, 0), (0, 1)]))
        left, _, right = np.linalg.svd((steps - origin).T)
        homography = np.vstack([(left @ right).T @ homography[:2], homography[2]])
    return homography * [[1], [-1], [1]]


def _frame(result: Inspection, homography: np.ndarray) -> np.ndarray:
    """The photo's outline; where that runs off towards the horizon, the outline of the scale's reference."""
    corners = np.array(result.photo.outline or corners_of((result.photo.height, result.photo.width)))
    nearness = depths(homography, corners)
    if result.scale and result.scale.corners and (nearness / nearness[np.abs(nearness).argmax()]).min() < 0.15:
        corners = np.array(result.scale.corners)
    return to_surface(homography, corners)


def _add_line(space: Any, points: np.ndarray, layer: str) -> Any:
    line = space.add_lwpolyline([], dxfattribs={"layer": layer})
    # All at once: ezdxf copies its array for each point that is appended. The zeros are widths and bulge.
    line.lwpoints.set(np.column_stack([points.round(4), np.zeros((len(points), 3))]))
    return line


def _add_text(space: Any, text: str, at: Any, height: float) -> None:
    # In a TEXT, %% and ^ start control codes, and \U+ an escaped letter.
    text = re.sub(r"[\x00-\x1f]", " ", text).replace("^", "^ ").replace("\\", "\uff3c")
    text = re.sub("%(?=%)", "%\u200b", text)
    space.add_text(text, height=height, dxfattribs={"layer": "LABELS", "insert": tuple(at)})
