"""From a mask's skeleton to centre lines: spurs pruned, pinholes closed, small gaps bridged, loops kept."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import scipy  # loads its parts at first use, which keeps them out of the start-up

from crackgauge.trace.graph import Edge, Skeleton
from crackgauge.trace.lines import Lines, networks
from crackgauge.trace.skeleton_pixels import SkeletonPixels

GAP = 12
"""The longest gap between two thin masks that is bridged, in pixels. Wider cracks bridge longer ones."""
BRIDGE_ANGLE = np.radians(50)
IN_LINE, IN_LINE_ANGLE = 10, np.radians(35)
"""A detector loses a crack for a stretch. Ends that point at each other are joined across so many of its widths."""
SPUR = 7
"""A side branch must reach this far, plus the crack's width, beyond the crack's edge."""
TWIG = 0.4
"""A twig has at most this share of its trunk's width."""
SHORTEST_CRACK = 4


def trace(skeleton_pixels: SkeletonPixels, detected: bool = False) -> Lines:
    skeleton = Skeleton(skeleton_pixels)
    _tidy(skeleton)
    _bridge(skeleton)
    _tidy(skeleton)
    if detected:
        _join_in_line(skeleton)
    lines = _lines(skeleton)
    return lines.select(np.bincount(lines.crack, lines.lengths)[lines.crack] >= SHORTEST_CRACK) if len(lines) else lines


def _tidy(skeleton: Skeleton) -> None:
    count = None
    while count != (count := len(skeleton.edges)):
        for edge in sorted(skeleton.edges, key=lambda edge: edge.length):
            # One at a time, shortest first: of a fork at a crack's tip, the longer prong stays.
            if _is_spur(skeleton, edge) or _closes_pinhole(skeleton, edge):
                skeleton.remove(edge)
        skeleton.join_through()
    _merge_crossings(skeleton)


def _is_spur(skeleton: Skeleton, edge: Edge) -> bool:
    tip, root = sorted(edge.nodes, key=skeleton.degree)
    if (
        skeleton.degree(tip) != 1
        or skeleton.degree(root) < 3
        or edge.length >= (reach := SPUR + 3 * skeleton.radius[root])
    ):
        return False
    # Where a trunk meets nothing but twigs, its short end is no spur.
    others = (other for other in skeleton.at[root] if other is not edge)
    wide = sum(
        other.length < reach or np.median(skeleton.radius[other.pixels]) > TWIG * skeleton.radius[root]
        for other in others
    )
    return wide > 1 or np.median(skeleton.radius[edge.pixels]) < (1 - TWIG) * skeleton.radius[root]


def _closes_pinhole(skeleton: Skeleton, edge: Edge) -> bool:
    """Whether it is the longer way round a hole no larger than a grain in the crack."""
    start, end = edge.nodes
    largest = 24 + 10 * max(skeleton.radius[start], skeleton.radius[end])
    if start == end:
        return edge.length < largest
    others = (other.length for other in skeleton.at[start] if other is not edge and end in other.nodes)
    return any(length <= edge.length and length + edge.length < largest for length in others)


