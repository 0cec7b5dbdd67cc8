"""Files that differ in their metadata alone are one photo. That shows only once both have been decoded."""

from collections.abc import Mapping

from crackgauge.results import PhotoInfo
from crackgauge.sizes.rules import Rules
from crackgauge.storage.files import sha256_of
from crackgauge.storage.json_files import write_stored
from crackgauge.summary.entries import Entry
from crackgauge.survey.folder import DETECTIONS, SCALE, SurveyFolder
from crackgauge.survey.neighbours import FromNeighbours
from crackgauge.survey.record import ListedPhoto, Record, key_of
from crackgauge.survey.stored_photo import StoredPhoto


def merge_twins(folder: SurveyFolder, record: Record, entries: Mapping[str, Entry]) -> bool:
    """Fold each later twin into the first; return whether there was any. `entries` are by name."""
    before, seen, merged = list(record.photos), dict[str, list[tuple[ListedPhoto, PhotoInfo]]](), set[str]()
    for photo in before:
        if (result := entries[photo.name].result) and (content := result.photo.content):
            alike = seen.setdefault(content[:64], [])
            if first := next((each for each, info in alike if info.shows(result.photo.sha256, content)), None):
                _fold(folder, first, photo)
                merged.add(photo.key)
            else:
                alike.append((photo, result.photo))
    if merged:
        record.photos = [photo for photo in before if photo.key not in merged]
        folder.write_record(record, before)
        folder.forget_pixels(merged)
    return bool(merged)


def _fold(folder: SurveyFolder, first: ListedPhoto, twin: ListedPhoto) -> None:
    with folder.editing():
        kept, other = (StoredPhoto.read(folder, each, Rules(), FromNeighbours()) for each in (first, twin))
        known = {edit.id for edit in kept.edits}
        if more := [edit.model_copy(update={"numbers": []}) for edit in other.edits if edit.id not in known]:
            kept.corrected_by(lambda edits: edits + more).store_corrections(folder, kept)
    if other.scale.scale and not kept.scale.scale:
        write_stored(folder.keyed(first.key, SCALE), other.scale)
    if (file := first.file(folder.root)) and key_of(sha256_of(file) or "") in first.keys:
        first.places += twin.places
        first.copies += [twin.name, *twin.copies]
    else:  # the twin's file has taken its place, with the newer metadata
        first.places = twin.places
        newer = kept.detections.model_copy(update={"photo": other.detections.photo})
        write_stored(folder.keyed(first.key, DETECTIONS), newer)
    first.other_keys += twin.keys
