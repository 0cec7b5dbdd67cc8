"""A scale as a mapping from pixels to the surface, and how sure it is at each place."""

import cv2
import numpy as np

from crackgauge.results import Scale

Z_90 = 1.645
WORST_SCALE = 0.5
PIXEL_SIZES_MM = 1e-6, 1e5
"""From an electron microscope's to a satellite's."""
OUT_OF_REACH = "the {} is too small or too tilted to give a scale where the cracks are"


def to_surface(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    projected = points @ homography[:, :2].T + homography[:, 2]
    return projected[:, :2] / projected[:, 2:]


def depths(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The homogeneous coordinate: it changes sign at the surface's horizon."""
    return points @ homography[2, :2] + homography[2, 2]


def area_per_pixel(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.abs(np.linalg.det(homography) / depths(homography, points) ** 3)


def homography_between(corners: np.ndarray, surface: np.ndarray) -> np.ndarray:
    return cv2.getPerspectiveTransform(corners.astype(np.float32), surface.astype(np.float32))


class Mapping:
    """A scale made ready for many points. Without a scale, pixels map to pixels, with certainty."""

    def __init__(self, scale: Scale | None) -> None:
        self.homography = np.array(scale.homography) if scale else np.eye(3)
        self._base = scale.uncertainty if scale else 0.0
        self._nudged: list[np.ndarray] = []
        if scale and scale.corners:
            corners = np.array(scale.corners)
            surface = to_surface(self.homography, corners)
            nudges = np.eye(8).reshape(8, 4, 2) * scale.corner_error_px
            self._nudged = [homography_between(corners + nudge, surface) for nudge in nudges]

    def uncertainty(self, points: np.ndarray) -> np.ndarray:
        """Half the 90 % interval of the scale at each point, as a share. Corner errors grow with distance."""
        variance = np.zeros(len(points))
        for nudged in self._nudged:
            variance += (np.log(area_per_pixel(nudged, points) / area_per_pixel(self.homography, points)) / 2) ** 2
        return np.hypot(self._base, Z_90 * np.sqrt(variance))


def is_plausible(scale: Scale) -> bool:
    return PIXEL_SIZES_MM[0] <= scale.mm_per_px <= PIXEL_SIZES_MM[1]


def in_reach(scale: Scale, points: np.ndarray) -> np.ndarray:
    """Which points lie on this side of the surface's horizon, with a scale that still means something."""
    mapping, reference = Mapping(scale), np.array(scale.corners or [(0, 0)])[:1]
    on_this_side = depths(mapping.homography, points) * depths(mapping.homography, reference) > 0
    return on_this_side & (mapping.uncertainty(points) < WORST_SCALE)


def stretches(points: np.ndarray) -> np.ndarray:
    """The length that each point of a line stands for: half of the step on either side."""
    steps = points[1:] - points[:-1]
    return np.convolve(np.hypot(steps[:, 0], steps[:, 1]) + 1e-12, (0.5, 0.5))


def along_and_across(homography: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On the surface: the length that each point of a line stands for, and the size of a pixel across the line."""
    along, area = stretches(to_surface(homography, points)), area_per_pixel(homography, points)
    # Across the line, a pixel covers its area divided by what it covers along the line.
    return along, area * np.divide(stretches(points), along, out=1 / np.sqrt(area), where=along > 1e-9 * along.max())
