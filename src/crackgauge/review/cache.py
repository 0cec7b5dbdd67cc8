"""The survey as the app reads it. All state is in the folder; what is kept here is checked against the files."""

import threading
from collections.abc import Callable, Sequence

from crackgauge.api.survey import Survey
from crackgauge.corrections.edits import Edit, scale_by_hand
from crackgauge.results import Inspection
from crackgauge.review import views
from crackgauge.review.tiles import KEPT_OPEN, OpenPhotos, Pyramid
from crackgauge.storage.files import digest, stamp
from crackgauge.summary.entries import Entry
from crackgauge.survey.folder import RECORD
from crackgauge.survey.outputs import OUT_OF_DATE
from crackgauge.survey.record import ListedPhoto
from crackgauge.survey.stored_photo import StoredPhoto


class SurveyCache:
    def __init__(self, survey: Survey) -> None:
        self.survey, self._photos, self._listing = survey, OpenPhotos(survey.folder), threading.Lock()
        self._stored: dict[str, StoredPhoto] = {}
        self._corrections = 0
        self._revision, self._rows = "", dict[str, views.View]()
        self._summaries: dict[str, tuple[Inspection, views.View]] = {}

    def revision(self) -> str:
        """Changes with any row, whoever changed it. It spares looking at the files of each photo."""
        paths = (self.survey.folder.root / name for name in (RECORD, "record", OUT_OF_DATE))
        return digest(list(map(stamp, paths)), self._corrections)

    def rows(self) -> dict[str, views.View]:
        """The list of photos, by name and in that order."""
        with self._listing:
            if self._revision != (revision := self.revision()):
                listed = {photo.name: photo for photo in self.survey.record.photos}
                self._rows = {entry.name: self._row(entry, listed.get(entry.name)) for entry in self.survey.entries()}
                self._revision = revision
            return self._rows

    def _row(self, entry: Entry, listed: ListedPhoto | None) -> views.View:
        """Sizes are summed up again only for a result that is new."""
        place = {"name": entry.name, "surface": entry.surface, "video": entry.video, "time_s": entry.time_s}
        if not entry.result:
            is_waiting = listed is not None and not listed.failure and not self.survey.folder.has_result(listed.key)
            return place | views.row_without_result(entry, is_waiting)
        if self._summaries.get(entry.name, [None])[0] is not entry.result:
            self._summaries[entry.name] = entry.result, views.row(entry.name, entry.result)
        return place | self._summaries[entry.name][1]

    def listed(self, names: Sequence[str]) -> list[ListedPhoto]:
        """Only what the survey lists can be opened, whatever a name holds."""
        record = self.survey.record
        by_name = {photo.name: photo for photo in record.photos}
        return [by_name.get(name) or record.named(name) for name in names]

    def stored(self, name: str) -> StoredPhoto:
        current = self.survey.stamp(name)
        return self._stored.get(current) or self._keep(current, self.survey.stored(name))

    def _keep(self, photo_stamp: str, stored: StoredPhoto) -> StoredPhoto:
        self._stored = dict([*self._stored.items(), (photo_stamp, stored)][-KEPT_OPEN:])
        return stored

    def correct(self, name: str, change: Callable[[list[Edit]], list[Edit]]) -> None:
        scale = scale_by_hand(self.stored(name).edits)
        stored = self.survey.correct(name, change)
        if scale_by_hand(stored.edits) == scale:  # another may change what the photo gets from those that it overlaps
            self._keep(self.survey.stamp(name), stored)
        self._corrections += 1

    def view(self, name: str) -> views.View:
        return {"stamp": self.survey.stamp(name)} | views.photo(self.stored(name))

    def pyramid(self, name: str) -> Pyramid:
        """It reads no corrections while the photo is open, since a photo has many tiles."""
        return self._photos.get(self.survey.record.named(name), lambda: self.stored(name).detections.photo)
