"""The survey as the app reads it. All state is in the folder; what is kept here is checked against the files."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from crackgauge.api.survey import Survey
from crackgauge.corrections.edits import Edit
from crackgauge.review import views
from crackgauge.review.tiles import OpenPhotos, Pyramid
from crackgauge.storage.files import digest, stamp
from crackgauge.summary.entries import Entry
from crackgauge.survey.folder import RECORD
from crackgauge.survey.job import Job
from crackgauge.survey.outputs import OUT_OF_DATE
from crackgauge.survey.record import ListedPhoto
from crackgauge.survey.stored_photo import StoredPhoto

Row = dict[str, Any]


class SurveyCache:
    def __init__(self, survey: Survey) -> None:
        self.survey, self._photos, self._listing = survey, OpenPhotos(survey.folder), threading.Lock()
        self._last: tuple[str, StoredPhoto] | None = None
        self._corrections = 0
        self._revision, self._rows, self._entries = "", dict[str, Row](), dict[str, Entry]()

    def revision(self) -> str:
        """Changes with any row, whoever changed it. It spares looking at the files of each photo."""
        paths = (self.survey.folder.root / name for name in (RECORD, "record", OUT_OF_DATE))
        return digest(list(map(stamp, paths)), self._corrections)

    def rows(self) -> dict[str, Row]:
        """The list of photos, by name and in that order."""
        with self._listing:
            if self._revision != (revision := self.revision()):
                entries = {entry.name: entry for entry in self.survey.entries()}
                known = {name: self._rows[name] for name, entry in entries.items() if self._entries.get(name) is entry}
                listed = {photo.name: photo for photo in self.survey.record.photos}
                self._rows = {name: known.get(name) or self._row(entries[name], listed.get(name)) for name in entries}
                self._revision, self._entries = revision, entries
            return self._rows

    def _row(self, entry: Entry, listed: ListedPhoto | None) -> Row:
        if entry.result:
            return views.row(entry.name, entry.result)
        is_waiting = listed is not None and not listed.failure and not self.survey.folder.has_result(listed.key)
        return views.row_without_result(entry, is_waiting)

    def listed(self, names: Sequence[str]) -> list[ListedPhoto]:
        """Only what the survey lists can be opened, whatever a name holds."""
        record = self.survey.record
        by_name = {photo.name: photo for photo in record.photos}
        return [by_name.get(name) or record.named(name) for name in names]

    def stamp_of(self, name: str) -> str:
        """Changes with anything that the page shows of the photo."""
        record = self.survey.record
        return Job(self.survey.folder, record.named(name), record.presentation).inputs()

    def stored(self, name: str) -> StoredPhoto:
        current, last = self.stamp_of(name), self._last
        if not last or last[0] != current:
            self._last = last = current, self.survey.stored(name)
        return last[1]

    def correct(self, name: str, change: Callable[[list[Edit]], list[Edit]]) -> None:
        stored = self.survey.correct(name, change)
        self._last = self.stamp_of(name), stored
        self._corrections += 1

    def view(self, name: str) -> dict[str, Any]:
        return {"stamp": self.stamp_of(name)} | views.photo(self.stored(name))

    def pyramid(self, name: str) -> Pyramid:
        """It reads no corrections while the photo is open, since a photo has many tiles."""
        return self._photos.get(self.survey.record.named(name), lambda: self.stored(name).detections.photo)
