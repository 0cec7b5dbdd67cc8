"""The command line: each command parses, calls the library and prints. The library is imported only when needed."""

import glob
import io
import os
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from crackgauge.cli import compare, demo, evaluate, export, features, inspect, remove, review, target, train
from crackgauge.garbage import collect_garbage_seldom
from crackgauge.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in (inspect, compare, review, export, remove, demo, target, evaluate, train, features):
    app.command()(getattr(module, module.__name__.rpartition(".")[2]))


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"crackgauge {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Photos of concrete and pavement in, measured cracks out."""


def expanded(arguments: Iterable[str]) -> list[str]:
    """What a shell would do on other systems. The name of a file, such as pier[1].jpg, is never taken for a pattern."""
    words = []
    for word in arguments:
        if not os.path.lexists(word):
            word = os.path.expandvars(os.path.expanduser(word))  # noqa: PTH111
        words += [word] if os.path.lexists(word) else sorted(glob.glob(word, recursive=True)) or [word]  # noqa: PTH207
    return words


def main() -> None:
    collect_garbage_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected output may not know a file name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = expanded(sys.argv[1:]) if os.name == "nt" else None
    app(arguments, prog_name="crackgauge", windows_expand_args=False)
