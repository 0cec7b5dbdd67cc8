"""`crackgauge review`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crackgauge.cli.console import one_line_errors, out, printable
from crackgauge.errors import needing


def review(
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="A survey folder, new or not; or a folder of photos.")
    ] = Path("crackgauge-survey"),
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", show_default="beside them", help="The survey, for a folder of photos."),
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", show_default="the same each time", help="To listen on.")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Inspect, set the scale and correct the cracks in a browser."""
    import threading
    import webbrowser

    def announce(address: str) -> None:
        out.print(f"Open {address}\nEvery step is saved at once, in {printable(survey)}. Ctrl+C ends the app.")
        if not no_browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def say_goodbye() -> None:
        out.print("Bringing the tables and reports up to date. Ctrl+C leaves that for the next time.")

    with one_line_errors(), needing("review"), suppress(KeyboardInterrupt):
        from crackgauge.review.server import serve
        from crackgauge.review.starting import survey_and_photos

        survey, photos = survey_and_photos(folder, output)
        serve(survey, photos, port, announce, say_goodbye)
