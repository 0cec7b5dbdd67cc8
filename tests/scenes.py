"""Scenes of exactly known size, for tests and benchmarks. They share no drawing code with the package."""

import cv2
import numpy as np
from scipy.spatial import KDTree

WALL, CRACK = 160, 16


def polyline(*corners, step=0.25):
    corners = np.array(corners, float)
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(corners, axis=0).T))])
    at = np.linspace(0, along[-1], int(along[-1] / step) + 1)
    return np.column_stack([np.interp(at, along, axis) for axis in corners.T])


def straight(length, degrees, centre=(200, 200)):
    half = length / 2 * np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])
    return polyline(centre - half, centre + half)


def cover(line, width, shape=(400, 400)):
    """How much of each pixel a band with square ends covers. `width` is a number, or one for each point."""
    width = np.broadcast_to(width, len(line))
    near = np.zeros(shape, np.uint8)
    cv2.polylines(near, [np.rint(line).astype(np.int32)], False, 1, int(width.max()) + 6)
    pixels = np.argwhere(near)[:, ::-1]
    index = KDTree(line).query(pixels)[1]
    tangents = np.gradient(line, axis=0)
    tangents = (tangents / np.hypot(*tangents.T)[:, None])[index]
    offsets = pixels - line[index]
    across = np.abs(offsets[:, 0] * tangents[:, 1] - offsets[:, 1] * tangents[:, 0])
    beyond = np.abs((offsets * tangents).sum(axis=1)) * np.isin(index, [0, len(line) - 1])
    half = width[index] / 2
    covered = np.zeros(shape)
    share = (np.minimum(across + 0.5, half) - np.maximum(across - 0.5, -half)).clip(0, 1)
    covered[pixels[:, 1], pixels[:, 0]] = share * (1 - beyond).clip(0, 1)
    return covered


def photograph(covered, noise=1.5, wall=WALL, crack=CRACK, seed=0):
    sharp = wall + (crack - wall) * covered
    grain = np.random.default_rng(seed).normal(0, noise, covered.shape)
    return (cv2.GaussianBlur(sharp, (0, 0), 0.7) + grain).clip(0, 255).round().astype(np.uint8)


def loose(covered, margin=3):
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * margin + 1,) * 2)
    return cv2.dilate((covered > 0.2).astype(np.uint8), disc) > 0


def marker_scene(tilt, turn=0, marker_px=240, width=20, wall=WALL):
    """A wall at 0.25 mm a pixel with a marker on paper and a band 900 px long, seen `tilt` degrees off square.

    Returns the photo, a loose mask of the band, and a mask of the paper.
    """
    shape = 1200, 1600
    band = cover(straight(900, 25, (1000, 640)), width, shape)
    flat, paper = wall + (CRACK - wall) * band, np.zeros(shape)
    paper[160 : 320 + marker_px, 160 : 320 + marker_px] = 1
    flat[paper > 0] = 240
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    flat[240 : 240 + marker_px, 240 : 240 + marker_px] = (
        cv2.aruco.generateImageMarker(dictionary, 7, marker_px) * 0.87 + 18
    )
    axis = np.array([np.sin(np.radians(turn)), np.cos(np.radians(turn)), 0])
    rotation, focal = cv2.Rodrigues(axis * np.radians(tilt))[0], 2000
    camera = np.array([[focal, 0, 800], [0, focal, 600], [0, 0, 1]])
    view = (
        camera
        @ np.column_stack([rotation[:, :2], (0, 0, 1.1 * focal)])
        @ np.array([[1, 0, -800], [0, 1, -600], [0, 0, 1]])
    )
    seen, band, paper = (
        cv2.warpPerspective(each, view, shape[::-1], borderMode=cv2.BORDER_REPLICATE) for each in (flat, band, paper)
    )
    return photograph((seen - WALL) / (CRACK - WALL)), loose(band), paper > 0.5


def map_cracking(cells, size=60, seed=0):
    """The borders of a jittered grid of `cells` x `cells` patches, as cover."""
    grid = np.stack(np.meshgrid(*[np.arange(cells)] * 2), axis=-1).reshape(-1, 2)
    seeds = (grid + np.random.default_rng(seed).uniform(0.2, 0.8, grid.shape)) * size
    patches = cv2.Subdiv2D((0, 0, cells * size, cells * size))
    patches.insert(seeds.tolist())
    borders = np.zeros((cells * size,) * 2, np.uint8)
    cv2.polylines(
        borders, [np.rint(facet).astype(np.int32) for facet in patches.getVoronoiFacetList([])[0]], True, 1, 2
    )
    return borders.astype(float)


def wandering(start, end, seed=0, roughness=1):
    """A line with a crack's corners."""
    start, end = np.array(start, float), np.array(end, float)
    count = max(int(np.hypot(*(end - start)) / (12 * roughness)), 3)
    drift = np.cumsum(np.random.default_rng(seed).normal(0, 3 * roughness, count))
    drift -= np.linspace(drift[0], drift[-1], count)
    aside = (end - start)[::-1] * (1, -1) / np.hypot(*(end - start))
    line = polyline(*(np.linspace(start, end, count) + drift[:, None] * aside))
    return cv2.blur(line, (1, int(24 * roughness) | 1), borderType=cv2.BORDER_REPLICATE)


def on_concrete(covered, seed=0):
    """With the mottling and grain that a detector expects."""
    rng = np.random.default_rng(seed)
    layers = (cv2.GaussianBlur(rng.normal(size=covered.shape), (0, 0), size) for size in (1, 6))
    wall = WALL + sum(4 * layer / layer.std() for layer in layers)
    return photograph(covered, wall=wall, crack=30, seed=seed)


def trunk_with_twigs(width, spacing, seed=0, shape=(700, 1300)):
    rng, trunk = np.random.default_rng(seed), wandering((-40, 330), (shape[1] + 40, 380), seed, width / 8)
    covered = cover(trunk, width, shape)
    for number, root in enumerate(trunk[4 * spacing :: 4 * spacing]):
        tip = root + np.array([rng.uniform(-60, 60), (-1) ** number * rng.uniform(130, 220)])
        covered = np.maximum(covered, cover(wandering(root, tip, seed + number), 3, shape))
    return covered
