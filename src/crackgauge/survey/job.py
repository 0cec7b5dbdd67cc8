"""All the work on one photo, as a value that a process or a cluster's worker can be sent."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from crackgauge.detect.detector import Detector, DetectorChoice
from crackgauge.errors import CrackgaugeError, DamagedFileError, PhotoError
from crackgauge.gauge import Gauge
from crackgauge.gauge.detections import Detections
from crackgauge.photo.picture import Picture
from crackgauge.photo.side_files import SideFiles
from crackgauge.pipeline import detect, settings_of
from crackgauge.scale.sources import Georeferenced, NoScale, PhotoScale, ScaleSource, after_placing, read_scale
from crackgauge.sizes.numbering import numbered
from crackgauge.sizes.rules import Rules
from crackgauge.storage.files import as_text, digest, stamp, write_file
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.summary.entries import CLOSE_UPS, Entry, Presentation
from crackgauge.survey.folder import DETECTIONS, KEYPOINTS, OVERVIEW, RESULT, SCALE, SHOWN, SurveyFolder
from crackgauge.survey.neighbours import FromNeighbours
from crackgauge.survey.pictures import IN_USE, ROUGH, STALE, Pictures
from crackgauge.survey.pixels import Pixels
from crackgauge.survey.record import ListedPhoto
from crackgauge.survey.stored_photo import StoredPhoto
from crackgauge.version import __version__


@dataclass(frozen=True)
class Order:
    """How a photo is to be inspected."""

    finder: DetectorChoice | Path
    """A detector, or the photo's mask."""
    source: ScaleSource | None
    """Without one, the photo keeps the scale that it has."""
    gauge: Gauge

    def load(self) -> Detector | Path:
        return self.finder.load() if isinstance(self.finder, DetectorChoice) else self.finder

    def method(self) -> str:
        finder = self.load()
        return _method(__version__, None if isinstance(finder, Path) else finder.info, settings_of(finder, self.gauge))


def _method(version: str, model: object, settings: dict[str, str | float | None]) -> str:
    """Equal where detecting again would give the same. A mask counts by its content."""
    return digest(version, model, settings.get("gauge"), settings.get("mask_sha256"))


class ShownFiles(BaseModel):
    """What a photo's files in photos/ show. It spares reading the record of a photo for which nothing has changed."""

    inputs: str = ""
    method: str = ""
    scale_source: str | None = None
    side_files: str = ""
    result: str = ""
    pictures: dict[str, str] = {}
    entry: Entry | None = None


