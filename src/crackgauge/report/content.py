"""What the report says, as plain text and charts. The page and the PDF only lay it out."""

import datetime
from collections.abc import Iterable
from itertools import islice
from typing import Any

from crackgauge.render.charts import histogram, width_plot
from crackgauge.results import Crack, Inspection
from crackgauge.sizes.display import Display
from crackgauge.sizes.standard import Standard
from crackgauge.summary.entries import CLOSE_UPS, OVERLAY, PREVIEW, Contents, Entry, inspected, worst_first
from crackgauge.version import __version__

LISTED_CRACKS, LISTED_IN_PHOTO, ATTENTION = 300, 10, 3
GRADE_CAUTION = "A grade is a suggestion from width alone, and no substitute for an engineer's judgement."
_GRADE_COLOURS = "#2e7d32", "#6b7d12", "#a36a00", "#c75000", "#c4162a", "#7d0f45"
_REVIEWED = {"no": "Not reviewed", "yes": "Reviewed", "outdated": "Reviewed, but inspected again since"}
_ORIGINS = {"detected": "", "edited": "edited by hand", "drawn": "drawn by hand"}


def grade_colour(rank: int, standard: Standard | None) -> str:
    """From green for the mildest grade to red for the worst."""
    count = len(standard.grades) if standard else 2
    return _GRADE_COLOURS[round(rank / (count - 1) * (min(max(count, 5), 6) - 1))]


def report(contents: Contents) -> dict[str, Any]:
    photos, cracks = list(inspected(contents.entries)), worst_first(contents.entries)
    standard = contents.presentation.standard
    listed = [_crack(contents, *row) for row in cracks[:LISTED_CRACKS]]
    pictured = islice((row for row in cracks if row[3].id <= len(row[1].width_plots)), ATTENTION)
    return {
        "title": contents.presentation.title,
        "facts": facts(contents),
        "summary": _summary(contents, len(photos), len(cracks)),
        "failed": [(entry.name, entry.message) for entry in contents.entries if not entry.result],
        "unscaled": [(entry.name, result.unscaled_reason or "") for _, entry, result in photos if not result.scale],
        "graded": any(row["grade"] for row in listed),
        "grades": _grades(contents),
        "graded_by": "Mean width" if standard and standard.width == "mean" else "Maximum width",
        "attention": [_photo(contents, *row[:3])["spots"][row[3].id - 1] for row in pictured],
        "cracks": listed,
        "unlisted": len(cracks) - len(listed),
        "histograms": _histograms(contents),
        "photos": (_photo(contents, *photo) for photo in photos),  # one at a time: there may be thousands
        "cautions": cautions(contents),
    }


def facts(contents: Contents) -> list[tuple[str, str]]:
    shown, results = contents.presentation, [result for *_, result in inspected(contents.entries)]
    reviewed = sum(result.review.reviewed == "yes" for result in results)
    corrected = sum(bool(result.review.corrections()) for result in results)
    versions = _distinct([__version__, *(result.version for result in results)])
    pairs = {
        "Project": shown.project,
        "Inspector": shown.inspector,
        "Date": shown.date or datetime.date.today().isoformat(),
        "Standard": f"{shown.standard.name}: {shown.standard.source}" if shown.standard else "",
        "Scale": _distinct(result.scale.source if result.scale else "none" for result in results),
        "Detection": _distinct(map(_detection, results)),
        "Review": f"{reviewed} of {len(results)} photos reviewed; {corrected} corrected by hand",
        "Software": f"crackgauge {versions}",
    }
    return [(label, text) for label, text in pairs.items() if text]


def cautions(contents: Contents) -> list[str]:
    graded = [f"{GRADE_CAUTION} A crack whose interval spans a limit is counted under the worse grade."]
    return [
        "With each width stands its 90 % interval, which includes the scale's uncertainty.",
        "Where photos overlap, a crack that shows in two of them is counted twice.",
        "A crack that is too thin is under two pixels wide, so its width is read from its darkness alone.",
        *graded * bool(contents.presentation.standard),
        "Detection can miss cracks and report things that are none. Check the pictures before relying on the numbers.",
    ]


def scale_text(result: Inspection, show: Display) -> str:
    if not (scale := result.scale):
        return "No scale: sizes are in pixels"
    source = scale.source + ", set by hand" * result.review.scale_by_hand
    return f"Scale {scale.mm_per_px * show.factor:.4g} {show.unit} a pixel ± {100 * scale.uncertainty:.2g} % ({source})"


def crack_text(crack: Crack, show: Display, standard: Standard | None) -> dict[str, Any]:
    needs = f": needs {show.width(crack.resolving_mm_per_px)} a pixel" if crack.resolving_mm_per_px else ""
    return {
        "id": crack.id,
        "max_width": show.width(crack.max_width),
        "max_interval": show.interval(crack.max_width_interval),
        "mean_width": show.width(crack.mean_width),
        "mean_interval": show.interval(crack.mean_width_interval),
        "length": show.length(crack.length),
        "area": show.area(crack.area),
        "grade": crack.grade.label if crack.grade else "",
        "worst": crack.grade.name if crack.grade else "",
        "colour": grade_colour(crack.grade.rank, standard) if crack.grade else "",
        "remark": "; ".join(filter(None, [_ORIGINS[crack.origin], f"too thin{needs}" * crack.too_thin])),
    }


def _distinct(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))


def _detection(result: Inspection) -> str:
    model = result.model
    finder = f"model {model.name} ({model.sha256[:8]}), sensitivity {model.sensitivity:g}" if model else "given masks"
    return f"{finder}, {result.settings.get('gauge')} gauge"


def _summary(contents: Contents, photos: int, cracks: int) -> list[tuple[str, str]]:
    figures = [(f"{photos} of {len(contents.entries)}", "photos inspected"), (f"{cracks:,}", "cracks found")]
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
    method = [scale_text(result, show), _detection(result).capitalize(), _REVIEWED[review.reviewed], corrections]
    files = {
        key: f"photos/{entry.name}{ending}" if entry.pictured else ""
        for key, ending in (("preview", PREVIEW), ("overlay", OVERLAY), ("close_ups", CLOSE_UPS))
    }
    spots = [
        crack | {"close_ups": files["close_ups"], "of": len(entry.width_plots), "plot": width_plot(course, show)}
        for crack, course in zip(cracks, entry.width_plots, strict=False)
    ]
    return {
        "number": number,
        "name": entry.name,
        "size": (result.photo.width, result.photo.height),
        "found": found if cracks else "No crack was found.",
        "method": ". ".join(filter(None, method)) + ".",
        "message": entry.message[:1].upper() + entry.message[1:],
        "notes": review.notes,
        "spots": spots,
        "cracks": cracks,
        "graded": any(crack["grade"] for crack in cracks),
        "unlisted": len(result.cracks) - len(cracks),
        **files,
    }
