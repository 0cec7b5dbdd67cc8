"""The command line: each command parses, calls the library and prints. The library is imported only when needed."""

import typer

from crackgauge.cli import train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(train.train)
@app.command()
def x():pass

def main() -> None:
    app()
