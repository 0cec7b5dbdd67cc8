"""From a survey of format 1 to format 2. Nothing of the old one changes before survey.json does, which comes last."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel

from crackgauge.corrections.apply import applied, corrected
from crackgauge.corrections.edits import Corrections
from crackgauge.detect.detector import DetectorChoice
from crackgauge.errors import DamagedFileError, UsageError
from crackgauge.gauge.detections import Detections
from crackgauge.results import Inspection
from crackgauge.scale.sources import PhotoScale
from crackgauge.storage.files import sha256_of
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.summary.entries import MARKING, TILED_MASK, Presentation
from crackgauge.summary.labelled import OWN_FOLDER
from crackgauge.survey.folder import CORRECTIONS, DETECTIONS, OVERVIEW, RECORD, RESULT, SCALE, SHOWN, SurveyFolder
from crackgauge.survey.formats import ALWAYS, FOLDERS, OUTPUTS
from crackgauge.survey.job import ShownFiles
from crackgauge.survey.outputs import Outputs, Written
from crackgauge.survey.pictures import stamps_of
from crackgauge.survey.record import ListedPhoto, Name, Record, key_of, places_of
from crackgauge.survey.stored_photo import StoredPhoto

_EXPORTED = re.compile(rf"\d{{4,}}-.*\.(jpg|png|json)|annotations\.coco\.json|{re.escape(OWN_FOLDER)}", re.S)
_DRAWN = ".drawn"


class _OldPhoto(BaseModel):
    places: list[str]
    failure: str = ""


class OldRecord(BaseModel):
    format: Literal[1]
    presentation: Presentation = Presentation()
    detector: DetectorChoice = DetectorChoice()
    photos: dict[Name, _OldPhoto] = {}


def old_record(folder: SurveyFolder) -> OldRecord | None:
    """Of a folder that has no record of format 2. Without survey.json, the results list themselves."""
    try:
        if record := read_stored(folder.root / RECORD, OldRecord):
            return record
    except DamagedFileError as error:
        raise UsageError(
            f"{folder.root / RECORD} is damaged, or is not crackgauge's. Repair it, or move it away: the results stay,"
            " but the title, the inspector and the standard must then be given again"
        ) from error
    photos = _unlisted(folder, {})
    return OldRecord(format=1, photos=photos) if photos else None


def _unlisted(folder: SurveyFolder, listed: dict[str, _OldPhoto]) -> dict[str, _OldPhoto]:
    others, below = {}, folder.root / "photos"
    for path in sorted(below.rglob(f"*{RESULT}")):
        with suppress(DamagedFileError, OSError):
            name = path.relative_to(below).as_posix().removesuffix(RESULT)
            if name not in listed and (result := read_stored(path, Inspection)):
                others[name] = _OldPhoto(places=places_of([Path(result.photo.path or "")], folder.root))
    return others


def migrate(folder: SurveyFolder, old: OldRecord) -> Record:
    record, left, keys = (
        Record(format=2, presentation=old.presentation, detector=old.detector),
        list[ListedPhoto](),
        set[str](),
    )
    if old.presentation.standard:
        record.presentation.standard = record.keep(old.presentation.standard)
    for name, each in (old.photos | _unlisted(folder, old.photos)).items():
        photo = _migrate_photo(folder, name, each, record.presentation, keys)
        keys.add(photo.key)
        # Format 1 dropped a photo whose file was gone. Its work is back once it is added again.
        (record.photos if name in old.photos else left).append(photo)
    record.removed = left
    _adopt_outputs(folder)
    folder.write_record(record)
    folder.write_record(record, record.photos + left)
    for photo in left:
        if folder.waiting(photo.key, CORRECTIONS).exists():
            folder.named(photo.name, CORRECTIONS).unlink(missing_ok=True)
    for photo in record.photos + left:
        for kind in (_DRAWN, OVERVIEW):
            folder.named(photo.name, kind).unlink(missing_ok=True)
    return record


def _migrate_photo(folder: SurveyFolder, name: str, old: _OldPhoto, shown: Presentation, keys: set[str]) -> ListedPhoto:
    result, corrections, own = None, None, key_of(hashlib.sha256(name.encode()).hexdigest())
    with suppress(DamagedFileError):
        result = read_stored(folder.named(name, RESULT), Inspection)
    with suppress(DamagedFileError):  # it stays where it is, and the photo's row says so
        corrections = read_stored(folder.named(name, CORRECTIONS), Corrections)
    sha256 = result.photo.sha256 if result else corrections and corrections.photo_sha256
    # A photo under two names is merged afterwards, with the corrections of both.
    key = key_of(sha256) if sha256 and key_of(sha256) not in keys else own
    element = "/".join(part for part in PurePosixPath(name).parts[:-1] if part != "uploads")
    marking, failure = folder.named(name, MARKING).exists(), "" if result else old.failure
    photo = ListedPhoto(key=key, name=name, places=old.places, element=element, marking=marking, failure=failure)
    if result:
        detections = Detections.of(result).model_copy(update={"is_mosaic": folder.named(name, TILED_MASK).exists()})
        stored = StoredPhoto(photo, detections, PhotoScale.of(result), corrections or Corrections(), shown)
        _store(folder, _numbered_as_shown(stored), shown)
    return photo


def _numbered_as_shown(stored: StoredPhoto) -> StoredPhoto:
    """Format 1 numbered the corrected cracks by rank, and those are the numbers in people's reports."""
    if not stored.edits or stored.corrections.format != 1:
        return stored
    corrections = applied(stored.detections, stored.corrections)[1]
    order = [crack.id for crack in corrected(stored.detections, stored.scale, corrections).cracks]
    order += sorted(set(range(1, corrections.last_number + 1)) - set(order))
    new = {old: number for number, old in enumerate(order, 1)}
    cracks = [replace(crack, number=new[crack.number]) for crack in stored.detections.cracks]
    edits = [edit.model_copy(update={"numbers": [new[old] for old in edit.numbers]}) for edit in corrections.edits]
    return replace(
        stored,
        detections=stored.detections.model_copy(update={"cracks": cracks, "last_number": len(order)}),
        corrections=corrections.model_copy(update={"format": 2, "edits": edits}),
    )


