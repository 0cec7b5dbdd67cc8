"""The sentences that the reports, the exports, the app and the command share."""

import datetime
from collections.abc import Iterable

from crackgauge.results import Inspection, Quantity
from crackgauge.sizes.directions import WITHIN_DEGREES
from crackgauge.sizes.display import Display
from crackgauge.sizes.standard import Standard
from crackgauge.summary.entries import Contents, Presentation, inspected
from crackgauge.version import __version__

GRADE_CAUTION = "A grade is a suggestion from width alone, and no substitute for an engineer's judgement."
ORIGINS = {"detected": "", "edited": "edited by hand", "drawn": "drawn by hand"}
REVIEW_STATES = {"no": "Not reviewed", "yes": "Reviewed", "outdated": "Changed since its review"}
_SCALE_SOURCES = {
    "number": "a given pixel size",
    "two-points": "a known length in the photo",
    "rectangle": "a known rectangle in the photo",
    "marker": "a printed marker",
    "distance": "the camera's distance and lens",
    "laser-range": "the drone's laser range",
    "georeference": "the picture's map coordinates",
    "overlap": "another photo of the same surface",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:].removesuffix('.')}."


def element_name(element: str) -> str:
    return element or "(no element)"


def type_name(quantity: Quantity) -> str:
    return f"{quantity.pattern or 'map'} cracking" if quantity.type == "map" else quantity.type


def grade_limits(standard: Standard, rank: int, show: Display) -> str:
    return show.between(standard.limits_mm, rank)


def header_facts(shown: Presentation) -> list[tuple[str, str]]:
    pairs = {
        "Project": shown.project,
        "Inspector": shown.inspector,
        "Date": shown.date or datetime.date.today().isoformat(),
        "Graded by": (shown.standard.title or shown.standard.name) if shown.standard else "",
    }
    return [(label, text) for label, text in pairs.items() if text]


def method_facts(contents: Contents) -> list[tuple[str, str]]:
    standard, results = contents.presentation.standard, [result for *_, result in inspected(contents.entries)]
    sources = _distinct(_SCALE_SOURCES[result.scale.source] for result in results if result.scale)
    pairs = {
        "Standard": standard.source if standard else "",
        "Scale": f"From {sources}" if sources else "None: all sizes are in pixels",
        "Method": _distinct(map(_method_text, results)),
        "Software": f"crackgauge {_distinct([__version__, *(result.version for result in results)])}",
    }
    return [(label, text) for label, text in pairs.items() if text]


def cautions(contents: Contents) -> list[str]:
    shown = contents.presentation
    by = "mean" if shown.standard and shown.standard.width == "mean" else "greatest"
    along = "Horizontal and vertical cracks lie within {} degrees of the photo's horizontal and vertical."
    if shown.axis is not None:
        along = "Longitudinal and transverse cracks lie within {} degrees of the axis and of square to it."
        along += f" The axis runs at {shown.axis:g} degrees in the photos."
    grading = [
        f"{GRADE_CAUTION} A whole crack is graded by its {by} width; where that is uncertain, two grades are named."
    ]
    return [
        "The brackets after a width hold the true width nine times in ten, allowing for the scale's uncertainty.",
        *grading * bool(shown.standard),
        along.format(WITHIN_DEGREES),
        "Map cracking is a net of cracks that cuts the surface into pieces. Its lines count under no other type.",
        "Photos of one element that were seen to overlap are joined on a map, where each crack counts once."
        " The map takes each stretch from the photo that shows it best, so a single photo may read it differently."
        " A crack in photos that could not be joined counts in each."
        if shown.join
        else "Joining is switched off: a crack that shows in two photos is counted twice.",
        "Software can miss cracks, or take other lines for cracks. Check the pictures before relying on the numbers.",
    ]


def review_text(contents: Contents) -> str:
    results = [result for *_, result in inspected(contents.entries)]
    reviewed = sum(result.review.reviewed == "yes" for result in results)
    if not results or reviewed == len(results):
        return "A person has reviewed every photo." * bool(results)
    if not reviewed:
        return "No photo has been reviewed by a person. These are the software's findings, unchecked."
    others = "the other" + f" {len(results) - reviewed}" * (len(results) - reviewed > 1)
    return f"A person has reviewed {reviewed} of the {len(results)} photos. The findings in {others} are unchecked."


def left_out_text(contents: Contents) -> str:
    """Empty where every crack counts."""
    shown, results = contents.presentation, [result for *_, result in contents.counted()]
    shows = [Display.of(unit, shown.units) for unit in sorted({result.unit for result in results})]
    limits = [
        f"{word} than {' or '.join(f'{show.limit(limit)} {show.unit}' for show in shows)}"
        for word, limit in (("narrower", shown.min_width), ("shorter", shown.min_length))
        if limit and shows
    ]
    count = counted(sum(result.too_small for result in results), "crack")
    return f"Left out of all tables and totals: {count} {', or '.join(limits)}." * bool(limits)


def unfit_text(result: Inspection) -> str:
    """Empty for a photo that is fit to measure."""
    if not (fault := result.photo.quality):
        return ""
    if result.cracks:
        return f"{fault}, so it may hide more cracks, and its widths are less sure"
    return f"{fault}, so it does not show that the surface is sound"


def scale_text(result: Inspection, show: Display) -> str:
    if not (scale := result.scale):
        return "No scale: sizes are in pixels"
    size = f"{scale.mm_per_px * show.factor:.3g} {show.unit} ± {100 * scale.uncertainty:.2g} %"
    return f"One pixel is {size}" + f", from {_SCALE_SOURCES[scale.source]}" * (scale.source != "number")


def _distinct(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))


def _method_text(result: Inspection) -> str:
    finder = "Cracks from given masks"
    if model := result.model:
        checked = " and checked by a second one" * bool(model.verifier)
        finder = f"Cracks found by the model {model.name} ({model.sha256[:8]}){checked}"
        finder += f" at sensitivity {model.sensitivity:g}"
    counting = result.settings.get("gauge") == "pixel-count"
    return f"{finder}, widths {'from the pixels of the mask' if counting else 'measured in the photo'}"
