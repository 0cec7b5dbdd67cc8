"""An export as one file: folders, and the page with its pictures, are zipped."""

import tempfile
import zipfile
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from crackgauge.api.survey import Survey
from crackgauge.errors import UsageError
from crackgauge.summary.entries import CLOSE_UPS, OVERLAY, PREVIEW
from crackgauge.summary.rows import TABLES
from crackgauge.survey.formats import FORMATS


def download(survey: Survey, name: str) -> FileResponse:
    root, own = survey.folder.root, survey.folder.root / FORMATS.get(name, "report.html")
    files = [root / f"{table}.csv" for table in TABLES]
    if name not in (*FORMATS, "csv", "html") or not _is_inside(own, root):
        raise UsageError(f"there is no export {name!r}")
    if name in FORMATS and own.is_file():
        return FileResponse(own, filename=own.name)
    if name in FORMATS:
        files = sorted(own.rglob("*"))
    elif name == "html":
        endings = PREVIEW, CLOSE_UPS, OVERLAY
        files += [
            own,
            *(survey.folder.named(photo.name, ending) for photo in survey.record.photos for ending in endings),
        ]
    with tempfile.NamedTemporaryFile(suffix=".zip", delete=False) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for path in (path for path in files if path.is_file() and _is_inside(path, root)):
            archive.write(path, path.relative_to(root))
    return FileResponse(scratch.name, filename=f"{name}.zip", background=BackgroundTask(Path(scratch.name).unlink))


def _is_inside(path: Path, root: Path) -> bool:
    return path.exists() and path.resolve().is_relative_to(root.resolve())
