"""Placing tied photos on one plane.

A chain of homographies drifts: a slight tilt of the first photo, or a slight error in each tie, makes the far end of
a strip grow or shrink without bound. So all placements are adjusted together, to agree with every tie, which closes
loops, and to take all photos as held much alike, roughly square-on and equally far, which finds the surface's plane.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import scipy

from crackgauge.surfaces.geometry import Shape, is_steep, middle_of, shifting, side_of
from crackgauge.surfaces.layout import Layout, Pair, Tie, spreading

USUAL_SHEAR, USUAL_PERSPECTIVE = 0.04, 0.12
"""Of a hand-held photo: how much longer one way looks than the other, and one side than the opposite one."""
USUAL_ZOOM = 0.3
"""By how much the distance varies along a surface, close-ups aside."""
TIE_ERROR, SLACK_ERROR = 0.0005, 2
"""As a share of the photo's side, plus so many times the tie's slack. Smaller values follow a lens's distortion, and
curl a long strip; larger ones flatten a true tilt."""
_FORGETTING = 0.8  # of its zoom, a photo hands this share on along the first chain, which so cannot run away
_MOST_ROUNDS, _SETTLED, _LONGEST_STEP = 30, 1e-4, 0.5
_NUDGE = 1e-6
# A pose has eight numbers: a place, the logarithm of a zoom, a turn, and two each of shear and perspective.
_PLACE, _ZOOM, _TURN = slice(0, 2), 2, 3


def place(shapes: Mapping[int, Shape], ties: Mapping[Pair, Tie]) -> Iterator[tuple[list[int], Layout]]:
    """For each set of two or more tied photos: their numbers in order, and its layout.

    A photo that looks so steeply along the plane that it nearly reaches its horizon is left out.
    """
    for photos, own in groups_of(ties):
        index = {photo: place for place, photo in enumerate(photos)}
        layout = _layout(
            [shapes[photo] for photo in photos], {(index[a], index[b]): tie for (a, b), tie in own.items()}
        )
        if steep := {photo for photo in photos if is_steep(layout.to_plane[index[photo]], shapes[photo])}:
            rest = {pair: tie for pair, tie in own.items() if steep.isdisjoint(pair)}
            yield from place(shapes, rest)
        else:
            yield photos, layout


def groups_of(ties: Mapping[Pair, Tie]) -> list[tuple[list[int], dict[Pair, Tie]]]:
    """Each set of tied photos in order, with its ties."""
    groups, by_group = scipy.cluster.hierarchy.DisjointSet(chain.from_iterable(ties)), dict[int, dict[Pair, Tie]]()
    for pair in ties:
        groups.merge(*pair)
    for pair, tie in ties.items():
        by_group.setdefault(groups[pair[0]], {})[pair] = tie
    return [(sorted(groups.subset(group)), own) for group, own in by_group.items()]


@dataclass(frozen=True)
class _Ties:
    """In each photo's own measure: from its middle, in units of its side."""

    photos: np.ndarray
    """Two rows: the first and the second photo of each."""
    points: np.ndarray
    targets: np.ndarray
    errors: np.ndarray

    def misses(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """With the photos placed so."""
        return _landed(np.linalg.solve(second, first), self.points) - self.targets


def _layout(shapes: Sequence[Shape], ties: Mapping[Pair, Tie]) -> Layout:
    sides = np.array(list(map(side_of, shapes)))
    measures = np.array(
        [np.diag([1, 1, side]) @ shifting(-middle_of(shape)[0]) for side, shape in zip(sides, shapes, strict=True)]
    )
    photos, stored = np.array(list(ties)).T, ties.values()
    steps = measures[photos[1]] @ np.array([tie.homography for tie in stored]) @ np.linalg.inv(measures[photos[0]])
    points = _landed(measures[photos[0]], np.array([tie.points for tie in stored]))
    targets, slacks = _landed(steps, points), np.array([tie.slack for tie in stored]) / sides[photos[1]]
    coarser = (targets.std(axis=1).sum(axis=1) / points.std(axis=1).sum(axis=1)).clip(min=1)
    measured = _Ties(photos, points, targets, TIE_ERROR * coarser + SLACK_ERROR * slacks)
    placements = _homographies(_adjusted(_chained(measured, len(shapes)), measured))
    missed = np.abs(measured.misses(*placements[photos])).max(axis=(1, 2)) + slacks
    own_slacks = np.zeros(len(shapes))
    np.maximum.at(own_slacks, photos.ravel(), np.tile(missed / coarser, 2))
    return Layout(
        shapes=shapes,
        placements=(np.linalg.inv(measures[0]) @ placements @ measures).tolist(),
        slacks=(own_slacks * sides).round(2).tolist(),
        ties=[(*pair, tie) for pair, tie in ties.items()],
    )


def _homographies(poses: np.ndarray) -> np.ndarray:
    turn, shear = np.exp(poses[:, _ZOOM] + 1j * poses[:, _TURN]), (poses[:, 4] + 1j * poses[:, 5]) / 2
    turn /= np.sqrt(np.abs(1 - np.abs(shear) ** 2))
    columns = turn[:, None] * np.column_stack([1 + shear, 1j * (1 - shear), np.zeros(len(poses))])
    depth = np.column_stack([poses[:, 6:], np.ones(len(poses))])
    return np.stack([columns.real + poses[:, :1] * depth, columns.imag + poses[:, 1:2] * depth, depth], axis=1)


def _chained(ties: _Ties, count: int) -> np.ndarray:
    """Rough poses, from the turn and zoom of one tie each."""
    ours, theirs = ((each - each.mean(axis=1, keepdims=True)) @ (1, 1j) for each in (ties.points, ties.targets))
    steps = np.log((ours * theirs.conj()).sum(axis=1) / (np.abs(theirs) ** 2).sum(axis=1))
    by_pair, motions = dict(zip(map(tuple, ties.photos.T.tolist()), steps, strict=True)), np.zeros(count, complex)
    for photo, before in spreading(by_pair, [0]):
        if before is not None:
            step = by_pair[before, photo] if (before, photo) in by_pair else -by_pair[photo, before]
            motions[photo] = _FORGETTING * motions[before].real + 1j * motions[before].imag + step
    poses = np.zeros((count, 8))
    poses[:, _ZOOM], poses[:, _TURN] = motions.real, motions.imag
    return _pushed_together(poses, ties)


def _adjusted(poses: np.ndarray, ties: _Ties) -> np.ndarray:
    """Gauss-Newton, on the poses and on the usual one, from which each differs a little."""
    count, usual = len(poses), np.zeros(8)
    free = np.delete(np.arange(8 * count + 8), [0, 1, _ZOOM, _TURN, -8, -7, _TURN - 8])  # the first photo's stay
    # Each pose less the usual one, and that itself.
    less_usual = scipy.sparse.eye_array(count + 1, format="lil")
    less_usual[:count, count] = -1
    differences = scipy.sparse.kron(less_usual, scipy.sparse.eye_array(8))
    for done in range(_MOST_ROUNDS):
        slopes, misses = _of_ties(poses, ties, doubting=done > 3)
        odd = np.vstack([poses - usual, usual])
        spreads = np.tile([np.inf] * 4 + [USUAL_SHEAR] * 2 + [USUAL_PERSPECTIVE] * 2, (count + 1, 1))
        spreads *= (1 + (odd / spreads / 2) ** 2) ** 0.25  # so one slanting photo does not tilt the others
        spreads[:count, _ZOOM] = USUAL_ZOOM + odd[:count, _ZOOM] ** 2 / USUAL_ZOOM  # a close-up hardly pulls
        slopes = scipy.sparse.vstack([slopes, differences / spreads.reshape(-1, 1)], format="csc")[:, free]
        change = np.zeros((count + 1, 8))
        pull = slopes.T @ np.concatenate([misses, (odd / spreads).ravel()])
        change.flat[free] = scipy.sparse.linalg.spsolve((slopes.T @ slopes).tocsc(), -pull, "MMD_AT_PLUS_A")
        change /= max((largest := np.abs(change[:, _ZOOM:]).max()) / _LONGEST_STEP, 1)
        poses, usual = _pushed_together(poses + change[:count], ties), usual + change[count]
        if largest < _SETTLED:
            break
    return poses


def _of_ties(poses: np.ndarray, ties: _Ties, doubting: bool) -> tuple["scipy.sparse.csr_array", np.ndarray]:
    """How far the ties miss, in their own errors; and the slopes of that by each number of each pose."""
    placements, (first, second) = _homographies(poses), ties.photos
    misses = ties.misses(placements[first], placements[second])
    # A tie that the others contradict counts less.
    weights = 1 / np.hypot(ties.errors, doubting * np.abs(misses).mean(axis=(1, 2)) / 3)[:, None, None]
    nudged = [_homographies(poses + _NUDGE * nudge) for nudge in np.eye(8)]
    by_first = [weights * (ties.misses(each[first], placements[second]) - misses) for each in nudged]
    by_second = [weights * (ties.misses(placements[first], each[second]) - misses) for each in nudged]
    blocks = np.transpose([by_first, by_second], (2, 0, 3, 4, 1)).reshape(2 * len(first), -1, 8) / _NUDGE
    layout = blocks, ties.photos.T.ravel(), 2 * np.arange(len(first) + 1)
    return scipy.sparse.bsr_array(layout, shape=(misses.size, poses.size + 8)).tocsr(), (weights * misses).ravel()


def _pushed_together(poses: np.ndarray, ties: _Ties) -> np.ndarray:
    """With the best places for these poses. A small turn at one end of a strip moves the other too far for a step."""
    poses[:, _PLACE] = 0
    first, second = _homographies(poses)[ties.photos]
    gaps = (_landed(first, ties.points) - _landed(second, ties.targets)).mean(axis=1)
    weights, rows = 1 / (ties.errors * np.exp(poses[ties.photos[1], _ZOOM])), np.tile(np.arange(len(gaps)), 2)
    steps = scipy.sparse.csc_array((np.concatenate([-weights, weights]), (rows, ties.photos.ravel())))[:, 1:]
    poses[1:, _PLACE] = scipy.sparse.linalg.spsolve((steps.T @ steps).tocsc(), steps.T @ (weights[:, None] * gaps))
    return poses


def _landed(homographies: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each homography moves its own row of points."""
    moved = points @ homographies[:, :, :2].mT + homographies[:, None, :, 2]
    return moved[..., :2] / moved[..., 2:]
