"""What each photo gets from the others of its surface: a scale, and corrections."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from crackgauge.corrections.edits import Edit, scale_by_hand
from crackgauge.errors import CrackgaugeError
from crackgauge.results import Scale
from crackgauge.scale.mapping import is_plausible
from crackgauge.storage.files import digest, stamp
from crackgauge.surfaces.layout import Layout
from crackgauge.surfaces.passing import PassedEdit, PlacedEdit
from crackgauge.surfaces.scales import Loan, SharedScale, share
from crackgauge.survey.folder import SCALE, SurveyFolder
from crackgauge.survey.joins import Joins
from crackgauge.survey.record import Key, ListedPhoto, Record


@dataclass(frozen=True)
class FromNeighbours:
    loan: Loan | None = None
    lender: str = ""
    edits: Sequence[PassedEdit] = ()

    @cached_property
    def stamp(self) -> str:
        """Changes with any of it."""
        edits = [(each.edit.id, each.photo, each.homography.tobytes()) for each in self.edits]
        return digest(self.loan, self.lender, edits) if self.loan or edits else ""


@dataclass(frozen=True)
class Surface:
    """As the record stands."""

    photos: list[ListedPhoto]
    layout: Layout
    scale: SharedScale | None
    passed: list[FromNeighbours]


def passed_by_key(surfaces: Sequence[Surface]) -> dict[Key, FromNeighbours]:
    return {photo.key: passed for each in surfaces for photo, passed in zip(each.photos, each.passed, strict=True)}


@dataclass(frozen=True)
class _Offer:
    """What one photo has for the others."""

    stamps: object = None
    scale: Scale | None = None
    by_hand: bool = False
    edits: dict[int, list[PassedEdit]] = field(default_factory=dict)
    """By the photo in which they land."""


class Neighbours:
    """It reads again only what has changed, so that a large survey stays quick after one correction."""

    def __init__(self, folder: SurveyFolder) -> None:
        self._folder = folder
        self._state: tuple[object, list[_Watched], dict[Key, tuple[_Watched, int]]] = None, [], {}

    def surfaces(self, record: Record) -> list[Surface]:
        return [each.now() for each in self._watched(record)[0]]

    def of(self, record: Record, photo: ListedPhoto) -> FromNeighbours:
        watched, index = self._watched(record)[1].get(photo.key, (None, 0))
        return watched.now().passed[index] if watched else FromNeighbours()

    def _watched(self, record: Record) -> tuple[list["_Watched"], dict[Key, tuple["_Watched", int]]]:
        listed = [
            (each.key, each.name, each.element, each.marking, *each.places, *each.copies) for each in record.photos
        ]
        if (inputs := (stamp(self._folder.joins), record.presentation.join, listed)) != self._state[0]:
            photos = {photo.key: photo for photo in record.photos}
            surfaces = [
                _Watched(self._folder, [photos[key] for key in each.keys], each.layout)
                for each in Joins.read(self._folder).holding_for(record)
            ]
            places = {photo.key: (each, index) for each in surfaces for index, photo in enumerate(each.photos)}
            self._state = inputs, surfaces, places
        return self._state[1:]


class _Watched:
    def __init__(self, folder: SurveyFolder, photos: list[ListedPhoto], layout: Layout) -> None:
        self.photos, self._folder, self._layout = photos, folder, layout
        self._state: tuple[list[_Offer], Surface | None] = [_Offer()] * len(photos), None

    def now(self) -> Surface:
        before, surface = self._state
        offers = [self._offer(index, earlier) for index, earlier in enumerate(before)]
        if surface and all(new is old for new, old in zip(offers, before, strict=True)):
            return surface
        scales, earlier = ([(each.scale, each.by_hand) for each in own] for own in (offers, before))
        shared = surface.scale if surface and scales == earlier else share(self._layout, *zip(*scales, strict=True))
        edits, passed = [list[PassedEdit]() for _ in offers], []
        for target, own in (item for offer in offers for item in offer.edits.items()):
            edits[target] += own
        for index, own in enumerate(edits):
            loan = shared.loans.get(index) if shared else None
            new, old = (
                FromNeighbours(loan, self.photos[loan.lender].name if loan else "", own),
                surface and surface.passed[index],
            )
            passed.append(old if old and old == new else new)  # which has its stamp already
        self._state = offers, (surface := Surface(self.photos, self._layout, shared, passed))
        return surface

    def _offer(self, index: int, earlier: _Offer) -> _Offer:
        folder, photo = self._folder, self.photos[index]
        if (stamps := (stamp(folder.keyed(photo.key, SCALE)), stamp(folder.corrections_file(photo)))) == earlier.stamps:
            return earlier
        scale, edits = None, list[Edit]()
        with suppress(CrackgaugeError):  # its own row tells what is damaged
            scale, corrections = folder.scale(photo).scale, folder.corrections(photo)
            if corrections.edits and (found := folder.detections(photo)) and corrections.fit(found.photo):
                edits = corrections.edits
        if by_hand := scale_by_hand(edits):
            scale = by_hand.scale
        usable = scale and scale.source != "overlap" and is_plausible(scale)
        measured = bool(by_hand and not by_hand.passed_from)
        return _Offer(stamps, scale if usable else None, measured, self._landing(index, edits))

    def _landing(self, source: int, edits: Sequence[Edit]) -> dict[int, list[PassedEdit]]:
        placed, landing = [edit for edit in edits if isinstance(edit, PlacedEdit)], {}
        for target in self._layout.overlapping(source) if placed else ():
            passed = (
                PassedEdit(edit, self.photos[source].name, *self._layout.between(source, target)) for edit in placed
            )
            landing[target] = [each for each in passed if each.lands_in(self._layout.shapes[target])]
        return landing
