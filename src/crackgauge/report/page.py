"""report.html: one file, with its pictures in it, that can be mailed and printed."""

import base64
from collections.abc import Mapping
from pathlib import Path

import jinja2

from crackgauge.report.content import report
from crackgauge.summary.entries import Contents

_HERE = Path(__file__).parent


def write(contents: Contents, path: Path) -> list[str]:
    write_page(_HERE / "report.html.jinja", report(contents), path)
    return []


def write_page(template: Path, content: Mapping[str, object], path: Path) -> None:
    """The template may extend base.html.jinja, and import parts.html.jinja."""
    loader = jinja2.FileSystemLoader([template.parent, _HERE])
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    with path.open("wb") as file:
        environment.get_template(template.name).stream(content).dump(file, "utf-8", errors="replace")