def _merge_crossings(skeleton: Skeleton) -> None:
    """Thinning splits a crossing into two forks and a stub between them."""
    for stub in list(skeleton.edges):
        kept, dropped = stub.nodes
        forks = kept != dropped and stub in skeleton.edges and min(map(skeleton.degree, stub.nodes)) > 2
        if forks and stub.length < 2 + 2 * skeleton.radius[kept]:
            skeleton.remove(stub)
            middle = stub.pixels[len(stub.pixels) // 2]
            for edge in dict.fromkeys(skeleton.at[kept] + skeleton.at[dropped]):
                first, last = (middle if node in stub.nodes else node for node in edge.nodes)
                skeleton.remove(edge)
                skeleton.add([first, *edge.pixels[1:-1], last])


def _bridge(skeleton: Skeleton) -> None:
    """Join each loose end to the end, or else the line, that lies nearest straight ahead of it."""
    tips = [node for node, edges in skeleton.at.items() if len(edges) == 1]
    if not tips:
        return
    points, place = skeleton.points, {pixel: edge for edge in skeleton.edges for pixel in edge.pixels}
    pixels, is_tip = np.array(list(place)), np.zeros(len(points), bool)
    is_tip[tips] = True
    tails = [place[tip].leaving(tip)[: 10 + int(3 * skeleton.radius[tip])] for tip in tips]
    reaches = np.array([GAP + 4 * skeleton.radius[tail].mean() for tail in tails])
    bridges = []
    for tail, reach, near in zip(
        tails, reaches, scipy.spatial.KDTree(points[pixels]).query_ball_point(points[tips], reaches), strict=True
    ):
        near, ahead = pixels[near], points[tail[0]] - points[tail[-1]]
        towards = points[near] - points[tail[0]]
        distance = np.hypot(*towards.T)
        straightness = towards @ ahead / np.maximum(distance * np.hypot(*ahead), 1e-9)
        cost = np.where(straightness > np.cos(BRIDGE_ANGLE), distance * (2 - straightness) / (1 + is_tip[near]), np.inf)
        if cost.min() < 2 * reach:
            bridges.append((cost.min(), tail[0], int(near[cost.argmin()])))
    joined, cuts = set(), defaultdict(set)
    for _, tip, target in sorted(bridges):
        if tip not in joined:
            joined |= {tip, target}
            cuts[place[target]].add(target)
            skeleton.add([tip, target])
    for edge, targets in cuts.items():
        at = [0, *(index for index, pixel in enumerate(edge.pixels[1:-1], 1) if pixel in targets), len(edge.pixels) - 1]
        skeleton.remove(edge)
        for start, end in pairwise(at):
            skeleton.add(edge.pixels[start : end + 1])
    skeleton.join_through()


def _join_in_line(skeleton: Skeleton) -> None:
    tails = [edges[0].leaving(tip) for tip, edges in skeleton.at.items() if len(edges) == 1]
    if len(tails) < 2:
        return
    radius = np.array([skeleton.radius[tail[:100]].mean() for tail in tails])
    tips = np.array([tail[0] for tail in tails])
    behind = [tail[: 20 + int(5 * each)][-1] for tail, each in zip(tails, radius, strict=True)]
    places, ahead = skeleton.points[tips], skeleton.points[tips] - skeleton.points[behind]
    # No gap is more than twice as long as the line on either side of it, or specks would be strung together.
    reach = np.minimum(IN_LINE * 2 * radius, [2 * len(tail) for tail in tails])
    near = scipy.spatial.KDTree(places).query_ball_point(places, reach)
    one, other = np.array([(tip, each) for tip, found in enumerate(near) for each in found]).T
    gap = places[other] - places[one]
    distance = np.hypot(*gap.T)
    facing = (one < other) & (distance < reach[other])
    for pointing in (ahead[one], -ahead[other]):
        facing &= (gap * pointing).sum(axis=1) > np.cos(IN_LINE_ANGLE) * distance * np.hypot(*pointing.T)
    for pair in np.column_stack([tips[one], tips[other]])[facing][distance[facing].argsort()].tolist():
        if max(map(skeleton.degree, pair)) == 1:
            skeleton.add(pair)
    skeleton.join_through()


def _lines(skeleton: Skeleton) -> Lines:
    edges = [edge for edge in skeleton.edges if edge.length > 0]
    pixels = np.array([pixel for edge in edges for pixel in edge.pixels], int)
    counts, ends = np.array([len(edge.pixels) for edge in edges], int), np.array([edge.nodes for edge in edges], int)
    radius, nothing = skeleton.radius[pixels], np.zeros(len(pixels))
    evidence = skeleton.certainty[pixels] / (2 * radius)
    lines = Lines(skeleton.points[pixels].astype(float), radius, nothing, evidence, counts, *networks(ends))
    if not edges:
        return lines
    jumps = lines.steps > 1.5
    lines.bridged[:] = jumps | np.roll(jumps, -1)
    lines.evidence[lines.bridged > 0] = 0
    return lines
