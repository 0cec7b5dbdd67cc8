"""Finding the photos below the paths that the user gave, and their masks."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from crackgauge.errors import PhotoError, UsageError
from crackgauge.photo.camera import Camera
from crackgauge.photo.read import is_picture, open_picture
from crackgauge.photo.video import is_video
from crackgauge.storage.files import as_text
from crackgauge.summary.entries import PICTURES, natural_order
from crackgauge.summary.labelled import OWN_FOLDER
from crackgauge.survey.folder import OVERVIEW, RECORD
from crackgauge.survey.record import VideoFrame

# Photos that cannot be read still get a row, or they would be skipped in silence.
UNREADABLE_SUFFIXES = frozenset(
    {".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".pef", ".srw", ".avif", ".jxl", ".jp2", ".gif"}
)
OWN_PICTURES = *PICTURES, OVERVIEW


@dataclass(frozen=True)
class FoundPhoto:
    path: Path
    name: str
    """As the paths that were given suggest it, with forward slashes."""
    below: Path
    """Its path below the PATH that it was found in."""
    frame: VideoFrame | None = None
    """Then its path below the PATH is its video's."""
    failure: str = ""
    """Why it cannot be inspected, if that is known already."""

    @property
    def given_name(self) -> str:
        """By which the user knows it."""
        return self.frame.video if self.frame else self.name

    @property
    def element(self) -> str:
        return as_text("/".join(self.below.parts[:-1]))


def find_photos(paths: Sequence[Path], survey: Path, masks: Path | None = None) -> list[FoundPhoto]:
    """In a fixed order, each once. The survey folder and the folder of masks are not searched."""
    if not paths:
        raise UsageError("give photos, or folders that hold them")
    survey, found = survey.resolve(), dict[str, FoundPhoto]()
    results, seen = survey / "photos", {masks.resolve()} if masks else set()
    if survey not in (path.resolve() for path in paths):
        seen.add(survey)
    for path, label in zip(paths, _labels(paths), strict=True):
        if not path.exists():
            raise UsageError(f"{path} does not exist")
        for photo in _walk(path, seen) if path.is_dir() else [path]:
            if photo.resolve().is_relative_to(results):
                if path.is_dir() and photo.name.endswith(OWN_PICTURES):  # left by a run that was killed
                    continue
                raise UsageError(f"{photo} lies in {results}, where the results go; choose another output folder")
            below = photo.relative_to(path) if path.is_dir() else Path(path.name)
            name = as_text((Path(label, below) if path.is_dir() else Path(label or below)).as_posix())
            new = FoundPhoto(photo.parent.resolve() / photo.name, name, below)
            if (first := found.setdefault(name, new)).path != new.path:
                raise UsageError(
                    f"{first.path} and {new.path} would both be named {name}; give a folder that holds both"
                )
    if not found:
        raise UsageError(f"found no photos in {', '.join(map(str, paths))}")
    once = {photo.path: photo for photo in reversed(found.values())}
    return sorted(once.values(), key=lambda photo: natural_order(photo.name))


def _labels(paths: Sequence[Path]) -> list[str]:
    """Nothing for a single path; else the shortest end of each that no other shares."""
    if len(paths) == 1:
        return [""]
    parts = [_parts(Path(os.path.normpath(path.absolute()))) for path in paths]
    labels, open_ones = dict[tuple[str, ...], str](), set(parts)
    for depth in range(1, max(map(len, parts)) + 2):
        by_end: dict[str, list[tuple[str, ...]]] = {}
        for each in open_ones:
            by_end.setdefault("/".join(each[-depth:]).casefold(), []).append(each)
        labels |= {each: "/".join(each[-depth:]) for each in open_ones}
        open_ones = {each for group in by_end.values() if len(group) > 1 for each in group}
    return [labels[each] for each in parts]


def _parts(path: PurePath) -> tuple[str, ...]:
    """Two memory cards may differ in their drive's letter alone."""
    return *re.findall(r"[^\\/:?]+", path.drive), *path.parts[1:]


def _is_system_folder(path: Path) -> bool:
    """Thumbnails, deleted files and our own exports are not the user's photos."""
    names = "$recycle.bin", "system volume information", "__macosx", "@eadir", "lost+found"
    marks = [OWN_FOLDER, *[RECORD] * (path.name == "record")]
    return (
        path.name.startswith(".") or path.name.lower() in names or any(os.path.lexists(path / mark) for mark in marks)
    )


def _walk(root: Path, seen: set[Path]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"the folder {error.filename} cannot be read: {error.strerror}")

    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        # Links come last, so that a folder keeps its own name.
        shown = (Path(folder, name) for name in sorted(folders) if not _is_system_folder(Path(folder, name)))
        folders[:] = [path.name for path in sorted(shown, key=Path.is_symlink)]
        names = set(files)
        for name in sorted(files):
            path = Path(folder, name)
            # An earlier survey's pictures lie beside their result.
            is_result = any(name.endswith(end) and f"{name.removesuffix(end)}.json" in names for end in OWN_PICTURES)
            if not is_result and (
                is_picture(path) or is_video(path) or (path.suffix.lower() in UNREADABLE_SUFFIXES and name[:2] != "._")
            ):
                yield path


class MaskFolder:
    """A photo's mask has the same relative path and stem."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise UsageError(f"the masks folder {root} does not exist")
        self.root, self._by_stem = root, dict[str, list[Path]]()
        for path in filter(is_picture, sorted(root.rglob("*"))):
            self._by_stem.setdefault(self._key(path.relative_to(root)), []).append(path.parent.resolve() / path.name)

    @staticmethod
    def _key(path: Path) -> str:
        return path.with_suffix("").as_posix().casefold().removesuffix(".mask")

    def mask_of(self, photo: FoundPhoto) -> Path:
        # A survey's own masks keep the photo's extension in their name.
        for key in (photo.name.casefold(), self._key(Path(photo.name)), self._key(photo.below)):
            masks = [mask for mask in self._by_stem.get(key, []) if mask != photo.path]
            if len(masks) > 1:
                raise PhotoError(f"it has two masks, {masks[0].name} and {masks[1].name}")
            if masks:
                return masks[0]
        raise PhotoError(f"it has no mask in {self.root.resolve().name}")


def require_one_camera(photos: Mapping[str, Path]) -> None:
    """One pixel size cannot be true of photos from different cameras or lenses."""
    seen: dict[str, tuple[object, str]] = {}
    for name, path in photos.items() if len(photos) > 1 else []:
        try:
            with open_picture(path) as image:
                camera = Camera.of(image)
        except PhotoError:  # it fails later, by itself
            continue
        facts = {"cameras": camera.name, "focal lengths": camera.focal_mm, "35 mm focal lengths": camera.focal_35mm}
        for kind, value in facts.items():
            if value is not None and (first := seen.setdefault(kind, (value, name)))[0] != value:
                raise UsageError(
                    f"one scale in mm a pixel cannot hold for different {kind} ({first[1]}: {first[0]};"
                    f" {name}: {value}); give each photo its own, as with --scales"
                )
