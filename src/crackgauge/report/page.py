"""report.html: one page that opens offline, beside the survey's pictures."""

from pathlib import Path

import jinja2

from crackgauge.report.content import report
from crackgauge.summary.entries import Contents


def write(contents: Contents, path: Path) -> list[str]:
    loader = jinja2.PackageLoader("crackgauge.report", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    page = environment.get_template("report.html.jinja").stream(report(contents))
    with path.open("wb") as file:
        page.dump(file, "utf-8", errors="replace")
    return []
