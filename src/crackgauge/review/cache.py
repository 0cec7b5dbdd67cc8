"""The survey as the app reads it. All state is in the folder; what is kept here is checked against the files."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from crackgauge.corrections.edits import Corrections, Edit, Note, fingerprint
from crackgauge.errors import CrackgaugeError, UsageError
from crackgauge.results import BareInspection, Inspection
from crackgauge.review import views
from crackgauge.review.tiles import OpenPhotos, Pyramid
from crackgauge.storage.json_files import read_stored
from crackgauge.summary.entries import Presentation
from crackgauge.survey.folder import RECORD, RESULT, SurveyFolder
from crackgauge.survey.record import Record

Stamp = tuple[int, int, int] | None


def stamp(path: Path) -> Stamp:
    """Changes whenever the file is replaced."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def version_of(detections: Inspection, corrections: Corrections) -> str:
    state = corrections.revision, fingerprint(detections), detections.scale
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Opened:
    detections: Inspection
    result: Inspection
    edits: list[Edit]
    version: str
    remark: str | None


class SurveyCache:
    def __init__(self, folder: SurveyFolder) -> None:
        self.folder, self._photos = folder, OpenPhotos(folder)
        self._rows: dict[str, tuple[object, dict[str, Any]]] = {}
        self._record = lru_cache(1)(lambda _: folder.record())
        self._detections = lru_cache(4)(lambda name, _: folder.detections(name))
        self._opened = lru_cache(4)(self._open)

    def record(self) -> Record:
        return self._record(stamp(self.folder.root / RECORD))

    def stamps(self, name: str) -> tuple[Stamp, ...]:
        return stamp(self.folder.file(name, RESULT)), stamp(self.folder.corrections_file(name))

    def rows(self) -> list[dict[str, Any]]:
        """Failed photos first, then the worst."""
        record = self.record()
        rows = [self._row(name, listed.failure, record.presentation) for name, listed in record.photos.items()]
        return sorted(rows, key=lambda row: row["order"])

    def _row(self, name: str, failure: str, shown: Presentation) -> dict[str, Any]:
        key = self.stamps(name), failure, shown.standard, shown.units
        if self._rows.get(name, [None])[0] != key:
            try:
                row = views.unread_row(name, failure) if failure or not key[0][0] else self._read_row(name, shown)
            except CrackgaugeError as error:
                row = views.unread_row(name, str(error))
            self._rows[name] = key, row
        return self._rows[name][1]

    def _read_row(self, name: str, shown: Presentation) -> dict[str, Any]:
        if all(isinstance(edit, Note) for edit in self.folder.corrections(name).edits):
            bare = read_stored(self.folder.file(name, RESULT), BareInspection)
            assert bare
            return views.row(name, self.folder.finished(name, bare, shown.standard)[0], shown)
        return views.row(name, self.open(name).result, shown)

    def detections(self, name: str) -> Inspection:
        """Only what the survey lists can be opened, whatever the name holds."""
        listed = self.record().photos.get(name)
        if not listed or listed.failure or not (found := self._detections(name, self.stamps(name)[0])):
            raise UsageError(f"the survey has no result for {name}")
        return found

    def open(self, name: str) -> Opened:
        self.detections(name)
        return self._opened(name, self.stamps(name), self.record().presentation.standard)

    def _open(self, name: str, stamps: object, standard: Any) -> Opened:
        # Read before the result is: if another writer comes between, the version is stale and its edit refused.
        detections, corrections = self.detections(name), self.folder.corrections(name)
        result, remark = self.folder.finished(name, detections, standard)
        return Opened(
            detections, result, [] if remark else corrections.edits, version_of(detections, corrections), remark
        )

    def view(self, name: str) -> dict[str, Any]:
        opened = self.open(name)
        message = "; ".join(filter(None, [opened.result.unscaled_reason, opened.remark]))
        shown = views.photo(name, opened.result, opened.edits, self.record().presentation)
        return shown | {"version": opened.version, "message": message}

    def pyramid(self, name: str) -> Pyramid:
        detections = self.detections(name)
        return self._photos.get(name, self.record().photos[name].file(self.folder.root), detections)
