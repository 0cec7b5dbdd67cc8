"""A photo is known by its content: which of the found files a survey holds already, and what each is named."""

import hashlib
import itertools
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crackgauge.storage.files import as_text, sha256_of
from crackgauge.survey.find import FoundPhoto
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.record import ListedPhoto, Record, key_of, paths_of, places_of


def keys_of(photos: Sequence[FoundPhoto]) -> dict[Path, str]:
    with ThreadPoolExecutor(4) as pool:
        paths = [photo.path for photo in photos]
        return dict(zip(paths, pool.map(key_of_file, paths), strict=True))


def key_of_file(path: Path) -> str:
    """One that cannot be read still gets a row."""
    return key_of((path.is_file() and sha256_of(path)) or hashlib.sha256(os.fsencode(path)).hexdigest())


def admit(
    folder: SurveyFolder, record: Record, found: Sequence[FoundPhoto], keys: Mapping[Path, str]
) -> dict[str, FoundPhoto]:
    """Enter the files in the record, and return for each photo's key the file from which it is inspected.

    No photo leaves, unless it has no result and another file has taken its place.
    """
    known = {key: photo for photo in record.removed + record.photos for key in photo.keys}
    files: dict[str, list[FoundPhoto]] = {}
    for each in found:
        files.setdefault(known[keys[each.path]].key if keys[each.path] in known else keys[each.path], []).append(each)
    own_names = {_folded(photo.name) for photo in record.photos}
    wishes = _give_way(folder, record, files, keys)
    chosen, first_wishes, listed = {}, {}, {photo.key for photo in record.photos}
    for key, copies in files.items():
        if key not in known:
            known[key] = ListedPhoto(key=key, name=copies[0].name)
        if key not in listed:
            record.photos.append(known[key])
        chosen[key], first_wishes[key] = _place(folder, known[key], copies, keys)
    record.removed = [photo for photo in record.removed if photo.key not in files]
    _name(folder, record, first_wishes | wishes, own_names)
    return chosen


def _give_way(
    folder: SurveyFolder, record: Record, files: Mapping[str, object], keys: Mapping[Path, str]
) -> dict[str, list[str]]:
    """Where a photo's file was overwritten, the new file gets its name. Returns the names that such photos wish for."""
    wishes, gone = {}, set()
    for photo in record.photos:
        paths = paths_of(photo.places, folder.root)
        if photo.key not in files and any(path in keys for path in paths):
            photo.places = places_of({path: 0 for path in paths if path not in keys and path.is_file()}, folder.root)
            if folder.has_result(photo.key) or folder.corrections_file(photo).exists():
                wishes[photo.key] = [photo.name, f"{photo.name} (earlier)"]
            elif not photo.places:
                gone.add(photo.key)
    record.photos = [photo for photo in record.photos if photo.key not in gone]
    return wishes


def _place(
    folder: SurveyFolder, photo: ListedPhoto, files: Sequence[FoundPhoto], keys: Mapping[Path, str]
) -> tuple[FoundPhoto, list[str]]:
    """Note where the photo is now. Returns its file, and the names that it wishes for, best first."""
    earlier = list(dict.fromkeys(paths_of(photo.places, folder.root)))
    by_path = {each.path: each for each in files}
    still = [path for path in earlier if path in by_path or (path not in keys and key_of_file(path) in photo.keys)]
    home = still[0] if still else files[0].path
    photo.places = places_of(dict.fromkeys([home, *still, *by_path]), folder.root)
    photo.copies = [each.name for each in files if each.path != home and each.name != photo.name]
    if home not in by_path:  # only a copy was given
        return files[0], [photo.name]
    file = by_path[home]
    photo.frame = file.frame
    if not photo.element_is_given:
        photo.element = file.element or (photo.element if still else "")
    with_folder = as_text(Path(*home.parts[1:][-len(Path(file.name).parts) - 1 :]).as_posix())
    return file, [file.name, *[photo.name] * bool(still), *[with_folder] * (not file.frame)]


def _name(folder: SurveyFolder, record: Record, wishes: Mapping[str, list[str]], own_names: set[str]) -> None:
    """A name is free if no other photo has it, and no file that is not the survey's own would be replaced."""
    photos = {photo.key: photo for photo in record.photos}
    taken = {_folded(photo.name) for photo in record.photos if photo.key not in wishes}

    def is_free(name: str) -> bool:
        return _folded(name) not in taken and (_folded(name) in own_names or not folder.has_files_named(name))

    # Those that are where they were come first, then other files, and last the photos whose files were overwritten.
    def turn(key: str) -> tuple[bool, bool]:
        return not photos[key].places, wishes[key][0] != photos[key].name or not folder.has_result(key)

    for key in sorted(wishes, key=turn):
        photos[key].name = next(filter(is_free, _with_numbers(wishes[key])))
        taken.add(_folded(photos[key].name))


def _with_numbers(names: list[str]) -> Iterator[str]:
    return itertools.chain(names, (f"{names[0]} ({number})" for number in itertools.count(2)))


def _folded(name: str) -> str:
    """On a disk that ignores letter case, the files of a.jpg and A.JPG would be the same."""
    return unicodedata.normalize("NFC", name).casefold()
