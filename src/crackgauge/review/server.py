"""Serving the app on this machine alone."""

import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from crackgauge.errors import SurveyBusyError, UsageError
from crackgauge.review import uploads
from crackgauge.review.address import address_of
from crackgauge.review.app import create_app
from crackgauge.review.starting import unfinished
from crackgauge.review.updater import update
from crackgauge.review.workspace import Workspace
from crackgauge.survey.find import FoundPhoto

LOOPBACK = "127.0.0.1"


def serve(
    folder: Path,
    photos: list[FoundPhoto],
    port: int,
    on_listening: Callable[[str], None],
    on_ending: Callable[[], None],
) -> None:
    """Until interrupted. Those of the `photos` that are new to the survey are inspected meanwhile."""
    usual_port, token = address_of(folder)
    with _listening(port, usual_port) as listener:
        port, workspace = listener.getsockname()[1], Workspace(folder)
        try:
            found = [*uploads.dropped(workspace.survey.folder.root), *photos]
            workspace.updater.inspect_soon(unfinished(workspace.survey, found))
            app = create_app(workspace, token, port)
            config = uvicorn.Config(
                app, log_level="error", ws="none", lifespan="off", proxy_headers=False, timeout_graceful_shutdown=2
            )
            on_listening(f"http://{LOOPBACK}:{port}/?token={token}")
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            files_lag = workspace.close()
    if files_lag:
        on_ending()
        with suppress(SurveyBusyError):  # that run renews them
            update(folder)


def _listening(port: int, usual_port: int) -> socket.socket:
    """With `port` 0, on the usual one or else on any."""
    for choice in [port] if port else [usual_port, 0]:
        with suppress(OSError):
            listener = socket.create_server((LOOPBACK, choice))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise UsageError(f"port {port} is not free; choose another, or leave --port out")
