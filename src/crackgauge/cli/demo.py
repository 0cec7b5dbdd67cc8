"""`crackgauge demo`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from crackgauge.cli.console import one_line_errors, out, printable
from crackgauge.cli.inspect import inspect
from crackgauge.errors import UsageError
from crackgauge.storage.files import write_file


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")] = Path(
        "crackgauge-demo"
    ),
) -> None:
    """Render a cracked wall and inspect it."""
    from crackgauge.datasets.demo_wall import MM_PER_PX, render_wall
    from crackgauge.render.overlay import encode_jpeg

    photo = output / "rendered-wall.jpg"
    with one_line_errors():
        if (output / "report.html").exists() and not photo.exists():
            raise UsageError(f"{output} holds a survey; choose another folder for the demo")
        write_file(photo, encode_jpeg(render_wall()[0]))
    out.print(printable(f"crackgauge inspect {photo} --mm-per-px {MM_PER_PX} -o {output}"), style="bold")
    inspect([photo], output, mm_per_px=MM_PER_PX)
