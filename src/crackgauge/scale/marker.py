"""Finding an ArUco marker's corners to a fraction of a pixel, and the sheet that it is printed on."""

import cv2
import numpy as np

from crackgauge.scale.mapping import homography_between, to_surface

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
CELLS = 6  # four bits and a black border
SMALLEST_SIDE = 24
LARGEST_SHEET_MM = 330  # A4 or US Letter, with some slack
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
SHEET_REACH, QUIET_ZONE = 6, 0.2  # in sides of the marker
_SEARCH_SIDE, _FLAT_SIDE = 2000, 40


def find_markers(grey: np.ndarray) -> list[np.ndarray]:
    """The corners of each marker, largest marker first."""
    parameters = cv2.aruco.DetectorParameters()
    parameters.errorCorrectionRate = 0  # with 16 bits, a corrected one is too often a patch of concrete
    detector = cv2.aruco.ArucoDetector(DICTIONARY, parameters)
    # Most markers show in a small copy, which is quick.
    for shrink in dict.fromkeys([max(max(grey.shape) // _SEARCH_SIDE, 1), 1]):
        small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        found = [(corners[0].astype(float) + 0.5) * shrink - 0.5 for corners in detector.detectMarkers(small)[0]]
        if found := [corners for corners in found if _side(corners) >= SMALLEST_SIDE]:
            return [_refined(grey, _refined(grey, corners)) for corners in sorted(found, key=_side, reverse=True)]
    return []


def _side(corners: np.ndarray) -> float:
    return cv2.contourArea(corners.astype(np.float32)) ** 0.5


def _refined(grey: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Where straight lines through the four edges cross. Blur rounds the corners themselves."""
    reach, edges = min(0.5 * _side(corners) / CELLS, 8), []
    offsets = np.linspace(-reach, reach, 33)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        outward = (end - start)[::-1] * (1, -1) / np.hypot(*(end - start))
        along = start + np.linspace(0.1, 0.9, 64)[:, None] * (end - start)
        grid = (along[:, None] + offsets[:, None] * outward).astype(np.float32)
        light = cv2.remap(grey, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(float) ** 2.2
        black, white = light[:, :4].mean(axis=1, keepdims=True), light[:, -4:].mean(axis=1, keepdims=True)
        whiteness = np.trapezoid(((light - black) / np.maximum(white - black, 1)).clip(0, 1), offsets)
        points = along + (reach - whiteness)[:, None] * outward
        dx, dy, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_HUBER, 0, 0.001, 0.0001).ravel().astype(float)
        edges.append(np.cross((x, y, 1), (x + dx, y + dy, 1)))
    crossings = np.cross(np.roll(edges, 1, axis=0), edges)
    return crossings[:, :2] / crossings[:, 2:]


def sheet_outline(grey: np.ndarray, corners: np.ndarray, side_mm: float) -> np.ndarray:
    """A polygon around the paper: what is as white as the marker's margin, and connected to it."""
    size = (2 * SHEET_REACH + 1) * _FLAT_SIDE
    flatten = homography_between(corners, (SQUARE + SHEET_REACH) * _FLAT_SIDE)
    # With white beyond the photo, a white wall runs out to the rim and is not taken for paper.
    flat = cv2.medianBlur(cv2.warpPerspective(grey, flatten, (size, size), borderValue=255), 3)
    margin = (SQUARE * (1 + 2 * QUIET_ZONE) - QUIET_ZONE + SHEET_REACH) * _FLAT_SIDE
    ring = cv2.polylines(
        np.zeros_like(flat), [((SQUARE * 1.12 - 0.06 + SHEET_REACH) * _FLAT_SIDE).astype(np.int32)], True, 1
    )
    outline = margin
    for share in (0.8, 0.87, 0.94):  # a pale wall takes a stricter white
        _, regions = cv2.connectedComponents((flat > share * np.median(flat[ring > 0])).astype(np.uint8))
        paper = np.argwhere(regions == np.bincount(regions[ring > 0], minlength=2)[1:].argmax() + 1)[:, ::-1]
        if len(paper) and paper.min() > 0 and paper.max() < size - 1 and _is_sheet(paper, side_mm):
            centre, sides, angle = cv2.minAreaRect(paper.astype(np.float32))
            outline = cv2.boxPoints((centre, tuple(side + _FLAT_SIDE / 5 for side in sides), angle))
            break
    return to_surface(np.linalg.inv(flatten), outline.astype(float))


def _is_sheet(paper: np.ndarray, side_mm: float) -> bool:
    """Paper fills its own rectangle, but for the marker and the print; a pale patch of wall does not."""
    sides = cv2.minAreaRect(paper.astype(np.float32))[1]
    small_enough = max(sides) / _FLAT_SIDE < max(LARGEST_SHEET_MM / side_mm, 3)
    return small_enough and len(paper) + _FLAT_SIDE**2 > 0.7 * sides[0] * sides[1]
