"""What the report of a comparison says. Its page and its PDF lay out the same content."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from crackgauge.errors import PhotoError
from crackgauge.report.parts import Cell, Figure, Table
from crackgauge.sizes.display import Display
from crackgauge.summary.wording import GRADE_CAUTION, counted, header_facts, sentence
from crackgauge.version import __version__
from crackgauge.visits import charts
from crackgauge.visits.changes import Change
from crackgauge.visits.comparison import Comparison
from crackgauge.visits.observation import CHANGED
from crackgauge.visits.pictures import before_and_after, overview
from crackgauge.visits.shot import Shot, ShotKey
from crackgauge.visits.sizing import Sized
from crackgauge.visits.wording import amount, day_of, findings_text, grade_text, interval_text, warnings_of

MOST_DETAILS, FEWEST_DETAILS, MOST_PLACES, MOST_ROWS, FIRST_PAGE_ROWS = 24, 2, 24, 2000, 10
"""Cracks with pictures, places with pictures, and rows of a table. The CSV tables hold everything."""
_COLOURS = {"grown": "#c4162a", "new": "#a3128f", "closed": "#0b5cad", "unclear": "#a36a00", "unchanged": "#2e7d32"}
_SEASONS = "Cracks open and close with the temperature, so compare the same season before taking a change for a trend."
_CAUTIONS = (
    "Opening and sliding are how far the two sides of a crack moved against each other since the first visit,"
    " measured from the surface's texture. The brackets hold the true value nine times in ten.",
    "A crack is called grown or closed only if its opening exceeds the least change shown for it, or if it has become"
    " longer. Unchanged means that it opened by less than that. New means that the earlier photo shows the place well,"
    " and without it.",
    "Movement towards or away from the camera is not measured. Seen from another angle, it can look like opening.",
    "Software can miss cracks, or take other lines for cracks. Check the pictures before relying on the numbers.",
)


@dataclass(frozen=True)
class Detail:
    place: str
    title: str
    status: Cell
    facts: list[tuple[str, str]]
    pictures: list[Figure]
    """Before and after; none if a photo is no longer at hand."""
    captions: list[str]
    charts: list[str]


@dataclass(frozen=True)
class Place:
    picture: Figure
    caption: str


def report(comparison: Comparison) -> dict[str, object]:
    shown, cracks = comparison.presentation, comparison.latest
    changed = [crack for crack in cracks if crack.change.status in CHANGED or crack.change.sliding_to]
    measured = [crack for crack in cracks if crack.seen.finding.movement]
    detailed = list(dict.fromkeys([*changed, *measured]))[: max(min(len(changed), MOST_DETAILS), FEWEST_DETAILS)]
    pictures, places = _pictures(comparison, detailed)
    more = len(changed) - FIRST_PAGE_ROWS
    return {
        "title": shown.title,
        "facts": header_facts(shown) + list(_visit_facts(comparison)),
        "findings": findings_text(comparison),
        "review": _review_text(comparison),
        "warnings": [Cell(text, link=place) for text, place in warnings_of(comparison)],
        "changed": _crack_table(comparison, changed[:FIRST_PAGE_ROWS], detailed, brief=True),
        "more_changed": f"{more:,} more are in the list of all cracks." * (more > 0),
        "places": places,
        "details": [_detail(comparison, crack, pictures.get(crack, [])) for crack in detailed],
        "crossings": _crossing_table(comparison),
        "cracks": _crack_table(comparison, cracks[:MOST_ROWS], detailed, brief=False),
        "more_cracks": f"The other {len(cracks) - MOST_ROWS:,} are in changes.csv." * (len(cracks) > MOST_ROWS),
        "gaps": _gap_table(comparison),
        "failed": Table(
            [Cell("Photo"), Cell("Why")],
            "ww",
            [[Cell(name), Cell(sentence(why))] for name, why in comparison.failed.items()],
        ),
        "cautions": [*_CAUTIONS, *[_SEASONS] * (not comparison.is_series), *[GRADE_CAUTION] * bool(shown.standard)],
        "software": f"crackgauge {__version__}",
    }


def _visit_facts(comparison: Comparison) -> Iterator[tuple[str, str]]:
    if comparison.is_series:
        first, last = comparison.shots[0], comparison.shots[-1]
        yield "Series", f"{comparison.names[0]}: {len(comparison.shots):,} frames, from {first.name} to {last.name}"
        return
    for visit, name in enumerate(comparison.names, 1):
        shots = [shot for shot in comparison.shots if shot.visit == visit]
        days = sorted({day_of(shot.photo.taken) for shot in shots} - {""})
        when = " to ".join(dict.fromkeys(days[:1] + days[-1:])) or "no date"
        yield f"Visit {visit}", f"{name}: {counted(len(shots), 'photo')}, {when}"


def _review_text(comparison: Comparison) -> str:
    reviewed, count = sum(shot.reviewed for shot in comparison.shots), len(comparison.shots)
    if not reviewed:
        return "These are the software's findings, unchecked."
    return f"A person has reviewed the cracks in {reviewed:,} of the {count:,} photos."


def _show(comparison: Comparison, change: Change) -> Display:
    return Display.of(change.unit, comparison.presentation.units)


def _colour(change: Change) -> str:
    """As on the map, where a crack that is new since the first visit stays so."""
    return _COLOURS["new" if change.kind.startswith("new") else change.status]


def _opening(change: Change, show: Display) -> Cell:
    interval = interval_text(change.opening_low, change.opening_high, show)
    return Cell(amount(change.opening, show, "+"), interval and f"({interval})", order=change.opening)


def _crack_table(comparison: Comparison, cracks: Sequence[Sized], detailed: Sequence[Sized], brief: bool) -> Table:
    """The brief one gives the rate; the full one gives the least change and the reason."""
    rows = []
    for crack in cracks:
        change, show = crack.change, _show(comparison, crack.change)
        fourth = change.opening_per_year if brief else change.least_change
        remarks = [change.reason] * (not brief) + _other_changes(crack, show)
        if change.visit < comparison.shots[-1].visit:
            remarks.append(f"this is visit {change.visit}; later ones tell nothing of it")
        said = " ".join(map(sentence, filter(None, remarks)))
        rows.append(
            [
                Cell(str(change.crack), link=f"crack-{change.crack}" * (crack in detailed), order=change.crack),
                Cell(change.kind, colour=_colour(change)),
                _opening(change, show),
                Cell(amount(fourth, show, "+" * brief), order=fourth),
                Cell(said) if comparison.is_series else Cell(change.first_photo, said),
            ]
        )
    heads = "Per year" if brief else "Least change", "Remarks" if comparison.is_series else "First photo and remarks"
    return Table(
        list(map(Cell, ("Crack", "Status", "Opening", *heads))), "ttnnw", rows, not brief
    ).without_empty_columns()


def _other_changes(crack: Sized, show: Display) -> list[str]:
    change, said = crack.change, []
    if change.new_length:
        said.append(f"{show.length(change.new_length)} {'longer' if crack.seen.finding.old_lines else 'long'}")
    if change.sliding_to:
        said.append(f"slid by {amount(change.sliding, show)}")
    if change.grade and change.grade != change.first_grade:
        said.append(f"grade {grade_text(change)}")
    return said


def _detail(comparison: Comparison, crack: Sized, pictures: list[Figure]) -> Detail:
    change, show, seen = crack.change, _show(comparison, crack.change), crack.seen
    opening, sliding = _opening(change, show), interval_text(change.sliding_low, change.sliding_high, show)
    part = seen.finding.movement and seen.finding.movement.is_partial and change.measured_length
    grew = change.new_length and seen.finding.old_lines and f", of which {show.length(change.new_length)} new"
    facts = {
        "Opening": f"{opening.text} {opening.small}" + (f", along {show.length(part)} of it" if part else ""),
        "Per year": amount(change.opening_per_year, show, "+") * (change.status in CHANGED),
        "Least change": amount(change.least_change, show),
        "Sliding": change.sliding_to
        and f"{amount(change.sliding, show)} ({sliding}), far side to the {change.sliding_to}",
        "Mean width": change.width is not None
        and change.first_width
        and f"{show.width(change.width)}, was {show.width(change.first_width)}",
        "Length": show.length(change.length) + (grew or ""),
        "Grade": grade_text(change),
    }
    shots = (("Before", seen.earlier), ("After", seen.later))
    return Detail(
        place=f"crack-{change.crack}",
        title=f"Crack {change.crack}",
        status=Cell(change.kind, sentence(change.reason), _colour(change)),
        facts=[(label, text) for label, text in facts.items() if text and change.opening is not None],
        pictures=pictures,
        captions=[
            ", ".join(filter(None, [f"{when}: {shot.name}", day_of(shot.photo.taken)])) for when, shot in shots if shot
        ],
        charts=list(filter(None, [charts.over_time(comparison, crack, show), charts.along_crack(crack, show)])),
    )


def _pictures(comparison: Comparison, detailed: Sequence[Sized]) -> tuple[dict[Sized, list[Figure]], list[Place]]:
    """Each earlier photo is opened once. The places come in the order of their most urgent cracks."""
    by_photo: dict[ShotKey, list[Sized]] = {}
    for crack in comparison.latest:
        by_photo.setdefault(crack.seen.earlier.key, []).append(crack)
    pairs, places = {}, []
    for index, cracks in enumerate(by_photo.values()):
        shot, close = cracks[0].seen.earlier, [crack for crack in cracks if crack in detailed]
        if not close and (index >= MOST_PLACES or not any(crack.seen.later for crack in cracks)):
            continue
        with suppress(PhotoError):
            earlier, is_first = shot.read(), shot.visit == comparison.shots[0].visit
            picture = overview(earlier, cracks, comparison.ruler if is_first else None)
            places.append(Place(picture, shot.name if comparison.is_series else f"{shot.name}, visit {shot.visit}"))
            read = lru_cache(1)(Shot.read)
            for crack in close:
                if crack.seen.later and (reading := crack.seen.telling_reading):
                    show = _show(comparison, crack.change)
                    pairs[crack] = before_and_after(earlier, read(crack.seen.later), crack, reading, show)
    return pairs, places


def _crossing_table(comparison: Comparison) -> Table:
    """At the last visit."""
    rows = []
    for crossing in comparison.crossings:
        if crossing.visit == comparison.shots[-1].visit:
            show = Display.of(crossing.unit, comparison.presentation.units)
            interval = interval_text(crossing.opening_low, crossing.opening_high, show)
            lengths = (
                Cell("" if each is None else show.length(each)) for each in (crossing.position, crossing.spacing)
            )
            opening = Cell(amount(crossing.opening, show, "+") or "not measured", interval and f"({interval})")
            rows.append([Cell(str(crossing.crack)), *lengths, opening, Cell(amount(crossing.width, show))])
    return Table(list(map(Cell, ("Crack", "From the start", "Spacing", "Opening", "Width"))), "tnnnn", rows)


def _gap_table(comparison: Comparison) -> Table:
    rows = [
        [
            Cell(gap.photo, f"of visit {gap.photo_visit}"),
            Cell(f"visit {gap.visit}" if gap.visit > gap.photo_visit else "earlier visits"),
            Cell(f"{100 * (1 - gap.covered):.0f} %"),
            Cell(", ".join(map(str, gap.cracks))),
        ]
        for gap in comparison.not_covered[:MOST_ROWS]
    ]
    heads = "Photo", "Missed by", "Share missed", "Cracks not compared"
    return Table(list(map(Cell, heads)), "wtnw", rows).without_empty_columns()
