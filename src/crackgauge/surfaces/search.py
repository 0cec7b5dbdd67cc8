"""Finding the photos that overlap among many."""

import itertools
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from crackgauge.surfaces.candidates import KeypointIndex
from crackgauge.surfaces.keypoints import Keypoints
from crackgauge.surfaces.layout import Pair
from crackgauge.surfaces.registration import Link, register

MOST_FAILURES, ENOUGH_LINKS, MOST_LINKS = 3, 3, 10
"""For each photo, so that a marker in every photo, or a hundred views of one spot, cost no more than other photos."""
FEW_PHOTOS = 6
"""Among so many, every pair is tried."""


def find_links(
    photos: Sequence[Keypoints],
    groups: Sequence[int] | None = None,
    new: Collection[int] | None = None,
    known: Iterable[Pair] = (),
) -> dict[Pair, Link]:
    """The links between overlapping photos, by their places in `photos`, the lower first.

    Photos of the same group are not compared with each other, nor are two that are both not `new`. Many views of one
    place are not all linked to each other, but each is linked to some. `known` pairs are linked already.
    """
    search = _Search(photos, groups, new)
    for pair in known:
        search.note(pair)
    if len(photos) <= FEW_PHOTOS:
        for pair in itertools.combinations(range(len(photos)), 2):
            search.attempt(pair)
        return search.links
    index = KeypointIndex(photos)
    search.attempt_likeliest(index.candidates(search.groups, search.asking))
    for pair in itertools.pairwise(range(len(photos))):  # photos that follow each other often overlap
        if not search.are_joined(pair):
            search.attempt(pair)
    # Near twins take all of each other's votes. Once they are joined, they vote for the photos beside them.
    joined = -1
    while groups is None and joined < (joined := len(search.links)):
        search.attempt_likeliest(index.candidates(search.surfaces, search.asking & search.linked))
    return search.links


class _Search:
    def __init__(self, photos: Sequence[Keypoints], groups: Sequence[int] | None, new: Collection[int] | None) -> None:
        everyone = np.arange(len(photos))
        self.photos, self.groups = photos, everyone if groups is None else np.array(groups)
        self.asking = np.isin(everyone, everyone if new is None else list(new))
        self.links, self.surfaces = dict[Pair, Link](), everyone.copy()
        self._tried, self._failures, self._linked = set[Pair](), [0] * len(photos), [set[int]() for _ in everyone]

    @property
    def linked(self) -> np.ndarray:
        return np.array(list(map(bool, self._linked)))

    def are_joined(self, pair: Pair) -> bool:
        return bool(self.surfaces[pair[0]] == self.surfaces[pair[1]])

    def note(self, pair: Pair) -> None:
        """That it is linked."""
        first, second = pair
        self._linked[first].add(second)
        self._linked[second].add(first)
        if not self.are_joined(pair):
            self.surfaces[self.surfaces == self.surfaces[second]] = self.surfaces[first]

    def attempt_likeliest(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            ours, theirs = (self._linked[photo] for photo in pair)
            # Without a neighbour in common, a link closes a loop.
            enough = ENOUGH_LINKS if ours & theirs else MOST_LINKS
            needless = self.are_joined(pair) and min(len(ours), len(theirs)) >= enough
            if not needless and min(self._failures[photo] for photo in pair) < MOST_FAILURES:
                self.attempt(pair)

    def attempt(self, pair: Pair) -> None:
        first, second = pair
        wanted = self.groups[first] != self.groups[second] and (self.asking[first] or self.asking[second])
        if not wanted or pair in self._tried or second in self._linked[first]:
            return
        self._tried.add(pair)
        if link := register(self.photos[first], self.photos[second]):
            self.links[pair] = link
            self.note(pair)
        else:
            self._failures[first] += 1
            self._failures[second] += 1
