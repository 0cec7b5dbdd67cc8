"""Turning the page's requests into saved edits."""

from typing import Any

from crackgauge.corrections.edits import Corrections, Edit, Exclude, MarkReviewed, Note, SetScale, fingerprint
from crackgauge.corrections.from_pointing import drawing, rejection, require_reach, scaling
from crackgauge.errors import UsageError
from crackgauge.results import Crack, Inspection
from crackgauge.review import requests
from crackgauge.review.cache import SurveyCache, version_of
from crackgauge.scale.sources import Rectangle, ScaleSource, TwoPoints
from crackgauge.survey.find import require_one_camera


class StaleError(UsageError):
    """The page showed an older state of the photo."""

    def __init__(self) -> None:
        super().__init__("this photo was changed elsewhere, so your last step was not saved; it is shown anew")


def crack_of(result: Inspection, number: int) -> Crack:
    if not 1 <= number <= len(result.cracks):
        raise UsageError(f"there is no crack {number}")
    return result.cracks[number - 1]


def edit(cache: SurveyCache, name: str, request: requests.Request) -> None:
    opened = cache.open(name)
    if opened.version != request.version:
        raise StaleError
    new, undone, others = [], "", list[str]()
    if isinstance(request, requests.Undo):
        undone, others = request.edit, _sharing(cache, name, request.edit)
    else:
        new = [_made(cache, name, request)]
        others = _checked(cache, name, new[0], request.others) if isinstance(request, requests.GiveScale) else []

    def changed(corrections: Corrections) -> list[Edit]:
        return [each for each in corrections.edits if each.id != undone] + new

    def changed_if_current(corrections: Corrections) -> list[Edit]:
        if version_of(opened.detections, corrections) != request.version:
            raise StaleError
        return changed(corrections)

    cache.folder.correct(name, opened.detections.photo, changed_if_current)
    for other in others:
        cache.folder.correct(other, cache.detections(other).photo, changed)


def _made(cache: SurveyCache, name: str, request: requests.Request) -> Edit:
    opened = cache.open(name)
    match request:
        case requests.RejectCrack():
            return rejection(crack_of(opened.result, request.crack))
        case requests.DrawCrack():
            return drawing(cache.pyramid(name).photo, request.points, request.reach)
        case requests.ExcludeArea():
            return Exclude(polygon=request.points)
        case requests.GiveScale():
            scale = scaling(cache.pyramid(name).photo, _source(request))
            require_reach(scale.scale, opened.result)
            return scale
        case requests.AddNote():
            return Note(text=request.text)
    return MarkReviewed(detections=fingerprint(opened.detections))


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
    rows, listed = {row["name"]: row for row in cache.rows()}, cache.record().photos
    others = [other for other in dict.fromkeys(others) if other != name]
    own = tuple if scale.scale.corners else sorted
    for other in others:
        if own(rows.get(other, {}).get("size", ())) != own(rows[name]["size"]):
            raise UsageError(f"{other} has another size than {name}, so this scale cannot hold for it")
    files = {each: listed[each].file(cache.folder.root) for each in (name, *others)}
    require_one_camera({each: path for each, path in files.items() if path})
    return others


def _sharing(cache: SurveyCache, name: str, edit_id: str) -> list[str]:
    """The other photos that were given the same scale in one step."""
    if not any(each.id == edit_id and isinstance(each, SetScale) for each in cache.open(name).edits):
        return []
    others = (row["name"] for row in cache.rows() if row["state"] == "ok" and row["name"] != name)
    return [other for other in others if any(each.id == edit_id for each in cache.folder.corrections(other).edits)]
