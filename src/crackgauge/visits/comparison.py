"""The result of comparing visits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import groupby

import numpy as np

from crackgauge.errors import UsageError
from crackgauge.results import Scale
from crackgauge.summary.entries import Presentation
from crackgauge.visits.changes import Change, Gap, LineCrossing, PointChange
from crackgauge.visits.observation import CHANGED, Observation
from crackgauge.visits.places import Match
from crackgauge.visits.shot import Shot, ShotKey
from crackgauge.visits.sizing import Sized, line_crossings

TABLES = {"changes": Change, "along_cracks": PointChange, "crossings": LineCrossing, "not_covered": Gap}


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What changed between visits.

    comparison = crackgauge.compare("2026", "2027")
    [change for change in comparison.changes if change.status == "grown"]
    comparison.table("changes")
    """

    names: Sequence[str]
    """Of the visits; for a series, its one name."""
    shots: Sequence[Shot]
    observations: Sequence[Observation]
    matches: Sequence[Match]
    scales: Mapping[ShotKey, Scale]
    presentation: Presentation
    ruler: np.ndarray | None
    is_series: bool = False
    not_covered: Sequence[Gap] = ()
    failed: Mapping[str, str] = field(default_factory=dict)
    """Each photo that could not be compared, with the reason."""
    notes: list[str] = field(default_factory=list)
    unwritten: dict[str, str] = field(default_factory=dict)
    """Each file that could not be written, with the reason."""

    def __repr__(self) -> str:
        changed = sum(crack.change.status in CHANGED for crack in self.latest)
        return f"<Comparison of {len(self.latest)} cracks: {changed} changed>"

    @cached_property
    def sized(self) -> list[Sized]:
        return [
            Sized(seen, self.scales.get(seen.earlier.key), self.presentation.standard) for seen in self.observations
        ]

    @property
    def changes(self) -> list[Change]:
        """One for each crack and later visit."""
        return [each.change for each in self.sized]

    @property
    def along_cracks(self) -> list[PointChange]:
        return [row for each in self.sized for row in each.readings()]

    @property
    def crossings(self) -> list[LineCrossing]:
        """Where the cracks cross the line that was given."""
        if self.ruler is None:
            return []
        visits = groupby(self.sized, key=lambda each: each.seen.visit)
        return [row for _, cracks in visits for row in line_crossings(list(cracks), self.ruler)]

    @cached_property
    def histories(self) -> dict[int, list[Sized]]:
        """By the number of a crack."""
        histories: dict[int, list[Sized]] = {}
        for each in self.sized:
            histories.setdefault(each.seen.number, []).append(each)
        return histories

    @cached_property
    def latest(self) -> list[Sized]:
        """Each crack as it was last seen. What grew comes first, and of that what opened most."""
        return sorted(map(_last_word, self.histories.values()), key=_urgency)

    def table(self, name: str) -> list[dict[str, object]]:
        """The rows of one of the CSV tables, with numbers as numbers and None for an empty cell."""
        if name not in TABLES:
            raise UsageError(f"there is no table {name!r}; choose from: {', '.join(TABLES)}")
        return [{column: getattr(row, column) for column in columns_of(name)} for row in getattr(self, name)]


def columns_of(table: str) -> list[str]:
    return [each.name for each in fields(TABLES[table])]


def _last_word(history: Sequence[Sized]) -> Sized:
    """A poor photo does not take back a change that a good one showed."""
    seen = [each for each in history if each.seen.later] or history
    decided = [each for each in seen if each.change.kind != "unclear"]
    return decided[-1] if decided and decided[-1].change.kind != "unchanged" else seen[-1]


def _urgency(crack: Sized) -> tuple[int, bool, float, float]:
    change = crack.change
    order = "grown", "new, grown", "new", "slid", "closed", "unclear", "unchanged", "not shown"
    size = abs(change.opening or 0) if change.status in CHANGED else 0
    return order.index(change.kind), change.unit == "px", -size, -change.length
