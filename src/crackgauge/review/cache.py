"""The survey as the app reads it. All state is in the folder; what is kept here is checked against the files."""

from functools import lru_cache
from typing import Any

from crackgauge.api.survey import Survey
from crackgauge.review import views
from crackgauge.review.tiles import OpenPhotos, Pyramid
from crackgauge.summary.entries import Entry
from crackgauge.survey.job import Job
from crackgauge.survey.stored_photo import StoredPhoto


class SurveyCache:
    def __init__(self, survey: Survey) -> None:
        self.survey, self._photos = survey, OpenPhotos(survey.folder)
        self._rows: dict[str, tuple[Entry, dict[str, Any]]] = {}
        self._stored = lru_cache(4)(lambda name, inputs: survey.stored(name))

    def rows(self) -> list[dict[str, Any]]:
        """Failed photos first, then the worst."""
        record, rows = self.survey.record, []
        waiting = {photo.name for photo in record.photos if not photo.failure}
        for entry in self.survey.entries():
            if self._rows.get(entry.name, [None])[0] is not entry:
                is_waiting = entry.name in waiting and not entry.result and not self._has_result(entry.name)
                self._rows[entry.name] = entry, views.entry_row(entry, is_waiting, record.presentation)
            rows.append(self._rows[entry.name][1])
        return sorted(rows, key=lambda row: row["order"])

    def _has_result(self, name: str) -> bool:
        return self.survey.folder.has_result(self.survey.record.named(name).key)

    def stored(self, name: str) -> StoredPhoto:
        """Only what the survey lists can be opened, whatever the name holds."""
        record = self.survey.record
        return self._stored(name, Job(self.survey.folder, record.named(name), record.presentation).inputs())

    def view(self, stored: StoredPhoto) -> dict[str, Any]:
        shown = views.photo(stored.listed.name, stored.result, stored.edits, self.survey.record.presentation)
        return shown | {"version": stored.version, "message": "; ".join(views.remarks(stored))}

    def pyramid(self, name: str) -> Pyramid:
        return self._photos.get(self.survey.record.named(name), self.stored(name).detections.photo)
