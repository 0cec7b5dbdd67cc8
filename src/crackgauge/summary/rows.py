"""The rows of the tables, which CSV, the workbook, GeoJSON and DXF all take their values from."""

from collections import Counter
from collections.abc import Iterator

from crackgauge.results import Crack, Inspection, Sizes
from crackgauge.summary.entries import Contents, Entry, SurfaceEntry, inspected
from crackgauge.summary.quantities import by_element

OutputRow = dict[str, str | float | None]
"""A column that is left out is empty."""

LENGTHS = ["length", "mean_width", "mean_width_low", "mean_width_high", "max_width", "max_width_low", "max_width_high"]
_SIZES = [LENGTHS[0], "area", *LENGTHS[1:], "max_width_x", "max_width_y", "occupancy"]
PHOTO_COLUMNS = ["photo_no", "photo", "status", "message", "cracks", "unit", *_SIZES, "worst_grade"]
PHOTO_COLUMNS += ["scale_source", "mm_per_px", "scale_uncertainty", "reviewed", "corrections", "notes"]
PHOTO_COLUMNS += ["quality", "taken", "element", "surface", "video", "time_s"]
CRACK_COLUMNS = ["photo_no", "photo", "crack", "unit", *_SIZES, "orientation", "segments", "standard", "grade"]
CRACK_COLUMNS += [
    "worst_grade",
    "too_thin",
    "resolving_mm_per_px",
    "confidence",
    "origin",
    "rank",
    "element",
    "reviewed",
    "type",
    "surface_crack",
    "time_s",
]
SURFACE_CRACK_COLUMNS = [
    "surface_crack",
    "element",
    "surface",
    "map_no",
    "crack",
    "unit",
    LENGTHS[0],
    "area",
    *LENGTHS[1:],
]
SURFACE_CRACK_COLUMNS += ["type", "grade", "worst_grade", "views", "photo", "photo_crack", "time_s"]
QUANTITY_COLUMNS = ["element", "type", "grade", "length", "area", "unit", "length_low", "length_high"]
QUANTITY_COLUMNS += ["area_low", "area_high", "spacing", "pattern"]
SEGMENT_COLUMNS = ["photo_no", "photo", "crack", "segment", "unit", *_SIZES, "orientation"]


def _sizes(sizes: Sizes) -> OutputRow:
    mean, widest, at = (
        pair or (None, None) for pair in (sizes.mean_width_interval, sizes.max_width_interval, sizes.max_width_at)
    )
    values = sizes.length, sizes.area, sizes.mean_width, *mean, sizes.max_width, *widest, *at, sizes.occupancy
    return dict(zip(_SIZES, values, strict=True))


def photo_row(number: int, entry: Entry) -> OutputRow:
    result = entry.result
    row: OutputRow = {"photo_no": number, "photo": entry.name, "status": "ok" if result else "failed"}
    if result:
        review, worst = result.review, result.worst_grade()
        row |= {"cracks": len(result.cracks), "unit": result.unit, "worst_grade": worst.name if worst else None}
        row |= {"reviewed": review.reviewed, "corrections": review.corrections(), "notes": " | ".join(review.notes)}
        row |= _sizes(result.totals) | {"quality": result.photo.quality, "taken": result.photo.taken}
        if scale := result.scale:
            row |= {"scale_source": scale.source, "mm_per_px": scale.mm_per_px, "scale_uncertainty": scale.uncertainty}
    row |= {"surface": entry.surface or entry.name, "video": entry.video or None, "time_s": entry.time_s}
    return row | {"message": entry.message, "element": entry.element}


def crack_row(number: int, entry: Entry, result: Inspection, crack: Crack) -> OutputRow:
    grade = crack.grade
    return {
        "photo_no": number,
        "photo": entry.name,
        "crack": crack.id,
        "unit": result.unit,
        **_sizes(crack),
        "orientation": crack.orientation,
        "segments": len(crack.segments),
        "standard": grade.standard if grade else None,
        "grade": grade.label if grade else None,
        "worst_grade": grade.name if grade else None,
        "too_thin": "yes" if crack.too_thin else "no",
        "resolving_mm_per_px": crack.resolving_mm_per_px,
        "confidence": crack.confidence,
        "origin": crack.origin,
        "rank": crack.rank,
        "element": entry.element,
        "reviewed": result.review.reviewed,
        "type": crack.type,
        "surface_crack": entry.surface_crack(crack),
        "time_s": entry.time_s,
    }


def photo_rows(contents: Contents) -> Iterator[OutputRow]:
    return (photo_row(number, entry) for number, entry in enumerate(contents.entries, 1))


def crack_rows(contents: Contents) -> Iterator[OutputRow]:
    return (crack_row(*photo, crack) for photo in inspected(contents.entries) for crack in photo[2].cracks)


def surface_crack_rows(contents: Contents) -> Iterator[OutputRow]:
    """Each crack once, with the photo in which its widest place was measured."""
    for number, entry, result in contents.counted():
        joined = entry if isinstance(entry, SurfaceEntry) else None
        views = Counter(each for own in joined.numbers.values() for each in set(own.values())) if joined else {}
        for crack in result.cracks:
            row = crack_row(number, entry, result, crack) | {"surface": entry.surface or entry.name}
            row |= {"views": views.get(crack.id, 1), "photo_crack": crack.id}
            if joined and (seen := crack.widest_segment().seen_in):
                row |= {
                    "map_no": joined.map_no,
                    "photo": seen.photo,
                    "photo_crack": seen.crack,
                    "time_s": contents.photos[seen.photo][1].time_s,
                }
            yield row


def segment_rows(contents: Contents) -> Iterator[OutputRow]:
    for number, entry, result in inspected(contents.entries):
        for crack in result.cracks:
            names: OutputRow = {"photo_no": number, "photo": entry.name, "crack": crack.id, "unit": result.unit}
            for segment in crack.segments:
                yield {**names, "segment": segment.id, **_sizes(segment), "orientation": segment.orientation}


def quantity_rows(contents: Contents) -> Iterator[OutputRow]:
    shown = contents.presentation
    grades = dict(enumerate(band.name for band in shown.standard.grades)) if shown.standard else {}
    for element in by_element(contents):
        for each in element.quantities:
            grade = None if each.rank is None else grades[each.rank]
            values = [element.element, each.type, grade, each.length, None, element.unit, *each.length_range]
            row: OutputRow = dict(zip(QUANTITY_COLUMNS, values, strict=False))
            if each.type == "map":
                row |= {"area": each.area, "area_low": each.area_range[0], "area_high": each.area_range[1]}
                row |= {"spacing": each.spacing, "pattern": each.pattern or None}
            yield row


TABLES = {
    "quantities": (QUANTITY_COLUMNS, quantity_rows),
    "cracks": (CRACK_COLUMNS, crack_rows),
    "photos": (PHOTO_COLUMNS, photo_rows),
    "segments": (SEGMENT_COLUMNS, segment_rows),
    "surface_cracks": (SURFACE_CRACK_COLUMNS, surface_crack_rows),
}
