"""What the report and the command say of a comparison."""

import math
from collections import Counter
from collections.abc import Iterator

from crackgauge.sizes.display import Display
from crackgauge.summary.wording import counted, sentence
from crackgauge.visits.changes import Change
from crackgauge.visits.comparison import Comparison

_SAYINGS = {
    "grown": ("has grown", "have grown"),
    "new, grown": ("is new and growing", "are new and growing"),
    "new": ("is new", "are new"),
    "slid": ("has slid without clearly opening", "have slid without clearly opening"),
    "closed": ("has become narrower", "have become narrower"),
    "unchanged": ("is unchanged", "are unchanged"),
    "unclear": ("is unclear", "are unclear"),
    "not shown": ("was not photographed again", "were not photographed again"),
}


def findings_text(comparison: Comparison) -> str:
    if not comparison.matches:
        return "No two visits show the same place, so nothing could be compared."
    if not (cracks := comparison.latest):
        return "No crack was found in the places that could be compared."
    counts = Counter(crack.change.kind for crack in cracks)
    if len(counts) == 1:
        one, several = _SAYINGS[next(iter(counts))]
        return (
            f"The one crack {one}."
            if len(cracks) == 1
            else f"{'Both' if len(cracks) == 2 else f'All {len(cracks):,}'} cracks {several}."
        )
    parts = [f"{counts[kind]:,} {saying[counts[kind] > 1]}" for kind, saying in _SAYINGS.items() if counts[kind]]
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    none = (
        ""
        if any(crack.change.status in ("grown", "new") for crack in cracks) or not counts["unchanged"]
        else "No growth was found. "
    )
    return f"{none}Of {counted(len(cracks), 'crack')}, {listed}."


def warnings_of(comparison: Comparison) -> Iterator[tuple[str, str]]:
    """Each with the place in the report that says more, if one does."""
    if missed := sum(not history[-1].seen.later for history in comparison.histories.values()):
        yield f"The last visit does not show {counted(missed, 'crack')}.", "gaps"
    if added := sum(len(gap.cracks) for gap in comparison.not_covered if gap.visit < gap.photo_visit):
        yield f"No earlier photo shows the place of {counted(added, 'crack')}, which may be old or new.", "gaps"
    if unfit := [shot for shot in comparison.shots if shot.photo.quality]:
        more = f", and {len(unfit) - 1:,} more are not fit to measure" * (len(unfit) > 1)
        yield f"{unfit[0].name} is {unfit[0].photo.quality}{more}. New cracks can hide in such a photo.", ""
    if comparison.ruler is not None and not any(seen.finding.crossings for seen in comparison.observations):
        yield "No crack crosses the line. Its ends are in pixels of the first photo, from the top left.", ""
    if comparison.failed:
        yield f"{counted(len(comparison.failed), 'photo')} could not be compared.", "failed"
    if unscaled := sum(crack.change.unit == "px" for crack in comparison.latest):
        which = "Sizes are" if unscaled == len(comparison.latest) else f"The sizes of {counted(unscaled, 'crack')} are"
        yield f"There is no scale. {which} in pixels of the earlier photo.", ""
    yield from ((sentence(note), "") for note in comparison.notes)


def amount(value: float | None, show: Display, sign: str = "") -> str:
    """A change is known more finely than a width, so it has one more decimal where it is small."""
    if value is None:
        return ""
    shown = round(value * show.factor, decimals := _decimals(value, show)) + 0.0
    return f"{shown:{sign if shown else ''}.{decimals}f} {show.unit}".replace("-", "\N{MINUS SIGN}")


def interval_text(low: float | None, high: float | None, show: Display) -> str:
    """Rounded outward."""
    if low is None or high is None:
        return ""
    decimals = _decimals((low + high) / 2, show)
    ends = math.floor(low * show.factor * 10**decimals), math.ceil(high * show.factor * 10**decimals)
    return " to ".join(f"{end / 10**decimals:.{decimals}f}" for end in ends).replace("-", "\N{MINUS SIGN}")


def _decimals(value: float, show: Display) -> int:
    return show.decimals + (abs(value) < (10 if show.unit == "px" else 0.1) and show.unit != "in")


def day_of(date: str | None) -> str:
    return (date or "")[:10]


def grade_text(change: Change) -> str:
    if change.first_grade and change.grade and change.first_grade != change.grade:
        return f"{change.grade}, was {change.first_grade}"
    return change.grade or change.first_grade or ""
