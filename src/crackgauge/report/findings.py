"""The report's first sentences: how bad it is, where, and who has checked it."""

from collections import defaultdict
from collections.abc import Sequence

from crackgauge.report.parts import Cell
from crackgauge.results import Crack
from crackgauge.sizes.display import Display, Measure
from crackgauge.summary.entries import Contents, Entry, inspected
from crackgauge.summary.joining import joined_text, joining_warnings
from crackgauge.summary.quantities import ElementQuantities
from crackgauge.summary.wording import counted, element_name, left_out_text


def findings(contents: Contents, elements: Sequence[ElementQuantities]) -> str:
    photos, parts = list(inspected(contents.entries)), contents.counted()
    named = {entry.element for _, entry, _ in photos}
    where = counted(len(photos), "photo") + f" of {len(named)} elements" * (len(named) > 1)
    if not (count := sum(len(result.cracks) for *_, result in parts)):
        return _nothing_found(contents)
    unit = next(each.unit for each in elements if each.quantities)
    elements, show = [each for each in elements if each.unit == unit], Display.of(unit, contents.presentation.units)
    cracks = [(entry, crack) for _, entry, result in parts if result.unit == unit for crack in result.cracks]
    entry, widest = max(cracks, key=lambda pair: pair[1].max_width)
    quantities = [quantity for each in elements for quantity in each.quantities]
    length, area = (sum(getattr(each, size) for each in quantities) for size in ("length", "area"))
    lengths, which = show.lengths_up_to(length), " with a scale" * (len(cracks) < count)
    sentences = [
        f"{counted(count, 'crack')} {'was' if count == 1 else 'were'} found in {where}.",
        f"The length of all cracks{which} is {lengths.text(length)}."
        if count > 1
        else f"It is {show.length(length)} long and up to {show.width(widest.max_width)} wide.",
        f"The widest is {show.width(widest.max_width)} wide, on {entry.element or _photo_of(entry, widest)}."
        * (count > 1),
        _worst_grade(contents, elements, lengths),
        f"Map cracking covers {show.areas_up_to(area).text(area)}." * bool(area),
        joined_text(contents),
    ]
    return " ".join(filter(None, sentences))


def _photo_of(entry: Entry, crack: Crack) -> str:
    return seen.photo if (seen := crack.widest_segment().seen_in) else entry.name


def _nothing_found(contents: Contents) -> str:
    results = [result for *_, result in inspected(contents.entries)]
    if not (fit := sum(not result.photo.quality for result in results)):
        return "No photo could show whether there are cracks."
    what = (
        "No crack of the least size to be listed"
        if any(result.too_small for *_, result in contents.counted())
        else "No crack"
    )
    return f"{what} was found in {counted(fit, 'photo')}."


def _worst_grade(contents: Contents, elements: Sequence[ElementQuantities], measure: Measure) -> str:
    standard = contents.presentation.standard
    graded = [(each.element, row, row.rank) for each in elements for row in each.quantities if row.rank is not None]
    if not (standard and graded):
        return ""
    worst, possible = max(rank for _, row, rank in graded if row.length), max(rank for *_, rank in graded)
    lengths = defaultdict[str, float](float)
    for element, row, _ in (each for each in graded if each[2] == worst and each[1].length):
        lengths[element] += row.length
    (element, most), total = max(lengths.items(), key=lambda pair: pair[1]), sum(lengths.values())
    text = f"The worst grade is {standard.grades[worst].name}, for {measure.text(total)} of crack"
    if len(elements) > 1:
        text += f", {'all' if len(lengths) == 1 else measure.text(most)} of it on {element_name(element)}"
    return f"{text}." + f" Some may be {standard.grades[possible].name}." * (possible > worst)


def warnings(contents: Contents, notes: int) -> list[Cell]:
    """What limits the findings, each with the place that tells more."""
    results = [result for *_, result in inspected(contents.entries)]
    unscaled = sum(not result.scale for result in results)
    kinds = {
        "Not inspected: {}. Nothing is known of the cracks there.": len(contents.entries) - len(results),
        "Not fit to measure: {}. Cracks may be hidden there.": sum(bool(result.photo.quality) for result in results),
        "No scale: {}. Sizes there are in pixels, and nothing is graded.": unscaled,
    }
    lines = [Cell(text.format(counted(count, "photo")), link="photos") for text, count in kinds.items() if count]
    lines += [Cell(text)] if (text := left_out_text(contents)) else []
    lines += [Cell(text.replace("`", "")) for text in joining_warnings(contents)]
    return lines + [Cell(f"The inspector made {counted(notes, 'note')}.", link="notes")] * bool(notes)
