"""Which photos a survey lists once a run has added its own."""

from collections.abc import Sequence

from crackgauge.errors import DamagedFileError, UsageError
from crackgauge.storage.files import sha256_of
from crackgauge.survey.find import FoundPhoto
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.record import Listed


def listing(folder: SurveyFolder, earlier: dict[str, Listed], photos: Sequence[FoundPhoto]) -> dict[str, Listed]:
    """Earlier photos stay as long as their files do. One that this run names differently moves to that name.

    A `UsageError` is raised before anything is changed.
    """
    paths, names = {photo.name: photo.path for photo in photos}, {photo.path.resolve(): photo.name for photo in photos}
    listed, renamed = {photo.name: Listed.at(photo.path, folder.root) for photo in photos}, []
    for name, each in (earlier | folder.unlisted(earlier)).items():
        if not (path := each.file(folder.root)):
            continue
        if (new_name := names.get(path.resolve(), name)) != name and paths.get(name) != path:
            renamed.append((name, new_name))
        elif name not in paths:
            listed[name] = each if each.failure or _unchanged(folder, name, sha256_of(path)) else _changed(each)
        elif path != paths[name] and sha256_of(path) != sha256_of(paths[name]):
            raise UsageError(
                f"the result of {paths[name]} would replace that of {path};"
                " choose another output folder, or give both folders in one call"
            )
    # By way of a free name, since one photo may take the name that another gives up.
    for old, _ in renamed:
        folder.rename(old, f"{old}.moving")
    for old, new in renamed:
        folder.rename(f"{old}.moving", new)
    return dict(sorted(listed.items()))


def _unchanged(folder: SurveyFolder, name: str, sha256: str | None) -> bool:
    """A result that is missing or damaged fails later, with its own message."""
    try:
        result = folder.detections(name)
    except DamagedFileError:
        return True
    return result is None or result.photo.sha256 == sha256


def _changed(listed: Listed) -> Listed:
    return listed.model_copy(update={"failure": "it has changed since it was inspected"})