def _store(folder: SurveyFolder, stored: StoredPhoto, shown: Presentation) -> None:
    key, name, result = stored.listed.key, stored.listed.name, stored.result
    write_stored(folder.keyed(key, SCALE), stored.scale)
    write_stored(folder.keyed(key, DETECTIONS), stored.detections)
    if stored.edits:
        write_stored(folder.waiting(key, CORRECTIONS), stored.corrections, durable=True)
    with suppress(OSError):
        folder.keyed(key, OVERVIEW).write_bytes(folder.named(name, OVERVIEW).read_bytes())
    cracks = [(crack.length, crack.area, crack.max_width_at) for crack in result.cracks]
    drawn = hashlib.sha256(
        repr((result.photo.sha256, result.scale, cracks, result.review.excluded, shown.units)).encode()
    )
    with suppress(OSError):
        if folder.named(name, _DRAWN).read_bytes().startswith(drawn.hexdigest().encode()):
            write_stored(folder.keyed(key, SHOWN), ShownFiles(pictures=stamps_of(stored, shown.units)))


def _adopt_outputs(folder: SurveyFolder) -> None:
    """Format 1 did not list its files. An export that may have been changed is listed without content, and kept."""
    outputs = Outputs(folder.root)
    for output, names in OUTPUTS.items():
        paths = [folder.root / name for name in names if (folder.root / name).is_file()]
        untouched = paths if output in ALWAYS else []
        if output in FOLDERS and (mark := folder.root / names[0] / OWN_FOLDER).exists():
            paths = [path for path in mark.parent.rglob("*") if path.is_file() and _EXPORTED.fullmatch(path.name)]
            untouched = [path for path in paths if -3600 < path.stat().st_mtime - mark.stat().st_mtime < 30]
            paths = untouched
        files = {
            path.relative_to(folder.root).as_posix(): [sha256_of(path) or ""] * (path in untouched) for path in paths
        }
        if files:
            outputs.own.outputs[output] = Written(files=files)
    outputs.save()
