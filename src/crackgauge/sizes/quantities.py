"""How much cracking there is of each type and grade. Every stretch counts once, under the grade of its own width."""

from collections.abc import Iterable, Iterator
from typing import get_args

import numpy as np

from crackgauge.results import CrackType, MapArea, Quantity
from crackgauge.sizes.standard import Standard

TYPES: tuple[CrackType, ...] = get_args(CrackType)


def take_quantities(
    kind: CrackType, lengths: np.ndarray, widths: np.ndarray, standard: Standard | None, patch: MapArea | None = None
) -> Iterator[Quantity]:
    """Of stretches of one type, given as in `Stretches`. A patch's area is shared among the grades as its length is."""
    ranks = standard.ranks(widths) if standard else np.zeros(widths.shape, int)
    if standard and patch:
        ranks = ranks.clip(min=standard.spacing_rank(patch.spacing))
    (measured, mildest, worst), area_per_length = ranks.T, patch.area / lengths.sum() if patch else 0
    for rank in range(mildest.min(), worst.max() + 1):
        sure, possible = (mildest == rank) & (worst == rank), (mildest <= rank) & (rank <= worst)
        length, least, most = (float(lengths[rows].sum()) for rows in (measured == rank, sure, possible))
        if most:
            yield Quantity(
                type=kind,
                pattern=standard.pattern(patch.spacing) if standard and patch else "",
                rank=rank if standard else None,
                length=length,
                length_range=(least, most),
                area=length * area_per_length,
                area_range=(least * area_per_length, most * area_per_length),
                spacing=patch.spacing if patch else None,
            )


def merged(quantities: Iterable[Quantity]) -> list[Quantity]:
    """One for each type and grade, in that order. All are in the same unit."""
    groups: dict[tuple[int, str, int], list[Quantity]] = {}
    for each in quantities:
        groups.setdefault((TYPES.index(each.type), each.pattern, each.rank or 0), []).append(each)
    return [total(group) for _, group in sorted(groups.items())]


def total(quantities: list[Quantity]) -> Quantity:
    """Under the names of the first. The spacing is the mean by area."""
    sums = np.sum([(each.length, each.area, *each.length_range, *each.area_range) for each in quantities], axis=0)
    length, area, *ranges = sums.tolist()
    patches = [(each.spacing, each.area_range[1]) for each in quantities if each.spacing]
    spacing = sum(spacing * weight for spacing, weight in patches) / ranges[3] if patches else None
    sizes = {"length": length, "area": area, "length_range": tuple(ranges[:2]), "area_range": tuple(ranges[2:])}
    return quantities[0].model_copy(update=sizes | {"spacing": spacing})
