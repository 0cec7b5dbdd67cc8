"""Videos in a survey. The frames that are chosen are kept as files, and are photos from then on."""

import io
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from PIL import ExifTags, Image
from pydantic import BaseModel

from crackgauge.errors import CrackgaugeError, PhotoError
from crackgauge.photo.video import Frame, Video, is_video, open_video
from crackgauge.storage.files import write_file
from crackgauge.storage.json_files import read_stored, write_stored
from crackgauge.surfaces.frames import choose_frames
from crackgauge.survey.find import FoundPhoto
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.identity import key_of_file
from crackgauge.survey.record import ListedPhoto, VideoFrame

FOLLOWED_FPS = 12
"""At least so many frames a second are looked at. More follow a faster camera, and take longer."""
LIVE_PHOTO_S = 4
_QUALITY = 97  # its loss is far below the video's own
_ENDS_EARLY = 0.9  # of the frames that the file states
_Progress = Callable[[int, int], None]


class _Chosen(BaseModel):
    frames: list[VideoFrame]
    played: float
    """The share of the video that could be decoded."""


def with_frames(
    folder: SurveyFolder, found: Sequence[FoundPhoto], notes: list[str], progress: _Progress
) -> list[FoundPhoto]:
    """Each video is replaced by its chosen frames. One that cannot be read stays, with the reason."""
    photos = [each for each in found if not is_video(each.path)]
    stills = {each.path.with_suffix("") for each in photos}
    videos = [each for each in found if is_video(each.path)]
    if live := [each for each in videos if each.path.with_suffix("") in stills and is_brief(each.path)]:
        notes.append(f"the clips of live photos are left out, since their photos show the same: {len(live)}")
    return photos + [
        frame for each in videos if each not in live for frame in _frames_of(folder, each, notes, progress)
    ]


def forget_frames(folder: SurveyFolder, gone: Sequence[ListedPhoto], staying: Sequence[ListedPhoto]) -> None:
    """Delete those of each video that has wholly left the survey."""
    left, listed = ({photo.frame.video_key for photo in photos if photo.frame} for photos in (gone, staying))
    for key in left - listed:
        shutil.rmtree(folder.frames(key), ignore_errors=True)


def is_brief(path: Path) -> bool:
    with suppress(PhotoError), open_video(path) as video:
        return video.frame_count <= LIVE_PHOTO_S * video.fps
    return False


def _frames_of(folder: SurveyFolder, video: FoundPhoto, notes: list[str], progress: _Progress) -> list[FoundPhoto]:
    key = key_of_file(video.path)
    try:
        chosen = _kept(folder, key) or _choose(folder, key, video.path, progress)
    except PhotoError as error:
        return [replace(video, failure=str(error))]
    if chosen.played < _ENDS_EARLY:
        notes.append(f"{video.name} is damaged or cut short: only {chosen.played:.0%} of it could be inspected")
    return [
        FoundPhoto(
            _file(folder, frame),
            f"{video.name}/{_file(folder, frame).name}",
            video.below,
            frame.model_copy(update={"video": video.name}),
        )
        for frame in chosen.frames
    ]


def _file(folder: SurveyFolder, frame: VideoFrame) -> Path:
    return folder.frames(frame.video_key) / f"{frame.time_s:.2f}s.jpg"


def _kept(folder: SurveyFolder, key: str) -> _Chosen | None:
    with suppress(CrackgaugeError):
        chosen = read_stored(folder.frames(key) / "frames.json", _Chosen)
        return chosen if chosen and all(_file(folder, frame).exists() for frame in chosen.frames) else None
    return None


def _choose(folder: SurveyFolder, key: str, path: Path, progress: _Progress) -> _Chosen:
    frames = list[VideoFrame]()
    with open_video(path) as video:
        for index, each in enumerate(choose_frames(_played(video, progress))):
            # Its time is its name, so two cannot share one, whatever the file says.
            time_s = round(max(each.frame.time_s, frames[-1].time_s + 0.01 if frames else 0), 2)
            motion = None if each.from_last is None else each.from_last.tolist()
            frames.append(VideoFrame(video_key=key, index=index, time_s=time_s, from_last=motion))
            write_file(_file(folder, frames[-1]), _as_jpeg(each.frame, video))
        chosen = _Chosen(frames=frames, played=video.decoded / max(video.frame_count, video.decoded))
    write_stored(folder.frames(key) / "frames.json", chosen)
    return chosen


def _played(video: Video, progress: _Progress) -> Iterator[Frame]:
    seconds, done = math.ceil(video.frame_count / max(video.fps, 1)), -1
    for frame in video.frames(max(int(video.fps / FOLLOWED_FPS + 0.1), 1)):
        if done < (done := min(int(frame.time_s), seconds)):
            progress(done, seconds)
        yield frame


def _as_jpeg(frame: Frame, video: Video) -> bytes:
    exif, file = Image.Exif(), io.BytesIO()
    if video.taken:
        taken = datetime.fromisoformat(video.taken) + timedelta(seconds=frame.time_s)
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        tags[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
        tags[ExifTags.Base.OffsetTimeOriginal] = "+00:00"
    Image.fromarray(frame.pixels).save(file, "JPEG", quality=_QUALITY, exif=exif)
    return file.getvalue()
