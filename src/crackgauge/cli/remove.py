"""`crackgauge remove`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from crackgauge.cli.console import one_line_errors, out, printable, progress_bar
from crackgauge.cli.summary import conclude


def remove(
    folder: Annotated[Path, Argument(metavar="DIR", help="A survey folder.")],
    photos: Annotated[list[str], Argument(metavar="PHOTO...", help="Names as in photos.csv.")],
) -> None:
    """Take photos out of a survey. Their files stay, and so do their corrections, in case they are added again."""
    from crackgauge.api.survey import Survey

    with one_line_errors(), progress_bar("Updating") as progress:
        outcome = Survey(folder, progress=progress).remove(*photos)
    out.print(printable(f"Removed: {', '.join(photos)}"))
    conclude(outcome)
