"""A surface as one result, as if a single square-on photo showed all of it: its map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, Self

import cv2
import numpy as np

from crackgauge.gauge.cracks import PixelCrack, length_of
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Inspection, Origin, PhotoInfo, Review, Scale, SeenIn
from crackgauge.scale import mapping
from crackgauge.scale.mapping import WORST_SCALE, along_and_across, to_surface
from crackgauge.sizes.sizing import ranked, size_cracks
from crackgauge.surfaces.counting import CountedCrack, CrackInView, Piece, View, count_once
from crackgauge.surfaces.geometry import Shape, clipped, corners_of, middle_of, shifting, straightened
from crackgauge.surfaces.layout import Layout
from crackgauge.surfaces.passing import COUNTED_EDITS
from crackgauge.surfaces.scales import SharedScale

_OUTLINE_CELLS = 4000  # along the map's longer side


@dataclass(frozen=True)
class Sheet:
    """Where the photos lie on the map. It is upright as the first photo is, and has that one's pixels."""

    to_map: np.ndarray
    """For each photo."""
    shapes: Sequence[Shape]
    shape: Shape
    mm_per_px: float | None

    @classmethod
    def of(cls, layout: Layout, shared: SharedScale | None) -> Self:
        to_map, mm_per_px = layout.to_plane, None
        if shared:
            to_map = shared.to_mm @ to_map
            left, sizes, right = np.linalg.svd(straightened(to_map[0], middle_of(layout.shapes[0]))[:2, :2])
            mm_per_px, upright = float(np.sqrt(sizes.prod())), np.eye(3)
            upright[:2, :2] = (left @ right).T / mm_per_px
            to_map = upright @ to_map
        corners = np.vstack(_frames(to_map, layout.shapes))
        width, height = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
        return cls(shifting(-0.5 - corners.min(axis=0)) @ to_map, layout.shapes, (height, width), mm_per_px)

    @property
    def frames(self) -> list[np.ndarray]:
        return _frames(self.to_map, self.shapes)

    def to_unit(self, photo: int) -> np.ndarray:
        """From a photo to millimetres on the map, or to its pixels."""
        return np.diag([self.mm_per_px or 1, self.mm_per_px or 1, 1]) @ self.to_map[photo]

    def covered(self) -> tuple[np.ndarray, float]:
        """The outline of all that the photos show, and their share of the map."""
        cell = max(max(self.shape) / _OUTLINE_CELLS, 2)
        cells = np.zeros(np.ceil(np.divide(self.shape, cell)).astype(int), np.uint8)
        for frame in self.frames:
            cv2.fillConvexPoly(cells, np.rint(frame / cell).astype(np.int32), 1)
        outline = max(cv2.findContours(cells, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
        return cv2.approxPolyDP(outline, 1, closed=True)[:, 0] * cell, float(cells.mean())


@dataclass(frozen=True)
class CrackMap:
    result: Inspection
    """Not assessed yet. Each segment tells in which photo it was measured."""
    numbers: list[dict[int, int]]
    """For each photo, the number on the map of each of its cracks that is counted."""


def crack_map(
    layout: Layout, sheet: Sheet, views: Sequence[View], earlier: Sequence[Mapping[int, int]] = (), taken: int = 0
) -> CrackMap:
    """A crack keeps the number that it had `earlier`. New ones get those after `taken`, from the widest down."""
    counted, scalings = count_once(layout, views), [mapping.Mapping(view.scale) for view in views]
    lines = [[_on_map(sheet, views, scalings[piece.view], piece) for piece in crack.pieces] for crack in counted]
    known = {(view, crack): number for view, own in enumerate(earlier) for crack, number in own.items()}
    numbers = _numbers(counted, [max(line.widths_px.max() for line in own) for own in lines], known, taken)
    photo, scale = _as_a_photo(sheet, views[0].photo), _scale(sheet, views)
    cracks, totals = ranked(size_cracks(list(map(_crack, counted, lines, numbers)), scale, photo.surface_px))
    unit: Literal["mm", "px"] = "mm" if scale else "px"
    result = Inspection(
        photo=photo, model=None, unit=unit, scale=scale, totals=totals, cracks=cracks, review=_review(sheet, views)
    )
    by_view = [dict[int, int]() for _ in views]
    for crack, number in zip(counted, numbers, strict=True):
        for view, own in crack.views:
            by_view[view][own] = number
    return CrackMap(result, by_view)


def _scale(sheet: Sheet, views: Sequence[View]) -> Scale | None:
    if not (size := sheet.mm_per_px):
        return None
    uncertainty = max((view.scale.uncertainty for view in views if view.scale), default=WORST_SCALE)
    homography = (size, 0, 0), (0, size, 0), (0, 0, 1)
    return Scale(source="overlap", mm_per_px=size, uncertainty=uncertainty, homography=homography)


def _frames(to_map: np.ndarray, shapes: Sequence[Shape]) -> list[np.ndarray]:
    return [to_surface(each, corners_of(shape)) for each, shape in zip(to_map, shapes, strict=True)]


def _as_a_photo(sheet: Sheet, first: PhotoInfo) -> PhotoInfo:
    (height, width), (outline, share) = sheet.shape, sheet.covered()
    blank_px = int((1 - share) * width * height)
    return PhotoInfo(width=width, height=height, element=first.element, blank_px=blank_px, outline=outline.tolist())


def _review(sheet: Sheet, views: Sequence[View]) -> Review:
    """Notes stay with their photos."""
    reviews = [view.review for view in views]
    return Review(
        reviewed="yes" if all(review.reviewed == "yes" for review in reviews) else "no",
        excluded=[
            to_surface(to_map, inside).round(1).tolist()
            for to_map, shape, review in zip(sheet.to_map, sheet.shapes, reviews, strict=True)
            for polygon in review.excluded
            if len(inside := clipped(np.array(polygon), np.eye(3), shape))
        ],
        scale_by_hand=any(review.scale_by_hand for review in reviews),
        **{name: sum(getattr(review, name) for review in reviews) for name in COUNTED_EDITS},
    )


def _on_map(sheet: Sheet, views: Sequence[View], scaling: mapping.Mapping, piece: Piece) -> PixelSegment:
    """With the sizes that it has in its photo, whose own scale may differ a little from the map's."""
    line, view, to_map = piece.line, views[piece.view], sheet.to_map[piece.view]
    along, across = along_and_across(to_map, line.points)
    if view.scale and sheet.mm_per_px:
        along, across = (each / sheet.mm_per_px for each in along_and_across(scaling.homography, line.points))
    points, widths = to_surface(to_map, line.points), line.widths_px * across
    for end, (other, point) in piece.continues.items():
        row = len(points) if end else 0
        points = np.insert(points, row, to_surface(sheet.to_map[other], point[None]), axis=0)
        widths = np.insert(widths, row, widths[end])
    points, widest = points.round(3), int((line.widths_px * across).argmax())
    unsure = scaling.uncertainty(line.points[[widest]]).item() if view.scale or not sheet.mm_per_px else WORST_SCALE
    seen_in = SeenIn(
        photo=view.photo.path or "",
        crack=piece.crack.number,
        zoom=across[widest],
        lengthening=along.sum() / max(length_of(points), 1e-9),
        scale_uncertainty=unsure,
    )
    return PixelSegment(points, widths, line.doubt_px, line.scatter_px, seen_in)


def _crack(counted: CountedCrack, lines: list[PixelSegment], number: int) -> PixelCrack:
    parts = [piece.crack for piece in counted.pieces]
    origins = {part.origin for part in parts}
    origin: Origin = origins.pop() if len(origins) == 1 else "edited"
    confidence = max((part.confidence for part in parts if part.confidence is not None), default=None)
    return PixelCrack(lines, confidence, origin, number)


def _numbers(
    cracks: Sequence[CountedCrack], widths: Sequence[float], earlier: Mapping[CrackInView, int], taken: int
) -> list[int]:
    """Of the pieces of what was one crack, the longest keeps the number."""
    numbers, free = dict[int, int](), set(earlier.values())
    lengths = [sum(length_of(piece.line.points) for piece in crack.pieces) for crack in cracks]
    for index in np.argsort(np.negative(lengths), kind="stable").tolist():
        if known := free.intersection(map(earlier.get, cracks[index].views)):
            numbers[index] = min(known)
            free.remove(numbers[index])
    fresh = count(max([taken, *earlier.values()]) + 1)
    numbers |= {
        index: next(fresh) for index in np.argsort(np.negative(widths), kind="stable").tolist() if index not in numbers
    }
    return [numbers[index] for index in range(len(cracks))]
