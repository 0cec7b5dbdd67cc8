"""What a step does to a survey. Applying a change gives its opposite, which is all that undo and redo need."""

from collections.abc import Container
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from crackgauge.corrections.edits import Edit
from crackgauge.errors import UsageError
from crackgauge.review.workspace import Workspace
from crackgauge.survey.record import Key, ListedPhoto


class OutdatedStepError(UsageError):
    """The survey has moved on, so that a step can no longer be undone or redone."""


class Edits(NamedTuple):
    """Those of one step in one photo."""

    edits: list[Edit]
    position: int | None = None
    """Among the photo's other edits, since their order counts. None is at the end."""


class Correct(BaseModel):
    """Makes these the edits that photos hold of one step. With none, it takes the step out."""

    kind: Literal["correct"] = "correct"
    step: str
    photos: dict[Key, Edits]

    def apply(self, workspace: Workspace) -> "Correct":
        before = dict[str, Edits]()
        for photo in _listed(workspace, self.photos):

            def exchange(edits: list[Edit], key: str = photo.key) -> list[Edit]:
                own = [index for index, edit in enumerate(edits) if edit.id == self.step]
                before[key] = Edits([edits[index] for index in own], min(own, default=None))
                kept, (new, position) = [edit for edit in edits if edit.id != self.step], self.photos[key]
                position = len(kept) if position is None else position
                return [
                    *kept[:position],
                    *(edit.model_copy(update={"id": self.step}) for edit in new),
                    *kept[position:],
                ]

            workspace.cache.correct(photo.name, exchange)
        return Correct(step=self.step, photos=before)


class Remove(BaseModel):
    kind: Literal["remove"] = "remove"
    photos: list[Key]

    def apply(self, workspace: Workspace) -> "Restore":
        with workspace.updater.paused(), workspace.survey.changing_record() as record:
            leaving = _listed(workspace, set(self.photos))
            workspace.updater.forget(leaving)
            record.remove(set(self.photos))
        workspace.updater.resume(photo for photo in record.photos if photo.frame)  # of a video that was forgotten
        return Restore(photos=leaving)


class Restore(BaseModel):
    kind: Literal["restore"] = "restore"
    photos: list[ListedPhoto]

    def apply(self, workspace: Workspace) -> Remove:
        with workspace.updater.paused(), workspace.survey.changing_record() as record:
            removed, names = {photo.key for photo in record.removed}, {photo.name.casefold() for photo in record.photos}
            back = {photo.key: photo for photo in self.photos if photo.key in removed}
            if not back or any(photo.name.casefold() in names for photo in back.values()):
                raise OutdatedStepError("a photo of that name has been added since")
            record.photos += back.values()
            record.removed = [photo for photo in record.removed if photo.key not in back]
        workspace.updater.resume(back.values())
        return Remove(photos=list(back))


class SetElements(BaseModel):
    kind: Literal["elements"] = "elements"
    photos: dict[Key, str]

    def apply(self, workspace: Workspace) -> "SetElements":
        with workspace.updater.paused():
            photos = _listed(workspace, self.photos)
            for element in {self.photos[photo.key] for photo in photos}:
                names = [photo.name for photo in photos if self.photos[photo.key] == element]
                workspace.survey.set_element(names, element, renew=False)
        return SetElements(photos={photo.key: photo.element for photo in photos})


Change = Annotated[Correct | Remove | Restore | SetElements, Field(discriminator="kind")]


def _listed(workspace: Workspace, keys: Container[str]) -> list[ListedPhoto]:
    """By key, since a photo's name may change between a step and its undoing."""
    if not (photos := [photo for photo in workspace.survey.record.photos if photo.key in keys]):
        raise OutdatedStepError("its photo is no longer in the survey")
    return photos
