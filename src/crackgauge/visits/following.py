"""Following each crack through the visits, under one number.

Every later visit is measured against the first photos that showed a place, so errors do not add up from visit to visit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from crackgauge.gauge.cracks import PixelCrack
from crackgauge.sizes.numbering import inherited
from crackgauge.surfaces.keypoints import Keypoints
from crackgauge.visits.changes import Gap
from crackgauge.visits.measuring.finding import Finding
from crackgauge.visits.measuring.pair import compare_pair
from crackgauge.visits.observation import CHANGED, Observation, Verdict
from crackgauge.visits.parallel import Team
from crackgauge.visits.places import Match, by_earlier, find_matches, share_shown, spread_over
from crackgauge.visits.shot import Shot, ShotKey, UnreadableShotError
from crackgauge.visits.verdict import NOT_SHOWN, judge
from crackgauge.visits.visit import Visit

WELL_COVERED = 0.75
"""A photo is listed as not covered below this share. Hand-held shots of one place never coincide."""
_MOSTLY = 0.5  # a crack of which earlier photos show less than this is first seen now


@dataclass(eq=False)
class _Place:
    """A photo that was the first to show some of the surface."""

    shot: Shot
    """With the cracks that only later visits found there, under negative numbers."""
    keypoints: Keypoints
    numbers: dict[int, int] = field(default_factory=dict)
    """From the number of a crack in this photo to that in the comparison."""
    when_new: dict[int, Observation] = field(default_factory=dict)
    """By the number in the comparison, for the cracks that were not there at first."""

    def adopt(self, seen: Observation) -> None:
        """So that later visits measure it too, whether or not it is detected in them."""
        self.shot = replace(self.shot, cracks=[*self.shot.cracks, PixelCrack(seen.finding.lines, number=-seen.number)])
        self.numbers[-seen.number] = seen.number
        if not seen.finding.old_lines:
            self.when_new[seen.number] = seen

    def number_of(self, finding: Finding) -> int | None:
        """In the comparison. Another photo of the same visit may have led to its adoption just now."""
        adopted = [crack for crack in self.shot.cracks if crack.number < 0]
        return self.numbers.get(finding.earlier or inherited([PixelCrack(finding.lines)], adopted).get(0, 0))

    def as_first_seen(self, finding: Finding) -> Finding:
        """An adopted crack has no number in the photo, and a new one no old lines."""
        if finding.earlier is None or finding.earlier > 0:
            return finding
        if -finding.earlier in self.when_new:
            return replace(finding, earlier=None, old_lines=[], new_lines=finding.lines)
        return replace(finding, earlier=None)


@dataclass
class Following:
    team: Team
    ruler: np.ndarray | None
    observations: list[Observation] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    _places: dict[ShotKey, _Place] = field(default_factory=dict)
    _last_number: int = 0

    def run(self, visits: Sequence[Visit]) -> None:
        self._settle(visits[0], [], {})
        for index, visit in enumerate(visits[1:]):
            self.matches += (matches := self._match(visit, visits[index]))
            numbers = self._observe(visit, list(self._findings(matches, visits)))
            self._list_missed(visit, matches)
            self._settle(visit, matches, numbers)

    def _match(self, visit: Visit, before: Visit) -> list[Match]:
        """A photo that is too unlike the first may be like that of the visit before, which leads back to the first."""
        later = [(shot, visit.keypoints[shot.name]) for shot in visit.shots]
        matches = find_matches([(place.shot, place.keypoints) for place in self._places.values()], later)
        placed = {match.later.key for match in matches}
        back = by_earlier(match.reversed() for match in self.matches if match.later.visit == before.number)
        between = [(shot, before.keypoints[shot.name]) for shot in before.shots if shot.key in back]
        chains = {
            (first.later.key, second.later.key): second.homography @ first.reversed().homography
            for second in find_matches(between, [each for each in later if each[0].key not in placed])
            for first in back[second.earlier.key]
        }
        shots = {shot.key: shot for shot in visit.shots}
        chained = (Match(self._places[one].shot, shots[other], chain) for (one, other), chain in chains.items())
        return matches + [match for match in chained if share_shown(spread_over(match.earlier), [match])]

    def _findings(self, matches: Sequence[Match], visits: Sequence[Visit]) -> Iterator[tuple[Match, Finding]]:
        due = [match for match in matches if match.holds_cracks]
        jobs = (
            partial(compare_pair, each.earlier, each.later, each.homography, self._ruler_in(each.earlier))
            for each in due
        )
        for match, done in zip(due, self.team.run("Comparing", jobs, len(due)), strict=True):
            try:
                yield from ((match, finding) for finding in done.result())
            except UnreadableShotError as error:
                visits[error.key[0] - 1].failed[error.key[1]] = error.reason

    def _ruler_in(self, shot: Shot) -> np.ndarray | None:
        return self.ruler if shot.visit == 1 else None

    def _observe(self, visit: Visit, findings: Sequence[tuple[Match, Finding]]) -> dict[object, int]:
        """Returns the numbers that the visit's cracks have taken on."""
        views, numbers, rejected = dict[int, list[Observation]](), dict[object, int](), set[int]()
        for match, found in sorted(findings, key=lambda each: each[1].earlier is None):  # the known ones first
            place = self._places[match.earlier.key]
            if found.earlier and found.earlier not in place.numbers:
                continue  # a person took it out at an earlier visit
            names = [_identity(visit, match.later, crack) for crack in found.later]
            given = (numbers[name] for name in names if name in numbers)
            number = place.number_of(found) or next(given, 0) or self._next_number()
            for name in names:
                numbers.setdefault(name, number)
            finding, when_new = place.as_first_seen(found), place.when_new.get(number) if found.earlier else None
            verdict = judge(finding, match.earlier, match.later, when_new)
            seen = Observation(number, visit.number, match.earlier, match.later, finding, verdict)
            if finding.rejected:
                rejected.add(number)
            elif finding.covered:
                views.setdefault(number, []).append(seen)
            if found.earlier is None and number not in place.numbers.values():
                place.adopt(seen)
        observed = self._unseen(visit) | {number: _most_telling(own) for number, own in views.items()}
        self.observations += [observed[number] for number in sorted(observed.keys() - rejected)]
        return numbers

    def _unseen(self, visit: Visit) -> dict[int, Observation]:
        """For each crack, what is said of it if the visit does not show it."""
        unseen = {}
        for place in reversed(self._places.values()):
            for crack in place.shot.cracks:
                if number := place.numbers.get(crack.number):
                    finding = place.as_first_seen(Finding(crack.number, [], crack.segments))
                    unseen[number] = Observation(
                        number, visit.number, place.shot, None, finding, Verdict("unclear", NOT_SHOWN)
                    )
        return unseen

    def _list_missed(self, visit: Visit, matches: Sequence[Match]) -> None:
        missed, ways = dict[ShotKey, list[int]](), by_earlier(matches)
        for seen in self.observations:
            if seen.visit == visit.number and not seen.later:
                missed.setdefault(seen.earlier.key, []).append(seen.number)
        for key, place in self._places.items():
            if gap := _gap(visit.number, place.shot, ways.get(key, []), missed.get(key, [])):
                self.gaps.append(gap)

    def _settle(self, visit: Visit, matches: Sequence[Match], numbers: dict[object, int]) -> None:
        """The visit's photos of places that none showed before become the start for later visits."""
        back = by_earlier(match.reversed() for match in matches)
        for shot in visit.shots:
            place, ways = _Place(shot, visit.keypoints[shot.name]), back.get(shot.key, [])
            is_very_first, first_seen = not self._last_number, []
            for crack in sorted(shot.cracks, key=lambda crack: crack.number):
                name = _identity(visit, shot, crack.number)
                if name not in numbers and share_shown(crack.points, ways) < _MOSTLY:
                    numbers[name] = self._next_number(crack.number * is_very_first)
                    first_seen.append(numbers[name])
                if name in numbers:
                    place.numbers[crack.number] = numbers[name]
            if gap := _gap(1, shot, ways, first_seen):
                self._places[shot.key] = place
                self.gaps += [gap] * (visit.number > 1)

    def _next_number(self, wanted: int = 0) -> int:
        """The cracks of the very first photo keep the numbers that people know them by."""
        self._last_number = max(self._last_number + 1, wanted)
        return self._last_number


