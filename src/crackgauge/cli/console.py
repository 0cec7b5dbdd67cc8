"""What all commands print with. Users' text is never read as markup."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer
from rich.console import Console

from crackgauge.errors import CrackgaugeError

WRONG_CALL = 2
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def printable(text: object) -> str:
    """A file name may hold control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in str(text))


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (CrackgaugeError, OSError) as error:
        err.print(f"Error: {printable(error)}", style="red")
        raise typer.Exit(WRONG_CALL) from error
