"""Comparing the survey with an earlier visit, while the app goes on."""

import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from crackgauge.api.compare import compare
from crackgauge.errors import DamagedFileError, UsageError
from crackgauge.review.apart import StoppedError, run_apart
from crackgauge.review.compared import Compared
from crackgauge.review.tiles import OpenPhotos
from crackgauge.storage.files import as_text, stamp
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.survey.folder import RECORD, SurveyFolder

OUTPUT = "comparison"
"""The folder in the survey that gets the tables and reports of `crackgauge compare`."""


class Comparer:
    def __init__(self, folder: SurveyFolder, stored: Path) -> None:
        self._folder, self._stored, self._photos = folder, stored, OpenPhotos(folder)
        self._progress = stored.with_suffix(".progress")
        self._thread, self._stop, self._trouble = threading.Thread(), threading.Event(), ""
        self._last: tuple[object, Compared | None] = None, None

    def start(self, typed: str) -> None:
        earlier = Path(typed.strip('"')).expanduser().resolve()  # Windows copies a path with quotes
        if not earlier.is_dir():
            raise UsageError(f"there is no folder {earlier}")
        if earlier == self._folder.root:
            raise UsageError("that is this survey; choose the folder of the earlier visit")
        self.stop()
        self._stop.clear()
        self._progress.parent.mkdir(parents=True, exist_ok=True)
        self._progress.write_text("Starting", "utf-8")
        self._trouble, self._thread = "", threading.Thread(target=self._run, args=[earlier], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self, earlier: Path) -> None:
        try:
            run_apart(partial(_compare, earlier, self._folder.root, self._stored, self._progress), self._stop.is_set)
        except StoppedError:
            pass
        except Exception as error:  # the page shows it, and the app goes on
            self._trouble = as_text(str(error))

    def status(self) -> dict[str, Any]:
        doing = (self._progress.read_text("utf-8") or "Comparing") if self._thread.is_alive() else None
        return {"doing": doing, "trouble": self._trouble, "stamp": f"{stamp(self._stored)}"}

    def result(self) -> Compared | None:
        if self._last[0] != (current := stamp(self._stored)):
            self._last = current, None
            with suppress(DamagedFileError):  # comparing again replaces it
                self._last = current, read_stored(self._stored, Compared)
        return self._last[1]

    def surveys_beside(self) -> list[str]:
        """From which the user will often choose."""
        root = self._folder.root
        return sorted(as_text(path.parent) for path in root.parent.glob(f"*/{RECORD}") if path.parent != root)

    def tile(self, pair: int, side: Literal["earlier", "later"], level: int, column: int, row: int) -> bytes:
        """The later photo is laid on the earlier one, so the tiles of both show the same place."""
        if not (result := self.result()) or pair >= len(result.pairs):
            raise UsageError("the comparison has no such pair of photos")
        photo = getattr(result.pairs[pair], side)
        pyramid = self._photos.get(photo.listed, lambda: photo.info)
        if side == "earlier":
            return pyramid.tile(level, column, row)
        return pyramid.warped_tile(np.array(result.pairs[pair].to_later), level, column, row)


def _compare(earlier: Path, survey: Path, stored: Path, progress: Path) -> None:
    def tell(doing: str, done: int, total: int) -> None:
        progress.write_text(f"{doing}: {done} of {total}", "utf-8")

    write_stored(stored, Compared.of(compare(earlier, survey, output=survey / OUTPUT, progress=tell), survey))
