"""What the report says, as plain text and charts. The page and the PDF only lay it out."""

from itertools import islice
from typing import Any

from crackgauge.render.charts import histogram, width_plot
from crackgauge.results import Crack, Inspection
from crackgauge.sizes.display import Display
from crackgauge.summary.entries import CLOSE_UPS, OVERLAY, PREVIEW, Contents, Entry, inspected, worst_first
from crackgauge.summary.wording import cautions, crack_text, detection_text, facts, grade_colour, scale_text, unfit_text

LISTED_CRACKS, LISTED_IN_PHOTO, ATTENTION = 300, 10, 3
_REVIEWED = {"no": "Not reviewed", "yes": "Reviewed", "outdated": "Reviewed, but inspected again since"}


def report(contents: Contents) -> dict[str, Any]:
    photos, cracks = list(inspected(contents.entries)), worst_first(contents.entries)
    standard = contents.presentation.standard
    listed = [_crack(contents, *row) for row in cracks[:LISTED_CRACKS]]
    pictured = islice((row for row in cracks if row[3].rank <= len(row[1].width_plots)), ATTENTION)
    return {
        "title": contents.presentation.title,
        "facts": facts(contents),
        "summary": _summary(contents, len(photos), len(cracks)),
        "failed": [(entry.name, entry.message) for entry in contents.entries if not entry.result],
        "unfit": [(entry.name, unfit_text(result)) for _, entry, result in photos if result.photo.quality],
        "unscaled": [(entry.name, result.unscaled_reason or "") for _, entry, result in photos if not result.scale],
        "graded": any(row["grade"] for row in listed),
        "grades": _grades(contents),
        "graded_by": "Mean width" if standard and standard.width == "mean" else "Maximum width",
        "attention": [_photo(contents, *row[:3])["spots"][row[3].rank - 1] for row in pictured],
        "cracks": listed,
        "unlisted": len(cracks) - len(listed),
        "histograms": _histograms(contents),
        "photos": (_photo(contents, *photo) for photo in photos),  # one at a time: there may be thousands
        "cautions": cautions(contents),
    }


def _summary(contents: Contents, photos: int, cracks: int) -> list[tuple[str, str]]:
    unfit = sum(bool(result.photo.quality) for *_, result in inspected(contents.entries))
    figures = [
        (f"{photos - unfit} of {len(contents.entries)}", "photos inspected" + " and fit to measure" * bool(unfit)),
        (f"{cracks:,}", "cracks found"),
    ]
    results = [result for *_, result in inspected(contents.entries) if result.cracks]
    if comparable := [result for result in results if result.scale] or results:
        show = Display.of(comparable[0].unit, contents.presentation.units)
        which = " with a scale" * (len(comparable) < len(results))
        figures.append((show.width(max(result.totals.max_width for result in comparable)), f"widest crack{which}"))
        figures.append((show.length(sum(result.totals.length for result in comparable)), f"total length{which}"))
    return figures


def _grades(contents: Contents) -> list[dict[str, Any]]:
    standard, show = contents.presentation.standard, Display.of("mm", contents.presentation.units)
    results = [result for *_, result in inspected(contents.entries) if result.scale and result.cracks]
    rows = []
    for rank, band in enumerate(standard.grades if standard and results else ()):
        assert standard
        own = [(c, c.grade) for result in results for c in result.cracks if c.grade and c.grade.rank == rank]
        rows.append(
            {
                "name": band.name,
                "colour": grade_colour(rank, standard),
                "range": standard.range_text(rank),
                "cracks": len(own),
                "between": sum(bool(grade.between) for _, grade in own),
                "length": show.length(sum(crack.length for crack, _ in own)),
            }
        )
    return rows[::-1]


def _histograms(contents: Contents) -> list[str]:
    charts = []
    for unit in ("mm", "px"):
        results = (result for *_, result in inspected(contents.entries) if result.unit == unit)
        if segments := [segment for result in results for crack in result.cracks for segment in crack.segments]:
            widths, lengths = [segment.mean_width for segment in segments], [segment.length for segment in segments]
            charts.append(histogram(widths, lengths, Display.of(unit, contents.presentation.units)))
    return charts


def _crack(contents: Contents, number: int, entry: Entry, result: Inspection, crack: Crack) -> dict[str, Any]:
    text = crack_text(crack, Display.of(result.unit, contents.presentation.units), contents.presentation.standard)
    sizes = {key: getattr(crack, key) for key in ("max_width", "mean_width", "length", "area")}
    order = {"grade": crack.grade.rank if crack.grade else -1, "in_pixels": int(result.unit == "px"), **sizes}
    return text | {"number": number, "photo": entry.name, "order": order}


def _photo(contents: Contents, number: int, entry: Entry, result: Inspection) -> dict[str, Any]:
    show, totals, review = Display.of(result.unit, contents.presentation.units), result.totals, result.review
    cracks = [_crack(contents, number, entry, result, crack) for crack in result.cracks[:LISTED_IN_PHOTO]]
    found = f"Cracks: {len(result.cracks)}. Total length: {show.length(totals.length)}."
    found += f" Share of the photo: {100 * totals.occupancy:.2g} %."
    corrections = review.corrections() and f"Corrected by hand ({review.corrections()})"
    method = [scale_text(result, show), detection_text(result).capitalize(), _REVIEWED[review.reviewed], corrections]
    message = "; ".join(filter(None, [unfit_text(result), entry.message]))
    files = {
        key: f"photos/{entry.name}{ending}" if ending in entry.pictures else ""
        for key, ending in (("preview", PREVIEW), ("overlay", OVERLAY), ("close_ups", CLOSE_UPS))
    }
    spots = [
        crack | {"close_ups": files["close_ups"], "of": len(entry.width_plots), "plot": width_plot(along, show)}
        for crack, along in zip(cracks, entry.width_plots, strict=False)
    ]
    return {
        "number": number,
        "name": entry.name,
        "size": (result.photo.width, result.photo.height),
        "found": found
        if cracks
        else "It cannot show whether there are cracks."
        if result.photo.quality
        else "No crack was found.",
        "method": ". ".join(filter(None, method)) + ".",
        "message": message[:1].upper() + message[1:],
        "notes": review.notes,
        "spots": spots,
        "cracks": cracks,
        "graded": any(crack["grade"] for crack in cracks),
        "unlisted": len(result.cracks) - len(cracks),
        **files,
    }
