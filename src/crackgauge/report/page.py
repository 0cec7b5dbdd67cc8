"""report.html: one page that opens offline, beside the survey's pictures."""

import jinja2

from crackgauge.report.content import report
from crackgauge.storage.files import replacing
from crackgauge.summary.entries import Contents


def write_report(contents: Contents) -> None:
    loader = jinja2.PackageLoader("crackgauge.export", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    page = environment.get_template("report.html.jinja").stream(report(contents))
    with replacing(contents.folder / "report.html") as scratch, scratch.open("wb") as file:
        page.dump(file, "utf-8", errors="replace")
