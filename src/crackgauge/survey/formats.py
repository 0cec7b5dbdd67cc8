"""The exports that can be asked for. Each is a module with `write(contents, path)`, which returns its remarks."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from crackgauge.errors import UsageError

if TYPE_CHECKING:
    from crackgauge.summary.entries import Contents

FORMATS = {
    "pdf": "report.pdf",
    "xlsx": "cracks.xlsx",
    "dxf": "cracks.dxf",
    "geojson": "cracks.geojson",
    "coco": "coco",
    "labelme": "labelme",
    "training-set": "training-set",
}
"""Each with its file or folder in the survey."""
OWN_FOLDER = "made-by-crackgauge.txt"
"""Marks an exported folder, which may be replaced and is never searched for photos."""


def parse_formats(lists: Iterable[str]) -> list[str]:
    """Each text holds names between commas. The tables and the page are always written, so naming them is no fault."""
    names = dict.fromkeys(name for text in lists for name in text.lower().replace(",", " ").split())
    if unknown := [name for name in names if name not in (*FORMATS, "csv", "html")]:
        raise UsageError(f"there is no format {unknown[0]!r}; choose from: {', '.join(FORMATS)}")
    return [name for name in names if name in FORMATS]


def write_format(name: str, contents: "Contents") -> list[str]:
    module = import_module(f"crackgauge.export.{name.replace('-', '_')}")
    return module.write(contents, contents.folder / FORMATS[name])
