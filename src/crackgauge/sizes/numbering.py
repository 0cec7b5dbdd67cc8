"""Giving detected cracks their numbers. People write these down, so a crack that is found again keeps its own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.detections import Detections
from crackgauge.scale.sources import PhotoScale
from crackgauge.sizes.inspection import sized

BESIDE = 6
"""Two lines this near, beyond half their width, are the same crack: models differ by about so much."""
SHARED = 0.3
"""Two cracks are the same if this share of the shorter runs along the other."""


def numbered(
    detections: Detections, scale: PhotoScale, earlier: Detections | None = None, taken: int = 0
) -> Detections:
    """New cracks are numbered from the widest down, after all that `earlier` used and after `taken`."""
    cracks = _widest_first(detections, scale)
    numbers = inherited(cracks, earlier.cracks if earlier else [])
    fresh = count(last := max(earlier.last_number if earlier else 0, taken) + 1)
    cracks = [replace(crack, number=numbers.get(index) or next(fresh)) for index, crack in enumerate(cracks)]
    return detections.model_copy(update={"cracks": cracks, "last_number": max(next(fresh), last) - 1})


def _widest_first(detections: Detections, scale: PhotoScale) -> list[PixelCrack]:
    """As the report will rank them, so that at first numbers and ranks agree."""
    cracks = sorted(detections.cracks, key=lambda crack: -crack.widths.max())
    if not (scale.scale and (scale.covered or scale.scale.corners)):
        return cracks
    trial = [replace(crack, number=index) for index, crack in enumerate(cracks)]
    ranks = {crack.id: crack.rank for crack in sized(detections.model_copy(update={"cracks": trial}), scale).cracks}
    return sorted(trial, key=lambda crack: ranks.get(crack.number, len(cracks) + 1))


def inherited(cracks: Sequence[PixelCrack], earlier: Sequence[PixelCrack]) -> dict[int, int]:
    """By the index of a crack, the number of the earlier one with which it shares most. Each number is given once."""
    if not (cracks and earlier):
        return {}
    before, now = (PixelCrack([part for crack in each for part in crack.segments]) for each in (earlier, cracks))
    sizes, new_sizes = (np.array([len(crack.points) for crack in each]) for each in (earlier, cracks))
    gaps, nearest = before.gaps(now.points, now.widths)
    pairs = np.column_stack(
        [np.repeat(np.arange(len(cracks)), new_sizes), np.repeat(np.arange(len(earlier)), sizes)[nearest]]
    )
    pairs, shared = np.unique(pairs[gaps < BESIDE], axis=0, return_counts=True)
    numbers, given = dict[int, int](), set[int]()
    for (new, old), points in sorted(zip(pairs.tolist(), shared.tolist(), strict=True), key=lambda pair: -pair[1]):
        if points >= SHARED * min(new_sizes[new], sizes[old]) and new not in numbers and old not in given:
            numbers[new] = earlier[old].number
            given.add(old)
    return numbers
