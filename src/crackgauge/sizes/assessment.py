"""From a result's sizes to its types, grades and quantities."""

import math
from typing import TypeVar

import numpy as np

from crackgauge.results import Crack, CrackType, Grade, Inspection, Quantity
from crackgauge.scale.mapping import Mapping
from crackgauge.sizes.directions import ACROSS, ALONG, DIAGONAL, directions, surface_direction
from crackgauge.sizes.map_cracking import LARGEST_PIECE_MM, find_patches
from crackgauge.sizes.quantities import merged, take_quantities
from crackgauge.sizes.rules import Rules
from crackgauge.sizes.sizing import ranked
from crackgauge.sizes.standard import Standard
from crackgauge.sizes.stretches import Stretches

AnyInspection = TypeVar("AnyInspection", bound=Inspection)
_UPRIGHT: dict[int, CrackType] = {ALONG: "vertical", ACROSS: "horizontal", DIAGONAL: "diagonal"}
_BY_AXIS: dict[int, CrackType] = {ALONG: "longitudinal", ACROSS: "transverse", DIAGONAL: "diagonal"}
_FIRST_PATCH = len(_UPRIGHT)


def assessed(result: AnyInspection, rules: Rules) -> AnyInspection:
    """With each crack's type and grade, its map cracking and its quantities. Without a scale, nothing is graded."""
    if not result.cracks:
        return result.model_copy(update={"map_areas": [], "quantities": []})
    stretches, standard = Stretches.of(result), rules.standard if result.scale else None
    photo, largest = result.photo, LARGEST_PIECE_MM if result.scale else math.inf
    outline = np.array(photo.outline or [(0, 0), (photo.width, 0), (photo.width, photo.height), (0, photo.height)])
    patches = find_patches(stretches, Mapping(result.scale).homography, outline, largest)
    # Each stretch is in one group: a direction, or a patch of map cracking.
    groups = directions(stretches, surface_direction(result, 90 if rules.axis is None else rules.axis))
    areas = dict(enumerate((patch.area for patch in patches), _FIRST_PATCH))
    for group, patch in enumerate(patches, _FIRST_PATCH):
        groups[patch.rows] = group
    names, quantities, cracks = _UPRIGHT if rules.axis is None else _BY_AXIS, list[Quantity](), []
    for group in np.unique(groups).tolist():
        own = stretches.lengths[groups == group], stretches.widths[groups == group]
        quantities += take_quantities(names.get(group, "map"), *own, standard, areas.get(group))
    bounds = np.searchsorted(stretches.cracks[stretches.segment_of_row], np.arange(len(result.cracks) + 1))
    for crack, start, stop in zip(result.cracks, bounds, bounds[1:], strict=False):
        group = int(np.bincount(groups[start:stop], stretches.lengths[start:stop]).argmax())
        spacing = areas[group].spacing if group in areas else math.inf
        grade = grade_of(crack, standard, spacing) if standard else None
        cracks.append(crack.model_copy(update={"type": names.get(group, "map"), "grade": grade}))
    return result.model_copy(
        update={"cracks": cracks, "map_areas": list(areas.values()), "quantities": merged(quantities)}
    )


def without_small_cracks(result: AnyInspection, rules: Rules) -> AnyInspection:
    """An assessed result as the tables and reports have it."""
    cracks, totals = ranked(list(filter(rules.counts, result.cracks)))
    if not (too_small := len(result.cracks) - len(cracks)):
        return result
    return assessed(result.model_copy(update={"cracks": cracks, "totals": totals, "too_small": too_small}), rules)


def grade_of(crack: Crack, standard: Standard, spacing: float = math.inf) -> Grade:
    """`spacing` is that of the map cracking which it is part of."""
    width, interval = crack.max_width, crack.max_width_interval
    if standard.width == "mean":
        width, interval = crack.mean_width, crack.mean_width_interval
    ranks = standard.ranks([width, *(interval or ())]).clip(min=standard.spacing_rank(spacing))
    low, high = standard.grades[ranks.min()].name, standard.grades[ranks.max()].name
    return Grade(
        standard=standard.name,
        name=high,
        rank=ranks.max(),
        between=None if low == high else (low, high),
        label=high if low == high else f"between {low} and {high}",
    )
