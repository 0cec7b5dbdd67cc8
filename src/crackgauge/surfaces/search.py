"""Finding the photos that overlap among many."""

import itertools
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from crackgauge.surfaces.candidates import KeypointIndex
from crackgauge.surfaces.keypoints import Keypoints
from crackgauge.surfaces.registration import Link, register

MOST_FAILURES, ENOUGH_LINKS = 3, 4
"""For each photo, so that a marker in every photo, or a hundred views of one spot, cost no more than other photos."""
FEW_PHOTOS = 6
"""Among so many, every pair is tried."""

Pair = tuple[int, int]


def find_links(
    photos: Sequence[Keypoints], groups: Sequence[int] | None = None, new: Collection[int] | None = None
) -> dict[Pair, Link]:
    """The links between overlapping photos, by their places in `photos`, the lower first.

    Photos of the same group are not compared with each other, nor are two that are both not `new`. Many views of one
    place are not all linked to each other, but each is linked to some.
    """
    search = _Search(photos, groups, new)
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
    joined = 0
    while groups is None and joined < (joined := len(search.links)):
        search.attempt_likeliest(index.candidates(search.surfaces, search.asking & search.linked))
    return search.links


class _Search:
    def __init__(self, photos: Sequence[Keypoints], groups: Sequence[int] | None, new: Collection[int] | None) -> None:
        everyone = np.arange(len(photos))
        self.photos, self.groups = photos, everyone if groups is None else np.array(groups)
        self.asking = np.isin(everyone, everyone if new is None else list(new))
        self.links, self.surfaces = dict[Pair, Link](), everyone.copy()
        self._tried, self._failures, self._successes = set[Pair](), np.zeros_like(everyone), np.zeros_like(everyone)

    @property
    def linked(self) -> np.ndarray:
        return self._successes > 0

    def are_joined(self, pair: Pair) -> bool:
        return bool(self.surfaces[pair[0]] == self.surfaces[pair[1]])

    def attempt_likeliest(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            needless = self.are_joined(pair) and self._successes[list(pair)].min() >= ENOUGH_LINKS
            if not needless and self._failures[list(pair)].min() < MOST_FAILURES:
                self.attempt(pair)

    def attempt(self, pair: Pair) -> None:
        first, second = pair
        if pair in self._tried or self.groups[first] == self.groups[second] or not self.asking[list(pair)].any():
            return
        self._tried.add(pair)
        if link := register(self.photos[first], self.photos[second]):
            self.links[pair] = link
            self.surfaces[self.surfaces == self.surfaces[second]] = self.surfaces[first]
        (self._successes if link else self._failures)[list(pair)] += 1
