"""Finding where cracks cut the surface into pieces, and how large those are."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import scipy

from crackgauge.results import MapArea
from crackgauge.scale.mapping import area_per_pixel
from crackgauge.sizes.stretches import Stretches

FEWEST_PIECES = 4
"""Two or three pieces also arise where single cracks cross."""
LARGEST_PIECE_MM = 3000
"""The side of the largest block in ASTM D6433."""
ODD_PIECE = 3.5
"""A piece with so many times the usual side is sound surface beside the pattern, and no part of it."""
SLIVER = 3
"""A piece narrower than so many widths of its cracks is a chip or a stone within one crack."""
GAP = 0.3
"""A loose end closes a piece if another line lies ahead of it within this share of its own segment's length."""
_FEWEST_SEGMENTS = 8  # that can enclose the fewest pieces
_CELL_PX, _MOST_CELLS = 3, 2500  # the raster's step, and its longest side


@dataclass(frozen=True)
class Patch:
    area: MapArea
    rows: np.ndarray
    """The stretches that belong to it."""


@dataclass(frozen=True)
class _Raster:
    origin: np.ndarray
    step: float
    shape: tuple[int, int]

    @classmethod
    def around(cls, pixels: np.ndarray) -> "_Raster":
        step = max(np.ptp(pixels, axis=0).max() / _MOST_CELLS, _CELL_PX)
        origin = pixels.min(axis=0) - 3 * step
        columns, rows = ((pixels.max(axis=0) - origin) / step).astype(int) + 5
        return cls(origin, step, (rows, columns))

    def cells(self, pixels: np.ndarray) -> np.ndarray:
        return np.rint((pixels - self.origin) / self.step).astype(np.int32)

    def pixels(self, cells: np.ndarray) -> np.ndarray:
        return cells * self.step + self.origin


def find_patches(stretches: Stretches, homography: np.ndarray, outline: np.ndarray, largest: float) -> list[Patch]:
    """`outline` is that of the photo, and `largest` the side of the largest piece that counts."""
    if len(stretches.segments) < _FEWEST_SEGMENTS:
        return []
    bridges, patches, free = _bridges(stretches), [], np.ones(len(stretches.pixels), bool)
    owners = stretches.cracks[stretches.segment_of_row]
    networks = _groups(owners[bridges], owners[-1] + 1)
    for network in np.flatnonzero(np.bincount(networks[stretches.cracks]) >= _FEWEST_SEGMENTS):
        own = np.flatnonzero(networks[stretches.cracks] == network)
        lines = [stretches.pixels[stretches.segments[segment]] for segment in own]
        closing = list(stretches.pixels[bridges[networks[owners[bridges[:, 0]]] == network]])
        rows = np.r_[tuple(stretches.segments[segment] for segment in own)]
        raster, width = _Raster.around(np.vstack(lines)), float(np.median(stretches.widths[rows, 0]))
        for covered, sides in _clusters(raster, lines + closing, homography, outline, (SLIVER * width, largest)):
            patch = _patch(stretches, raster, covered, sides, free)
            if len(patch.rows):  # else it lies within a larger one
                free[patch.rows] = False
                patches.append(patch)
    return patches


def _groups(links: np.ndarray, count: int) -> np.ndarray:
    graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def _loose(stretches: Stretches) -> np.ndarray:
    """For both ends of each segment, whether no other end lies there."""
    ends = stretches.pixels[stretches.end_rows] @ (1, 1j)
    _, places, counts = np.unique(ends, return_inverse=True, return_counts=True)
    return counts[places].reshape(-1, 2) == 1


def _bridges(stretches: Stretches) -> np.ndarray:
    """Pairs of rows. Cracks in a pattern fade just before they meet, and a detector loses them sooner."""
    ends, loose, pixels, owners = stretches.end_rows, _loose(stretches), stretches.pixels, stretches.segment_of_row
    tips, chords = ends[loose], pixels[ends[loose]] - pixels[ends[:, ::-1][loose]]
    sparse = np.union1d(np.arange(0, len(pixels), 4), ends)
    reach, bridges = GAP * np.hypot(*chords.T), []
    for tip, chord, near in zip(
        tips, chords, scipy.spatial.KDTree(pixels[sparse]).query_ball_point(pixels[tips], reach), strict=True
    ):
        rows = sparse[near]
        steps = pixels[rows] - pixels[tip]
        gaps = np.hypot(*steps.T)
        if (ahead := (owners[rows] != owners[tip]) & (steps @ chord >= 0.5 * gaps * np.hypot(*chord))).any():
            bridges.append((tip, rows[ahead][gaps[ahead].argmin()]))
    return np.array(bridges, int).reshape(-1, 2)


