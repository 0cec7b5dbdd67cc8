"""The command line: each command parses, calls the library and prints. The library is imported only when needed."""

import io
import sys
from typing import Annotated

import typer

from crackgauge.cli import compare, demo, evaluate, export, features, inspect, remove, review, target, train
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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected output may not know a file name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="crackgauge")
