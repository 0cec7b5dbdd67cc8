"""Inspecting many photos into a survey folder."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crackgauge.detect.classifier import ClassifierDetector
from crackgauge.detect.detector import Detector
from crackgauge.errors import PhotoError, UsageError
from crackgauge.export.entries import Entry
from crackgauge.export.marking import draw_marking
from crackgauge.photo.camera import Camera
from crackgauge.photo.read import open_picture, read_photo
from crackgauge.pipeline import GAUGES, inspect_photo
from crackgauge.results import Inspection
from crackgauge.scale.sources import PixelSize, ScaleSource
from crackgauge.survey.find import Found, MaskFolder
from crackgauge.survey.folder import SurveyFolder


@dataclass(frozen=True)
class Survey:
    photos: Sequence[Found]
    folder: SurveyFolder
    finder: Detector | MaskFolder
    scales: ScaleSource | Mapping[str, ScaleSource] | None = None
    """One source for all photos, or one for each name."""
    gauge: str = GAUGES[0]
    marking: bool = False
    """Whether each photo also gets a picture with its segments numbered."""

    def run(self, workers: int, on_photo: Callable[[Entry], None]) -> list[Entry]:
        """Inspect the photos and write the tables, which also hold the folder's other photos. Returns their entries.

        Detection uses all cores by itself; a second worker keeps them busy while the first reads and writes.
        A `UsageError` is raised before anything is written.
        """
        if isinstance(self.scales, PixelSize):
            _require_one_camera(self.photos)
        entries, superseded = self._earlier_results()
        self._require_writable()
        for name in superseded:
            self.folder.set_aside(name)
        with ThreadPoolExecutor(workers) as pool:
            try:
                for entry in pool.map(self._inspect, self.photos):
                    entries.append(entry)
                    on_photo(entry)
            finally:
                pool.shutdown(cancel_futures=True)
        entries.sort(key=lambda entry: entry.name)
        self.folder.write_summaries(entries)
        return entries

    def _inspect(self, found: Found) -> Entry:
        source = self.scales.get(found.name) if isinstance(self.scales, Mapping) else self.scales
        try:
            photo = read_photo(found.path)
            finder = self.finder.mask_of(found) if isinstance(self.finder, MaskFolder) else self.finder
            result = inspect_photo(photo, finder, source, self.gauge)
            if isinstance(self.scales, Mapping) and not source:
                result = result.model_copy(update={"unscaled_reason": "the scales table gives it no scale"})
            marking = None
            if self.marking:
                tiles = finder.cracked_tiles(photo.pixels) if isinstance(finder, ClassifierDetector) else []
                marking = draw_marking(photo.pixels, result, tiles)
            self.folder.write_photo(found.name, result, photo.pixels, marking)
        except Exception as error:  # whatever one photo does, the others are finished
            with suppress(OSError):
                self.folder.set_aside(found.name)
            message = str(error) if isinstance(error, PhotoError) else f"{type(error).__name__}: {error}"
            return Entry(found.name, None, " ".join(message.split()))
        return _entry(found.name, result)

    def _earlier_results(self) -> tuple[list[Entry], list[str]]:
        """Those that still stand beside this run's, and the names of those that this run makes anew under another."""
        by_name, paths = {photo.name: photo for photo in self.photos}, {photo.path.resolve() for photo in self.photos}
        standing, superseded = [], []
        for name, result in self.folder.results():
            if result is None:
                if name not in by_name:
                    standing.append(Entry(name, None, "its earlier result is damaged; inspect it again"))
                continue
            path = Path(result.photo.path or "").resolve()
            if name in by_name:
                new = by_name[name].path
                if path not in paths and path.is_file() and _sha256(new) != result.photo.sha256:
                    raise UsageError(
                        f"the result of {new} would replace that of {path};"
                        " choose another output folder, or give both folders in one call"
                    )
            elif path in paths:
                superseded.append(name)
            elif path.is_file() and _sha256(path) == result.photo.sha256:
                standing.append(_entry(name, result))
        return standing, superseded

    def _require_writable(self) -> None:
        try:
            self.folder.photos.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder.root).close()
        except OSError as error:
            raise UsageError(f"cannot write to {self.folder.root}: {error.strerror}") from error


def _entry(name: str, result: Inspection) -> Entry:
    return Entry(name, result.without_lines(), result.unscaled_reason or "")


def _sha256(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _require_one_camera(photos: Sequence[Found]) -> None:
    """One pixel size cannot be true of photos from different cameras or lenses."""
    seen: dict[str, tuple[object, str]] = {}
    for photo in photos if len(photos) > 1 else []:
        try:
            with open_picture(photo.path) as image:
                camera = Camera.of(image)
        except PhotoError:  # it fails later, by itself
            continue
        facts = {"cameras": camera.name, "focal lengths": camera.focal_mm, "35 mm focal lengths": camera.focal_35mm}
        for kind, value in facts.items():
            if value is not None and (first := seen.setdefault(kind, (value, photo.name)))[0] != value:
                raise UsageError(
                    f"one --mm-per-px cannot hold for different {kind} ({first[1]}: {first[0]};"
                    f" {photo.name}: {value}); give each photo its own with --scales"
                )