def _clusters(
    raster: _Raster, lines: list[np.ndarray], homography: np.ndarray, outline: np.ndarray, limits: tuple[float, float]
) -> Iterator[tuple[np.ndarray, tuple[float, float]]]:
    """For each cluster of adjoining pieces: the cells that it covers, and its area and spacing."""
    walls = np.zeros(raster.shape, np.uint8)
    cv2.polylines(walls, list(map(raster.cells, lines)), False, 1)
    # The photo's frame closes the pieces that it cuts. It is drawn thick, so that the lines still reach it.
    frame = cv2.polylines(np.zeros_like(walls), [raster.cells(outline)], True, 1, 4)
    count, pieces, facts, middles = cv2.connectedComponentsWithStats(1 - (walls | frame), connectivity=4)
    cell_sides = raster.step * np.sqrt(area_per_pixel(homography, raster.pixels(np.nan_to_num(middles))))
    sides = (np.sqrt(facts[:, cv2.CC_STAT_AREA]) + 1) * cell_sides  # half of each wall is the piece's
    breadths = sides**2 / (np.hypot(*facts[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].T) + 1) / cell_sides
    beside = [cv2.dilate(frame, np.ones((3, 3))) > 0, _rim(raster.shape)]
    cut, outside = (np.isin(np.arange(count), [0, *np.unique(pieces[cells])]) for cells in beside)
    whole = ~cut & ~outside & (breadths >= limits[0]) & (facts[:, cv2.CC_STAT_AREA] > 4) & (sides <= limits[1])
    if whole.sum() < FEWEST_PIECES:
        return
    usual = np.median(sides[whole])
    whole &= sides <= ODD_PIECE * usual
    belongs = ~outside & (sides <= np.where(cut, sides[whole].max(), ODD_PIECE * usual))
    grown = cv2.dilate(belongs[pieces].view(np.uint8), np.ones((3, 3)))
    clusters = np.zeros(count, int)
    labels = cv2.connectedComponents(grown, connectivity=4)[1]
    clusters[pieces] = labels
    for cluster in np.flatnonzero(np.bincount(clusters[whole]) >= FEWEST_PIECES):
        own = sides[whole & (clusters == cluster)]
        if (own**2).sum() ** 2 < (FEWEST_PIECES - 1) * (own**4).sum():  # one or two pieces with crumbs beside them
            continue
        spacing = np.quantile(own, 0.5, weights=own**2, method="inverted_cdf")
        yield labels == cluster, (float((sides[belongs & (clusters == cluster)] ** 2).sum()), float(spacing))


def _rim(shape: tuple[int, int]) -> np.ndarray:
    return np.pad(np.zeros(np.subtract(shape, 2), bool), 1, constant_values=True)


def _patch(
    stretches: Stretches, raster: _Raster, covered: np.ndarray, sizes: tuple[float, float], free: np.ndarray
) -> Patch:
    """With all that lies in it, and the stubs that stick out of it by less than its spacing."""
    area, spacing = sizes
    cells = raster.cells(stretches.pixels).clip(0, np.array(raster.shape[::-1]) - 1)
    inside, owners = (
        cv2.dilate(covered.view(np.uint8), np.ones((3, 3)))[cells[:, 1], cells[:, 0]] > 0,
        stretches.segment_of_row,
    )
    rest = np.bincount(owners, stretches.lengths * ~inside)
    stubs = inside[stretches.end_rows].any(axis=1) & _loose(stretches).any(axis=1) & (rest < spacing)
    outline = max(cv2.findContours(covered.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
    corners = raster.pixels(cv2.approxPolyDP(outline, 1.5, closed=True)[:, 0]).round(1).tolist()
    return Patch(MapArea(area=area, spacing=spacing, outline=corners), np.flatnonzero((inside | stubs[owners]) & free))
