"""File names as text, and writing so that a crash leaves the old file or the new one, never half of one."""

import hashlib
import itertools
import os
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crackgauge.errors import FileInUseError

SCRATCH = f".{'?' * 32}.part"
"""The pattern of the names from `scratch_in`, which a killed process leaves behind."""
_PAUSES_S = 0.01, 0.04, 0.15, 0.3  # outlast a virus scanner's look at a file, but do not wait for a person


def scratch_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.part"


def require_writable(folder: Path) -> None:
    """Raises `OSError`. Windows' `os.access` ignores permissions, and `tempfile` trusts it and tries for ever."""
    probe = scratch_in(folder)
    probe.touch()
    remove_file(probe)


def replace_file(path: Path, new: Path) -> None:
    _once_free(path, lambda: new.replace(path))


def move_file(path: Path, target: Path) -> None:
    _once_free(path, lambda: path.replace(target))


def remove_file(path: Path) -> None:
    _once_free(path, lambda: path.unlink(missing_ok=True))


def _once_free(path: Path, change: Callable[[], object]) -> None:
    for pause in _PAUSES_S:
        with suppress(PermissionError):
            change()
            return
        if path.exists() and not os.access(path, os.W_OK):  # no wait cures that
            break
        time.sleep(pause)
    try:
        change()
    except PermissionError as error:
        raise FileInUseError.of(path) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place if the block ends well."""
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_in(path.parent)
    try:
        yield scratch
        replace_file(path, scratch)
    except BaseException as error:
        scratch.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename == str(scratch):  # a name that means nothing to the user
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def write_file(path: Path, content: bytes, durable: bool = False) -> None:
    """A `durable` file is on the disk, and outlasts a power cut, before it replaces the old one."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def unused_name(path: Path, remark: str) -> Path:
    """Beside `path`: "report (remark).pdf", or with a number if that is taken."""
    stems = (f"{path.stem} ({remark}{f' {number}' * (number > 1)})" for number in itertools.count(1))
    return next(other for other in map(path.with_stem, stems) if not os.path.lexists(other))


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file is replaced."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def digest(*values: object) -> str:
    """Of values whose `repr` says all."""
    return hashlib.sha256(repr(values).encode(errors="replace")).hexdigest()[:16]


def sha256_of(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def as_text(path: str | os.PathLike[str]) -> str:
    """A file name may hold bytes that are no text, which JSON and tables cannot."""
    return re.sub(r"[\ud800-\udfff]", lambda odd: f"%{ord(odd[0]) & 0xFF:02X}", os.fspath(path))
