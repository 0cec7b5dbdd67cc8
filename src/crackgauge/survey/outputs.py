"""The tables, reports and exports of a survey. A file is replaced only if the record lists it, with that content."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from crackgauge.errors import DamagedFileError, UsageError
from crackgauge.storage.files import scratch_in, sha256_of, stamp, unused_name, write_file
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.survey.formats import ALWAYS, FOLDERS, OUTPUTS
from crackgauge.survey.record import Name

OUT_OF_DATE = "OUT OF DATE - crackgauge.txt"
_ALL_STALE = "The survey has changed since its tables, reports and exports were written."
_RENEW = "To renew {}, run `crackgauge export` on the survey's folder{}."


class Written(BaseModel):
    state: str = ""
    """Of the survey, as these files show it."""
    files: dict[Name, list[str]] = {}
    """Each with its SHA-256; while it is being replaced, with the old and the new one."""


class OwnFiles(BaseModel):
    format: Literal[2] = 2
    outputs: dict[str, Written] = {}


class Outputs:
    def __init__(self, root: Path) -> None:
        self.root, self.own = root, OwnFiles()
        with suppress(DamagedFileError):  # then nothing counts as ours, which loses nothing
            self.own = read_stored(root / "record" / "files.json", OwnFiles) or self.own

    def save(self) -> None:
        write_stored(self.root / "record" / "files.json", self.own, durable=True)

    def _written(self, output: str) -> Written:
        return self.own.outputs.get(output) or Written()

    def require_room(self, outputs: Iterable[str]) -> None:
        for output in outputs:
            for name in OUTPUTS[output]:
                listed = self._written(output).files if output in FOLDERS else name in self._written(output).files
                path = self.root / name
                if os.path.lexists(path) and not listed and not (path.is_dir() and not any(path.iterdir())):
                    raise UsageError(f"{path} was not written by this survey; move it away, or choose another folder")

    def stale(self, state: str) -> list[str]:
        """The exports that are in the folder, and show another state of the survey."""
        return [
            output
            for output, written in self.own.outputs.items()
            if output in OUTPUTS
            and written.state != state
            and any((self.root / name).exists() for name in written.files)
        ]

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder in which outputs are made, before they take the place of the old ones."""
        scratch = scratch_in(self.root)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def install(self, output: str, staged: Path, state: str) -> list[str]:
        """Returns remarks. A file that someone has changed is their work, and is kept under another name."""
        made = (path for name in OUTPUTS[output] for path in (staged / name, *(staged / name).rglob("*")))
        new = {path.relative_to(staged).as_posix(): sha256_of(path) or "" for path in made if path.is_file()}
        old, remarks = self._written(output).files, []
        theirs = [
            self.root / name
            for name in {**old, **new}
            if os.path.lexists(self.root / name) and sha256_of(self.root / name) not in old.get(name, [])
        ]
        if theirs and output in FOLDERS:
            raise UsageError(f"{theirs[0]} was changed after it was exported; move it away to keep that work")
        for path in theirs:
            remarks.append(f"the changed {path.name} is kept as {path.rename(unused_name(path, 'edited')).name}")
        both = {name: [*old.get(name, []), *filter(None, [new.get(name)])] for name in {**old, **new}}
        self.own.outputs[output] = Written(files=both)
        self.save()
        for name in old.keys() - new.keys():
            (self.root / name).unlink(missing_ok=True)
        for name in new:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(self.root / name)
        self.own.outputs[output] = Written(state=state, files={name: [sha256] for name, sha256 in new.items()})
        self.save()
        return remarks

    def mark_all(self) -> object:
        """Before the record changes. Returns the mark's stamp, which a later change alters."""
        if self.own.outputs:
            write_file(self.root / OUT_OF_DATE, f"{_ALL_STALE}\n{_RENEW.format('them', '')}\n".encode())
        return stamp(self.root / OUT_OF_DATE)

    def mark_only(self, stale: Mapping[str, str], marked: object) -> None:
        """After an update. `stale` gives the reason for each output that it left as it was."""
        notes = {self._home(output): "" for output in FOLDERS if output in self.own.outputs}
        notes[self.root] = ""
        for output, reason in stale.items():
            folder, names = self._home(output), ", ".join(OUTPUTS[output])
            option = "" if output in ALWAYS else f" with `--to {output}`"
            notes[folder] += f"Out of date: {names}. {reason} {_RENEW.format('it', option)}\n"
        if stamp(self.root / OUT_OF_DATE) != marked:  # someone has corrected a photo meanwhile
            del notes[self.root]
        for folder, text in notes.items():
            write_file(folder / OUT_OF_DATE, text.encode()) if text else (folder / OUT_OF_DATE).unlink(missing_ok=True)

    def _home(self, output: str) -> Path:
        return self.root / OUTPUTS[output][0] if output in FOLDERS else self.root
