"""Jagged, branching, fading cracks, drawn into a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from crackgauge.datasets.strokes import Random, blurred, clouds, log_uniform, ribbon, shade, shifted, walk, wiggle


@dataclass(frozen=True)
class Branch:
    points: np.ndarray
    widths: np.ndarray


def grow_crack(
    rng: Random, start: np.ndarray, heading: float, length: float, width: float, forks: int, straight: bool = False
) -> list[Branch]:
    """A crack that leaves `start` at full width and closes at its far end, and its forks.

    A `straight` one keeps its course, as shrinkage cracks do; only its grain and changing width tell it from a joint.
    """
    count, grain = max(int(length), 8), max(1.0, width / 2.5) * log_uniform(rng, 0.8, 2.5)
    roughness = rng.uniform(0.12, 0.42)
    # Concrete breaks around its grains, so a crack turns at every scale; the held headings make the corners.
    corners = np.repeat(rng.standard_normal(count), rng.integers(3, int(16 * grain), count))[:count]
    turns = wiggle(rng, count, 2.5 * grain) + 0.9 * corners + wiggle(rng, count, 45 * grain) * rng.uniform(0.3, 1.1)
    if straight:
        turns = 0.6 * (turns - cv2.blur(turns[:, None], (1, int(14 * grain)))[:, 0]) + 0.5 * wiggle(rng, count, 70)
    points = walk(start, heading + roughness * turns)
    swelling = rng.uniform(0.2 if straight else 0.1, 0.35) * (
        wiggle(rng, count, 5 * grain) + wiggle(rng, count, 40 * grain)
    )
    closing = np.minimum(1, 0.1 + np.linspace(1, 0, count) / rng.uniform(0.1, 0.6))
    branches = [Branch(points, width * np.exp(swelling) * closing)]
    for _ in range(forks):
        at = rng.integers(int(count * 0.8))
        turn = rng.choice([-1, 1]) * rng.uniform(0.4, 1.6)
        fork_width = max(branches[0].widths[at] * rng.uniform(0.3, 0.9), min(width, 0.8))
        branches += grow_crack(rng, points[at], heading + turn, length * rng.uniform(0.12, 0.6), fork_width, forks // 3)
    return branches


def grow_twigs(rng: Random, trunk: Branch, length: float) -> list[Branch]:
    """Hairlines that leave a wide crack at short intervals."""
    twigs, spacing = [], max(int(trunk.widths[0] * rng.uniform(1.5, 6)), 20)
    for at in range(spacing, len(trunk.points) - 1, spacing)[:12]:
        along = trunk.points[at + 1] - trunk.points[at]
        heading = np.arctan2(along[1], along[0]) + rng.choice([-1, 1]) * rng.uniform(0.9, 1.8)
        twigs += grow_crack(rng, trunk.points[at], heading, length * rng.uniform(0.5, 1), rng.uniform(1, 3), 0)
    return twigs


def rounded(branch: Branch, reach: int) -> Branch:
    """As in paint or fine plaster, which has no grains to break around."""
    points, widths = (
        cv2.blur(each, (1, size), borderType=cv2.BORDER_REPLICATE)
        for each, size in ((branch.points, 2 * reach + 1), (branch.widths[:, None], 12 * reach + 1))
    )
    return Branch(points, widths[:, 0])


def draw_crack(rng: Random, picture: np.ndarray, branches: list[Branch], depth: float, rough: float = 1) -> np.ndarray:
    """Darken a float RGB picture by `depth` (or brighten it, if negative) along the crack; return its cover.

    With `rough` at 0, its edges are clean and its floor is even.
    """
    shape, width = picture.shape[:2], float(np.median(branches[0].widths))
    cover = np.zeros(shape, np.float32)
    for branch in branches:
        ragged = (np.exp(0.25 * rough * wiggle(rng, len(branch.widths), max(2, width / 2))) for _ in range(2))
        cover = np.maximum(cover, ribbon(shape, branch.points, *(branch.widths / 2 * side for side in ragged)))
    debris = 1 - rough * rng.uniform(0, 0.4) * np.abs(clouds(rng, shape, max(3, width / 2))).clip(max=1.5)
    light = 1 - depth * cover * debris
    if rng.random() < 0.5:  # one lip catches the light
        lip = shifted(cover, rng.normal(0, 1 + width / 6, 2)) * (1 - cover)
        light += rng.uniform(0.05, 0.4) * abs(depth) * lip
    if rng.random() < 0.4:  # dirt or lime beside the crack
        halo = blurred(cover, log_uniform(rng, 1.5, 6) + width / 2)
        light *= 1 - rng.uniform(-0.15, 0.3) * abs(depth) * halo / max(halo.max(), 1e-6)
    shade(picture, light)
    return cover


def draw_centre_lines(shape: tuple[int, ...], branches: list[Branch], thinnest: float) -> np.ndarray:
    """Lines three pixels wide along the parts of the branches that are mostly wider than `thinnest`."""
    lines = np.zeros(shape[:2], np.uint8)
    for branch in branches:
        wide = np.flatnonzero(cv2.blur(branch.widths[:, None], (1, 31)) > thinnest)
        if len(wide) > 1:
            cv2.polylines(lines, [np.rint(branch.points[: wide[-1]] * 8).astype(np.int32)], False, 1, 2, shift=3)
    return lines.view(bool)
