"""Each stretch of crack on a surface once, from the view that resolves it best, and which views show one crack."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby, pairwise
from typing import Self

import numpy as np
import scipy

from crackgauge.gauge.cracks import PixelCrack, length_of, runs
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Inspection, PhotoInfo, Review, Scale
from crackgauge.scale.mapping import stretches, to_surface
from crackgauge.sizes.numbering import BESIDE, SHARED
from crackgauge.surfaces.geometry import margins, side_of, zoom_at
from crackgauge.surfaces.layout import Layout

VISIT_DAYS = 14
"""Photos of one place with a longer pause between them are of different visits."""
SLACK_FACTOR, LEAST_SLACK = 2, 0.002
"""Two lines are one crack within so many times the photos' slack, plus this share of the photo's side. More takes
a crack beside another for the same; less counts one twice where the surface is not flat."""
AS_GOOD = 1.25
"""Views whose resolution differs by less count as equal, so that a crack is not pieced together from many."""
SHARP_PX = 1.0
"""With less blur than this, the size of the pixels limits what a photo resolves."""
UNSEEN_COURSE = 0.2
"""A stretch that its photo does not show may lie this share of its length beside the crack's true course."""
RIM = 0.03
"""Of a photo's side. So near its edge, the gauge sees too little of the surface around a crack."""
_DOUBTFUL = 2  # times coarser than it is: how a photo's rim counts, and a photo that is not fit to measure
_END_ROWS = 6  # over which the direction at the end of a line is taken

CrackInView = tuple[int, int]
"""The place of a photo in the layout, and the number of one of its cracks."""


@dataclass(frozen=True)
class View:
    """What counting needs of a photo's result."""

    photo: PhotoInfo
    scale: Scale | None
    cracks: list[PixelCrack]
    review: Review = field(default_factory=Review)

    @classmethod
    def of(cls, result: Inspection) -> Self:
        return cls(result.photo, result.scale, list(map(PixelCrack.of, result.cracks)), result.review)


@dataclass(frozen=True, eq=False)
class Piece:
    """A segment, or a part of one, in the pixels of its view."""

    view: int
    crack: PixelCrack
    line: PixelSegment
    continues: dict[int, tuple[int, np.ndarray]] = field(default_factory=dict)
    """For an end (0 or -1) at which another view takes over: that view, and its point there."""

    @property
    def ends(self) -> list[tuple[int, float, float]]:
        """Each as a view and a point in it. They are equal for pieces that meet."""
        places = (self.continues.get(end) or (self.view, self.line.points[end]) for end in (0, -1))
        return [(view, x, y) for view, (x, y) in places]


@dataclass(frozen=True)
class CountedCrack:
    pieces: list[Piece]
    views: list[CrackInView]


def visits_of(photos: Sequence[PhotoInfo]) -> list[int]:
    """For each photo, how many visits came after its own. One without a date is of the last."""
    days = [date.fromisoformat(photo.taken[:10]).toordinal() if photo.taken else None for photo in photos]
    known = np.unique([day for day in days if day])
    starts = known[1:][np.diff(known) > VISIT_DAYS]
    return [int((starts > day).sum()) if day else 0 for day in days]


def count_once(layout: Layout, views: Sequence[View]) -> list[CountedCrack]:
    """The best views are taken first. Each later one adds what those do not have."""
    visits, kept = visits_of([view.photo for view in views]), [list[Piece]() for _ in views]
    same = scipy.cluster.hierarchy.DisjointSet(
        (index, each.number) for index, view in enumerate(views) for each in view.cracks
    )
    for index, pieces in _best_first(layout, views, visits):
        others = layout.overlapping(index)
        counted = _Counted.of(layout, index, [piece for other in others for piece in kept[other]])
        rest = counted.lacking(pieces, same) if counted else pieces
        later = [other for other in others if visits[other] < visits[index]]
        kept[index] += [part for piece in rest for part in _not_seen_since(layout, piece, later)]
    cracks = dict[CrackInView, list[Piece]]()
    for piece in (piece for own in kept for piece in own):
        cracks.setdefault(same[piece.view, piece.crack.number], []).append(piece)
    return [CountedCrack(pieces, sorted(same.subset(root))) for root, pieces in cracks.items()]


def _best_first(layout: Layout, views: Sequence[View], visits: Sequence[int]) -> Iterator[tuple[int, list[Piece]]]:
    """Each view's lines, in sets that it resolves equally well: a tilted view is good at its near end only."""
    ranked = []
    for index, view in enumerate(views):
        softness = max((view.photo.blur_px or 0) / SHARP_PX, 1) * (_DOUBTFUL if view.photo.quality else 1)
        overall, shape = softness * layout.pixel_size(index), layout.shapes[index]
        for crack in view.cracks:
            for line in crack.segments:
                at_rim = margins(np.eye(3), line.points, shape) < RIM * side_of(shape)
                detail = softness * zoom_at(layout.to_plane[index], line.points) * np.where(at_rim, _DOUBTFUL, 1)
                tiers = np.rint(np.log(detail[:-1]) / math.log(AS_GOOD))
                for start, stop in pairwise([0, *np.flatnonzero(np.diff(tiers)) + 1, len(tiers)]):
                    rank = visits[index], line.scatter_px is None, tiers[start], overall, index
                    ranked.append((rank, Piece(index, crack, line.part(slice(start, stop + 1)))))
    for rank, alike in groupby(sorted(ranked, key=lambda each: each[0]), lambda each: each[0]):
        yield rank[-1], [piece for _, piece in alike]


