"""The frames of a series: the pictures of a folder, or a video. They are read one at a time, as often as needed."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from crackgauge.errors import PhotoError, UsageError
from crackgauge.photo.camera import Camera
from crackgauge.photo.read import Photo, read_photo
from crackgauge.photo.video import is_video, open_video
from crackgauge.storage.files import as_text
from crackgauge.survey.find import FoundPhoto, find_photos

MOST_FRAMES = 300
"""Of a longer video, frames are skipped evenly unless the user chooses."""


@dataclass(frozen=True)
class SeriesFrame:
    visit: int
    name: str
    photo: Photo
    time_s: float | None = None


@dataclass
class Frames:
    path: Path
    every: int
    count: int
    """Of those that are taken. A video may hold fewer than it states."""
    pictures: list[FoundPhoto]
    """Empty for a video."""
    failed: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, path: Path, every: int | None, output: Path) -> "Frames":
        if every is not None and every < 1:
            raise UsageError(f"every must be 1 or more, not {every}")
        if path.is_file() and is_video(path):
            try:
                with open_video(path) as video:
                    every = every or max(math.ceil(video.frame_count / MOST_FRAMES), 1)
                    return cls(path, every, math.ceil(video.frame_count / every), [])
            except PhotoError as error:
                raise UsageError(f"{path}: {error}") from error
        pictures = find_photos([path], output)
        if videos := [each for each in pictures if is_video(each.path)]:
            raise UsageError(f"{path} holds the video {videos[0].name}; a series is one video, or a folder of pictures")
        if len(taken := pictures[:: every or 1]) < 2:
            raise UsageError(f"a series needs two pictures at least, and {path} gives one")
        return cls(path, every or 1, len(taken), taken)

    def read(self, visits: Container[int] | None = None) -> Iterator[SeriesFrame]:
        """Of a folder, only these `visits` if they are given. A picture that cannot be read is noted in `failed`."""
        if not self.pictures:
            yield from self._played()
        for visit, found in enumerate(self.pictures, 1):
            if visits is None or visit in visits:
                try:
                    yield SeriesFrame(visit, found.name, read_photo(found.path))
                except PhotoError as error:
                    self.failed[found.name] = str(error)

    def _played(self) -> Iterator[SeriesFrame]:
        with open_video(self.path) as video:
            for visit, frame in enumerate(video.frames(self.every), 1):
                taken = video.taken and datetime.fromisoformat(video.taken) + timedelta(seconds=frame.time_s)
                photo = Photo(frame.pixels, camera=Camera(taken=taken.isoformat(timespec="seconds") if taken else None))
                yield SeriesFrame(visit, f"{as_text(self.path.name)} frame {frame.number + 1}", photo, frame.time_s)
