"""report.pdf: the page's content on paper. Users' text reaches Typst as data, never as source."""

import itertools
import json
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import typst

from crackgauge.report.content import report
from crackgauge.sizes.display import Units
from crackgauge.storage.files import write_file
from crackgauge.summary.entries import Contents

_HERE = Path(__file__).parent


def write(contents: Contents, path: Path) -> list[str]:
    write_pdf(_HERE / "report.typ", report(contents), path, contents.presentation.units)
    return []


def write_pdf(template: Path, content: Mapping[str, object], path: Path, units: Units) -> None:
    """The template imports parts.typ, which has the content as `report`."""
    with tempfile.TemporaryDirectory() as scratch:
        names = (f"{number}.jpg" for number in itertools.count())

        def plain(value: object) -> object:
            if not isinstance(value, bytes):
                return vars(value)
            Path(scratch, name := next(names)).write_bytes(value)
            return name

        paper = {"paper": "us-letter" if units == "in" else "a4"}
        Path(scratch, "report.json").write_text(json.dumps({**content, **paper}, default=plain), "ascii")
        shutil.copyfile(_HERE / "parts.typ", Path(scratch, "parts.typ"))
        write_file(path, typst.compile(shutil.copyfile(template, Path(scratch, template.name))))
