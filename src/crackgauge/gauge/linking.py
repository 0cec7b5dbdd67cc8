"""One crack, one row: joining pieces across a cable or a tell-tale, and where their tips step past each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from crackgauge.gauge import tuning
from crackgauge.gauge.cracks import PixelCrack, length_of
from crackgauge.gauge.segments import PixelSegment
from crackgauge.photo.sampling import Grey, sample

_ACROSS = np.linspace(-1, 1, 9, dtype=np.float32)
_HALF_TURN = [(np.cos(angle), np.sin(angle)) for angle in np.radians([0, 45, 90, 135])]


@dataclass(frozen=True)
class _Tip:
    piece: int
    crack: PixelCrack
    place: np.ndarray
    width: float
    doubt: float
    on_a_side: bool = False
    """It is no tip, but the place on a piece's side that lies nearest to another's tip."""

    def behind(self, distance: float) -> np.ndarray:
        """The points of its crack within this distance."""
        return self.crack.points[self.crack.tree.query_ball_point(self.place, distance, return_sorted=True)]

    def heading(self, distance: float) -> np.ndarray:
        towards = self.place - self.behind(distance).mean(axis=0)
        return towards / max(np.hypot(*towards), 1e-9)


def linked(pieces: Sequence[PixelCrack], grey: Grey, detected: bool, least_chance: float = 0) -> list[PixelCrack]:
    """A detector also loses a crack where it is faint; in a drawn mask, a gap in plain sight is meant.

    A piece with less than `least_chance` adds its length to a surer one, but not a greater width.
    """
    if len(pieces) < 2:
        return list(pieces)
    tips = [tip for number, piece in enumerate(pieces) for tip in _tips(number, piece)]
    waiting, used = _pairs(tips), set[int]()
    waiting += _side_pairs(tips, pieces)
    groups = scipy.cluster.hierarchy.DisjointSet(range(len(pieces)))
    boxes, segments = [piece.box for piece in pieces], [piece.segments.copy() for piece in pieces]
    joined = True
    while joined:  # a piece that has grown reaches further
        joined = False
        for one, other in waiting:
            first, second = groups[tips[one].piece], groups[tips[other].piece]
            if first == second or used & {one, other}:
                continue
            extents = sorted(float(np.hypot(*np.ptp(boxes[each], axis=0))) for each in (first, second))
            if (landing := _landing(tips[one], tips[other], extents, grey, detected)) is not None:
                _bridge(tips[one], tips[other], landing, segments[tips[other].piece])
                groups.merge(first, second)
                corners = np.vstack([boxes[first], boxes[second]])
                boxes[groups[first]], joined = np.array([corners.min(axis=0), corners.max(axis=0)]), True
                used |= {one, other}
    return [_merged(sorted(group), pieces, segments, least_chance) for group in groups.subsets()]


def _tips(number: int, piece: PixelCrack) -> Iterator[_Tip]:
    for segment in piece.segments:
        for tail in (segment, segment.part(slice(None, None, -1))):
            if piece.ends[tail.points[0, 0], tail.points[0, 1]] == 1:
                yield _Tip(number, piece, tail.points[0], float(np.median(tail.widths_px[:30])), tail.doubt_px or 0)
    # Where a crack ends in a loop around a chip, its farthest point is its tip.
    tips = np.array([place for place, count in piece.ends.items() if count == 1] or [(np.inf, np.inf)])
    along = piece.points[:, np.ptp(piece.points, axis=0).argmax()]
    for index in (along.argmin(), along.argmax()):
        if np.hypot(*(tips - piece.points[index]).T).min() > tuning.SIDESTEP.pixels:
            yield _Tip(number, piece, piece.points[index], float(piece.widths[index]), 0)


def _pairs(tips: Sequence[_Tip]) -> list[tuple[int, int]]:
    """Tips of different pieces that are near each other, nearest first."""
    if len(tips) < 2:
        return []
    places = np.array([tip.place for tip in tips])
    distances, nearest = scipy.spatial.KDTree(places).query(places, min(tuning.TIPS_TRIED, len(tips)))
    pairs = {
        (distance, min(one, other), max(one, other))
        for one in range(len(tips))
        for distance, other in zip(distances[one].tolist(), nearest[one].tolist(), strict=True)
        if tips[one].piece != tips[other].piece and distance < tuning.LONGEST_HIDDEN
    }
    return [pair[1:] for pair in sorted(pairs)]


def _side_pairs(tips: list[_Tip], pieces: Sequence[PixelCrack]) -> list[tuple[int, int]]:
    """Each tip with the nearest place on another piece. Those places are added to `tips`."""
    if not tips:
        return []
    whole = PixelCrack([segment for piece in pieces for segment in piece.segments])
    owner, pairs = np.repeat(np.arange(len(pieces)), [len(piece.points) for piece in pieces]), []
    for number, tip in enumerate(tips.copy()):
        near = np.array(whole.tree.query_ball_point(tip.place, tuning.BESIDE_COVER_MOST, return_sorted=True))
        near = near[owner[near] != tip.piece]
        if len(near):
            nearest = near[np.hypot(*(whole.points[near] - tip.place).T).argmin()]
            piece = int(owner[nearest])
            pairs.append((number, len(tips)))
            tips.append(_Tip(piece, pieces[piece], whole.points[nearest], tip.width, tip.doubt, on_a_side=True))
    return pairs


def _landing(one: _Tip, other: _Tip, extents: Sequence[float], grey: Grey, detected: bool) -> np.ndarray | None:
    """The point of the other's piece to which the one is joined, if they are one crack."""
    gap, (shorter, longer) = other.place - one.place, extents
    distance, width = max(float(np.hypot(*gap)), 1e-9), np.array(max(one.width, other.width))
    if distance > min(tuning.HIDDEN_OF_LONGER * longer, tuning.HIDDEN_OF_SHORTER * shorter):
        return None
    ahead, back = (tip.heading(float(tuning.HEADING_BASE.of(np.array(distance)))) for tip in (one, other))
    step = min(float(tuning.SIDESTEP.of(width)), tuning.SIDESTEP_OF_SHORTER * shorter)
    if other.on_a_side:
        points_at_it = ahead @ gap > np.cos(2 * tuning.LINK_ANGLE) * distance
        return (
            other.place
            if points_at_it and ((detected and distance < step) or _is_hidden(one, other, grey, width, 0))
            else None
        )
    if ahead @ -back < np.cos(tuning.NEAR_TURN if distance < step else tuning.LINK_TURN):
        return None
    course = (ahead - back) / np.hypot(*(ahead - back))
    forward, aside = gap @ course, abs(gap[0] * course[1] - gap[1] * course[0])
    if forward < step / 2:
        beside, nearest = other.crack.tree.query(one.place)
        return other.crack.points[nearest] if beside < step and -forward < tuning.OVERLAP_OF_SHORTER * shorter else None
    if aside > step / 2 + forward * np.tan(tuning.LINK_ANGLE):
        return None
    faded = detected * min(tuning.FADED, tuning.FADED_OF_LONGER * longer, tuning.FADED_OF_SHORTER * shorter)
    return other.place if distance < faded or _is_hidden(one, other, grey, width, faded) else None


