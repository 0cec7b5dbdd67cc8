"""Which pairs among many photos are worth registering, in time that grows with their number and not its square.

All descriptors are sorted into a tree of clusters, and each is compared with those in its own leaf. Two photos are a
candidate where several such matches tell the same turn, zoom and shift.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from crackgauge.surfaces.keypoints import Keypoints, motions, unit_vectors

ALL_KEYPOINTS, FEWEST_A_PHOTO = 600_000, 500
"""Beyond the first, each photo gives only its strongest. It trades memory for overlaps that are narrow or zoomed."""
FEWEST_VOTES, _FEW_MATCHES = 3, 25
_LEAF, _BRANCHES, _TREES = 400, 24, 2
_NEIGHBOURS = 2  # for each keypoint and tree
_DISTINCT = 0.7  # a match is at most this share as far as the next nearest descriptor
_DISTANCES = 0.025, 0.1  # one less the cosine: a nearer match always counts, and a farther one never
_PLACES = 12  # across a photo; the matches on one of them, as on a marker, have one vote
_BIN = math.pi / 5, math.log(2), 0.4, 0.4  # of turn, zoom, and shift in sides of the photo
_BITS = 5


class KeypointIndex:
    def __init__(self, photos: Sequence[Keypoints]) -> None:
        """Each photo is asked for once, so `photos` may read them from disk."""
        most, frames, descriptors = max(ALL_KEYPOINTS // len(photos), FEWEST_A_PHOTO), [], []
        for photo in photos:
            own = photo.frames[:most].copy()
            own[:, :2] -= np.divide(photo.shape[::-1], 2)
            own[:, :3] /= math.sqrt(math.prod(photo.shape))
            frames.append(own)
            descriptors.append(photo.descriptors[:most].copy())
        self._photo = np.repeat(np.arange(len(frames)), list(map(len, frames)))
        self._frames, self._descriptors = np.concatenate(frames), np.concatenate(descriptors)
        rng = np.random.default_rng(0)
        self._leaves = [leaf for _ in range(_TREES) for leaf in self._split(np.arange(len(self._photo)), rng)]

    def candidates(self, groups: np.ndarray, asking: np.ndarray) -> list[tuple[int, int]]:
        """Pairs of different groups, of which one or both are `asking`. The likeliest come first."""
        matches = [found for leaf in self._leaves for found in self._matches(leaf, groups, asking)]
        ours, theirs = np.sort(np.hstack([np.zeros((2, 0), int), *matches]), axis=0)
        pairs, pair_of_match, counts = np.unique(
            self._photo[ours] * len(groups) + self._photo[theirs], return_inverse=True, return_counts=True
        )
        votes = _votes(self._frames[ours], self._frames[theirs], pair_of_match)
        # Of many matches, a few agree by chance.
        likely = np.flatnonzero(votes >= FEWEST_VOTES + np.log(counts / _FEW_MATCHES).clip(min=0).astype(int))
        return [divmod(pair, len(groups)) for pair in pairs[likely[np.argsort(-votes[likely], kind="stable")]].tolist()]

    def _split(self, members: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
        if len(members) <= _LEAF:
            yield members
            return
        count = min(2 * len(members) // _LEAF, _BRANCHES)
        sample = unit_vectors(self._descriptors[rng.choice(members, 30 * count)])
        centres = sample[:count]
        for _ in range(2):  # of k-means
            centres = np.eye(count, dtype=np.float32)[(sample @ centres.T).argmax(axis=1)].T @ sample
            centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(min=1e-6)
        batches = np.array_split(members, len(members) // 4096 + 1)
        branch = np.concatenate([(self._descriptors[batch] @ centres.T).argmax(axis=1) for batch in batches])
        if not np.ptp(branch):  # they are all the same
            branch = np.arange(len(members)) % count
        for each in range(count):
            yield from self._split(members[branch == each], rng)

    def _matches(self, leaf: np.ndarray, groups: np.ndarray, asking: np.ndarray) -> Iterator[np.ndarray]:
        group, rows = groups[self._photo[leaf]], np.flatnonzero(asking[self._photo[leaf]])
        if not len(rows):
            return
        vectors = unit_vectors(self._descriptors[leaf])
        cosines = vectors[rows] @ vectors.T
        cosines *= group[rows, None] != group
        found = []
        for _ in range(_NEIGHBOURS + 1):
            nearest = np.arange(len(rows)), cosines.argmax(axis=1)
            found.append((nearest[1], 1 - cosines[nearest]))
            cosines[nearest] = 0
        limit = (_DISTINCT * found.pop()[1]).clip(*_DISTANCES)
        for others, distances in found:
            yield leaf[np.array([rows, others])[:, distances < limit]]


def _votes(ours: np.ndarray, theirs: np.ndarray, pair_of_match: np.ndarray) -> np.ndarray:
    """For each pair, the most places whose matches tell about the same motion."""
    here, there, motion = motions(ours, theirs)
    shift = (there - motion * here) / np.abs(motion).clip(min=1)
    told = np.column_stack([np.angle(motion), np.log(np.abs(motion)), shift.real, shift.imag]) / _BIN
    places = _packed(_PLACES * np.where(np.abs(motion[:, None]) < 1, ours, theirs)[:, :2])  # in the closer photo
    votes = np.zeros(pair_of_match.max(initial=-1) + 1, int)
    for offset in (0, 0.5):  # a motion at the edge of a bin is in the middle of the other grid's
        ballots = np.unique((pair_of_match << 4 * _BITS | _packed(told + offset)) << 2 * _BITS | places)
        bins, counts = np.unique(ballots >> 2 * _BITS, return_counts=True)
        np.maximum.at(votes, bins >> 4 * _BITS, counts)
    return votes


def _packed(rows: np.ndarray) -> np.ndarray:
    """The whole parts of each row's small numbers, as one number."""
    half = 2 ** (_BITS - 1)
    return (np.floor(rows).clip(-half, half - 1).astype(np.int64) + half) @ (1 << _BITS * np.arange(rows.shape[1]))
