"""All the work on one photo, as a value that a process or a cluster's worker can be sent."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crackgauge.detect.cin_kmeans.classifier import ClassifierDetector
from crackgauge.detect.detector import Detector, DetectorChoice
from crackgauge.errors import CrackgaugeError, DamagedFileError, PhotoError
from crackgauge.gauge import Gauge
from crackgauge.photo.picture import open_photo
from crackgauge.photo.tiling import Window
from crackgauge.pipeline import inspect_photo, settings_of
from crackgauge.results import Inspection
from crackgauge.scale.sources import ScaleSource
from crackgauge.sizes.grade import graded
from crackgauge.storage.files import as_text, sha256_of
from crackgauge.summary.entries import Entry, Presentation
from crackgauge.survey.folder import MARKING, SurveyFolder
from crackgauge.survey.pictures import are_current, draw_pictures, recall
from crackgauge.version import __version__


@dataclass(frozen=True)
class Order:
    """How a photo is to be inspected."""

    finder: DetectorChoice | Path
    """A detector, or the photo's mask."""
    source: ScaleSource | None
    gauge: Gauge
    marking: bool


@dataclass(frozen=True)
class Job:
    folder: SurveyFolder
    name: str
    path: Path | None
    presentation: Presentation
    order: Order | None = None
    """Without one, the stored result is only corrected, graded and drawn."""

    def run(self) -> Entry:
        try:
            return self._inspect(self.order) if self.order else self._present(self.folder.detections(self.name))
        except Exception as error:  # whatever one photo does, the others are finished
            if self.order and not isinstance(error, OSError):  # a full disk says nothing against an earlier result
                with suppress(OSError):
                    self.folder.set_aside(self.name)
            return self.failed(error)

    def failed(self, error: BaseException) -> Entry:
        known = isinstance(error, CrackgaugeError | OSError)
        message = " ".join((str(error) if known else f"{type(error).__name__}: {error}").split())
        return Entry(self.name, None, as_text(message))

    def _inspect(self, order: Order) -> Entry:
        assert self.path
        finder = order.finder.load() if isinstance(order.finder, DetectorChoice) else order.finder
        if earlier := self._still_valid(order, finder):
            return self._present(earlier)
        with open_photo(self.path) as photo:
            detections = graded(inspect_photo(photo, finder, order.source, order.gauge), self.presentation.standard)
            result, remark = self.folder.finished(self.name, detections, self.presentation.standard)
            marked: list[Window] | None = [] if order.marking else None
            if order.marking and isinstance(finder, ClassifierDetector):
                marked = finder.cracked_tiles(photo.overview)
            draw_pictures(self.folder, self.name, result, photo, self.presentation.units, marked)
        self.folder.write_detections(self.name, detections)  # last: it says that the photo is finished
        return Entry.of(self.name, result, [remark])

    def _still_valid(self, order: Order, finder: Detector | Path) -> Inspection | None:
        with suppress(DamagedFileError):
            if (earlier := self.folder.detections(self.name)) and self.path:
                model = None if isinstance(finder, Path) else finder.info
                wanted = __version__, model, settings_of(finder, order.source, order.gauge), order.marking
                had = earlier.version, earlier.model, earlier.settings, self.folder.file(self.name, MARKING).exists()
                return earlier if had == wanted and earlier.photo.sha256 == sha256_of(self.path) else None
        return None

    def _present(self, stored: Inspection | None) -> Entry:
        if stored is None:
            raise PhotoError("it has no result yet; inspect it again")
        standard, units = self.presentation.standard, self.presentation.units
        detections = graded(stored, standard)
        if any(new.grade != old.grade for new, old in zip(detections.cracks, stored.cracks, strict=True)):
            self.folder.write_detections(self.name, detections)
        result, remark = self.folder.finished(self.name, detections, standard)
        if not are_current(self.folder, self.name, result, units):
            try:
                self._redraw(result)
            except PhotoError as error:
                return Entry.of(self.name, result, [remark, f"it has no pictures: {error}"], pictured=False)
        return Entry.of(self.name, result, [remark])

    def _redraw(self, result: Inspection) -> None:
        if self.path is None:
            raise PhotoError("its file is gone")
        with open_photo(self.path) as photo:
            recall(self.folder, self.name, result, photo)
            marked: list[Window] | None = [] if self.folder.file(self.name, MARKING).exists() else None
            draw_pictures(self.folder, self.name, result, photo, self.presentation.units, marked)
