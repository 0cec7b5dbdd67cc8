"""`crackgauge demo`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from crackgauge.cli.compare import compare
from crackgauge.cli.console import one_line_errors, out, printable
from crackgauge.cli.inspect import inspect
from crackgauge.errors import UsageError
from crackgauge.storage.files import write_file

_DATES = "2025-04-01,2026-04-01"


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")] = Path(
        "crackgauge-demo"
    ),
) -> None:
    """Render a cracked wall and inspect it; then compare it with the same wall a year later."""
    from crackgauge.datasets.demo_wall import MM_PER_PX, OPENING_MM, render_second_visit, render_wall
    from crackgauge.render.overlay import encode_jpeg

    photo, later, changes = output / "rendered-wall.jpg", output / "a-year-later.jpg", output / "changes"
    with one_line_errors():
        if (output / "report.html").exists() and not photo.exists():
            raise UsageError(f"{output} holds a survey; choose another folder for the demo")
        write_file(photo, encode_jpeg(render_wall()[0]))
        write_file(later, encode_jpeg(render_second_visit()))
    out.print(printable(f"crackgauge inspect {photo} --mm-per-px {MM_PER_PX} -o {output}"), style="bold")
    inspect([photo], output, mm_per_px=MM_PER_PX)
    out.print(f"\nA year later, the wide crack is drawn {OPENING_MM} mm wider, and there is a new one.")
    out.print(printable(f"crackgauge compare {output} {later} --dates {_DATES} -o {changes}"), style="bold")
    compare([output, later], changes, dates=_DATES)