def _is_hidden(one: _Tip, other: _Tip, grey: Grey, width: np.ndarray, faded: float) -> bool:
    """Whether something lies across the gap: there, the surface is not as it is beside the crack on either side."""
    gap = other.place - one.place
    distance = float(np.hypot(*gap))
    across = gap[::-1] * (1, -1) / distance * float(tuning.COVER_REACH.of(width))

    def levels(points: np.ndarray, *ways: np.ndarray) -> np.ndarray:
        return np.hstack([sample(grey, points, np.tile(way, (len(points), 1)), _ACROSS) for way in ways])

    # A crack may run in any direction to the gap, and one direction alone could sample nothing but the crack.
    star = [across @ np.array([[x, y], [-y, x]]) for x, y in _HALF_TURN]
    behind = (tip.behind(tuning.HEADING_BASE.pixels + 2 * distance)[::4] for tip in (one, other))
    surfaces = [np.median(levels(points, *star)) + 1 for points in behind]
    between = np.median(levels(np.linspace(one.place, other.place, 64), across), axis=1) + 1
    unlike = (between < min(surfaces) / tuning.COVER_CONTRAST) | (between > max(surfaces) * tuning.COVER_CONTRAST)
    covered = distance * unlike.mean()
    beside = np.minimum(tuning.BESIDE_COVER.of(covered), tuning.BESIDE_COVER_MOST)
    return bool(covered > 0 and distance - covered < faded / 2 + beside)


def _bridge(one: _Tip, other: _Tip, landing: np.ndarray, segments: list[PixelSegment]) -> None:
    """Add a straight segment to those of the other's piece. It is hidden, so it takes the lesser of their widths."""
    for segment in segments.copy():
        for index in np.flatnonzero((segment.points[1:-1] == landing).all(axis=1))[:1]:
            segments.remove(segment)
            segments += [segment.part(slice(index + 2)), segment.part(slice(index + 1, None))]
    if distance := length_of(np.array([one.place, landing])):
        count = int(distance / tuning.SPACING_RANGE[1]) + 2
        points, widths = (
            np.linspace(one.place, landing, count),
            np.full(count, tuning.UNREAD * min(one.width, other.width)),
        )
        segments.append(PixelSegment.rounded(points, widths, min(one.doubt, other.doubt), None))


def _merged(
    group: list[int], pieces: Sequence[PixelCrack], segments: list[list[PixelSegment]], least_chance: float
) -> PixelCrack:
    if len(group) == 1:
        return pieces[group[0]]
    widest = max((pieces[each].widths.max() for each in group if pieces[each].chance >= least_chance), default=np.inf)
    parts = [
        replace(part, widths_px=np.where(part.widths_px > widest, round(tuning.UNREAD * widest, 3), part.widths_px))
        for each in group
        for part in segments[each]
    ]
    return PixelCrack(parts, max((pieces[each] for each in group), key=lambda piece: piece.chance).confidence)
