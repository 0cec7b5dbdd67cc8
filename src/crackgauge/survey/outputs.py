"""The tables, reports and exports of a survey. A file is replaced only if the record lists it, with that content."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from crackgauge.errors import DamagedFileError, FileInUseError, UsageError
from crackgauge.storage.files import (
    move_file,
    remove_file,
    replace_file,
    scratch_in,
    sha256_of,
    stamp,
    unused_name,
    write_file,
)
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
    def __init__(self, root: Path, names: Mapping[str, Sequence[str]] = OUTPUTS) -> None:
        """`names` gives each output's files, or its folder."""
        self.root, self.names, self.own = root, names, OwnFiles()
        with suppress(DamagedFileError):  # then nothing counts as ours, which loses nothing
            self.own = read_stored(root / "record" / "files.json", OwnFiles) or self.own

    def _note(self, output: str, written: Written) -> None:
        self.own.outputs[output] = written
        self.save()

    def save(self) -> None:
        write_stored(self.root / "record" / "files.json", self.own, durable=True)

    def _written(self, output: str) -> Written:
        return self.own.outputs.get(output) or Written()

    def require_room(self, outputs: Iterable[str]) -> None:
        for output in outputs:
            for name in self.names[output]:
                listed = self._written(output).files if output in FOLDERS else name in self._written(output).files
                path = self.root / name
                if os.path.lexists(path) and not listed and not (path.is_dir() and not any(path.iterdir())):
                    raise UsageError(f"{path} was not written by this survey; move it away, or choose another folder")

    def stale(self, state: str) -> list[str]:
        """The exports that are in the folder, and show another state of the survey."""
        return [
            output
            for output, written in self.own.outputs.items()
            if output in self.names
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
        """Returns remarks. A file that someone has changed is their work, and is kept under another name.

        Files that are open in other programs stay as they are, and raise a `FileInUseError` once the rest is in place.
        """
        made = (path for name in self.names[output] for path in (staged / name, *(staged / name).rglob("*")))
        new = {path.relative_to(staged).as_posix(): sha256_of(path) or "" for path in made if path.is_file()}
        old, remarks, in_use = self._written(output).files, [], []
        present = {name: sha256_of(self.root / name) for name in old | new if os.path.lexists(self.root / name)}
        # Some programs do not even let a file be read while they have it open.
        unreadable = {name for name, sha256 in present.items() if sha256 is None and (self.root / name).is_file()}
        theirs = {name for name, sha256 in present.items() if sha256 not in old.get(name, [])} - unreadable
        if theirs and output in FOLDERS:
            raise UsageError(
                f"{self.root / min(theirs)} was changed after it was exported; move it away to keep that work"
            )
        both = {name: [*old.get(name, []), *filter(None, [new.get(name)])] for name in old | new}
        self._note(output, Written(files=both))
        for name in both:
            path = self.root / name
            try:
                if name in unreadable:
                    raise FileInUseError.of(path)
                if name in theirs:
                    move_file(path, kept := unused_name(path, "edited"))
                    remarks.append(f"the changed {path.name} is kept as {kept.name}")
                if name not in new:
                    remove_file(path)
                elif name in theirs or present.get(name) != new[name]:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    replace_file(path, staged / name)
            except FileInUseError:
                in_use.append(name)
        files = {name: [sha256] for name, sha256 in new.items()} | {name: old.get(name, []) for name in in_use}
        self._note(output, Written(state="" if in_use else state, files=files))
        if in_use:
            refusal = FileInUseError.of(*(self.root / name for name in in_use))
            raise FileInUseError("; ".join([str(refusal), *remarks]))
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
            folder, names = self._home(output), ", ".join(self.names[output])
            option = "" if output in ALWAYS else f" with `--to {output}`"
            notes[folder] += f"Out of date: {names}. {reason} {_RENEW.format('it', option)}\n"
        if stamp(self.root / OUT_OF_DATE) != marked:  # someone has corrected a photo meanwhile
            del notes[self.root]
        for folder, text in notes.items():
            write_file(folder / OUT_OF_DATE, text.encode()) if text else remove_file(folder / OUT_OF_DATE)

    def _home(self, output: str) -> Path:
        return self.root / self.names[output][0] if output in FOLDERS else self.root
