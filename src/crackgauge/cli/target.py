"""`crackgauge target`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from crackgauge.cli.console import one_line_errors, out, printable
from crackgauge.storage.files import write_file


def target(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.pdf", help="The file to write.")],
    marker_mm: Annotated[float, Option(metavar="X", help="The side of the black square.")] = 100,
    letter: Annotated[bool, Option("--letter", help="US Letter paper in place of A4.")] = False,
) -> None:
    """Write a printable scale marker."""
    from crackgauge.scale.target import target_pdf

    with one_line_errors():
        write_file(output, target_pdf(marker_mm, "us-letter" if letter else "a4"))
    out.print(printable(f"Print {output} at actual size, check its ruler, then inspect with --marker-mm {marker_mm:g}"))
