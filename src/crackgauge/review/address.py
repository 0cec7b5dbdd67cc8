"""A survey has the same address at every start, so that an open tab or a bookmark outlasts the app."""

import hmac
import os
import secrets
from contextlib import suppress
from pathlib import Path

from typer import get_app_dir

_PORTS = range(20_000, 32_000)  # above the usual services, and below what systems give to outgoing connections


def address_of(survey: Path) -> tuple[int, str]:
    """A port and a token. They follow from a secret of the user's, so a survey that is passed on gives nothing away."""
    code = hmac.digest(_secret(), os.fsencode(os.path.normcase(survey.resolve())), "sha256")
    return _PORTS[int.from_bytes(code[16:]) % len(_PORTS)], code[:16].hex()


def _secret() -> bytes:
    """Where it cannot be kept, the app still starts, with a new address each time."""
    path, fresh = Path(get_app_dir("crackgauge")) / "review-secret", secrets.token_bytes(32)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        if kept := path.read_bytes():
            return kept
        path.write_bytes(fresh)
    return fresh