@dataclass(frozen=True)
class Job:
    folder: SurveyFolder
    photo: ListedPhoto
    presentation: Presentation
    order: Order | PhotoError | None = None
    """Without one, the stored detections are only corrected, sized, graded and drawn. An error is why none could be
    given."""
    passed: FromNeighbours = field(default_factory=FromNeighbours)

    @property
    def path(self) -> Path | None:
        return self.photo.file(self.folder.root)

    def inputs(self) -> str:
        """Changes with anything that the photo's entry follows from. Quick, since it reads no file."""
        files = (
            *(self.folder.keyed(self.photo.key, kind) for kind in (DETECTIONS, SCALE)),
            self.folder.corrections_file(self.photo),
        )
        listed = self.photo.name, self.photo.element, self.photo.copies, self.photo.marking, self.photo.failure
        shown = self.presentation.model_dump_json(include={*Rules.model_fields, "units"})
        return digest(__version__, listed, list(map(stamp, files)), shown, self.passed.stamp)

    def stored(self, detections: Detections | None = None) -> StoredPhoto:
        return StoredPhoto.read(self.folder, self.photo, self.presentation, self.passed, detections)

    def lacks_keypoints(self) -> bool:
        return self.presentation.join and not self.folder.keyed(self.photo.key, KEYPOINTS).exists()

    def side_files(self) -> str:
        """Changes with a world file or the like, which is no part of the photo's key."""
        return SideFiles.of(path).fingerprint if (path := self.path) else ""

    def shown(self) -> ShownFiles:
        with suppress(CrackgaugeError):
            return read_stored(self.folder.keyed(self.photo.key, SHOWN), ShownFiles) or ShownFiles()
        return ShownFiles()

    def done_already(self) -> Entry | None:
        shown, order = self.shown(), self.order
        if shown.inputs != self.inputs() or isinstance(order, PhotoError):
            return None
        if order and (shown.method != order.method() or (order.source and repr(order.source) != shown.scale_source)):
            return None
        if (order and shown.side_files != self.side_files()) or IN_USE in shown.pictures.values():
            return None
        if self.lacks_keypoints() and (self.path or self.folder.keyed(self.photo.key, OVERVIEW).exists()):
            return None
        could_be_better = any(each.endswith((ROUGH, STALE)) for each in shown.pictures.values()) and self.path
        complete = all(self.folder.named(self.photo.name, kind).exists() for kind in (RESULT, *shown.pictures))
        return shown.entry if complete and not could_be_better else None

    def entry(self) -> Entry:
        """From the record as it stands. Nothing is written."""
        if (shown := self.shown()).entry and shown.inputs == self.inputs():
            return shown.entry
        try:
            stored = self.stored()
        except CrackgaugeError as error:
            return self.failed(error)
        return Entry.of(self.photo.name, stored.reported, self.presentation.units, stored.remarks())

    def run(self) -> Entry:
        """Whatever one photo does, the others are finished."""
        with Pixels(self.folder, self.photo) as pixels:
            detections, trouble = None, None
            try:
                detections = self._inspect(self.order, pixels.opened) if self.order else None
            except Exception as error:
                trouble = error
            try:
                entry = self._show(detections, pixels)
            except Exception as error:
                return self.failed(trouble or error)
        return entry.despite(_one_line(trouble)) if trouble else entry

    def failed(self, error: BaseException) -> Entry:
        return Entry(name=self.photo.name, element=self.photo.element, message=_one_line(error), failed=True)

    def _inspect(self, order: Order | PhotoError, opened: Callable[[], Picture]) -> Detections:
        if isinstance(order, PhotoError):
            raise order
        earlier = None
        with suppress(DamagedFileError):
            earlier = self.folder.detections(self.photo)
        scale = self.folder.scale(self.photo)
        if (repr(order.source) != scale.source) if order.source else not (earlier or scale.source):
            scale = _or_earlier(read_scale(order.source, opened()), scale, order.source)
            write_stored(self.folder.keyed(self.photo.key, SCALE), scale)
        if earlier and self.side_files():
            earlier, scale = self._placed_anew(earlier, scale, opened())
        if earlier and _method(earlier.version, earlier.model, earlier.settings) == order.method():
            return earlier
        taken = self.folder.corrections(self.photo).last_number
        detections = numbered(detect(opened(), order.load(), order.gauge), scale, earlier, taken)
        write_stored(self.folder.keyed(self.photo.key, DETECTIONS), detections)
        return detections

    def _placed_anew(self, earlier: Detections, scale: PhotoScale, photo: Picture) -> tuple[Detections, PhotoScale]:
        if (new := after_placing(scale, photo)) != scale:
            write_stored(self.folder.keyed(self.photo.key, SCALE), new)
        if photo.georeference not in (None, earlier.photo.georeference):
            placed = earlier.photo.model_copy(update={"georeference": photo.georeference})
            earlier = earlier.model_copy(update={"photo": placed})
            write_stored(self.folder.keyed(self.photo.key, DETECTIONS), earlier)
        return earlier, new

    def _show(self, detections: Detections | None, pixels: Pixels) -> Entry:
        folder, name, inputs, before = self.folder, self.photo.name, self.inputs(), self.shown()
        stored = self.stored(detections)
        if not folder.has_result(self.photo.key):
            write_stored(folder.keyed(self.photo.key, DETECTIONS), stored.detections)
        # If the run is killed while it draws, no picture may pass for the one that it replaced.
        folder.keyed(self.photo.key, SHOWN).unlink(missing_ok=True)
        pictures = Pictures(folder, stored, self.presentation.units, pixels).update(before.pictures)
        if self.lacks_keypoints():
            with suppress(PhotoError):  # it cannot be joined until its file is at hand
                write_file(folder.keyed(self.photo.key, KEYPOINTS), pixels.keypoints().to_bytes())
        text = stored.plain.model_dump_json(exclude={"review"}).encode()
        if (result := digest(text)) != before.result or not folder.named(name, RESULT).exists():
            write_file(folder.named(name, RESULT), text)
        usable = [kind for kind, each in pictures.items() if each not in (STALE, IN_USE) or kind != CLOSE_UPS]
        remarks = stored.remarks() + _picture_remarks(name, pictures)
        entry = Entry.of(name, stored.reported, self.presentation.units, remarks, usable)
        found = stored.detections
        shown = ShownFiles(
            inputs=inputs,
            method=_method(found.version, found.model, found.settings),
            scale_source=stored.scale.source,
            side_files=self.side_files() if detections else before.side_files,
            result=result,
            pictures=pictures,
            entry=entry,
        )
        write_stored(folder.keyed(self.photo.key, SHOWN), shown)
        return entry


def _or_earlier(new: PhotoScale, earlier: PhotoScale, source: ScaleSource | None) -> PhotoScale:
    """A source that does not apply to the photo gives it no other scale, and nor does a table that leaves it out."""
    if earlier.scale and isinstance(source, Georeferenced):
        return earlier
    if new.scale or not earlier.scale or isinstance(source, NoScale):
        return new
    return earlier.model_copy(update={"source": new.source, "reason": new.reason})


def _picture_remarks(name: str, stamps: dict[str, str]) -> list[str]:
    if in_use := [f"photos/{name}{kind}" for kind, each in stamps.items() if each == IN_USE]:
        return [f"{', '.join(in_use)} is out of date, since another program has it open; close it and export again"]
    if STALE in stamps.values():
        return ["its file is not at hand, so its pictures are out of date"]
    if any(each.endswith(ROUGH) for each in stamps.values()):
        return ["its file is not at hand, so its pictures are drawn from a small copy"]
    return []


def _one_line(error: BaseException) -> str:
    known = isinstance(error, CrackgaugeError)
    text = str(error) if known else getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
    return as_text(" ".join(text.split()))
