"""The user's last steps in the whole survey, for undo and redo. They are kept in a file, for every tab and start."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from crackgauge.errors import DamagedFileError, UsageError
from crackgauge.review.changes import Change, OutdatedStepError
from crackgauge.review.workspace import Workspace
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.survey.record import Key

KEPT_STEPS = 200


class Step(BaseModel):
    id: str
    text: str
    photo: Key
    """The one at which the user was."""
    change: Change
    """What takes it to the other of the two stacks."""
    box: list[float] | None = None
    """Where in the photo it was: left, top, right and bottom."""
    remark: str = ""
    """What the user is told beyond its text."""
    crack: int | None = None
    """The one that it made."""


class Stacks(BaseModel):
    format: Literal[2] = 2
    done: list[Step] = []
    undone: list[Step] = []


class Journal:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.path, self._lock = workspace, workspace.own_file("steps.json"), threading.Lock()

    def read(self) -> Stacks:
        with suppress(DamagedFileError):  # the steps themselves are in the corrections, so only undo is lost
            return read_stored(self.path, Stacks) or Stacks()
        return Stacks()

    def take(self, step_id: str, plan: Callable[[], Step]) -> Step:
        """Once, however often the page sends it."""
        with self._lock:
            stacks = self.read()
            if earlier := next((step for step in stacks.done if step.id == step_id), None):
                return earlier
            step = self._applied(plan())
            write_stored(self.path, Stacks(done=[*stacks.done, step][-KEPT_STEPS:]))
            return step

    def move(self, way: Literal["undo", "redo"]) -> Step:
        with self._lock:
            stacks = self.read()
            source, target = (stacks.done, stacks.undone) if way == "undo" else (stacks.undone, stacks.done)
            if not source:
                raise UsageError(f"there is no step to {way}")
            step = source.pop()
            try:
                target.append(self._applied(step))
            except OutdatedStepError as error:  # it must not bar the way to the steps before it
                write_stored(self.path, stacks)
                raise UsageError(f"“{step.text}” is passed over: {error}") from error
            write_stored(self.path, stacks)
            return step

    def _applied(self, step: Step) -> Step:
        opposite = step.change.apply(self._workspace)
        self._workspace.updater.refresh_soon()
        return step.model_copy(update={"change": opposite})
