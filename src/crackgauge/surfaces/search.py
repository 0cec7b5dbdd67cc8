"""Finding the photos that overlap among many."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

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
    everyone = range(len(photos))
    if few := len(photos) <= FEW_PHOTOS:
        likely = list(itertools.combinations(everyone, 2))
        for pair in likely:
            search.attempt(pair)
    else:
        likely = list(itertools.pairwise(everyone))  # photos that follow each other often overlap
        _search_many(search, likely, again=groups is None)
    for pair in likely:
        expected = len(photos) == 2 or any(map(search.is_linked, everyone if few else pair))
        if expected and not search.are_joined(pair):
            search.attempt_closely(pair)
    return search.links


def _search_many(search: "_Search", likely: Iterable[Pair], again: bool) -> None:
    index, count = KeypointIndex(search.photos), -1
    search.attempt_likeliest(index.candidates(search.groups, search.asking))
    for pair in likely:
        if not search.are_joined(pair):
            search.attempt(pair)
    # Near twins take all of each other's votes. Once they are joined, they vote again for the photos beside them.
    while again and count < (count := len(search.links)):
        linked = [search.is_linked(photo) for photo in range(len(search.photos))]
        search.attempt_likeliest(index.candidates(search.surfaces, search.asking & linked))


class _Search:
    def __init__(self, photos: Sequence[Keypoints], groups: Sequence[int] | None, new: Collection[int] | None) -> None:
        everyone = np.arange(len(photos))
        self.photos, self.groups = photos, everyone if groups is None else np.array(groups)
        self.asking = np.isin(everyone, everyone if new is None else list(new))
        self.links = dict[Pair, Link]()
        self.surfaces = everyone.copy()
        """The same number for photos that are linked, directly or through others."""
        self._tried, self._failures, self._linked = set[Pair](), [0] * len(photos), [set[int]() for _ in everyone]
        self._finer = lru_cache(FEW_PHOTOS)(
            lambda photo: photos[photo].finer() if photos[photo].is_coarse else photos[photo]
        )

    def is_linked(self, photo: int) -> bool:
        return bool(self._linked[photo])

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
        if self._is_wanted(pair) and pair not in self._tried:
            self._tried.add(pair)
            self._register(pair, *(self.photos[photo] for photo in pair))

    def attempt_closely(self, pair: Pair) -> None:
        """It takes several times as long, and is for where overlaps are to be expected."""
        if self._is_wanted(pair) and any(self.photos[photo].is_coarse for photo in pair):
            self._register(pair, *map(self._finer, pair))

    def _is_wanted(self, pair: Pair) -> bool:
        first, second = pair
        asked = self.groups[first] != self.groups[second] and (self.asking[first] or self.asking[second])
        return asked and second not in self._linked[first]

    def _register(self, pair: Pair, first: Keypoints, second: Keypoints) -> None:
        if link := register(first, second):
            self.links[pair] = link
            self.note(pair)
        else:
            for photo in pair:
                self._failures[photo] += 1
