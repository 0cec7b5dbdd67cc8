"""The crack maps of joined photos, as the page shows them."""

import threading

from crackgauge.api.survey import Survey
from crackgauge.errors import UsageError
from crackgauge.render.overlay import encode_jpeg
from crackgauge.review.views import View, crack_view
from crackgauge.storage.files import digest
from crackgauge.survey.surface_job import SurfaceJob


class Maps:
    """A surface goes by the name of its first photo. The last map is kept, since a large one takes seconds to make."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._lock, self._last = survey, threading.Lock(), View()

    def view(self, surface: str) -> View:
        with self._lock:
            if (job := self._job(surface)).inputs != self._last.get("stamp"):
                self._last = _view(job)
            return self._last

    def picture(self, surface: str) -> bytes:
        return encode_jpeg(self._job(surface).picture(), quality=92)

    def _job(self, surface: str) -> SurfaceJob:
        if not (job := next((job for job in self._survey.surfaces() if job.surface.photos[0].name == surface), None)):
            raise UsageError(f"{surface} is no longer the first photo of a map")
        return job


def _view(job: SurfaceJob) -> View:
    result, entry, sheet = job.result(), job.entry(), job.sheet
    cracks = [
        crack_view(crack, job.presentation.counts(crack))
        | {
            "photos": {
                name: own for name, numbers in entry.numbers.items() for own in numbers if numbers[own] == crack.id
            }
        }
        | {"widest_in": (seen_in := crack.widest_segment().seen_in) and seen_in.photo}
        for crack in result.cracks
    ]
    return {
        "stamp": job.inputs,
        "surface": entry.surface,
        "picture": digest([photo.key for photo in job.surface.photos], sheet.to_map.tobytes()),
        "size": sheet.shape[::-1],
        "unit": result.unit,
        "length": entry.result and entry.result.totals.length,
        "cracks": cracks,
        "photos": [{"name": name, "frame": frame} for name, frame in zip(entry.photos, entry.frames, strict=True)],
        "scale_from": entry.scale_from,
        "doubted": entry.doubted,
        "visits": entry.visits,
    }
