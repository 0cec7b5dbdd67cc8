"""report.html: one page that opens offline, beside the survey's overlays."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from crackgauge.export.entries import Entry, inspected, widest_first
from crackgauge.export.units import Display, Units
from crackgauge.files import write_file
from crackgauge.version import __version__

LISTED_CRACKS = 20


def write_report(entries: Sequence[Entry], folder: Path, units: Units) -> None:
    loader = jinja2.PackageLoader("crackgauge.export", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    photos = list(inspected(entries))
    page = environment.get_template("report.html.jinja").render(
        photos=photos,
        failed=[entry for entry in entries if not entry.result],
        unscaled=[entry for _, entry, result in photos if not result.scale],
        cracks=widest_first(entries),
        display={unit: Display.of(unit, units) for unit in ("mm", "px")},
        listed=LISTED_CRACKS,
        version=__version__,
    )
    write_file(folder / "report.html", page.encode(errors="replace"))
