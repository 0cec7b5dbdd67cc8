"""What a reader must know of how photos were joined."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from crackgauge.results import Crack
from crackgauge.summary.entries import Contents, Entry, SurfaceEntry
from crackgauge.summary.wording import counted

_NAMED = 3  # photos or times in one sentence


def joined_text(contents: Contents) -> str:
    """Empty where no photos were joined."""
    if not (surfaces := contents.surfaces):
        return ""
    photos = sum(len(surface.photos) for surface in surfaces)
    return (
        f"{photos:,} photos overlap, and are joined on {counted(len(surfaces), 'map')}, where each crack counts once."
    )


def photos_text(surface: SurfaceEntry, contents: Contents) -> str:
    """The photos of a map, with the frames of a video as one."""
    videos, names = dict[str, list[float]](), []
    for _, entry in map(contents.photos.__getitem__, surface.photos):
        if entry.time_s is None:
            names.append(entry.name)
        else:
            videos.setdefault(entry.video, []).append(entry.time_s)
    for video, times in videos.items():
        names.append(f"{counted(len(times), 'frame')} of {video}, from {min(times):.1f} to {max(times):.1f} s")
    return _some(names, 2 * _NAMED)


def measured_in(crack: Crack, contents: Contents) -> str:
    """Empty unless it is a crack on a map."""
    if not (seen := crack.widest_segment().seen_in):
        return ""
    number, photo = contents.photos[seen.photo]
    return f"widest in photo {number}" + (f", at {photo.time_s:.1f} s" if photo.time_s is not None else "")


def joining_warnings(contents: Contents) -> list[str]:
    surfaces = contents.surfaces
    doubted = [name for surface in surfaces for name in surface.doubted]
    revisited = [surface for surface in surfaces if len(surface.visits) > 1]
    warnings = list(_broken_videos(contents.entries)) if contents.presentation.join else []
    if doubted:
        warnings.append(
            f"The scale given for {_some(doubted)} contradicts that of photos of the same surface, and is not used."
            " Check which is right."
        )
    if revisited:
        dates = sorted({date for surface in revisited for date in surface.visits})
        maps = _some([f"map {surface.map_no}" for surface in revisited])
        warnings.append(
            f"Photos from {dates[0]} and {dates[-1]} show the same place, on {maps}."
            " It counts once, as it was last seen. `crackgauge compare` tells what has changed."
        )
    return warnings


def _broken_videos(entries: Sequence[Entry]) -> Iterator[str]:
    videos = dict[str, list[Entry]]()
    for entry in (entry for entry in entries if entry.video and entry.result):
        videos.setdefault(entry.video, []).append(entry)
    for video, frames in videos.items():
        breaks = [
            f"{new.time_s:.1f} s" for old, new in pairwise(frames) if not old.surface or old.surface != new.surface
        ]
        if breaks:
            yield f"The frames of {video} could not be joined at {_some(breaks)}. A crack there may count twice."


def _some(names: list[str], most: int = _NAMED) -> str:
    shown = names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
