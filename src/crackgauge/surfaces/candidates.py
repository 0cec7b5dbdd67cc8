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
FEWEST_VOTES = 3
_LEAF, _BRANCHES, _TREES = 400, 24, 2
_NEIGHBOURS = 2  # for each keypoint and tree
_ALIKE = 0.9  # the cosine below which descriptors are seldom of the same spot
_PLACES = 12  # across a photo; the matches on one of them, as on a marker, have one vote
_TURN_STEP, _ZOOM_STEP, _SHIFT_STEP = math.pi / 5, math.log(2), 0.4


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
        matches = [np.zeros((2, 0), int)]
        matches += [found for leaf in self._leaves for found in self._matches(leaf, groups, asking)]
        ours, theirs = np.sort(np.hstack(matches), axis=0)
        pairs = self._photo[ours] * len(groups) + self._photo[theirs]
        here, there, motion = motions(self._frames[ours], self._frames[theirs])
        shift = (there - motion * here) / np.abs(motion).clip(min=1)
        told = np.array([np.angle(motion), np.log(np.abs(motion)), shift.real, shift.imag])
        told /= np.array([_TURN_STEP, _ZOOM_STEP, _SHIFT_STEP, _SHIFT_STEP])[:, None]
        place = _packed(
            np.floor(np.where(np.abs(motion) < 1, self._frames[ours, :2].T, self._frames[theirs, :2].T) * _PLACES)
        )
        votes = dict[int, int]()
        for offset in (0, 0.5):  # a motion at the edge of a bin is in the middle of the other grid's
            bins = pairs << 20 | _packed(np.floor(told + offset))
            bins, counts = np.unique(np.unique(bins << 10 | place) >> 10, return_counts=True)
            for pair, count in zip(
                *(each[counts >= FEWEST_VOTES].tolist() for each in (bins >> 20, counts)), strict=True
            ):
                votes[pair] = max(votes.get(pair, 0), count)
        return [divmod(pair, len(groups)) for pair in sorted(votes, key=lambda pair: (-votes[pair], pair))]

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
        for _ in range(_NEIGHBOURS):
            nearest = np.arange(len(rows)), cosines.argmax(axis=1)
            yield leaf[np.array([rows, nearest[1]])[:, cosines[nearest] > _ALIKE]]
            cosines[nearest] = 0


def _packed(rows: np.ndarray) -> np.ndarray:
    """Small whole numbers, in five bits each."""
    return 32 ** np.arange(len(rows)) @ (rows.clip(-16, 15).astype(np.int64) + 16)
