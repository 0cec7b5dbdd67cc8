"""From what the page asks for to a step that the journal can take."""

from crackgauge.corrections import from_pointing
from crackgauge.corrections.apply import applied, open_candidates
from crackgauge.corrections.edits import (
    Draw,
    Edit,
    Exclude,
    MarkReviewed,
    Note,
    NoteAt,
    Split,
    borrowed_mm_per_px,
    fingerprint,
)
from crackgauge.corrections.reshaping import index_at, split
from crackgauge.errors import StaleError, UsageError
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.results import Crack, Inspection, Point
from crackgauge.review import requests, scaling
from crackgauge.review.cache import SurveyCache
from crackgauge.review.changes import Correct, Edits, Remove, SetElements
from crackgauge.review.history import box_of, described, steps_of
from crackgauge.review.journal import Step
from crackgauge.review.lengths import millimetres
from crackgauge.review.questions import ask
from crackgauge.review.wording import photos_text
from crackgauge.surfaces.passing import numbered_among, with_passed
from crackgauge.survey.stored_photo import StoredPhoto

_WORTH_A_WORD = 0.15  # the share of a drawn line that shows no crack; its two tips alone stay under it


def crack_of(result: Inspection, number: int) -> Crack:
    if not (crack := next((crack for crack in result.cracks if crack.id == number), None)):
        raise UsageError(f"there is no crack {number}")
    return crack


def plan(cache: SurveyCache, request: requests.Step) -> Step:
    """Nothing is changed yet."""
    if isinstance(request, requests.RemovePhotos | requests.GiveElement):
        return _on_the_list(cache, request)
    stored = cache.stored(request.photo)
    if isinstance(request, requests.OnWhatWasSeen) and request.version != stored.version:
        raise StaleError
    if isinstance(request, requests.TakeBack):
        return _taking_back(cache, stored, request)
    if isinstance(request, requests.GiveScale):
        photos, remark = scaling.scales(cache, stored, request)
    else:
        photos = {stored.listed.key: _edits(cache, stored, request)}
        remark = _remark(stored.result, photos[stored.listed.key][0])
    own = photos[stored.listed.key]
    return Step(
        id=request.id,
        text=described(own) + f" of {len(photos)} photos" * (len(photos) > 1),
        photo=stored.listed.key,
        change=Correct(step=request.id, photos={key: Edits(edits) for key, edits in photos.items()}),
        box=box_of(own),
        remark=remark,
        crack=own[0].about[0] if isinstance(own[0], Draw) else None,
    )


def _on_the_list(cache: SurveyCache, request: requests.RemovePhotos | requests.GiveElement) -> Step:
    names = list(dict.fromkeys([request.photo, *request.others]))
    keys = [photo.key for photo in cache.listed(names)]
    if isinstance(request, requests.RemovePhotos):
        return Step(id=request.id, text=f"Removed {photos_text(names)}", photo=keys[0], change=Remove(photos=keys))
    text = f"Set the element of {photos_text(names)} to {request.element or 'none'}"
    return Step(
        id=request.id, text=text, photo=keys[0], change=SetElements(photos=dict.fromkeys(keys, request.element))
    )


def _taking_back(cache: SurveyCache, stored: StoredPhoto, request: requests.TakeBack) -> Step:
    if not (edits := next((step for step in steps_of(stored.edits) if step[0].id == request.step), None)):
        raise StaleError
    keys = [stored.listed.key, *scaling.passed_to(cache, edits[0])]
    return Step(
        id=request.id,
        text=f"Took back “{described(edits)}”" + f" in {len(keys)} photos" * (len(keys) > 1),
        photo=keys[0],
        change=Correct(step=request.step, photos=dict.fromkeys(keys, Edits([]))),
        box=box_of(edits),
    )


