"""Writing an export, and handing it over as one file that is named after the project."""

import re
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from crackgauge.api.survey import Survey
from crackgauge.errors import UsageError
from crackgauge.review.comparer import OUTPUT
from crackgauge.review.questions import ask
from crackgauge.review.requests import Export
from crackgauge.review.workspace import Workspace
from crackgauge.summary.entries import Presentation
from crackgauge.survey.formats import OUTPUTS
from crackgauge.visits.output import FILES

_LONGEST_NAME = 80


def export(workspace: Workspace, request: Export) -> list[str]:
    """Returns its remarks."""
    rows = [row for row in workspace.cache.rows().values() if row["state"] == "ok"]
    unreviewed = sum(row["reviewed"] != "yes" for row in rows)
    if unreviewed and request.format != "training-set" and not workspace.updater.inspecting:
        question = f"Not reviewed yet: {unreviewed} of {len(rows)} photos. The export will say so."
        ask(request.answers, question, "Export anyway")
    return workspace.updater.export(request.format)


def download(survey: Survey, name: str) -> FileResponse:
    return _as_one_file(survey.folder.root, OUTPUTS.get(name, []), f"{_project(survey)} - ", name)


def download_comparison(survey: Survey, name: str) -> FileResponse:
    return _as_one_file(survey.folder.root / OUTPUT, FILES.get(name, []), f"{_project(survey)} - comparison ", name)


def _as_one_file(root: Path, files: Sequence[str], prefix: str, name: str) -> FileResponse:
    """Several files, or a folder, are zipped."""
    if not (own := [root / file for file in files if _is_inside(root / file, root)]):
        raise UsageError(f"there is no export {name!r}")
    if len(own) == 1 and own[0].is_file():
        return FileResponse(own[0], filename=prefix + own[0].name)
    with tempfile.NamedTemporaryFile(suffix=".zip", delete=False) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for path in sorted(path for each in own for path in (each, *each.rglob("*"))):
            if path.is_file() and _is_inside(path, root):
                archive.write(path, path.relative_to(root))
    return FileResponse(
        scratch.name, filename=f"{prefix}{name}.zip", background=BackgroundTask(Path(scratch.name).unlink)
    )


def _project(survey: Survey) -> str:
    """Or else a title of the user's own, or the survey's folder; as any system takes it in a file's name."""
    shown = survey.record.presentation
    text = shown.project or (shown.title != Presentation().title and shown.title) or survey.folder.root.name
    return " ".join(re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', " ", text).split())[:_LONGEST_NAME].strip(". ")


def _is_inside(path: Path, root: Path) -> bool:
    return path.exists() and path.resolve().is_relative_to(root.resolve())
