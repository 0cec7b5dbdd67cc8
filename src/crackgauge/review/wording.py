"""Phrases that several of the app's messages share."""

from collections.abc import Sequence

_NAMED = 3


def photos_text(names: Sequence[str]) -> str:
    """A few by name, and many by their number."""
    if len(names) > _NAMED:
        return f"{len(names)} photos ({names[0]}, …)"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
