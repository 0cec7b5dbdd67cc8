"""Placing tied photos on one plane.

A chain of homographies drifts: a slight tilt of the first photo, or a slight error in each tie, makes the far end of
a strip grow or shrink without bound. So all placements are adjusted together, to agree with every tie, which closes
loops, and to take each photo as roughly square-on, which finds the surface's own plane.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import scipy

from crackgauge.surfaces.geometry import Shape, facing, is_steep, middle_of, shifting, side_of, straightened
from crackgauge.surfaces.layout import Layout, Pair, Tie, spreading

USUAL_SHEAR, USUAL_PERSPECTIVE = 0.06, 0.15
"""Of a hand-held photo: how much longer one way looks than the other, and one side than the opposite one."""
TIE_ERROR, SLACK_ERROR = 0.0005, 1.5
"""As a share of the photo's side, plus so many times the tie's slack. Smaller values follow a lens's distortion, and
curl a long strip; larger ones flatten a true tilt."""
_MOST_AT_ONCE = 25  # photos that are chained on between two adjustments
_MOST_ROUNDS, _SETTLED = 12, 1e-4
_NUDGE = 1e-6
_CHANGES = np.eye(9)[:8].reshape(8, 3, 3)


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

    def among(self, placed: np.ndarray) -> "_Ties":
        kept = placed[self.photos].all(axis=0)
        return _Ties(self.photos[:, kept], self.points[kept], self.targets[kept], self.errors[kept])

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
    placements = _grown(dict(zip(ties, steps, strict=True)), measured, len(shapes))
    missed = np.abs(measured.misses(*placements[photos])).max(axis=(1, 2)) + slacks
    own_slacks = np.zeros(len(shapes))
    np.maximum.at(own_slacks, photos.ravel(), np.tile(missed / coarser, 2))
    return Layout(
        shapes=shapes,
        placements=(np.linalg.inv(measures[0]) @ placements @ measures).tolist(),
        slacks=(own_slacks * sides).round(2).tolist(),
        ties=[(*pair, tie) for pair, tie in ties.items()],
    )


def _grown(steps: Mapping[Pair, np.ndarray], ties: _Ties, count: int) -> np.ndarray:
    """Chain a few photos on and adjust, again and again, so that no adjustment starts far from its answer."""
    placements, placed, due = np.tile(np.eye(3), (count, 1, 1)), np.zeros(count, bool), 2
    for done, (photo, before) in enumerate(spreading(steps, [0]), 1):
        placed[photo] = True
        if before is not None:
            step = steps[photo, before] if (photo, before) in steps else np.linalg.inv(steps[before, photo])
            placements[photo] = facing(placements[before] @ step)
        if done in (due, count):
            placements = _adjusted(placements, ties.among(placed), _MOST_ROUNDS if done == count else 2)
            due += min(due // 2, _MOST_AT_ONCE)
    return placements


def _adjusted(placements: np.ndarray, ties: _Ties, rounds: int) -> np.ndarray:
    """Gauss-Newton, on a small change of each photo in its own measure."""
    photos = np.unique(ties.photos)
    columns = np.searchsorted(photos, ties.photos)
    for _ in range(rounds):
        first, second = placements[ties.photos]
        # A tie that the others contradict counts less.
        misses = ties.misses(first, second)
        weights = 1 / np.hypot(ties.errors, np.abs(misses).mean(axis=(1, 2)) / 3)[:, None, None]
        by_first = _slopes(lambda each: weights * ties.misses(each, second), first, columns[0], len(photos))  # noqa: B023
        by_second = _slopes(lambda each: weights * ties.misses(first, each), second, columns[1], len(photos))  # noqa: B023
        by_pose = _slopes(_tilts, placements[photos], np.arange(len(photos)), len(photos))
        held = scipy.sparse.coo_array(([1e3] * 4, (range(4), (0, 1, 2, 5))), shape=(4, 8 * len(photos)))
        slopes = scipy.sparse.vstack([by_first + by_second, by_pose, held], format="csc")
        residuals = np.concatenate([(weights * misses).ravel(), _tilts(placements[photos]).ravel(), np.zeros(4)])
        change = scipy.sparse.linalg.spsolve(slopes.T @ slopes, -slopes.T @ residuals, "MMD_AT_PLUS_A").reshape(-1, 8)
        placements[photos] @= np.eye(3) + np.tensordot(change, _CHANGES, 1)
        placements[photos] = _as_the_first(placements[0]) @ placements[photos]
        if np.abs(change).max() < _SETTLED:
            break
    return placements


def _slopes(
    residuals: Callable[[np.ndarray], np.ndarray], placements: np.ndarray, columns: np.ndarray, count: int
) -> "scipy.sparse.bsr_array":
    """Of residuals that each follow from one placement, by the eight ways in which that can change."""
    now = residuals(placements)
    nudged = [residuals(placements + _NUDGE * placements @ change) - now for change in _CHANGES]
    blocks = np.stack(nudged, axis=-1).reshape(len(now), -1, 8) / _NUDGE
    return scipy.sparse.bsr_array((blocks, columns, np.arange(len(now) + 1)), shape=(now.size, 8 * count))


def _tilts(placements: np.ndarray) -> np.ndarray:
    """How far each photo is from square-on, in usual amounts. It does not depend on its place, turn or size."""
    scaled = placements / placements[:, 2:, 2:]
    perspective = scaled[:, 2, :2]
    (a, b), (c, d) = np.moveaxis(scaled[:, :2, :2] - scaled[:, :2, 2:] * perspective[:, None], 0, -1)
    shear = (a - d + 1j * (b + c)) / (a + d + 1j * (c - b))
    return np.column_stack(
        [2 * shear.real / USUAL_SHEAR, 2 * shear.imag / USUAL_SHEAR, perspective / USUAL_PERSPECTIVE]
    )


def _as_the_first(placement: np.ndarray) -> np.ndarray:
    """The shift, turn and zoom of the plane that leave this photo's middle as it is in the photo."""
    (a, b, x), (c, d, y), _ = straightened(placement, np.zeros((1, 2)))
    turn = complex(a + d, c - b)
    turn *= np.sqrt(abs(a * d - b * c)) / abs(turn)
    return np.linalg.inv([[turn.real, -turn.imag, x], [turn.imag, turn.real, y], [0, 0, 1]])


def _landed(homographies: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each homography moves its own row of points."""
    moved = points @ homographies[:, :, :2].mT + homographies[:, None, :, 2]
    return moved[..., :2] / moved[..., 2:]
