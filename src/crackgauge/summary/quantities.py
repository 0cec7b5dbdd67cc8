"""A survey's quantities by element: what quantities.csv, the workbook, the reports' tables and their chart all show."""

from dataclasses import dataclass

from crackgauge.results import Quantity
from crackgauge.sizes.quantities import merged
from crackgauge.summary.entries import Contents, natural_order


@dataclass(frozen=True)
class ElementQuantities:
    element: str
    unit: str
    quantities: list[Quantity]
    """One for each type and grade; none where the element has no crack."""


def by_element(contents: Contents) -> list[ElementQuantities]:
    """Millimetres come first. Pixels cannot be added to them, so an element may stand twice."""
    found: dict[tuple[str, str], list[Quantity]] = {}
    for _, entry, result in contents.counted():
        found.setdefault((result.unit, entry.element), []).extend(result.quantities)
    order = sorted(found, key=lambda key: (key[0], natural_order(key[1])))
    return [ElementQuantities(element, unit, merged(found[unit, element])) for unit, element in order]
