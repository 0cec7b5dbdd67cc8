"""LabelMe: a file beside each photo, with polygons that are grouped by crack."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from crackgauge.render.mask import patch
from crackgauge.results import Crack, PhotoInfo
from crackgauge.summary.entries import Contents
from crackgauge.summary.labelled import labelled_photos
from crackgauge.summary.rows import crack_row

_VERSION = "5.5.0"  # of the file's layout
_DESCRIBED = "unit", "length", "mean_width", "max_width", "grade", "origin"


def write(contents: Contents, path: Path) -> list[str]:
    remarks = list[str]()
    for each in labelled_photos(contents, contents.entries, path, "", remarks):
        result, shapes = each.result, list[dict[str, Any]]()
        for crack in result.cracks:
            row = crack_row(each.number, each.entry, result, crack)
            description = ", ".join(f"{key}={row[key]}" for key in _DESCRIBED if row[key] is not None)
            common = {"label": "crack", "group_id": crack.id, "shape_type": "polygon", "description": description}
            shapes += [common | {"flags": {}, "points": points} for points in _polygons(crack, result.photo)]
        label = {
            "version": _VERSION,
            "flags": {"reviewed": result.review.reviewed == "yes", "corrected": bool(result.review.corrections())},
            "shapes": shapes,
            "imagePath": each.image.name,
            "imageData": None,
            "imageHeight": result.photo.height,
            "imageWidth": result.photo.width,
        }
        each.image.with_suffix(".json").write_text(json.dumps(label, separators=(",", ":")), "ascii")
    return remarks


def _polygons(crack: Crack, photo: PhotoInfo) -> Iterator[list[list[float]]]:
    for segment in crack.segments:
        for outline in _outlines(*patch(segment, photo)):
            # LabelMe counts from the picture's corner, and wants three points at least.
            yield (np.resize(outline, (max(len(outline), 3), 2)) + 0.5).tolist()


def _outlines(origin: np.ndarray, mask: np.ndarray) -> Iterator[np.ndarray]:
    """A polygon cannot have a hole, so a ring is cut through it."""
    outlines, relations = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [outline for outline, relation in zip(outlines, relations[0], strict=True) if relation[3] >= 0]
    if holes:
        row = int(holes[0][:, 0, 1].min()) + 1
        yield from _outlines(origin, mask[: row + 1])
        yield from _outlines(origin + np.array([0, row]), mask[row:])
    else:
        yield from (outline[:, 0] + origin for outline in outlines)
