"""The survey folder's files. The results and the corrections are the record; all else follows from them."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from crackgauge.corrections.apply import corrected
from crackgauge.corrections.edits import Corrections, Edit
from crackgauge.errors import DamagedFileError, SurveyBusyError, UsageError
from crackgauge.results import Inspection, PhotoInfo
from crackgauge.sizes.grade import graded
from crackgauge.sizes.standard import Standard
from crackgauge.storage.files import SCRATCH, write_file
from crackgauge.storage.json_files import read_stored, require_known_format
from crackgauge.summary.entries import CLOSE_UPS, MASK, OVERLAY, PREVIEW, TILED_MASK
from crackgauge.survey.record import Listed, Record

RECORD, RESULT, STAMP = "survey.json", ".json", ".drawn"
MARKING, OVERVIEW = ".marking.jpg", ".overview.jpg"
OWN_PICTURES = MASK, TILED_MASK, OVERLAY, PREVIEW, CLOSE_UPS, MARKING, OVERVIEW


@dataclass(frozen=True)
class SurveyFolder:
    root: Path

    def file(self, name: str, ending: str) -> Path:
        return self.root / "photos" / f"{name}{ending}"

    def corrections_file(self, name: str) -> Path:
        return self.root / "corrections" / f"{name}.json"

    def _names(self, below: str) -> list[str]:
        files = (path for path in (self.root / below).rglob("*.json") if path.is_file() and path.name[:2] != "._")
        return sorted(path.relative_to(self.root / below).as_posix().removesuffix(".json") for path in files)

    def require_known_formats(self) -> None:
        for name in self._names("photos"):
            require_known_format(self.file(name, RESULT), Inspection)
        for name in self._names("corrections"):
            require_known_format(self.corrections_file(name), Corrections)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """For one writer at a time. The system frees the lock of a run that was killed."""
        lock = FileLock(self.root / ".lock", timeout=0)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.root).close()
            lock.acquire()
        except Timeout as error:
            raise SurveyBusyError(f"another run is writing to {self.root}; try again when it has ended") from error
        except OSError as error:
            raise UsageError(f"cannot write to {self.root}: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()

    def sweep(self) -> None:
        """Remove the scratch files of a run that was killed."""
        for path in [*self.root.glob(SCRATCH), *(self.root / "photos").rglob(SCRATCH)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def record(self) -> Record:
        """Without its file, a survey lists every result that it holds."""
        with suppress(DamagedFileError):
            if record := read_stored(self.root / RECORD, Record):
                return record
        return Record(photos=self.unlisted({}))

    def unlisted(self, listed: dict[str, Listed]) -> dict[str, Listed]:
        """The other photos that have a result here."""
        others = {}
        for name in (name for name in self._names("photos") if name not in listed):
            others[name] = Listed(places=[])
            with suppress(DamagedFileError):
                if (result := self.detections(name)) and result.photo.path:
                    others[name] = Listed.at(Path(result.photo.path), self.root)
        return others

    def write_record(self, record: Record) -> None:
        write_file(self.root / RECORD, record.model_dump_json().encode())

    def has_result(self, name: str) -> bool:
        return self.file(name, RESULT).exists()

    def detections(self, name: str) -> Inspection | None:
        return read_stored(self.file(name, RESULT), Inspection)

    def write_detections(self, name: str, result: Inspection) -> None:
        write_file(self.file(name, RESULT), result.model_dump_json(exclude={"review"}).encode())

    def corrections(self, name: str) -> Corrections:
        return read_stored(self.corrections_file(name), Corrections) or Corrections()

    def finished(self, name: str, detections: Inspection, standard: Standard | None) -> tuple[Inspection, str | None]:
        """The result as every table and export shows it, and a remark where its corrections do not apply."""
        corrections = self.corrections(name)
        if corrections.fit(detections.photo):
            return graded(corrected(detections, corrections.edits), standard), None
        return graded(detections, standard), "its corrections were made on another picture, and are not applied"

    def correct(self, name: str, photo: PhotoInfo, change: Callable[[Corrections], list[Edit]]) -> None:
        """Give a photo the edits that `change` makes of its present ones. No other writer comes between."""
        path = self.corrections_file(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / "corrections" / ".lock"):
            old = self.corrections(name)
            fit = old.fit(photo)
            edits = change(old if fit else Corrections(revision=old.revision))
            if not fit:
                shutil.copyfile(path, path.with_suffix(f".{old.revision}.old"))
            new = Corrections(
                photo_sha256=photo.sha256, photo_content=photo.content, revision=old.revision + 1, edits=edits
            )
            write_file(path, new.model_dump_json().encode(), durable=True)

    def set_aside(self, name: str) -> None:
        """Take an earlier result out of the record, without destroying it."""
        for ending in (RESULT, STAMP, *OWN_PICTURES):
            if (path := self.file(name, ending)).exists():
                path.replace(self.file(name, f"{ending}.old"))

    def rename(self, old: str, new: str) -> None:
        """A photo takes its corrections and its result along to its new name."""
        moves = [(self.file(old, ending), self.file(new, ending)) for ending in (*OWN_PICTURES, STAMP, RESULT)]
        for source, target in [(self.corrections_file(old), self.corrections_file(new)), *moves]:
            if source.exists() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
        self.set_aside(old)
