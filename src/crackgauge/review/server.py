"""Serving the app on this machine alone."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn

from crackgauge.errors import UsageError
from crackgauge.review.app import create_app

LOOPBACK = "127.0.0.1"


def serve(folder: Path, port: int, on_listening: Callable[[str], None]) -> None:
    """Until interrupted. With port 0 the system picks a free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(f"port {port} is not free; choose another, or leave --port out") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token, port = secrets.token_hex(16), listener.getsockname()[1]
        app = create_app(folder, token, port)
        on_listening(f"http://{LOOPBACK}:{port}/?token={token}")
        config = uvicorn.Config(app, log_level="error", ws="none", lifespan="on", proxy_headers=False)
        uvicorn.Server(config).run([listener])
