"""The errors that crackgauge raises on purpose. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

_LISTED = 3


class CrackgaugeError(Exception):
    """The base of all errors below."""


class UsageError(CrackgaugeError, ValueError):
    """A wrong call: nothing was done."""


class PhotoError(CrackgaugeError):
    """One photo, or its mask, cannot be used; other photos are not affected."""


class ModelError(UsageError):
    """A model file is missing, damaged or not a crackgauge model."""


class DatasetError(UsageError):
    """A folder of labelled images cannot be read as it stands."""


class ScaleUnavailableError(CrackgaugeError):
    """A source of scale does not apply to this photo, which is then measured in pixels."""


class DamagedFileError(CrackgaugeError):
    """A file that crackgauge stored is cut short, or was edited into something else."""


class FileInUseError(CrackgaugeError, PermissionError):
    """A file cannot be replaced, moved or deleted. Windows refuses that while any program has it open."""

    @classmethod
    def of(cls, *paths: Path) -> Self:
        if len(paths) == 1:
            return cls(f"{paths[0]} is open in another program, or write-protected; close it and try again")
        listed = ", ".join(map(str, paths[:_LISTED])) + f" and {len(paths) - _LISTED} more" * (len(paths) > _LISTED)
        return cls(f"{listed} are open in other programs, or write-protected; close them and try again")


class ClusterLostError(CrackgaugeError):
    """The Dask scheduler, or its last worker, went away during a run. The photos that were done are kept."""


class NewerFormatError(UsageError):
    """A file was written by a later crackgauge."""


class StaleError(UsageError):
    """A correction was made on an older state of its photo."""

    def __init__(self) -> None:
        super().__init__("this photo was changed elsewhere, so your last step was not saved; it is shown anew")


class SurveyBusyError(UsageError):
    """Another run is writing to the survey folder."""


@contextmanager
def needing(extra: str, kind: type[CrackgaugeError] = UsageError) -> Iterator[None]:
    """Around imports from an extra: a missing one gives the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise kind(f'this needs {error.name}; run: pip install "crackgauge[{extra}]"') from error
