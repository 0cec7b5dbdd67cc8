"""What a survey writes. Each output is a module with `write(contents, path)`, which returns its remarks."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from crackgauge.errors import UsageError

if TYPE_CHECKING:
    from crackgauge.summary.entries import Contents

ALWAYS = {
    "csv": ["photos.csv", "cracks.csv", "segments.csv", "quantities.csv", "surface_cracks.csv"],
    "html": ["report.html"],
}
FORMATS = {
    "pdf": "report.pdf",
    "xlsx": "cracks.xlsx",
    "dxf": "cracks.dxf",
    "geojson": "cracks.geojson",
    "coco": "coco",
    "labelme": "labelme",
    "training-set": "training-set",
}
"""Those that are asked for, each with its file or folder in the survey."""
FOLDERS = "coco", "labelme", "training-set"
"""People go on working in these, so they are written only when they are named."""
OUTPUTS = ALWAYS | {name: [file] for name, file in FORMATS.items()}
_MODULES = {"csv": "export.tables", "html": "report.page", "pdf": "report.pdf"}


def parse_formats(lists: Iterable[str]) -> list[str]:
    """Each text holds names between commas. The tables and the page are always written, so naming them is no fault."""
    names = dict.fromkeys(name for text in lists for name in text.lower().replace(",", " ").split())
    if unknown := [name for name in names if name not in OUTPUTS]:
        raise UsageError(f"there is no format {unknown[0]!r}; choose from: {', '.join(FORMATS)}")
    return [name for name in names if name in FORMATS]


def write_output(name: str, contents: "Contents", folder: Path) -> list[str]:
    module = import_module(f"crackgauge.{_MODULES.get(name) or 'export.' + name.replace('-', '_')}")
    return module.write(contents, folder / OUTPUTS[name][0])
