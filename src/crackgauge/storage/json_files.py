"""The one reader of the JSON files that crackgauge stores, each of which states its format."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from crackgauge.errors import DamagedFileError, UsageError

Model = TypeVar("Model", bound=BaseModel)
_THIS_FORMAT = b'{"format":1,'


def read_stored(path: Path, kind: type[Model]) -> Model | None:
    """None where there is no such file."""
    try:
        return kind.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        if any(fault["loc"] == ("format",) for fault in error.errors()):
            raise UsageError(f"{path} was written by a newer crackgauge; upgrade to open it") from error
        raise DamagedFileError(f"{path} is damaged") from error


def require_known_format(path: Path, kind: type[BaseModel]) -> None:
    """Quick, since the first bytes of our own files tell."""
    with path.open("rb") as file:
        if file.read(len(_THIS_FORMAT)) == _THIS_FORMAT:
            return
    with suppress(DamagedFileError):
        read_stored(path, kind)