def _edits(cache: SurveyCache, stored: StoredPhoto, request: requests.OnPhoto) -> list[Edit]:
    result = stored.result
    match request:
        case requests.OnCracks():
            cracks = [crack_of(result, number) for number in dict.fromkeys(request.cracks)]
            return (
                [from_pointing.joining(cracks)] if request.kind == "join" else [*map(from_pointing.rejection, cracks)]
            )
        case requests.AtPlace():
            make = from_pointing.splitting if request.kind == "split" else from_pointing.ignoring_width
            return [make(crack_of(result, request.crack), request.at)]
        case requests.DrawCrack():
            return [_with_its_number(stored, _drawn(cache, stored, request))]
        case requests.BringBack():
            if request.candidate >= len(candidates := open_candidates(stored.detections, stored.in_force.edits)):
                raise UsageError("there is no such candidate")
            return [_with_its_number(stored, from_pointing.bringing_back(candidates[request.candidate]))]
        case requests.ExcludeArea():
            touched = [crack.id for crack in result.cracks if PixelCrack.of(crack).inside(request.points).any()]
            return [Exclude(polygon=request.points, about=touched)]
        case requests.AddNote():
            return [Note(text=request.text)]
        case requests.AddNoteAt():
            return [_note_at(cache, result, request)]
        case requests.MarkAsReviewed():
            borrowed = borrowed_mm_per_px(stored.in_force.edits, result.scale)
            return [MarkReviewed(detections=fingerprint(stored.detections), borrowed_mm_per_px=borrowed)]


def _drawn(cache: SurveyCache, stored: StoredPhoto, request: requests.DrawCrack) -> Draw:
    photo, blur_px = cache.pyramid(request.photo).photo, stored.detections.photo.blur_px or 0
    try:
        return from_pointing.drawing(photo, request.points, request.reach, blur_px, stored.result.cracks)
    except from_pointing.NoCrackShowsError:
        question = (
            "The photo shows no crack along most of this line, so a width from it may be that of grain or a stain."
        )
        ask(request.answers, question, "It is a crack: measure it anyway")
        return from_pointing.drawing(photo, request.points, request.reach, blur_px, trusted=True)


def _with_its_number(stored: StoredPhoto, edit: Draw) -> Draw:
    """Of the crack that it makes, or becomes part of."""
    trial = stored.corrections.model_copy(update={"edits": [*stored.edits, edit]})
    trial = numbered_among(stored.detections, trial, stored.passed.edits)
    cracks = applied(stored.detections, with_passed(stored.detections, trial, stored.passed.edits))[0]
    middle = edit.lines[0].points[len(edit.lines[0].points) // 2]
    crack = min(cracks, key=lambda crack: crack.tree.query(middle)[0])
    return edit.model_copy(update={"about": [crack.number], "numbers": trial.edits[-1].numbers})


def _note_at(cache: SurveyCache, result: Inspection, request: requests.AddNoteAt) -> NoteAt:
    units = cache.survey.record.presentation.units
    reading = millimetres(request.reading, units, request.answers) if request.reading else None
    if reading == 0 or not (reading or request.text):
        raise UsageError("write a note, or a reading above zero")
    return NoteAt(at=request.at, text=request.text, reading_mm=reading, about=_cracks_at(result, request.at)[:1])


def _cracks_at(result: Inspection, place: Point) -> list[int]:
    return [crack.id for crack in result.cracks if index_at(PixelCrack.of(crack), place) is not None]


def _remark(result: Inspection, edit: Edit) -> str:
    """Where a step does less than the user expects."""
    match edit:
        case Draw() if edit.unseen >= _WORTH_A_WORD:
            where = "this line" if edit.unseen == 1 else f"{100 * edit.unseen:.0f} % of this line"
            return f"The photo shows no crack along {where}. That stretch adds length, but sets no width."
        case Split() if len(split(PixelCrack.of(crack_of(result, edit.about[0])), edit.at)) == 1:
            return "It is still one crack, since its two sides meet elsewhere too. Split it there as well."
    return ""
