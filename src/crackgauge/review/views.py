"""Results as the page gets them. Sizes are numbers in the result's unit, which the page converts and rounds."""

from typing import Any

import cv2
import numpy as np

from crackgauge.corrections.apply import open_candidates
from crackgauge.corrections.edits import Edit, IgnoreWidth, NoteAt, Reject, SetScale, scale_by_hand
from crackgauge.gauge.segments import PixelSegment
from crackgauge.photo.picture import Picture
from crackgauge.render.charts import profile_plot, width_plot
from crackgauge.render.mask import banks
from crackgauge.results import Crack, Inspection, Point, Segment
from crackgauge.review.history import box_of, described, steps_of
from crackgauge.sizes.display import Display, Units
from crackgauge.sizes.width_along_crack import width_along
from crackgauge.sizes.width_at_point import nearest_width
from crackgauge.summary.entries import Entry, is_too_thin, urgency
from crackgauge.summary.wording import unfit_text
from crackgauge.survey.stored_photo import StoredPhoto

View = dict[str, Any]
_CLEARANCE_PX = 2  # between a crack's edge and its outline
_WORTH_A_LOOK = 0.1  # the chance from which a candidate is shown
_FAILED, _UNFIT, _CRACKED, _SOUND, _WAITING = range(5)  # the order of "worst first"
_CRACK_FIELDS = {"id", "rank", "length", "area", "type", "origin", "grade"} | {
    *("max_width", "max_width_interval", "max_width_at", "mean_width", "mean_width_interval")
}


def row(name: str, result: Inspection) -> View:
    """A photo's line in the list."""
    grade, photo = result.worst_grade(), result.photo
    worst = min((urgency(result, crack) for crack in result.cracks), default=None)
    return {
        "name": name,
        "state": "ok",
        "element": photo.element,
        "cracks": len(result.cracks),
        "max_width": result.totals.max_width,
        "unit": result.unit,
        "grade": grade.model_dump(exclude={"standard"}) if grade else None,
        "quality": photo.quality,
        "reviewed": result.review.reviewed,
        "scaled": result.scale is not None,
        "size": (photo.width, photo.height),
        "urgency": [_CRACKED, *map(float, worst)] if worst else [_UNFIT if photo.quality else _SOUND],
    }


def row_without_result(entry: Entry, is_waiting: bool) -> View:
    state, order = ("waiting", _WAITING) if is_waiting else ("failed", _FAILED)
    return {"state": state, "element": entry.element, "reason": entry.message, "urgency": [order]}


def photo(stored: StoredPhoto) -> View:
    result, edits, counted = stored.result, stored.in_force.edits, {crack.id for crack in stored.reported.cracks}
    candidates = enumerate(open_candidates(stored.detections, edits))
    return {
        "row": row(stored.listed.name, stored.reported),
        "version": stored.version,
        "sha256": result.photo.sha256,
        "remarks": list(filter(None, [unfit_text(result), *stored.remarks()])),
        "scale": _scale(result, scale_by_hand(edits), stored.passed.lender),
        "cracks": [crack_view(crack, crack.id in counted) for crack in result.cracks],
        "candidates": [
            {"index": index, "chance": each.confidence, "lines": list(map(course_of, each.segments))}
            for index, each in candidates
            if each.chance >= _WORTH_A_LOOK
        ],
        "map_areas": [area.outline for area in result.map_areas],
        "excluded": result.review.excluded,
        "rejected": [course_of(line) for edit in edits if isinstance(edit, Reject) for line in edit.lines],
        "ignored": [{"at": edit.at, "radius": edit.radius} for edit in edits if isinstance(edit, IgnoreWidth)],
        "site_notes": [note.model_dump() for note in result.review.site_notes],
        "history": list(map(_step, steps_of(stored.edits))),
    }


def _scale(result: Inspection, by_hand: SetScale | None, lender: str) -> View | None:
    if not (scale := result.scale):
        return None
    given = by_hand.model_dump(include={"points", "lengths_mm", "passed_from"}) if by_hand else {}
    return scale.model_dump(include={"source", "mm_per_px", "uncertainty", "corners"}) | given | {"lender": lender}


def crack_view(crack: Crack, is_counted: bool) -> View:
    outlines = [{"width": segment.max_width, "ring": _outline(segment)} for segment in crack.segments]
    more = {"too_thin": is_too_thin(crack), "counted": is_counted, "outlines": outlines}
    return crack.model_dump(include=_CRACK_FIELDS) | more


def _step(edits: list[Edit]) -> View:
    first, lengths = edits[0], []
    if isinstance(first, SetScale):
        lengths = first.lengths_mm
    elif isinstance(first, NoteAt) and first.reading_mm:
        lengths = [first.reading_mm]
    step = {"id": first.id, "text": described(edits), "time": first.time.isoformat()}
    return step | {"lengths_mm": lengths, "box": box_of(edits)}


def spot(picture: Picture, result: Inspection, crack: Crack, near: Point, units: Units) -> View:
    """A crack's width plot, and its width and grey profile at one place. The plots are those of the reports."""
    found = nearest_width([crack], result.scale, near)
    assert found
    return {
        "at": found.edges.mean(axis=0).tolist(),
        "edges": found.edges.tolist(),
        "width": found.width,
        "interval": found.interval,
        "plot": width_plot(width_along(crack, result.scale), Display.of(result.unit, units), "its main line"),
        "profile": profile_plot(*found.profile(picture.grey), found.width_px),
    }


def _outline(segment: Segment) -> list[list[float]]:
    stored = PixelSegment.of(segment)
    left, right = banks(stored.points, stored.widths_px / 2 + _CLEARANCE_PX)
    return _simplified(np.vstack([left, right[::-1]]), closed=True)


def course_of(segment: PixelSegment) -> list[list[float]]:
    return _simplified(segment.points, closed=False)


def _simplified(points: np.ndarray, closed: bool) -> list[list[float]]:
    return cv2.approxPolyDP(points.astype(np.float32), 0.35, closed)[:, 0].astype(float).round(1).tolist()
