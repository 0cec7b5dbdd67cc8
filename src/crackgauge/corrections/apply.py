"""A photo's detections with a person's edits applied."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

from crackgauge.corrections.edits import (
    Corrections,
    Draw,
    Edit,
    Exclude,
    MarkReviewed,
    Note,
    Reject,
    SetScale,
    fingerprint,
)
from crackgauge.corrections.joining import apart_from, cut, joined
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.detections import Detections
from crackgauge.results import Inspection, Review
from crackgauge.scale.sources import PhotoScale
from crackgauge.sizes.inspection import sized


def corrected(detections: Detections, scale: PhotoScale, corrections: Corrections) -> Inspection:
    """The last scale set by hand beats the photo's own."""
    for edit in corrections.edits:
        if isinstance(edit, SetScale):
            scale = scale.model_copy(update={"scale": edit.scale, "reason": None})
    cracks = applied(detections, corrections)[0]
    return sized(detections.model_copy(update={"cracks": cracks}), scale, _review(detections, corrections.edits))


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
            return joined(cracks, PixelCrack(edit.lines, None, "drawn", next(iter(edit.numbers), 0)))
        case Exclude():
            return [part for crack in cracks for part in cut(crack, crack.inside(edit.polygon))]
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


def _review(detections: Detections, edits: Sequence[Edit]) -> Review:
    seen = {edit.detections for edit in edits if isinstance(edit, MarkReviewed)}
    return Review(
        reviewed="no" if not seen else "yes" if fingerprint(detections) in seen else "outdated",
        rejected=sum(isinstance(edit, Reject) for edit in edits),
        drawn=sum(isinstance(edit, Draw) for edit in edits),
        excluded=[edit.polygon for edit in edits if isinstance(edit, Exclude)],
        scale_by_hand=any(isinstance(edit, SetScale) for edit in edits),
        notes=[edit.text for edit in edits if isinstance(edit, Note)],
    )
