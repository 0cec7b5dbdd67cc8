"""What all commands print with. Users' text is never read as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console

from crackgauge.errors import ClusterLostError, CrackgaugeError

UNFINISHED, WRONG_CALL = 1, 2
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
        raise typer.Exit(UNFINISHED if isinstance(error, ClusterLostError) else WRONG_CALL) from error


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields the function that is told how many are done, and of how many."""
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        task = progress.add_task(description, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)
