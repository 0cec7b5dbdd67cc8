"""Grading cracks by their width."""

from typing import TypeVar

from crackgauge.results import Crack, Grade, Inspection
from crackgauge.sizes.standard import Standard

AnyInspection = TypeVar("AnyInspection", bound=Inspection)


def graded(result: AnyInspection, standard: Standard | None) -> AnyInspection:
    """Every crack with its grade. Without a standard or without a scale, none has one."""
    applies = standard if result.scale else None
    cracks = [crack.model_copy(update={"grade": applies and _grade(crack, applies)}) for crack in result.cracks]
    return result.model_copy(update={"cracks": cracks})


def _grade(crack: Crack, standard: Standard) -> Grade:
    width, interval = crack.max_width, crack.max_width_interval
    if standard.width == "mean":
        width, interval = crack.mean_width, crack.mean_width_interval
    mildest, worst = (standard.rank(end) for end in interval or (width, width))
    low, high = standard.grades[mildest].name, standard.grades[worst].name
    return Grade(
        standard=standard.name,
        name=high,
        rank=worst,
        between=None if mildest == worst else (low, high),
        label=high if mildest == worst else f"between {low} and {high}",
    )
