"""Cracks on the map, in WGS 84: centre lines from a GeoTIFF, or else a point where the camera stood."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from crackgauge.errors import UsageError
from crackgauge.photo.georeference import to_wgs84
from crackgauge.render.outline import simplified
from crackgauge.results import Inspection
from crackgauge.storage.files import write_file
from crackgauge.summary.entries import Contents, Entry, inspected
from crackgauge.summary.rows import OutputRow, crack_row, photo_row

_DECIMALS = 10  # of a degree: a hundredth of a millimetre


def write(contents: Contents, path: Path) -> list[str]:
    features, located = [], 0
    for number, entry, result in inspected(contents.entries):
        own = list(_features(contents, number, entry, result))
        features += own
        located += bool(own)
    if not located:
        raise UsageError("a map needs positions, and no inspected photo has GPS tags or map coordinates")
    collection = {"type": "FeatureCollection", "name": contents.presentation.title, "features": features}
    write_file(path, json.dumps(collection, ensure_ascii=False).encode(errors="replace"))
    missing = len(contents.entries) - located
    return [f"photos that failed or have no position are left out: {missing}"] if missing else []


def _features(contents: Contents, number: int, entry: Entry, result: Inspection) -> Iterator[dict[str, Any]]:
    """One for each crack; a photo without cracks has one of its own, which shows that the place was inspected."""
    photo, georeference = result.photo, result.photo.georeference
    middle = to_wgs84(georeference, np.array([[photo.width, photo.height]]) / 2) if georeference else None
    if middle is None and not photo.position:
        return
    point = {"type": "Point", "coordinates": photo.position if middle is None else middle[0].tolist()}
    more: OutputRow = {"located_by": "camera" if middle is None else "georeference"}
    more["corrections"] = result.review.corrections()
    if not result.cracks:
        yield {"type": "Feature", "geometry": point, "properties": photo_row(number, entry) | more}
    for crack in (result if middle is None else contents.reported_result(entry.name)).cracks:
        geometry = point
        if georeference and middle is not None:
            places = (to_wgs84(georeference, simplified(segment)) for segment in crack.segments)
            lines = [line.round(_DECIMALS).tolist() for line in places if line is not None]
            geometry = {"type": "MultiLineString", "coordinates": lines}
        yield {"type": "Feature", "geometry": geometry, "properties": crack_row(number, entry, result, crack) | more}
