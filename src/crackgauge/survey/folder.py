"""The survey folder. A photo's JSON file is the record: it is written last, and all else follows from it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from crackgauge.errors import UsageError
from crackgauge.export.entries import Entry
from crackgauge.export.mask import draw_mask, encode_png
from crackgauge.export.overlay import draw_overlay, encode_jpeg
from crackgauge.export.report import write_report
from crackgauge.export.tables import write_tables
from crackgauge.export.units import Units
from crackgauge.files import write_file
from crackgauge.results import Inspection
from crackgauge.survey.find import OWN_PICTURES


class SurveyFolder:
    def __init__(self, root: Path, units: Units = "mm") -> None:
        self.root, self.units, self.photos = root, units, root / "photos"

    def _file(self, name: str, ending: str) -> Path:
        return self.photos / f"{name}{ending}"

    def results(self) -> Iterator[tuple[str, Inspection | None]]:
        """The results that the folder holds, by name; None for one that is damaged."""
        for path in sorted(self.photos.rglob("*.json")):
            if path.is_dir() or path.name.startswith("._"):
                continue
            try:
                result = Inspection.model_validate_json(path.read_bytes())
            except ValidationError as error:
                if any(fault["loc"] == ("format",) for fault in error.errors()):
                    raise UsageError(f"{path} was written by a newer crackgauge; choose another folder") from error
                result = None
            yield path.relative_to(self.photos).as_posix().removesuffix(".json"), result

    def write_photo(self, name: str, result: Inspection, pixels: np.ndarray, marking: np.ndarray | None = None) -> None:
        mask, overlay = encode_png(draw_mask(result)), encode_jpeg(draw_overlay(pixels, result, self.units))
        write_file(self._file(name, ".mask.png"), mask)
        write_file(self._file(name, ".overlay.jpg"), overlay)
        if marking is None:
            self._file(name, ".marking.jpg").unlink(missing_ok=True)  # its numbers would be those of an earlier run
        else:
            write_file(self._file(name, ".marking.jpg"), encode_jpeg(marking))
        write_file(self._file(name, ".json"), result.model_dump_json().encode())

    def set_aside(self, name: str) -> None:
        """Take an earlier result out of the record, without destroying it."""
        for ending in (*OWN_PICTURES, ".json"):
            if (path := self._file(name, ending)).exists():
                path.replace(self._file(name, f"{ending}.old"))

    def write_summaries(self, entries: Sequence[Entry]) -> None:
        write_tables(entries, self.root)
        write_report(entries, self.root, self.units)
