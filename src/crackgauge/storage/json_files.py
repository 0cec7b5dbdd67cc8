"""The one reader and writer of the JSON files that crackgauge stores, each of which states its format."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from crackgauge.errors import DamagedFileError, NewerFormatError
from crackgauge.storage.files import write_file

FORMAT = 2
Model = TypeVar("Model", bound=BaseModel)


def read_stored(path: Path, kind: type[Model]) -> Model | None:
    """None where there is no such file."""
    try:
        return kind.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValidationError as error:
        stated = [fault["input"] for fault in error.errors() if fault["loc"] == ("format",)]
        if stated and isinstance(stated[0], int) and stated[0] > FORMAT:
            raise NewerFormatError(f"{path.name} was written by a newer crackgauge; upgrade to open it") from error
        raise DamagedFileError(f"{path.parent.name}/{path.name} is damaged") from error


def write_stored(path: Path, content: BaseModel, durable: bool = False) -> None:
    write_file(path, content.model_dump_json().encode(), durable)