def _not_seen_since(layout: Layout, piece: Piece, later: Sequence[int]) -> list[Piece]:
    """A crack that a later visit no longer shows, though it looked as closely, has been repaired."""
    gone = np.zeros(len(piece.line.points), bool)
    for view in later:
        if layout.pixel_size(view) <= AS_GOOD * layout.pixel_size(piece.view):
            gone |= margins(layout.between(piece.view, view)[0], piece.line.points, layout.shapes[view]) > 0
    if not gone.any():
        return [piece]
    return [Piece(piece.view, piece.crack, line) for line in PixelCrack([piece.line]).without(gone).segments]


@dataclass(frozen=True)
class _Counted:
    """The lines that are counted already, in the pixels of the view that comes next. Arrays have a row a point."""

    pieces: list[Piece]
    owners: np.ndarray
    own_points: np.ndarray
    """In the view of each piece."""
    points: np.ndarray
    half_widths: np.ndarray
    reaches: np.ndarray
    """How far beyond its edge another line is still the same."""
    outward: np.ndarray
    """At the loose ends of lines, the direction in which they would go on; elsewhere zero."""

    @classmethod
    def of(cls, layout: Layout, view: int, pieces: list[Piece]) -> Self | None:
        near, columns, least = list[Piece](), [], LEAST_SLACK * side_of(layout.shapes[view])
        ends = Counter(end for piece in pieces for end in piece.ends)
        for source, own in groupby(pieces, lambda piece: piece.view):
            homography, slack = layout.between(source, view)
            zoom = layout.pixel_size(source) / layout.pixel_size(view)
            reach = BESIDE * max(zoom, 1) + SLACK_FACTOR * slack + least
            for piece in own:
                if (inside := margins(homography, piece.line.points, layout.shapes[view]) > -3 * reach).any():
                    points, outward = to_surface(homography, piece.line.points), np.zeros(piece.line.points.shape)
                    back = min(_END_ROWS, len(points) - 1)
                    loose = np.array([[ends[end] == 1] for end in piece.ends])
                    outward[[0, -1]] = (points[[0, -1]] - points[[back, -1 - back]]) * loose
                    owner, half_widths = np.full(len(points), len(near)), piece.line.widths_px * zoom / 2
                    rows = owner, piece.line.points, points, half_widths, np.full(len(points), reach), outward
                    columns.append([each[inside] for each in rows])
                    near.append(piece)
        return cls(near, *map(np.concatenate, zip(*columns, strict=True))) if near else None

    def lacking(self, pieces: list[Piece], same: "scipy.cluster.hierarchy.DisjointSet") -> list[Piece]:
        """The parts of a view's pieces that run along none of these lines. Cracks that do are merged in `same`."""
        tree, rest = scipy.spatial.KDTree(self.points), list[Piece]()
        for crack, own in groupby(pieces, lambda piece: piece.crack):
            shared, count = defaultdict[CrackInView, float](float), len(rest)
            for piece in own:
                nearest = tree.query(piece.line.points)[1]
                along, onward = self._compared(piece.line, nearest)
                rest += (parts := list(self._rest(piece, along, onward, nearest)))
                touching = along if parts else np.ones_like(along)
                owners, lengths = self.owners[nearest[touching]], stretches(piece.line.points)[touching]
                for owner in np.unique(owners):
                    met = self.pieces[owner]
                    shared[met.view, met.crack.number] += lengths[owners == owner].sum()
            for other in self._same_as(crack, shared, wholly=len(rest) == count):
                same.merge((pieces[0].view, crack.number), other)
        return rest

    def _compared(self, line: PixelSegment, nearest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of its points run along a counted line, and which go on from just beyond the end of one.

        Crossing a line, or branching off it, is neither.
        """
        offsets, reaches = line.points - self.points[nearest], self.reaches[nearest]
        if line.scatter_px is None and line.doubt_px is not None:
            reaches = reaches + UNSEEN_COURSE * length_of(line.points)
        near = np.hypot(*offsets.T) < reaches + np.maximum(self.half_widths[nearest], line.widths_px / 2)
        onward = near & ((offsets * self.outward[nearest]).sum(axis=1) > 0)
        along = near & ~onward
        for run in [] if near.all() else runs(along):
            own, theirs = (math.dist(each[0], each[-1]) for each in (line.points[run], self.points[nearest[run]]))
            along[run] = theirs > own / 2 or length_of(line.points[run]) > 4 * reaches[run].max()
        return along, onward

    def _rest(self, piece: Piece, along: np.ndarray, onward: np.ndarray, nearest: np.ndarray) -> Iterator[Piece]:
        """Less the slivers by which two views of one line differ."""
        for run in runs(~along):
            line, continues = piece.line.part(run), {}
            is_sliver = (
                along.any() and not onward[run].all() and length_of(line.points) < self.reaches[nearest[run]].max()
            )
            if is_sliver or len(line.points) < 2:
                continue
            for end, own, beside in ((0, run.start, run.start - 1), (-1, run.stop - 1, run.stop)):
                if onward[own] or 0 <= beside < len(along):
                    row = nearest[own if onward[own] else beside]
                    continues[end] = self.pieces[self.owners[row]].view, self.own_points[row]
            yield replace(piece, line=line, continues=continues)

    def _same_as(self, crack: PixelCrack, shared: Mapping[CrackInView, float], wholly: bool) -> list[CrackInView]:
        """Of the cracks along which it runs for these lengths, those that it does not merely touch."""
        enough = min(1.5 * self.reaches.max(), SHARED * crack.length, max(shared.values()) if wholly else math.inf)
        return [other for other, length in shared.items() if length >= enough]
