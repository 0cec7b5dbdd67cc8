"""report.pdf: the page's content on paper. Users' text reaches Typst as data, never as source."""

import json
import shutil
import tempfile
from pathlib import Path

import typst

from crackgauge.report.content import report
from crackgauge.storage.files import write_file
from crackgauge.summary.entries import Contents

_TEMPLATE = Path(__file__).with_name("report.typ")


def write(contents: Contents, path: Path) -> list[str]:
    content, paper = report(contents), "us-letter" if contents.presentation.units == "in" else "a4"
    content["photos"] = list(content["photos"])
    pictures = [photo["preview"] for photo in content["photos"]]
    pictures += [photo["close_ups"] for photo in content["photos"] if photo["spots"]]
    files = {picture: f"{number}.jpg" for number, picture in enumerate(pictures) if picture}
    # Copies under plain names: Typst's paths cannot hold every file name.
    with tempfile.TemporaryDirectory() as scratch:
        for picture, file in files.items():
            shutil.copyfile(contents.folder / picture, Path(scratch, file))
        Path(scratch, "report.json").write_text(json.dumps(content | {"paper": paper, "files": files}), "ascii")
        write_file(path, typst.compile(shutil.copyfile(_TEMPLATE, Path(scratch, "report.typ"))))
    return []
