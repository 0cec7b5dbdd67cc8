"""Where a survey keeps what.

The record is survey.json, record/ and corrections/; all else follows from it. Files in record/ are named by a photo's
key, and those in photos/ and corrections/ by its name. When names change, the latter wait in record/ under the key
until survey.json has the new names, so that a run may be killed at any moment.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from crackgauge.corrections.edits import Corrections
from crackgauge.errors import DamagedFileError, SurveyBusyError, UsageError
from crackgauge.gauge.detections import Detections
from crackgauge.results import Inspection
from crackgauge.scale.sources import PhotoScale
from crackgauge.storage.files import SCRATCH, move_file, remove_file, require_writable, unused_name
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.summary.entries import PICTURES
from crackgauge.survey.record import ListedPhoto, Record

RECORD, UPLOADS = "survey.json", "uploads"
RESULT, CORRECTIONS = ".json", ".corrections"
"""With `PICTURES`, the kinds of file that a photo has under its name."""
DETECTIONS, SCALE, OVERVIEW, SHOWN = ".json", ".scale.json", ".overview.jpg", ".shown.json"
KEYPOINTS = ".keypoints"
"""The kinds that it has under its key."""
SURFACE, STITCHED = ".surface.json", ".surface.jpg"
"""Those that a surface has under the key of its first photo."""
_NAMED = CORRECTIONS, RESULT, *PICTURES
_WAITING = ".waiting"


@dataclass(frozen=True)
class SurveyFolder:
    root: Path
    """With all links resolved."""

    def named(self, name: str, kind: str) -> Path:
        return self.root / (f"corrections/{name}.json" if kind == CORRECTIONS else f"photos/{name}{kind}")

    def keyed(self, key: str, kind: str) -> Path:
        return self.root / f"record/{key}{kind}"

    @property
    def joins(self) -> Path:
        return self.root / "record" / "joins.json"

    def frames(self, video_key: str) -> Path:
        return self.root / "record" / "frames" / video_key

    def waiting(self, key: str, kind: str) -> Path:
        return self.keyed(key, f"{kind}{_WAITING}")

    def has_files_named(self, name: str) -> bool:
        return any(os.path.lexists(self.named(name, kind)) for kind in _NAMED)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """For one writer at a time. The system frees the lock of a run that was killed."""
        lock = FileLock(self.root / ".lock", timeout=0)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            require_writable(self.root)
            lock.acquire()
        except Timeout as error:
            raise SurveyBusyError(f"another run is writing to {self.root}; try again when it has ended") from error
        except OSError as error:
            raise UsageError(f"cannot write to {self.root}: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()

    def editing(self) -> FileLock:
        """Held only for moments, so that people can go on correcting during a long run."""
        return FileLock(self.root / ".editing.lock")

    def sweep(self) -> None:
        """Remove the scratch files of a run that was killed."""
        below = (self.root / name for name in ("photos", "record"))
        for path in [*self.root.glob(SCRATCH), *(path for folder in below for path in folder.rglob(SCRATCH))]:
            with suppress(OSError):  # one that is still held open goes next time
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def read_record(self) -> tuple[Record | None, bool]:
        """The record, and whether it had to come from its spare copy."""
        spare = self.root / "record" / RECORD
        try:
            if record := read_stored(self.root / RECORD, Record):
                return record, False
        except DamagedFileError:
            if not spare.exists():
                raise
        return (record := read_stored(spare, Record)), record is not None

    def keep_damaged_record(self) -> None:
        if (path := self.root / RECORD).exists():
            shutil.copyfile(path, unused_name(path, "damaged"))

    def write_record(self, record: Record, before: list[ListedPhoto] | None = None) -> None:
        """Photos that had other names `before`, or have left, take their files along."""
        names = {photo.key: photo.name for photo in record.photos}
        with self.editing():
            for photo in before or []:
                for kind in _NAMED if names.get(photo.key) != photo.name else ():
                    if not self.waiting(photo.key, kind).exists():
                        _move(self.named(photo.name, kind), self.waiting(photo.key, kind))
            for path in (self.root / "record" / RECORD, self.root / RECORD):
                write_stored(path, record, durable=True)
            for path in list((self.root / "record").glob(f"*{_WAITING}")):
                key, dot, kind = path.name.removesuffix(_WAITING).partition(".")
                if key in names:
                    _move(path, self.named(names[key], dot + kind))
                elif dot + kind in (RESULT, *PICTURES):
                    remove_file(path)

    def forget_pixels(self, keys: Iterable[str]) -> None:
        """Of photos that have left the survey."""
        for path in (self.keyed(key, kind) for key in keys for kind in (OVERVIEW, KEYPOINTS, SHOWN)):
            remove_file(path)

    def has_result(self, key: str) -> bool:
        return self.keyed(key, DETECTIONS).exists()

    def detections(self, photo: ListedPhoto) -> Detections | None:
        """Where they are damaged or missing, the photo's result holds the same pixels."""
        with suppress(DamagedFileError):
            if found := read_stored(self.keyed(photo.key, DETECTIONS), Detections):
                return found
        if result := self._result(photo):
            return Detections.of(result)
        return read_stored(self.keyed(photo.key, DETECTIONS), Detections)

    def scale(self, photo: ListedPhoto) -> PhotoScale:
        with suppress(DamagedFileError):
            if found := read_stored(self.keyed(photo.key, SCALE), PhotoScale):
                return found
        if result := self._result(photo):
            return PhotoScale.of(result)
        return read_stored(self.keyed(photo.key, SCALE), PhotoScale) or PhotoScale()

    def _result(self, photo: ListedPhoto) -> Inspection | None:
        with suppress(DamagedFileError):
            return read_stored(self.named(photo.name, RESULT), Inspection)
        return None

    def corrections_file(self, photo: ListedPhoto) -> Path:
        waiting = self.waiting(photo.key, CORRECTIONS)
        return waiting if waiting.exists() else self.named(photo.name, CORRECTIONS)

    def corrections(self, photo: ListedPhoto) -> Corrections:
        return read_stored(self.corrections_file(photo), Corrections) or Corrections()


def _move(source: Path, target: Path) -> None:
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        move_file(source, target)
