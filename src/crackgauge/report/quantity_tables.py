"""The quantities as a table and a chart."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from crackgauge.render.charts import BLUE, bar_chart
from crackgauge.render.colours import grade_colour
from crackgauge.report.parts import Cell, Table
from crackgauge.results import Quantity
from crackgauge.sizes.display import Display, Measure, round_down
from crackgauge.sizes.quantities import merged, total
from crackgauge.sizes.standard import Standard
from crackgauge.summary.entries import Contents, Presentation
from crackgauge.summary.quantities import ElementQuantities
from crackgauge.summary.wording import element_name, grade_limits, type_name

_CHARTED_ELEMENTS, _LONGEST_LABEL = 30, 28


def quantity_table(elements: Sequence[ElementQuantities], shown: Presentation) -> Table:
    """A row for each element and type, and a column for each grade that may occur. All are in one unit."""
    everything = [quantity for each in elements for quantity in each.quantities]
    show, standard = Display.of(elements[0].unit, shown.units), shown.standard
    ranks = sorted({each.rank for each in everything if each.rank is not None})
    whole = total(everything)
    lengths, areas = show.lengths_up_to(whole.length), show.areas_up_to(whole.area)

    def cells(quantities: list[Quantity], as_area: bool, bold: bool = False) -> list[Cell]:
        measure = areas if as_area else lengths
        graded = [_cell([each for each in quantities if each.rank == rank], measure, as_area) for rank in ranks]
        return [replace(cell, bold=bold) for cell in (*graded, replace(_cell(quantities, measure, as_area), small=""))]

    rows, named = [], any(each.element for each in elements)
    for each in elements:
        own = [[Cell("no crack found"), *cells([], False)]] * (not each.quantities)
        for _, group in groupby(each.quantities, lambda quantity: (quantity.type, quantity.pattern)):
            alike = list(group)
            own.append([Cell(type_name(alike[0])), *cells(alike, False)])
            if spacing := total(alike).spacing:
                own.append([Cell("its area", f"spacing {show.length(spacing)}"), *cells(alike, True)])
        first = element_name(each.element) * named
        rows += [[Cell(first * (not index), bold=True), *row] for index, row in enumerate(own)]
    if len(rows) > 1 + bool(whole.area):
        rows.append([Cell(), Cell("all cracks", bold=True), *cells(everything, False, bold=True)])
    heads = [_grade_head(standard, rank, show) for rank in ranks if standard] + [Cell("Total" if ranks else "Length")]
    return Table([Cell("Element"), Cell("Type"), *heads], "tt" + "n" * len(heads), rows).without_empty_columns()


def all_elements(elements: Sequence[ElementQuantities]) -> list[ElementQuantities]:
    quantities = merged(quantity for each in elements for quantity in each.quantities)
    return [ElementQuantities("", elements[0].unit, quantities)]


def _grade_head(standard: Standard, rank: int, show: Display) -> Cell:
    band = standard.grades[rank]
    words = "\n".join(filter(None, [band.meaning, grade_limits(standard, rank, show)]))
    return Cell(band.name, words, grade_colour(rank, standard))


def _cell(quantities: list[Quantity], measure: Measure, as_area: bool) -> Cell:
    if not quantities:
        return Cell("\N{EN DASH}")
    whole = total(quantities)
    size, (low, high) = (whole.area, whole.area_range) if as_area else (whole.length, whole.length_range)
    open_range = f"({measure.number(low)} to {measure.number(high)})"
    return Cell(measure.text(size), open_range * (measure.number(low) != measure.number(high)))


def _short(name: str) -> str:
    """The end tells most of a nested element."""
    return name if len(name) <= _LONGEST_LABEL else f"\N{HORIZONTAL ELLIPSIS}{name[1 - _LONGEST_LABEL :]}"


def chart(contents: Contents, elements: Sequence[ElementQuantities]) -> tuple[str, str]:
    """Its title and its SVG: by grade where there are grades, and else by width."""
    show, standard = Display.of(elements[0].unit, contents.presentation.units), contents.presentation.standard
    whole = all_elements(elements)[0].quantities
    text: Callable[[float], str] = show.lengths_up_to(total(whole).length).text
    if standard and whole[0].rank is not None:
        bars = []
        for each in elements if len(elements) <= _CHARTED_ELEMENTS else all_elements(elements):
            lengths = [
                sum(row.length for row in each.quantities if row.rank == rank) for rank in range(len(standard.grades))
            ]
            label = f"{_short(element_name(each.element))}, " * (1 < len(elements) <= _CHARTED_ELEMENTS)
            bars += [
                (label + _short(standard.grades[rank].name), length, text(length), grade_colour(rank, standard))
                for rank, length in enumerate(lengths)
                if length
            ]
        return "Length by grade", bar_chart(bars)
    by_width = Counter[float]()
    for _, entry, result in contents.counted():
        by_width.update(entry.length_by_width if result.unit == elements[0].unit else {})
    limits = [min(by_width)]
    while limits[-1] <= max(by_width):
        limits.append(float(round_down(2.6 * limits[-1])))
    between = [limit / show.factor for limit in limits[1:]]
    bars = [
        (show.between(between, index), by_width[low], text(by_width[low]), BLUE)
        for index, low in enumerate(limits[:-1])
    ]
    return "Length by width", bar_chart(bars)
