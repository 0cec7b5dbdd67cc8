"""The sentences and colours that the reports, the exports, the app and the command share."""

import datetime
from collections.abc import Iterable
from typing import Any

from crackgauge.results import Crack, Inspection
from crackgauge.sizes.display import Display
from crackgauge.sizes.standard import Standard
from crackgauge.summary.entries import Contents, inspected
from crackgauge.version import __version__

GRADE_CAUTION = "A grade is a suggestion from width alone, and no substitute for an engineer's judgement."
_GRADE_COLOURS = "#2e7d32", "#6b7d12", "#a36a00", "#c75000", "#c4162a", "#7d0f45"
_ORIGINS = {"detected": "", "edited": "edited by hand", "drawn": "drawn by hand"}


def grade_colour(rank: int, standard: Standard | None) -> str:
    """From green for the mildest grade to red for the worst."""
    count = len(standard.grades) if standard else 2
    return _GRADE_COLOURS[round(rank / (count - 1) * (min(max(count, 5), 6) - 1))]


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
        "Detection": _distinct(map(detection_text, results)),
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
    source = scale.source + ", set by hand" * result.review.scale_by_hand
    return f"Scale {scale.mm_per_px * show.factor:.4g} {show.unit} a pixel ± {100 * scale.uncertainty:.2g} % ({source})"


def crack_text(crack: Crack, show: Display, standard: Standard | None) -> dict[str, Any]:
    needs = f": needs {show.width(crack.resolving_mm_per_px)} a pixel" if crack.resolving_mm_per_px else ""
    return {
        "id": crack.id,
        "rank": crack.rank,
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


def detection_text(result: Inspection) -> str:
    model = result.model
    finder = "given masks"
    if model:
        second_look = " with a second look" * bool(model.verifier)
        finder = f"model {model.name} ({model.sha256[:8]}){second_look}, sensitivity {model.sensitivity:g}"
    return f"{finder}, {result.settings.get('gauge')} gauge"
