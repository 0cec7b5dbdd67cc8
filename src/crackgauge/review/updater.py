"""The app's slow work, one thing at a time: inspecting new photos, and keeping the survey's files up to date.

A run gives way at once to what the user waits for: a survey outlasts a killed run, and the next one goes on from there.
"""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from crackgauge.api.survey import Survey
from crackgauge.errors import SurveyBusyError, UsageError
from crackgauge.review.apart import StoppedError, run_apart
from crackgauge.survey.find import FoundPhoto
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.formats import parse_formats
from crackgauge.survey.record import ListedPhoto, paths_of

AFTER_UPLOAD_S, AFTER_EDIT_S = 0.5, 5
"""The pauses that are waited for, since more of the same usually follows."""
_AFTER_BUSY_S = 3


class BackgroundUpdater:
    def __init__(self, folder: SurveyFolder) -> None:
        self._folder, self.trouble = folder, ""
        self._waiting: dict[Path, FoundPhoto] = {}
        self._due: float | None = None
        self._pauses, self._closed = 0, False
        self._state, self._turn = threading.Condition(), threading.Lock()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def inspecting(self) -> int:
        """How many photos are in the batch that has not ended yet."""
        return len(self._waiting)

    def inspect_soon(self, photos: Iterable[FoundPhoto]) -> None:
        with self._state:
            self._waiting |= {photo.path: photo for photo in photos}
            if self._waiting:
                self._call_in(AFTER_UPLOAD_S)

    def forget(self, photos: Sequence[ListedPhoto]) -> None:
        """While paused, for those that leave the survey: inspecting them would bring them back."""
        paths = {path for photo in photos for path in paths_of(photo.places, self._folder.root)}
        videos = {photo.frame.video for photo in photos if photo.frame}
        with self._state:
            left = (each for each in self._waiting.values() if each.path not in paths and each.name not in videos)
            self._waiting = {photo.path: photo for photo in left}

    def resume(self, photos: Iterable[ListedPhoto]) -> None:
        """Inspects those that were forgotten before their turn."""
        for photo in photos:
            if not (photo.failure or self._folder.has_result(photo.key)) and (path := photo.file(self._folder.root)):
                self.inspect_soon([FoundPhoto(path, photo.name, Path(photo.element, path.name), photo.frame)])

    def refresh_soon(self) -> None:
        with self._state:
            self._call_in(AFTER_UPLOAD_S if self._waiting else AFTER_EDIT_S)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Frees the survey's lock for the block. What was running goes on afterwards."""
        with self._state:
            self._pauses += 1
        try:
            with self._turn:
                yield
        finally:
            with self._state:
                self._pauses -= 1
                self._state.notify()

    def export(self, name: str) -> list[str]:
        """Returns the export's remarks."""
        formats = parse_formats([name])
        if self._waiting:
            raise SurveyBusyError("photos are still being inspected; export when that has ended")
        with self.paused():
            return run_apart(partial(_export, self._folder.root, name, formats), lambda: self._closed)

    def close(self) -> bool:
        """At once. Returns whether the survey's files lag behind a step, and no inspection was cut off."""
        with self._state:
            self._closed = True
            self._state.notify()
        self._thread.join()
        return self._due is not None and not self._waiting

    def _call_in(self, seconds: float) -> None:
        self._due = time.monotonic() + seconds
        self._state.notify()

    def _work(self) -> None:
        while self._wait_until_due():
            with self._turn:
                with self._state:
                    photos, self._due = list(self._waiting.values()), None
                again_in = self._update(photos)
                with self._state:
                    if again_in is not None:
                        self._call_in(again_in)
                    else:  # a photo that was dropped again meanwhile is another object, and stays
                        for photo in (photo for photo in photos if self._waiting.get(photo.path) is photo):
                            del self._waiting[photo.path]

    def _wait_until_due(self) -> bool:
        """False once the app is closed."""
        with self._state:
            while not self._closed:
                if self._due is None or self._pauses:
                    self._state.wait()
                elif (left := self._due - time.monotonic()) > 0:
                    self._state.wait(left)
                else:
                    return True
            return False

    def _update(self, photos: Sequence[FoundPhoto]) -> float | None:
        """Returns after how many seconds it must be tried again, if it must."""
        try:
            work = partial(update, self._folder.root, photos)
            self.trouble = run_apart(work, lambda: self._closed or self._pauses > 0)
        except StoppedError:
            return AFTER_UPLOAD_S if photos else AFTER_EDIT_S
        except SurveyBusyError:
            return _AFTER_BUSY_S
        except Exception as error:  # the page shows it, and the app goes on
            self.trouble = str(error)
        return None


def update(folder: Path, photos: Sequence[FoundPhoto] = ()) -> str:
    """Inspects the photos and renews the survey's files. Returns what went wrong beyond single photos."""
    survey = Survey(folder)
    if not (photos or survey.record.photos or survey.record.removed):
        return ""
    outcome = survey.add_found(photos) if photos else survey.export()
    return "; ".join([*outcome.notes, *outcome.unwritten.values()])


def _export(folder: Path, name: str, formats: Sequence[str]) -> list[str]:
    outcome = Survey(folder).export(*formats)
    if name in outcome.unwritten:
        raise UsageError(outcome.unwritten[name])
    return outcome.written.get(name, [])
