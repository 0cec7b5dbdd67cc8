"""Photos that are dropped on the page. They are kept in the survey, and none replaces another."""

import filecmp
import itertools
import re
from collections.abc import AsyncIterator
from pathlib import Path, PurePosixPath

from crackgauge.api.survey import Survey
from crackgauge.errors import PhotoError
from crackgauge.photo.opening import check_header
from crackgauge.photo.read import is_picture
from crackgauge.storage.files import SCRATCH, scratch_in
from crackgauge.survey.find import FoundPhoto
from crackgauge.survey.folder import UPLOADS, SurveyFolder
from crackgauge.survey.identity import keys_of
from crackgauge.survey.record import paths_of

_LONGEST_STEM = 150  # bytes; the survey adds its endings


async def receive(folder: SurveyFolder, sent_name: str, chunks: AsyncIterator[bytes]) -> FoundPhoto:
    name = PurePosixPath(re.sub(r"[\x00-\x1f:]", "_", re.split(r"[/\\]", sent_name)[-1]).lstrip(". "))
    if not is_picture(Path(name)):
        raise PhotoError("not a JPEG, PNG, TIFF, WebP, BMP or HEIC picture")
    stem, uploads = name.stem.encode()[:_LONGEST_STEM].decode(errors="ignore"), folder.root / UPLOADS
    uploads.mkdir(parents=True, exist_ok=True)
    scratch = scratch_in(uploads)
    try:
        with scratch.open("wb") as file:
            async for chunk in chunks:
                file.write(chunk)
        check_header(scratch)
        taken = {path.name.casefold(): path for path in uploads.iterdir()}
        for number in itertools.count(1):
            path = uploads / f"{stem}{f' ({number})' * (number > 1)}{name.suffix}"
            if not (earlier := taken.get(path.name.casefold())):
                return _found(scratch.rename(path))
            if filecmp.cmp(earlier, scratch, shallow=False):
                return _found(earlier)
        raise AssertionError
    finally:
        scratch.unlink(missing_ok=True)


def unfinished(survey: Survey) -> list[FoundPhoto]:
    """What was dropped before a crash, and never inspected. The scratch files of such a crash are removed."""
    folder, record = survey.folder, survey.record
    for scratch in (folder.root / UPLOADS).glob(SCRATCH):
        scratch.unlink(missing_ok=True)
    finished = (photo for photo in record.photos if photo.failure or folder.has_result(photo.key))
    done = {path for photo in finished for path in paths_of(photo.places, folder.root)}
    found = map(_found, filter(is_picture, sorted((folder.root / UPLOADS).glob("*"))))
    others = [photo for photo in found if photo.path not in done]
    keys, removed = keys_of(others), {key for photo in record.removed for key in photo.keys}
    return [photo for photo in others if keys[photo.path] not in removed]


def _found(path: Path) -> FoundPhoto:
    return FoundPhoto(path.resolve(), f"{UPLOADS}/{path.name}", Path(path.name))
