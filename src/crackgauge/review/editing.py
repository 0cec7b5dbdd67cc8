"""Turning the page's requests into saved edits."""

from typing import Any

from crackgauge.corrections.edits import Edit, Exclude, MarkReviewed, Note, SetScale, fingerprint
from crackgauge.corrections.from_pointing import drawing, rejection, scaling
from crackgauge.errors import StaleError, UsageError
from crackgauge.results import Crack, Inspection
from crackgauge.review import requests
from crackgauge.review.cache import SurveyCache
from crackgauge.scale.sources import Rectangle, ScaleSource, TwoPoints
from crackgauge.survey.find import require_one_camera
from crackgauge.survey.stored_photo import StoredPhoto


def crack_of(result: Inspection, number: int) -> Crack:
    if not (crack := next((crack for crack in result.cracks if crack.id == number), None)):
        raise UsageError(f"there is no crack {number}")
    return crack


def edit(cache: SurveyCache, name: str, request: requests.Request) -> StoredPhoto:
    if cache.stored(name).version != request.version:
        raise StaleError
    new, undone, others = [], "", list[str]()
    if isinstance(request, requests.Undo):
        undone, others = request.edit, _sharing(cache, name, request.edit)
    else:
        new = [_made(cache, name, request)]
        others = _checked(cache, name, new[0], request.others) if isinstance(request, requests.GiveScale) else []

    def changed(edits: list[Edit]) -> list[Edit]:
        return [each for each in edits if each.id != undone] + new

    edited = cache.survey.correct(name, changed, request.version)
    for other in others:
        cache.survey.correct(other, changed)
    return edited


def _made(cache: SurveyCache, name: str, request: requests.Request) -> Edit:
    stored = cache.stored(name)
    match request:
        case requests.RejectCrack():
            return rejection(crack_of(stored.result, request.crack))
        case requests.DrawCrack():
            blur_px = stored.detections.photo.blur_px or 0
            return drawing(cache.pyramid(name).photo, request.points, request.reach, blur_px)
        case requests.ExcludeArea():
            return Exclude(polygon=request.points)
        case requests.GiveScale():
            scale = scaling(cache.pyramid(name).photo, _source(request))
            if reason := stored.corrected_by(lambda edits: [*edits, scale]).result.unscaled_reason:
                raise UsageError(reason)
            return scale
        case requests.AddNote():
            return Note(text=request.text)
    return MarkReviewed(detections=fingerprint(stored.detections))


def _source(request: requests.GiveScale) -> ScaleSource:
    points: Any = tuple(request.points)
    match len(points), request.lengths_mm:
        case 2, [length]:
            return TwoPoints(points[0], points[1], length)
        case 4, [width, height]:
            return Rectangle(points, width, height)
    raise UsageError("a scale takes two points and a length, or four corners, a width and a height")


def _checked(cache: SurveyCache, name: str, scale: Edit, others: list[str]) -> list[str]:
    """A scale passes only to photos of the same size and camera; a rectangle's tilt only to those not turned."""
    assert isinstance(scale, SetScale)
    rows, listed = {row["name"]: row for row in cache.rows()}, {each.name: each for each in cache.survey.record.photos}
    others = [other for other in dict.fromkeys(others) if other != name]
    own = tuple if scale.scale.corners else sorted
    for other in others:
        if own(rows.get(other, {}).get("size", ())) != own(rows[name]["size"]):
            raise UsageError(f"{other} has another size than {name}, so this scale cannot hold for it")
    files = {each: listed[each].file(cache.survey.folder.root) for each in (name, *others)}
    require_one_camera({each: path for each, path in files.items() if path})
    return others


def _sharing(cache: SurveyCache, name: str, edit_id: str) -> list[str]:
    """The other photos that were given the same scale in one step."""
    if not any(each.id == edit_id and isinstance(each, SetScale) for each in cache.stored(name).edits):
        return []
    folder, readable = cache.survey.folder, {row["name"] for row in cache.rows() if row["state"] == "ok"} - {name}
    others = (photo for photo in cache.survey.record.photos if photo.name in readable)
    return [other.name for other in others if any(each.id == edit_id for each in folder.corrections(other).edits)]
