"""The report's lists: of photos, of notes, and of cracks."""

from collections.abc import Sequence

from crackgauge.render.colours import grade_colour
from crackgauge.report.parts import Cell, Table
from crackgauge.results import Crack, Grade, Inspection
from crackgauge.sizes.display import Display
from crackgauge.summary.entries import Contents, Entry, Presentation, inspected, is_too_thin, natural_order
from crackgauge.summary.joining import measured_in
from crackgauge.summary.wording import ORIGINS, REVIEW_STATES, element_name, sentence, unfit_text

THIN_MARK = "\N{DAGGER}"
FoundCrack = tuple[int, Entry, Inspection, Crack]


def place_of(number: int) -> str:
    return f"photo-{number}"


def grade_cell(grade: Grade | None, shown: Presentation) -> Cell:
    if not grade:
        return Cell()
    text = " to ".join(grade.between) if grade.between else grade.name
    return Cell(text, colour=grade_colour(grade.rank, shown.standard), order=grade.rank - 0.5 * bool(grade.between))


def width_cell(crack: Crack, show: Display) -> Cell:
    interval = f"({show.interval(crack.max_width_interval)})" * bool(crack.max_width_interval)
    text = THIN_MARK * is_too_thin(crack) + show.width(crack.max_width)
    return Cell(text, interval, bold=True, order=_order(crack.max_width, show))


def _order(size: float, show: Display) -> float:
    """Pixels cannot be compared with millimetres, and sort below all of them."""
    return -1 / (1 + size) if show.unit == "px" else size


def remarks(entry: Entry) -> str:
    if not entry.result:
        return sentence(f"Not inspected: {entry.message}")
    return sentence("; ".join(filter(None, [unfit_text(entry.result), entry.message])))


def photo_list(contents: Contents, pictured: set[int]) -> Table:
    shown, rows, last = contents.presentation, [], None
    maps = {
        entry.surface: Cell(entry.title(number), link=place_of(number) * (number in pictured))
        for number, entry, _ in contents.maps()
    }
    heads = "Photo", "Cracks", "Widest", "Worst grade", "Review", "Joined on"
    named = any(entry.element for entry in contents.entries)
    for number, entry in sorted(enumerate(contents.entries, 1), key=lambda each: natural_order(each[1].element)):
        if named and entry.element != last:
            rows.append([Cell(element_name(last := entry.element), bold=True), *[Cell()] * (len(heads) - 1)])
        row = [Cell(f"{number}. {entry.name}", remarks(entry), link=place_of(number) * (number in pictured))]
        if result := entry.result:
            widest = Display.of(result.unit, shown.units).width(result.totals.max_width) * bool(result.cracks)
            count = str(len(result.cracks)) if result.cracks or not result.photo.quality else "unknown"
            row += [Cell(count), Cell(widest), grade_cell(result.worst_grade(), shown)]
            row.append(Cell(REVIEW_STATES[result.review.reviewed], "corrected" * bool(result.review.corrections())))
        rows.append([*row, *[Cell()] * (len(heads) - 1 - len(row)), maps.get(entry.surface, Cell())])
    return Table(list(map(Cell, heads)), "wnnttt", rows).without_empty_columns()


def note_list(contents: Contents, pictured: set[int]) -> Table:
    rows, units = [], contents.presentation.units
    for number, entry, result in inspected(contents.entries):
        photo = Cell(f"{number}. {entry.name}", link=place_of(number) * (number in pictured))
        rows += [[photo, Cell(), Cell(note), Cell(), Cell()] for note in result.review.notes]
        show = Display.of(result.unit, units)
        for note in result.review.site_notes:
            read = Cell(Display.of("mm", units).width(note.reading_mm)) if note.reading_mm else Cell()
            interval = f"({show.interval(note.width_interval)})" * bool(note.width_interval)
            measured = Cell(show.width(note.width), interval) if note.width else Cell()
            rows.append([photo, Cell(str(note.crack or "")), Cell(note.text), read, measured])
    heads = "Photo", "Crack", "Note", "Read on site", "Measured there"
    return Table(list(map(Cell, heads)), "wnwnn", rows).without_empty_columns()


def crack_list(contents: Contents, cracks: Sequence[FoundCrack], pictured: set[int] | None = None) -> Table:
    """Without `pictured`, they are the cracks of one photo, and the table is narrow."""
    shown, rows = contents.presentation, []
    for number, entry, result, crack in cracks:
        show = Display.of(result.unit, shown.units)
        link = place_of(number) * (number in (pictured or ()))
        row = [
            Cell(entry.title(number), measured_in(crack, contents), link=link, order=number),
            Cell(str(crack.id), ORIGINS[crack.origin], order=crack.id),
            Cell(crack.type or ""),
            width_cell(crack, show),
            Cell(show.width(crack.mean_width), order=_order(crack.mean_width, show)),
            Cell(show.length(crack.length), order=_order(crack.length, show)),
            grade_cell(crack.grade, shown),
        ]
        rows.append(row)
    place = "Map or photo" if any(entry.surface for _, entry, *_ in cracks) else "Photo"
    heads = [Cell(head) for head in (place, "Crack", "Type", "Greatest width", "Mean width", "Length", "Grade")]
    if pictured is not None:
        return Table(heads, "wntnnnt", rows, sortable=True).without_empty_columns()
    rows = [[Cell(row[1].text), Cell(row[3].text, bold=True), *row[5:]] for row in rows]
    return Table([heads[1], Cell("Widest"), *heads[5:]], "nnnw", rows).without_empty_columns()
