"""The app's slow work, one thing at a time: inspecting dropped photos, and keeping the survey's files up to date."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path

from crackgauge.api.survey import Survey
from crackgauge.errors import SurveyBusyError
from crackgauge.summary.entries import ReportOptions
from crackgauge.survey.find import FoundPhoto
from crackgauge.survey.update import Outcome

AFTER_UPLOAD_S, AFTER_EDIT_S = 0.5, 3
"""The pauses that are waited for, since more of the same usually follows."""


class BackgroundUpdater:
    def __init__(self, folder: Path) -> None:
        self._survey, self.trouble = Survey(folder, progress=self._count), ""
        self.done = self.total = 0
        self._waiting: dict[str, FoundPhoto] = {}
        self._due: float | None = None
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
            return self._survey.export(*formats)

    def configure(self, options: ReportOptions) -> None:
        if self.total:
            raise SurveyBusyError("photos are being inspected; try again when that has ended")
        with self._writing:
            self._survey.configure(**vars(options), renew=False)
        self.refresh_soon()

    def close(self) -> None:
        """Finishes what is due."""
        with self._state:
            self._closed = True
            self._state.notify()
        self._thread.join()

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
        if photos or self._survey.record.photos:
            with self._writing:
                outcome = self._survey.add_found(photos) if photos else self._survey.export()
            self.trouble = "; ".join([*outcome.notes, *outcome.unwritten.values()])

    def _count(self, done: int, total: int) -> None:
        self.done = min(self.done + 1, self.total)
