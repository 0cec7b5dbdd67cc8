"""Serving the page and its files."""

import mimetypes
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles

from crackgauge.storage.files import digest, stamp

STATIC = Path(__file__).parent / "static"


class _KeptFiles(StaticFiles):
    """Asking again for each of the page's many modules would take most of the time in which it loads."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = "private, max-age=2592000, immutable"
        return response


def add_page(app: FastAPI, token: str) -> None:
    # Windows takes these from its registry, where other programs change them. A browser then refuses the files.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    folder = f"static-{digest(list(map(stamp, sorted(STATIC.rglob('*')))))}"  # another one after an upgrade
    page = (STATIC / "index.html").read_text("utf-8").replace("TOKEN", token).replace("STATIC", folder)
    app.get("/")(lambda: HTMLResponse(page))
    app.mount(f"/{token}/{folder}", _KeptFiles(directory=STATIC))
