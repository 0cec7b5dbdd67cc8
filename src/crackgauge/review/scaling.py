"""A scale that is set by hand, checked against its photo, and passed to others."""

import math
from dataclasses import replace
from typing import Any

from crackgauge.corrections import rectangles
from crackgauge.corrections.edits import Edit, SetScale
from crackgauge.corrections.from_pointing import scaling
from crackgauge.errors import UsageError
from crackgauge.photo.picture import Picture
from crackgauge.review.cache import SurveyCache
from crackgauge.review.lengths import millimetres
from crackgauge.review.questions import ask
from crackgauge.review.requests import GiveScale
from crackgauge.review.wording import photos_text
from crackgauge.scale.mapping import WORST_SCALE
from crackgauge.scale.sources import Rectangle, TwoPoints
from crackgauge.survey.find import require_one_camera
from crackgauge.survey.stored_photo import StoredPhoto


def scales(cache: SurveyCache, stored: StoredPhoto, request: GiveScale) -> tuple[dict[str, list[Edit]], str]:
    """The edit of each photo, by key; and what the user must know of the other photos."""
    edit = _measured(cache, request)
    if reason := _unusable(stored, edit):
        raise UsageError(reason)
    if not (names := _receivers(cache, request, edit)):
        return {stored.listed.key: [edit]}, ""
    beyond = [name for name in names if edit.scale.corners and _unusable(cache.stored(name), edit)]
    names, rows = [name for name in names if name not in beyond], cache.rows()
    reviewed = [name for name in names if rows[name]["reviewed"] == "yes"]
    remarks = [
        f"The scale also holds for {photos_text(names)}." if names else "",
        f"To be reviewed again, since the sizes have changed: {photos_text(reviewed)}." if reviewed else "",
        f"Left without it, since the cracks lie too far from the rectangle: {photos_text(beyond)}." if beyond else "",
    ]
    passed = edit.model_copy(update={"passed_from": request.photo})
    others: dict[str, list[Edit]] = {photo.key: [passed] for photo in cache.listed(names)}
    return others | {stored.listed.key: [edit]}, " ".join(filter(None, remarks))


def passed_to(cache: SurveyCache, edit: Edit) -> list[str]:
    """The keys of the photos that have this scale from the one on which it was measured."""
    if not isinstance(edit, SetScale) or edit.passed_from:
        return []
    photos = cache.listed([name for name, row in cache.rows().items() if row.get("scaled")])
    edits = ((photo.key, each) for photo in photos for each in cache.survey.folder.corrections(photo).edits)
    return [key for key, each in edits if each.id == edit.id and isinstance(each, SetScale) and each.passed_from]


def _measured(cache: SurveyCache, request: GiveScale) -> SetScale:
    photo, units = cache.pyramid(request.photo).photo, cache.survey.record.presentation.units
    lengths = [millimetres(text, units, request.answers) for text in request.lengths]
    points: Any = tuple(request.points)
    if not all(lengths):
        raise UsageError("a length must be above zero")
    match len(points), lengths:
        case 2, [length]:
            edit = scaling(photo, TwoPoints(points[0], points[1], length))
        case 4, [width, height]:
            rectangle = _fitting(Rectangle(points, width, height), photo, request)
            edit, lengths = scaling(photo, rectangle), [rectangle.width_mm, rectangle.height_mm]
        case _:
            raise UsageError("a scale takes two points and a length, or four corners, a width and a height")
    return edit.model_copy(update={"points": request.points, "lengths_mm": lengths})


def _fitting(typed: Rectangle, photo: Picture, request: GiveScale) -> Rectangle:
    """With its sides the way round that the photo shows. One that is kept against the photo is less certain."""
    swapped = replace(typed, width_mm=typed.height_mm, height_mm=typed.width_mm)
    own, other = (rectangles.stretch(each, photo) for each in (typed, swapped))
    if request.either_way and other < own:
        typed, own = swapped, other
    if own <= rectangles.FITTING:
        return typed
    if other <= rectangles.FITTING:
        question = "The two sides seem to be swapped: the rectangle in the photo fits them the other way round."
        if ask(request.answers, question, "Swap them", "Keep them as typed") == 0:
            return swapped
    else:
        question = f"The corners do not fit these sides: their ratio is off by {100 * (own - 1):.0f} %."
        ask(request.answers, question, "Keep them, with a wider uncertainty")
    if (uncertainty := math.hypot(typed.uncertainty, math.sqrt(own) - 1)) >= WORST_SCALE:
        raise UsageError("these sides are too far from the shape in the photo to give a scale")
    return replace(typed, uncertainty=uncertainty)


def _unusable(stored: StoredPhoto, edit: SetScale) -> str | None:
    """Why the photo would stay in pixels."""
    return stored.corrected_by(lambda edits: [*edits, edit]).result.unscaled_reason


def _receivers(cache: SurveyCache, request: GiveScale, edit: SetScale) -> list[str]:
    """A scale passes only to photos of the same size and camera; a rectangle's tilt only to those not turned."""
    names = [name for name in dict.fromkeys(request.others) if name != request.photo]
    if not names:  # so the list, which takes time in a large survey, is not asked for
        return []
    rows, sides = cache.rows(), tuple if edit.scale.corners else sorted
    for name in names:
        if sides(rows.get(name, {}).get("size", ())) != sides(rows[request.photo]["size"]):
            raise UsageError(f"{name} has another size than {request.photo}, so this scale cannot hold for it")
    if scaled := [name for name in names if rows[name]["scaled"]]:
        question = f"There is a scale already for {photos_text(scaled)}."
        if ask(request.answers, question, "Keep what is there", "Replace it") == 0:
            names = [name for name in names if not rows[name]["scaled"]]
    files = {photo.name: photo.file(cache.survey.folder.root) for photo in cache.listed([request.photo, *names])}
    require_one_camera({name: path for name, path in files.items() if path})
    return names
