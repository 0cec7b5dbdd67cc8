"""Who may ask the app anything: the holder of the printed address, from the app's own page."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES, MAX_EDIT_BYTES = 4 * 10**9, 4 * 10**6
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'self'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
}


class Guard:
    """The page is at `/?token=T`, and all else below `/T/`. A cookie would be sent to every other local server too."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token, self.hosts = app, token.encode(), (f"127.0.0.1:{port}", f"localhost:{port}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("cache-control", "no-cache")
            await send(message)

        if scope["type"] == "http":
            refusal = self._refusal(Request(scope))
            answer = JSONResponse({"message": refusal[1]}, refusal[0]) if refusal else self.app
            await answer(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        if headers.get("host") not in self.hosts:
            return 403, "this app answers only as 127.0.0.1 or localhost"
        given = path.lstrip("/").partition("/")[0] or request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), self.token):
            return 403, "open the whole address that `crackgauge review` printed, with its token"
        if request.method in ("GET", "HEAD"):
            return None
        own = f"http://{headers['host']}"
        if headers.get("origin", own) != own or headers.get("sec-fetch-site", "same-origin") != "same-origin":
            return 403, "changes are taken from the app's own page alone"
        if "transfer-encoding" in headers:
            return 411, "a request must state its length"
        if request.method == "PUT" and int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
            return 413, f"larger than the limit of {MAX_UPLOAD_BYTES // 10**9} GB; start the app on its folder"
        if request.method != "PUT" and int(headers.get("content-length", 0)) > MAX_EDIT_BYTES:
            return 413, "this edit is too large"
        return None
