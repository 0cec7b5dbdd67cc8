"""Photos that are dropped on the page. They are kept in the survey, in their folders, and none replaces another."""

import hashlib
import itertools
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath

from crackgauge.errors import PhotoError
from crackgauge.photo.opening import check_header
from crackgauge.photo.read import is_picture
from crackgauge.photo.video import is_video, open_video
from crackgauge.review.guard import MAX_UPLOAD_BYTES
from crackgauge.storage.files import SCRATCH, scratch_in, sha256_of
from crackgauge.survey.find import UNREADABLE_SUFFIXES, FoundPhoto
from crackgauge.survey.folder import UPLOADS
from crackgauge.survey.record import key_of
from crackgauge.survey.videos import is_brief

_LONGEST_PART, _DEEPEST = 150, 6  # bytes, to which the survey adds its endings; and parts of a name
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def can_be_inspected(path: Path) -> bool:
    """By its name."""
    return is_picture(path) or is_video(path)


def safe_name(sent: str) -> PurePosixPath:
    """One that stays inside the folder, and that Windows can hold."""
    parts = [re.sub(r'[\x00-\x1f<>:"|?*\ud800-\udfff]', "_", part).strip(". ") for part in re.split(r"[/\\]", sent)]
    path = PurePosixPath(*[f"_{part}" if _DEVICE.match(part) else part for part in parts if part][-_DEEPEST:] or "_")
    *folders, stem = (part.encode()[:_LONGEST_PART].decode(errors="ignore") for part in (*path.parts[:-1], path.stem))
    return PurePosixPath(*folders, stem + path.suffix)


def require_acceptable(name: PurePosixPath, size: int) -> None:
    """By what is known before the file is copied."""
    if name.suffix.lower() in UNREADABLE_SUFFIXES:
        raise PhotoError(f"{name.suffix[1:].upper()} files cannot be read; save it as a JPEG or TIFF")
    if not can_be_inspected(Path(name)):
        raise PhotoError("not a JPEG, PNG, TIFF, WebP, BMP or HEIC picture, nor an MP4 or MOV video")
    if size > MAX_UPLOAD_BYTES:
        raise PhotoError(f"larger than the limit of {MAX_UPLOAD_BYTES // 10**9} GB; start the app on its folder")


def require_readable(scratch: Path, name: PurePosixPath) -> None:
    """By the start of the copied file."""
    if not is_video(Path(name)):
        return check_header(scratch)
    with open_video(scratch):
        pass
    beside = (path for path in (scratch.parent / name.parent).glob("*") if path.stem == name.stem)
    if any(map(is_picture, beside)) and is_brief(scratch):
        raise PhotoError("it is the clip of a live photo, which shows the same")


@asynccontextmanager
async def received(survey: Path, chunks: AsyncIterator[bytes]) -> AsyncIterator[tuple[Path, str]]:
    """Yields a scratch file with the content, and its key."""
    (survey / UPLOADS).mkdir(parents=True, exist_ok=True)
    scratch, content = scratch_in(survey / UPLOADS), hashlib.sha256()
    try:
        with scratch.open("wb") as file:
            async for chunk in chunks:
                file.write(chunk)
                content.update(chunk)
        yield scratch, key_of(content.hexdigest())
    finally:
        scratch.unlink(missing_ok=True)


def keep(scratch: Path, key: str, name: PurePosixPath) -> FoundPhoto:
    """Under its name, or with a number if another file has that."""
    uploads = scratch.parent
    (folder := uploads / name.parent).mkdir(parents=True, exist_ok=True)
    taken = {path.name.casefold(): path for path in folder.iterdir()}
    for number in itertools.count(1):
        path = folder / f"{name.stem}{f' ({number})' * (number > 1)}{name.suffix}"
        if not (earlier := taken.get(path.name.casefold())):
            return _found(uploads, scratch.rename(path))
        if key_of(sha256_of(earlier) or "") == key:
            return _found(uploads, earlier)
    raise AssertionError


def dropped(survey: Path) -> list[FoundPhoto]:
    """All that was ever dropped. What a crash left half copied is removed."""
    uploads = survey / UPLOADS
    for scratch in uploads.glob(SCRATCH):
        scratch.unlink(missing_ok=True)
    return [_found(uploads, path) for path in sorted(uploads.rglob("*")) if can_be_inspected(path) and path.is_file()]


def _found(uploads: Path, path: Path) -> FoundPhoto:
    below = path.relative_to(uploads)
    return FoundPhoto(path, below.as_posix(), below)
