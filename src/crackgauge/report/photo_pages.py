"""The photos in the report: the worst in detail, and the others small, so that any survey gives a file to mail."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from crackgauge.render.charts import width_plot
from crackgauge.render.stitching import folds
from crackgauge.report.figures import Figures
from crackgauge.report.lists import FoundCrack, crack_list, grade_cell, place_of, remarks, width_cell
from crackgauge.report.parts import Cell
from crackgauge.results import Crack, Inspection
from crackgauge.sizes.display import Display
from crackgauge.summary.entries import Contents, Entry, Numbered, SurfaceEntry, inspected
from crackgauge.summary.joining import measured_in, photos_text
from crackgauge.summary.wording import REVIEW_STATES, counted, scale_text, sentence

DETAILED, PICTURED = 40, 1000
"""How many photos get half a page, and how many a picture at all."""
LISTED_IN_PHOTO = 8
_MAP_SIDE = 1700
_DETAIL_SIDE = 900
_SMALL_SIDES, _SMALL_PIXELS = (180, 520), 25e6  # the least and most side; all of them together


def chosen_photos(contents: Contents, cracks: Sequence[FoundCrack]) -> tuple[list[Numbered], list[Numbered]]:
    """Those in detail and the small ones, each in the survey's order. `cracks` are worst first."""
    photos = {
        number: (number, entry, result) for number, entry, result in (*contents.maps(), *inspected(contents.entries))
    }
    cracked = list(dict.fromkeys(number for number, *_ in cracks))
    others = list(dict.fromkeys([*cracked, *photos]))[len(cracked[:DETAILED]) : PICTURED]
    return [photos[number] for number in sorted(cracked[:DETAILED])], [photos[number] for number in sorted(others)]


def details(contents: Contents, photos: Sequence[Numbered]) -> list[dict[str, Any]]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda photo: _detail(contents, *photo), photos))


def small_photos(contents: Contents, photos: Sequence[Numbered]) -> list[dict[str, Any]]:
    side = round(min(max(math.sqrt(_SMALL_PIXELS / 0.75 / max(len(photos), 1)), _SMALL_SIDES[0]), _SMALL_SIDES[1]))

    def small(number: int, entry: Entry, result: Inspection) -> dict[str, Any]:
        return _heading(contents, number, entry, result) | {
            "overlay": Figures(contents.folder, entry).overlay(side),
            "grade": grade_cell(result.worst_grade(), contents.presentation),
        }

    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda photo: small(*photo), photos))


def worst_crack(contents: Contents, number: int, entry: Entry, result: Inspection, crack: Crack) -> dict[str, Any]:
    """One of the cracks of its photo that have a close-up."""
    figures, show = Figures(contents.folder, entry), Display.of(result.unit, contents.presentation.units)
    (x, y), seen = crack.max_width_at or (0, 0), crack.widest_segment().seen_in
    source = (seen and contents.photos[seen.photo][1].result) or result
    return _spot(contents, crack, show) | {
        "close_up": figures.close_ups(show)[crack.rank - 1],
        "locator": figures.locator((x / result.photo.width, y / result.photo.height)),
        "what": sentence(f"{crack.type}{' cracking' * (crack.type == 'map')}, {show.length(crack.length)} long"),
        "where": Cell(
            f"{entry.title(number) if seen else entry.name}, crack {crack.id}",
            measured_in(crack, contents),
            link=place_of(number),
        ),
        "review": REVIEW_STATES[source.review.reviewed],
        "element": entry.element * (not entry.name.startswith(f"{entry.element}/")),
    }


def _spot(contents: Contents, crack: Crack, show: Display) -> dict[str, Any]:
    return {"id": crack.id, "width": width_cell(crack, show), "grade": grade_cell(crack.grade, contents.presentation)}


def _heading(contents: Contents, number: int, entry: Entry, result: Inspection) -> dict[str, Any]:
    show, totals = Display.of(result.unit, contents.presentation.units), result.totals
    found = f"{counted(len(result.cracks), 'crack')}, up to {show.width(totals.max_width)} wide."
    if not result.cracks:
        found = "It cannot show whether there are cracks." if result.photo.quality else "No crack was found."
    if result.too_small:
        found = found * bool(result.cracks) + f" Not listed: {counted(result.too_small, 'small crack')}."
    return {"place": place_of(number), "title": entry.title(number), "found": found.strip()}


def _detail(contents: Contents, number: int, entry: Entry, result: Inspection) -> dict[str, Any]:
    shown, review, figures = contents.presentation, result.review, Figures(contents.folder, entry)
    show, listed = Display.of(result.unit, shown.units), result.cracks[:LISTED_IN_PHOTO]
    facts = [f"Element: {entry.element}" * bool(entry.element)]
    if isinstance(entry, SurfaceEntry):
        facts += _map_facts(contents, entry, result, show)
    else:
        facts += [REVIEW_STATES[review.reviewed], scale_text(result, show)]
    facts += [f"Corrected by hand ({review.corrections()})" * bool(review.corrections())]
    facts += [
        f"Map cracking on {show.area(each.area)}, spaced {show.length(each.spacing)}" for each in result.map_areas[:3]
    ]
    rest = len(result.cracks) - len(listed)
    return _heading(contents, number, entry, result) | {
        "facts": " ".join(map(sentence, filter(None, facts))),
        "remarks": remarks(entry),
        "notes": review.notes,
        "overlay": figures.map(_MAP_SIDE) if entry.surface else figures.overlay(_DETAIL_SIDE),
        "cracks": crack_list(contents, [(number, entry, result, crack) for crack in listed]),
        "rest": f"And {counted(rest, 'narrower crack')}." * bool(rest),
        "spots": [
            _spot(contents, crack, show) | {"close_up": close_up}
            for crack, close_up in zip(listed, figures.close_ups(show), strict=False)
        ],
        "plot": width_plot(entry.width_plot, show, f"crack {listed[0].id}") if entry.width_plot else "",
    }


def _map_facts(contents: Contents, entry: SurfaceEntry, result: Inspection, show: Display) -> list[str]:
    photos, size = (
        [contents.photos[name][1].result for name in entry.photos],
        result.scale.mm_per_px if result.scale else 1,
    )
    lengths = folds((result.photo.height, result.photo.width))
    reviewed = sum(bool(photo and photo.review.reviewed == "yes") for photo in photos)
    return [
        f"Joined from {photos_text(entry, contents)}",
        f"The map is shown in {lengths} lengths that follow each other" * (lengths > 1),
        f"Photos reviewed: {reviewed} of {len(photos)}",
        f"They show {show.area(result.photo.surface_px * size**2)} of surface" * bool(result.scale),
        f"The scale is from {entry.scale_from}" * bool(entry.scale_from),
        f"No scale: sizes are in pixels of {entry.surface}" * (not result.scale),
    ]
