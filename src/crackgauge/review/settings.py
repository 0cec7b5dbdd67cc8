"""The survey's settings, as the page shows and changes them."""

from dataclasses import asdict
from functools import cache
from typing import Any

from crackgauge.errors import UsageError
from crackgauge.render.colours import WidthColours, grade_colour
from crackgauge.review.lengths import millimetres
from crackgauge.review.requests import Settings
from crackgauge.review.workspace import Workspace
from crackgauge.sizes.display import Display
from crackgauge.sizes.standard import STANDARDS, Standard, read_standard
from crackgauge.survey.record import Record

NO_STANDARD = "none"


@cache
def _shipped() -> list[Standard]:
    return list(map(read_standard, STANDARDS))


def view(record: Record) -> dict[str, Any]:
    shown = record.presentation
    standard, displays = shown.standard, {unit: Display.of(unit, shown.units) for unit in ("mm", "px")}
    choices = [*_shipped(), *record.own_standards.values()]
    return {
        "settings": shown.model_dump(exclude={"standard"}) | {"standard": standard.name if standard else NO_STANDARD},
        "standards": {NO_STANDARD: "None"} | {each.name: each.title or each.name for each in choices},
        "grades": [
            {"name": band.name, "meaning": band.meaning, "colour": grade_colour(rank, standard)}
            for rank, band in enumerate(standard.grades if standard else ())
        ],
        "displays": {unit: asdict(show) for unit, show in displays.items()},
        "width_classes": {unit: _width_classes(WidthColours.of(show, standard)) for unit, show in displays.items()},
    }


def _width_classes(colours: WidthColours) -> list[dict[str, Any]]:
    floors = enumerate(zip((0, *colours.limits), colours.labels, strict=True))
    return [{"from": floor, "label": label, "colour": colours.css(index)} for index, (floor, label) in floors]


def change(workspace: Workspace, request: Settings) -> None:
    record, changes = workspace.survey.record, request.model_dump(exclude={"answers"}, exclude_none=True)
    if request.standard not in (None, NO_STANDARD, *STANDARDS, *record.own_standards):
        raise UsageError("a standard of your own is given on the command line, with `export --standard`")
    for name in changes.keys() & {"min_width", "min_length"}:
        changes[name] = millimetres(changes[name] or "0", record.presentation.units, request.answers)
    if request.axis is not None:
        changes["axis"] = request.axis.removesuffix("°").replace(",", ".") or "none"
    with workspace.updater.paused():
        workspace.survey.configure(**changes, renew=False)
    workspace.updater.refresh_soon()
