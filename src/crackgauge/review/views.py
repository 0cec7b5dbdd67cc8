"""Results as the page shows them: text, charts and outlines."""

from typing import Any

import cv2
import numpy as np

from crackgauge.corrections.edits import Draw, Edit, Exclude, MarkReviewed, Note, Reject
from crackgauge.photo.picture import Picture
from crackgauge.render.charts import profile_plot, width_plot
from crackgauge.render.mask import banks
from crackgauge.render.overlay import width_colour
from crackgauge.report.content import crack_text, grade_colour, scale_text
from crackgauge.results import Crack, Inspection, Point, Segment
from crackgauge.sizes.display import Display
from crackgauge.sizes.sizing import in_pixels
from crackgauge.sizes.width_along_crack import width_along
from crackgauge.sizes.width_at_point import width_at_point
from crackgauge.summary.entries import Presentation, urgency

_CLEARANCE_PX = 2  # between a crack's edge and its outline
_FAILED, _SOUND, _WAITING = (0,), (2,), (3,)


def unread_row(name: str, failure: str) -> dict[str, Any]:
    state, text = ("failed", f"Not inspected: {failure}") if failure else ("waiting", "Not inspected yet")
    return {"name": name, "state": state, "text": text, "order": _FAILED if failure else _WAITING}


def row(name: str, result: Inspection, shown: Presentation) -> dict[str, Any]:
    """A photo's line in the list."""
    show, grade, count = Display.of(result.unit, shown.units), result.worst_grade(), len(result.cracks)
    widest = f"{count} crack{'s' * (count > 1)}, up to {show.width(result.totals.max_width)}"
    return {
        "name": name,
        "state": "ok",
        "text": widest if count else "No crack found",
        "grade": grade.name if grade else "",
        "colour": grade_colour(grade.rank, shown.standard) if grade else "",
        "reviewed": result.review.reviewed,
        "size": (result.photo.width, result.photo.height),
        "order": (1, *min(urgency(result, crack) for crack in result.cracks)) if count else _SOUND,
    }


def photo(name: str, result: Inspection, edits: list[Edit], shown: Presentation) -> dict[str, Any]:
    show = Display.of(result.unit, shown.units)
    cracks = [
        crack_text(crack, show, shown.standard)
        | {"at": crack.max_width_at, "stroke": width_colour(crack.max_width, show)}
        | {"outlines": list(map(_outline, crack.segments))}
        for crack in result.cracks
    ]
    return row(name, result, shown) | {
        "sha256": result.photo.sha256,
        "scale": scale_text(result, show),
        "scaled": result.scale is not None,
        "cracks": cracks,
        "excluded": result.review.excluded,
        "rejected": [line.points[::4] + line.points[-1:] for e in edits if isinstance(e, Reject) for line in e.lines],
        "edits": [{"id": edit.id, "kind": edit.kind, "text": _described(edit)} for edit in edits],
    }


def spot(picture: Picture, result: Inspection, crack: Crack, near: Point, shown: Presentation) -> dict[str, Any]:
    """A crack's width plot, and its width and grey profile at one place."""
    show, found = Display.of(result.unit, shown.units), width_at_point(picture.grey, crack, result.scale, near)
    return {
        "plot": width_plot(width_along(crack, result.scale), show),
        "width": show.width(found.width),
        "interval": show.interval(found.interval),
        "edges": found.edges.tolist(),
        "profile": profile_plot(found),
    }


def _outline(segment: Segment) -> list[list[float]]:
    stored = in_pixels(segment)
    left, right = banks(stored.points, stored.widths / 2 + _CLEARANCE_PX)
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
    return f"Set the scale ({edit.scale.source})"
