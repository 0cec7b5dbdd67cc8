import pytest
import typer
from helpers import run

from crackgauge.cli import app


@pytest.mark.parametrize("command", typer.main.get_command(app).commands)
def test_each_command_has_its_help(command):
    done = run(command, "--help")
    assert done.exit_code == 0 and command in done.stdout and command in run("--help").stdout
