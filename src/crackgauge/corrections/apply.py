"""A photo's detections with a person's edits applied."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, count

from crackgauge.corrections.edits import (
    Corrections,
    Draw,
    Edit,
    Exclude,
    IgnoreWidth,
    Join,
    MarkReviewed,
    Note,
    NoteAt,
    Reject,
    Split,
    borrowed_mm_per_px,
    fingerprint,
    scale_by_hand,
)
from crackgauge.corrections.joining import apart_from, cut, joined
from crackgauge.corrections.reshaping import bridged, narrowed, split
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.detections import Detections
from crackgauge.results import Inspection, Review, SiteNote
from crackgauge.scale.sources import PhotoScale
from crackgauge.sizes.inspection import sized
from crackgauge.sizes.numbering import BESIDE
from crackgauge.sizes.width_at_point import nearest_width

SAME_SCALE = 0.02
"""A scale from an overlap shifts a little with each photo that joins. Up to this share, a review still holds."""


def corrected(detections: Detections, scale: PhotoScale, corrections: Corrections) -> Inspection:
    """The last scale set by hand beats the photo's own."""
    edits = corrections.edits
    if by_hand := scale_by_hand(edits):
        scale = scale.model_copy(update={"scale": by_hand.scale, "reason": None})
    changes = {"cracks": applied(detections, corrections)[0], "set_aside": open_candidates(detections, edits)}
    result = sized(detections.model_copy(update=changes), scale)
    return result.model_copy(update={"review": _review(detections, edits, result)})


def open_candidates(detections: Detections, edits: Sequence[Edit]) -> list[PixelCrack]:
    """Those that the detector set aside, and on which no person has decided since."""
    decided = [PixelCrack(edit.lines) for edit in edits if isinstance(edit, Draw | Reject)]
    return [
        candidate
        for candidate in detections.set_aside
        if all(apart_from(candidate, lines, drop_tails=True) for lines in decided)
        and not any(candidate.inside(edit.polygon).all() for edit in edits if isinstance(edit, Exclude))
    ]


def applied(detections: Detections, corrections: Corrections) -> tuple[list[PixelCrack], Corrections]:
    """The cracks after the edits; and the corrections, each edit with the numbers of the cracks that it made."""
    spare = count(max(detections.last_number, corrections.last_number) + 1)
    cracks, edits = detections.cracks, []
    for edit in corrections.edits:
        cracks, numbers = _numbered(_edited(cracks, edit), edit.numbers, spare)
        edits.append(edit.model_copy(update={"numbers": list(dict.fromkeys(edit.numbers + numbers))}))
    return cracks, corrections.model_copy(update={"edits": edits, "last_number": next(spare) - 1})


def _edited(cracks: list[PixelCrack], edit: Edit) -> list[PixelCrack]:
    match edit:
        case Reject():
            lines = PixelCrack(edit.lines)
            return [part for crack in cracks for part in apart_from(crack, lines, drop_tails=True)]
        case Draw():
            number = next(iter(edit.numbers), 0)
            return joined(cracks, PixelCrack(edit.lines, None, "edited" if edit.candidate else "drawn", number))
        case Exclude():
            return [part for crack in cracks for part in cut(crack, crack.inside(edit.polygon))]
        case Split():
            return [part for crack in cracks for part in split(crack, edit.at)]
        case Join():
            return reduce(bridged, edit.bridges, cracks)
        case IgnoreWidth():
            return [narrowed(crack, edit.at, edit.radius) for crack in cracks]
    return cracks


def _numbered(cracks: list[PixelCrack], held: list[int], spare: Iterator[int]) -> tuple[list[PixelCrack], list[int]]:
    """Of the pieces of one crack, the longest keeps its number. Also returns the numbers that the others got."""
    keepers: dict[int, PixelCrack] = {}
    for crack in cracks:
        if keepers.setdefault(crack.number, crack) is not crack and crack.length > keepers[crack.number].length:
            keepers[crack.number] = crack
    free = chain((number for number in held if number not in keepers), spare)
    given = {crack: next(free) for crack in cracks if not crack.number or keepers[crack.number] is not crack}
    return [replace(crack, number=given[crack]) if crack in given else crack for crack in cracks], [*given.values()]


def _review(detections: Detections, edits: Sequence[Edit], result: Inspection) -> Review:
    marks = [edit for edit in edits if isinstance(edit, MarkReviewed)]
    seen = [mark.borrowed_mm_per_px for mark in marks if mark.detections == fingerprint(detections)]
    holds = any(math.isclose(each, borrowed_mm_per_px(edits, result.scale), rel_tol=SAME_SCALE) for each in seen)
    return Review(
        reviewed="no" if not marks else "yes" if holds else "outdated",
        rejected=sum(isinstance(edit, Reject) for edit in edits),
        drawn=sum(isinstance(edit, Draw) for edit in edits),
        reshaped=sum(isinstance(edit, Split | Join) for edit in edits),
        widths_set_aside=sum(isinstance(edit, IgnoreWidth) for edit in edits),
        excluded=[edit.polygon for edit in edits if isinstance(edit, Exclude)],
        scale_by_hand=scale_by_hand(edits) is not None,
        notes=[edit.text for edit in edits if isinstance(edit, Note)],
        site_notes=[_site_note(edit, result, edits) for edit in edits if isinstance(edit, NoteAt)],
    )


def _site_note(note: NoteAt, result: Inspection, edits: Sequence[Edit]) -> SiteNote:
    """With the crack that runs there now, and its width unless that was set aside."""
    written = SiteNote(at=note.at, text=note.text, reading_mm=note.reading_mm)
    nearest = nearest_width(result.cracks, result.scale, note.at)
    if not nearest or nearest.gap_px > BESIDE:
        return written
    place = tuple(nearest.beside[len(nearest.beside) // 2].tolist())
    crack = next(crack for crack in result.cracks if any(place in segment.points for segment in crack.segments))
    if any(math.dist(edit.at, place) <= edit.radius for edit in edits if isinstance(edit, IgnoreWidth)):
        return written.model_copy(update={"crack": crack.id})
    return written.model_copy(update={"crack": crack.id, "width": nearest.width, "width_interval": nearest.interval})