def _gap(absent: int, shot: Shot, ways: Sequence[Match], cracks: list[int]) -> Gap | None:
    covered = share_shown(spread_over(shot), ways)
    return Gap(absent, shot.visit, shot.name, round(covered, 2), cracks) if covered < WELL_COVERED or cracks else None


def _identity(visit: Visit, shot: Shot, crack: int) -> object:
    return visit.same_cracks.get((shot.name, crack)) or (shot.name, crack)


def _most_telling(views: Sequence[Observation]) -> Observation:
    """Of the earliest photos that decide, the one that measured most, and most surely.

    A change comes first, since another view may show a stretch that did not move; unless a surer view shows that
    very place unchanged.
    """

    def worth(seen: Observation) -> tuple[bool, int, bool, float]:
        status, movement = seen.verdict.status, seen.finding.movement
        stands = status in CHANGED and not any(_denies(other, seen) for other in views)
        sureness = sum(each.length for each in movement.readings) / movement.opening.error if movement else 0
        return status == "unchanged" or stands, -seen.earlier.visit, stands, sureness

    return max(views, key=worth)


def _denies(other: Observation, change: Observation) -> bool:
    theirs, ours, place = other.finding.movement, change.finding.movement, change.telling_reading
    if not (theirs and ours and place) or other.verdict.status != "unchanged" or other.earlier is not change.earlier:
        return False
    is_there = any(np.hypot(*(each.at - place.at)) < each.length for each in theirs.readings)
    return is_there and ours.opening.is_clear and theirs.opening.error < ours.opening.error
