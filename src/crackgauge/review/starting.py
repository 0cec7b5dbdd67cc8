"""Which survey the app opens, and which photos it inspects at its start."""

from collections.abc import Sequence
from pathlib import Path

from crackgauge.api.survey import Survey
from crackgauge.photo.read import is_picture
from crackgauge.photo.video import is_video
from crackgauge.review.uploads import can_be_inspected
from crackgauge.survey.find import FoundPhoto, find_photos
from crackgauge.survey.folder import RECORD, UPLOADS
from crackgauge.survey.identity import keys_of
from crackgauge.survey.record import paths_of
from crackgauge.survey.videos import is_brief

_SIGNS_OF_A_SURVEY = RECORD, f"record/{RECORD}", UPLOADS


def survey_and_photos(given: Path, output: Path | None) -> tuple[Path, list[FoundPhoto]]:
    """A folder of photos gets its survey in `output`, or beside itself. Any other folder is the survey."""
    if not output:
        is_survey = any((given / name).exists() for name in _SIGNS_OF_A_SURVEY)
        if is_survey or not any(map(can_be_inspected, given.rglob("*"))):
            return given, []
        output = given.resolve().parent / f"{given.resolve().name}-survey"
    return output, find_photos([given], output)


def unfinished(survey: Survey, found: Sequence[FoundPhoto]) -> list[FoundPhoto]:
    """Those that were neither inspected nor removed."""
    folder, record = survey.folder, survey.record
    waiting = {photo.key for photo in record.photos if not (photo.failure or folder.has_result(photo.key))}
    done = {path for photo in record.photos if photo.key not in waiting for path in paths_of(photo.places, folder.root)}
    done |= _clips_of_live_photos(found)
    videos = {photo.frame.video for photo in record.photos + record.removed if photo.frame}
    videos -= {photo.frame.video for photo in record.photos if photo.frame and photo.key in waiting}
    others = [photo for photo in found if photo.path not in done and photo.name not in videos]
    if not record.removed:  # which spares reading them all
        return others
    keys, removed = keys_of(others), {key for photo in record.removed for key in photo.keys}
    return [photo for photo in others if keys[photo.path] not in removed]


def _clips_of_live_photos(found: Sequence[FoundPhoto]) -> set[Path]:
    """An inspection leaves them out only if it is given their photos too."""
    stills = {each.path.with_suffix("") for each in found if is_picture(each.path)}
    videos = (each.path for each in found if is_video(each.path))
    return {path for path in videos if path.with_suffix("") in stills and is_brief(path)}
