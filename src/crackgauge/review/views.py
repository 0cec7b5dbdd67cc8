"""Results as the page shows them: text, charts and outlines."""

from typing import Any

import cv2
import numpy as np

from crackgauge.corrections.edits import Draw, Edit, Exclude, MarkReviewed, Note, Reject
from crackgauge.gauge.segments import PixelSegment
from crackgauge.photo.picture import Picture
from crackgauge.render.charts import profile_plot, width_plot
from crackgauge.render.colours import WidthColours, grade_colour
from crackgauge.render.mask import banks
from crackgauge.results import Crack, Inspection, Point, Segment
from crackgauge.sizes.display import Display
from crackgauge.sizes.width_along_crack import width_along
from crackgauge.sizes.width_at_point import nearest_width
from crackgauge.summary.entries import Entry, Presentation, urgency
from crackgauge.summary.wording import ORIGINS, scale_text, unfit_text
from crackgauge.survey.stored_photo import StoredPhoto

_CLEARANCE_PX = 2  # between a crack's edge and its outline
_WORTH_A_LOOK = 0.1  # the chance from which a candidate is shown
_FAILED, _UNFIT, _SOUND, _WAITING = (0,), (0.5,), (2,), (3,)


def entry_row(entry: Entry, is_waiting: bool, shown: Presentation) -> dict[str, Any]:
    if entry.result:
        return row(entry.name, entry.result, shown)
    state, text = ("waiting", "Not inspected yet") if is_waiting else ("failed", f"Not inspected: {entry.message}")
    return {"name": entry.name, "state": state, "text": text, "order": _WAITING if is_waiting else _FAILED}


def remarks(stored: StoredPhoto) -> list[str]:
    return list(filter(None, [unfit_text(stored.result), *stored.remarks()]))


def row(name: str, result: Inspection, shown: Presentation) -> dict[str, Any]:
    """A photo's line in the list."""
    show, grade, count = Display.of(result.unit, shown.units), result.worst_grade(), len(result.cracks)
    widest = f"{count} crack{'s' * (count > 1)}, up to {show.width(result.totals.max_width)}"
    return {
        "name": name,
        "state": "ok",
        "text": "; ".join(filter(None, [result.photo.quality.capitalize(), widest * bool(count)])) or "No crack found",
        "grade": grade.name if grade else "",
        "colour": grade_colour(grade.rank, shown.standard) if grade else "",
        "reviewed": result.review.reviewed,
        "size": (result.photo.width, result.photo.height),
        "order": (1, *min(urgency(result, crack) for crack in result.cracks))
        if count
        else _UNFIT
        if result.photo.quality
        else _SOUND,
    }


def photo(name: str, result: Inspection, edits: list[Edit], shown: Presentation) -> dict[str, Any]:
    show = Display.of(result.unit, shown.units)
    colours = WidthColours.of(show, shown.standard)
    cracks = [
        _crack_text(crack, show, shown)
        | {"at": crack.max_width_at, "stroke": colours.css(int(colours.classes(crack.max_width)))}
        | {"outlines": list(map(_outline, crack.segments))}
        for crack in result.cracks
    ]
    return row(name, result, shown) | {
        "sha256": result.photo.sha256,
        "scale": scale_text(result, show),
        "scaled": result.scale is not None,
        "cracks": cracks,
        "excluded": result.review.excluded,
        "rejected": [
            line.points[::4].tolist() + line.points[-1:].tolist()
            for e in edits
            if isinstance(e, Reject)
            for line in e.lines
        ],
        "set_aside": [
            line for each in result.set_aside if (each.confidence or 1) >= _WORTH_A_LOOK for line in each.lines
        ],
        "edits": [{"id": edit.id, "kind": edit.kind, "text": _described(edit)} for edit in edits],
    }


def spot(picture: Picture, result: Inspection, crack: Crack, near: Point, shown: Presentation) -> dict[str, Any]:
    """A crack's width plot, and its width and grey profile at one place."""
    show, found = Display.of(result.unit, shown.units), nearest_width([crack], result.scale, near)
    assert found
    return {
        "plot": width_plot(width_along(crack, result.scale), show),
        "width": show.width(found.width),
        "interval": show.interval(found.interval),
        "edges": found.edges.tolist(),
        "profile": profile_plot(*found.profile(picture.grey), found.width_px),
    }


def _crack_text(crack: Crack, show: Display, shown: Presentation) -> dict[str, Any]:
    return {
        "id": crack.id,
        "rank": crack.rank,
        "max_width": show.width(crack.max_width),
        "max_interval": show.interval(crack.max_width_interval),
        "mean_width": show.width(crack.mean_width),
        "mean_interval": show.interval(crack.mean_width_interval),
        "length": show.length(crack.length),
        "area": show.area(crack.area),
        "grade": crack.grade.label if crack.grade else "",
        "worst": crack.grade.name if crack.grade else "",
        "colour": grade_colour(crack.grade.rank, shown.standard) if crack.grade else "",
        "remark": ORIGINS[crack.origin],
    }


def _outline(segment: Segment) -> list[list[float]]:
    stored = PixelSegment.of(segment)
    left, right = banks(stored.points, stored.widths_px / 2 + _CLEARANCE_PX)
    ring = cv2.approxPolyDP(np.vstack([left, right[::-1]]).astype(np.float32), 0.35, closed=True)
    return ring[:, 0].astype(float).round(1).tolist()


def _described(edit: Edit) -> str:
    match edit:
        case Reject():
            return "Rejected a crack"
        case Draw():
            return "Drew a crack"
        case Exclude():
            return "Excluded an area"
        case Note():
            return f"Note: {edit.text}"
        case MarkReviewed():
            return "Marked as reviewed"
    return "Set the scale"
