"""The app's slow work, one thing at a time: inspecting dropped photos, and keeping the survey's files up to date."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crackgauge.errors import SurveyBusyError
from crackgauge.review.cache import SurveyCache, stamp
from crackgauge.summary.entries import Entry
from crackgauge.survey.find import FoundPhoto
from crackgauge.survey.folder import STAMP
from crackgauge.survey.job import Job
from crackgauge.survey.run import Inspecting, Outcome, Survey
from crackgauge.survey.workers import Local

AFTER_UPLOAD_S, AFTER_EDIT_S = 0.5, 10
"""The pauses that are waited for, since more of the same usually follows."""


class BackgroundUpdater:
    def __init__(self, cache: SurveyCache) -> None:
        self.cache, self.trouble = cache, ""
        self.done = self.total = 0
        self._waiting: dict[str, FoundPhoto] = {}
        self._due: float | None = None
        self._entries: dict[str, tuple[object, Entry]] = {}
        self._state, self._writing, self._closed = threading.Condition(), threading.Lock(), False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def inspect_soon(self, photo: FoundPhoto) -> None:
        with self._state:
            self.total += photo.name not in self._waiting
            self._waiting[photo.name] = photo
            self._call_in(AFTER_UPLOAD_S)

    def refresh_soon(self) -> None:
        with self._state:
            self._call_in(AFTER_UPLOAD_S if self._waiting else AFTER_EDIT_S)

    def export(self, formats: Sequence[str]) -> Outcome:
        with self._writing:
            return Survey(self.cache.folder, workers=self).update(formats=formats)

    def present(self, changes: Mapping[str, Any]) -> None:
        if self.total:
            raise SurveyBusyError("photos are being inspected; try again when that has ended")
        with self._writing, self.cache.folder.locked():
            record = self.cache.folder.record()
            record.presentation = record.presentation.model_copy(update=changes)
            self.cache.folder.write_record(record)
        self.refresh_soon()

    def close(self) -> None:
        """Finishes what is due."""
        with self._state:
            self._closed = True
            self._state.notify()
        self._thread.join()

    def run(self, jobs: Sequence[Job]) -> Iterator[Entry]:
        """As a survey's workers: a photo whose files are as they were costs nothing."""

        def key(job: Job) -> tuple[object, ...]:
            return job.order, job.path, job.presentation.standard, job.presentation.units, self.cache.stamps(job.name)

        keys, due = {job.name: key(job) for job in jobs}, []
        for job in jobs:
            known, entry = self._entries.get(job.name, (None, None))
            if entry and not job.order and known == (keys[job.name], self._drawn(job.name)):
                yield entry
            else:
                due.append(job)
        for entry in Local().run(due):
            self._entries[entry.name] = (keys[entry.name], self._drawn(entry.name)) if entry.pictured else None, entry
            yield entry

    def _drawn(self, name: str) -> object:
        return stamp(self.cache.folder.file(name, STAMP))

    def _call_in(self, seconds: float) -> None:
        self._due = time.monotonic() + seconds
        self._state.notify()

    def _work(self) -> None:
        while (photos := self._next()) is not None:
            try:
                self._update(photos)
            except SurveyBusyError:
                with self._state:
                    self._waiting |= {photo.name: photo for photo in photos}
                    self._due = None if self._closed else time.monotonic() + 2
            except Exception as error:  # the page shows it, and the app goes on
                self.trouble = str(error)
            with self._state:
                self.done, self.total = (self.done, self.total) if self._waiting else (0, 0)

    def _next(self) -> list[FoundPhoto] | None:
        """Waits until work is due; None once the app is closed."""
        with self._state:
            while not self._closed and (self._due is None or self._due > time.monotonic()):
                self._state.wait(self._due and self._due - time.monotonic())
            if self._due is None:
                return None
            # What still waits at closing is taken up at the next start.
            photos, self._waiting, self._due = [] if self._closed else list(self._waiting.values()), {}, None
            return photos

    def _update(self, photos: list[FoundPhoto]) -> None:
        def count(entry: Entry) -> None:
            self.done += bool(photos)

        record = self.cache.record()
        if photos or record.photos:
            with self._writing:
                inspecting = Inspecting(photos, record.detector) if photos else None
                outcome = Survey(self.cache.folder, workers=self, on_photo=count).update(inspecting)
            self.trouble = "; ".join(outcome.unwritten.values())
