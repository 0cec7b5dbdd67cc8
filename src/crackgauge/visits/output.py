"""The folder of a comparison: its tables and reports."""

from collections.abc import Callable
from pathlib import Path

from crackgauge.errors import CrackgaugeError, UsageError
from crackgauge.export.tables import write_csv
from crackgauge.report.page import write_page
from crackgauge.report.pdf import write_pdf
from crackgauge.survey.folder import RECORD, SurveyFolder
from crackgauge.survey.outputs import Outputs
from crackgauge.visits.comparison import TABLES, Comparison, columns_of
from crackgauge.visits.report import report

FILES = {"csv": [f"{name}.csv" for name in TABLES], "html": ["report.html"], "pdf": ["report.pdf"]}
_OUTPUTS = {files[0]: files for files in FILES.values()}  # under other names than a survey's, which must not claim them
_HERE = Path(__file__).parent


def require_room(folder: Path) -> None:
    """Before any work is done."""
    if folder.is_file():
        raise UsageError(f"{folder} is not a folder")
    if (folder / RECORD).exists():
        raise UsageError(f"{folder} holds a survey; choose another folder for the comparison")
    try:
        Outputs(folder, _OUTPUTS).require_room(_OUTPUTS)
    except UsageError as error:
        raise UsageError(str(error).replace("this survey", "a comparison")) from error


def write_comparison(comparison: Comparison, folder: Path) -> None:
    """A file that someone has changed is kept. Remarks go into the comparison's `notes` and `unwritten`."""
    content, units = report(comparison), comparison.presentation.units
    writers: dict[str, Callable[[Path], None]] = {
        "csv": lambda path: _write_tables(comparison, path.parent),
        "html": lambda path: write_page(_HERE / "comparison.html.jinja", content, path),
        "pdf": lambda path: write_pdf(_HERE / "comparison.typ", content, path, units),
    }
    with SurveyFolder(folder).locked(), (outputs := Outputs(folder, _OUTPUTS)).staging() as staged:
        for kind, write in writers.items():
            try:
                write(staged / (name := FILES[kind][0]))
                comparison.notes.extend(outputs.install(name, staged, ""))
            except (CrackgaugeError, OSError, RuntimeError) as error:
                comparison.unwritten[kind] = str(error)


def _write_tables(comparison: Comparison, folder: Path) -> None:
    needless = {"crossings": comparison.ruler is None, "not_covered": comparison.is_series}
    for name in TABLES:
        if not needless.get(name):
            rows = ([_plain(value) for value in row.values()] for row in comparison.table(name))
            write_csv(folder / f"{name}.csv", columns_of(name), rows)


def _plain(value: object) -> object:
    return " ".join(map(str, value)) if isinstance(value, list) else value
