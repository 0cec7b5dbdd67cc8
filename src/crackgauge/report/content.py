"""What the report says, as plain text, tables and pictures. The page and the PDF only lay it out."""

from itertools import groupby, islice
from typing import Any

from crackgauge.render.colours import grade_colour
from crackgauge.report.findings import findings, warnings
from crackgauge.report.lists import THIN_MARK, crack_list, note_list, photo_list
from crackgauge.report.parts import Cell, Table
from crackgauge.report.photo_pages import chosen_photos, details, small_photos, worst_crack
from crackgauge.report.quantity_tables import all_elements, chart, quantity_table
from crackgauge.sizes.display import Display
from crackgauge.summary.entries import Contents, Presentation, is_too_thin, worst_first
from crackgauge.summary.quantities import ElementQuantities, by_element
from crackgauge.summary.wording import cautions, counted, grade_limits, header_facts, method_facts, review_text

LISTED_CRACKS, WORST_CRACKS = 300, 3
LINKED_SMALL_PHOTOS = 200
"""More are found by their numbers: a thousand links take the PDF's typesetter 0.15 GB."""
FIRST_PAGE_ROWS = 14
"""A longer table of quantities follows after the first page, which then sums it over the elements."""


def report(contents: Contents) -> dict[str, Any]:
    shown, cracks, elements = contents.presentation, worst_first(contents), by_element(contents)
    detailed, small = chosen_photos(contents, cracks)
    in_detail = {number for number, *_ in detailed}
    pictured = in_detail | {number for number, *_ in small if len(small) <= LINKED_SMALL_PHOTOS}
    with_close_up = (row for row in cracks if row[3].rank <= len(row[1].close_up_sides) and row[0] in in_detail)
    notes, unlisted = note_list(contents, pictured), len(cracks[LISTED_CRACKS:])
    by_unit = [own for _, group in groupby(elements, lambda each: each.unit) if _has_cracks(own := list(group))]
    summary, tables = _quantities(by_unit, shown)
    thin = f"{THIN_MARK} marks a crack that is under two pixels wide in its photo. Its width is read from its darkness."
    return {
        "title": shown.title,
        "facts": header_facts(shown),
        "findings": findings(contents, elements),
        "review": review_text(contents),
        "warnings": warnings(contents, len(notes.rows)),
        "summary": summary,
        "summary_remark": _summary_remark(summary, bool(tables)),
        "worst": [worst_crack(contents, *row) for row in islice(with_close_up, WORST_CRACKS)],
        "quantities": tables,
        "charts": [chart(contents, own) for own in by_unit],
        "photos": photo_list(contents, pictured),
        "notes": notes,
        "grades": _grades(shown),
        "cautions": cautions(contents) + [thin] * any(is_too_thin(crack) for *_, crack in cracks),
        "method": method_facts(contents),
        "maps": details(contents, [each for each in detailed if each[1].surface]),
        "details": details(contents, [each for each in detailed if not each[1].surface]),
        "small": small_photos(contents, small),
        "cracks": crack_list(contents, cracks[:LISTED_CRACKS], pictured),
        "unlisted": f"The survey's tables list {counted(unlisted, 'more crack')}." * bool(unlisted),
    }


def _has_cracks(elements: list[ElementQuantities]) -> bool:
    return any(each.quantities for each in elements)


def _quantities(
    by_unit: list[list[ElementQuantities]], shown: Presentation
) -> tuple[Table | None, list[tuple[str, Table]]]:
    """The table of the first page; and those that follow it, with their titles."""
    titles = {"mm": "Quantities by element", "px": "Quantities in the photos without a scale"}
    tables = [(titles[own[0].unit], quantity_table(own, shown)) for own in by_unit]
    if not tables:
        return None, []
    if len(tables[0][1].rows) <= FIRST_PAGE_ROWS:
        return tables[0][1], tables[1:]
    return quantity_table(all_elements(by_unit[0]), shown), tables


def _summary_remark(summary: Table | None, more_follow: bool) -> Cell:
    graded = bool(summary and any(head.colour for head in summary.heads))
    text = "Each stretch of crack counts under the grade of its own width. In brackets: the least and the most that"
    text = f"{text} the widths' uncertainty allows. " * graded + "More quantities follow." * more_follow
    return Cell(text.strip(), link="quantities" * more_follow)


def _grades(shown: Presentation) -> Table:
    standard, show, rows = shown.standard, Display.of("mm", shown.units), []
    for rank, band in enumerate(standard.grades if standard else ()):
        assert standard
        spacing = f"under {show.length(band.spacing_under * standard.mm_per_unit)}" if band.spacing_under else ""
        name = Cell(band.name, colour=grade_colour(rank, standard))
        rows.append([name, Cell(band.meaning), Cell(grade_limits(standard, rank, show)), Cell(spacing)])
    heads = "Grade", "Meaning", "Width", "Or map cracking, spaced"
    return Table(list(map(Cell, heads)), "twtt", rows).without_empty_columns()
