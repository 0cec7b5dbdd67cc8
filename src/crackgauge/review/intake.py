"""A lasting account of the files that were given to the page, and of what became of each."""

import threading
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from crackgauge.errors import PhotoError, UsageError
from crackgauge.review import uploads
from crackgauge.review.requests import OfferedFile
from crackgauge.review.workspace import Workspace
from crackgauge.survey.record import ListedPhoto


class Arrival(BaseModel):
    id: str
    batch: datetime
    """When the files that came with it were given."""
    name: str
    state: Literal["expected", "refused", "known", "copied"] = "expected"
    key: str = ""
    reason: str = ""


class Intake:
    """The file has a line for each event, so that a long batch stays quick and a crash spoils one line at most."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._path, self._lock = workspace, workspace.own_file("added.jsonl"), threading.RLock()
        self._arrivals: dict[str, Arrival] = {}
        self.revision = 0
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            with suppress(ValidationError):
                arrival = Arrival.model_validate_json(line)
                self._arrivals[arrival.id] = arrival

    def expect(self, files: Sequence[OfferedFile]) -> list[str | None]:
        """All are noted before any is copied, so that the rest shows if the page closes.

        Returns the id under which each is to be sent, or None where it is refused.
        """
        batch, arrivals = datetime.now(UTC), []
        for file in files:
            arrivals.append(arrival := Arrival(id=uuid.uuid4().hex, batch=batch, name=file.name))
            try:
                uploads.require_acceptable(uploads.safe_name(file.name), file.size)
            except PhotoError as error:
                arrival.state, arrival.reason = "refused", str(error)
        self._note(*arrivals)
        return [arrival.id if arrival.state == "expected" else None for arrival in arrivals]

    async def receive(self, arrival_id: str, chunks: AsyncIterator[bytes]) -> None:
        if not (arrival := self._arrivals.get(arrival_id)) or arrival.state == "refused":
            raise UsageError("this file was not expected")
        async with uploads.received(self._workspace.survey.folder.root, chunks) as (scratch, key):
            await run_in_threadpool(self._admit, arrival, scratch, key)

    def _admit(self, arrival: Arrival, scratch: Path, key: str) -> None:
        with self._lock:
            name = uploads.safe_name(arrival.name)
            try:
                uploads.require_readable(scratch, name)
            except PhotoError as error:
                return self._note(arrival.model_copy(update={"state": "refused", "reason": str(error)}))
            if not (is_known := self._is_known(key)):
                self._workspace.updater.inspect_soon([uploads.keep(scratch, key, name)])
            self._note(arrival.model_copy(update={"state": "known" if is_known else "copied", "key": key}))

    def _is_known(self, key: str) -> bool:
        """A photo that was removed, or whose file is gone, is wanted again."""
        survey = self._workspace.survey
        if photo := next((photo for photo in survey.record.photos if key in _keys(photo)), None):
            return photo.file(survey.folder.root) is not None
        is_on_its_way = self._workspace.updater.inspecting and any(each.key == key for each in self._arrivals.values())
        return bool(is_on_its_way) and not any(key in _keys(photo) for photo in survey.record.removed)

    def _note(self, *arrivals: Arrival) -> None:
        with self._lock:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.writelines(f"\n{arrival.model_dump_json()}" for arrival in arrivals)
            self._arrivals |= {arrival.id: arrival for arrival in arrivals}
            self.revision += 1

    def account(self, only_last: bool = False) -> list[dict[str, Any]]:
        """The batches, latest first, as the survey stands now."""
        record, batches = self._workspace.survey.record, dict[datetime, list[Arrival]]()
        listed = {key: photo for photo in reversed(record.photos) for key in _keys(photo)}
        removed = {key for photo in record.removed for key in _keys(photo)}
        for arrival in list(self._arrivals.values()):
            batches.setdefault(arrival.batch, []).append(arrival)
        return [
            {
                "time": time.isoformat(),
                "files": [_fate(each, listed.get(each.key), each.key in removed) for each in batches[time]],
            }
            for time in sorted(batches, reverse=True)[: 1 if only_last else None]
        ]


def _keys(photo: ListedPhoto) -> list[str]:
    """Of the files that it may have come from."""
    return [photo.frame.video_key] if photo.frame else photo.keys


def _fate(arrival: Arrival, photo: ListedPhoto | None, is_removed: bool) -> dict[str, str]:
    fate = {"name": arrival.name, "photo": photo.name if photo else "", "reason": arrival.reason}
    if arrival.state != "copied":
        return fate | {"fate": arrival.state}
    if not photo:
        return fate | {"fate": "removed" if is_removed else "left"}
    if photo.failure:
        return fate | {"fate": "failed", "reason": photo.failure}
    if arrival.key in photo.other_keys:  # the same pixels with other metadata
        return fate | {"fate": "known"}
    return fate | {"fate": "added" if arrival.name == (photo.frame.video if photo.frame else photo.name) else "renamed"}
