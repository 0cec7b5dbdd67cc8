"""How much the direction of view changed between two photos, from the homography between them."""

import cv2
import numpy as np

from crackgauge.visits.measuring.alignment import Alignment
from crackgauge.visits.measuring.stations import Station

_FOCAL_LENGTH = 0.9  # of the longer side: a phone's main lens. With a longer lens the true change is larger.


class Viewpoints:
    def __init__(self, alignment: Alignment) -> None:
        self._to_rays, from_later = (
            np.linalg.inv(_camera(photo.shape)) for photo in (alignment.earlier, alignment.later)
        )
        between = from_later @ alignment.homography @ np.linalg.inv(self._to_rays)
        _, turns, moves, normals = cv2.decomposeHomographyMat(between * np.sign(np.linalg.det(between)), np.eye(3))
        # A homography fits two walls, each with its own second stand. A camera that only turned fits any.
        self._stands = [
            (normal.ravel(), -(turn.T @ move).ravel())
            for turn, move, normal in zip(turns, moves, normals, strict=True)
            if normal[2, 0] > 0
        ]

    def parallax(self, station: Station) -> np.ndarray:
        """By how much a step of 1 between the crack's sides would seem to open it, and to slide it."""
        ray = self._to_rays @ (*station.centre, 1)
        if not self._stands:
            return np.zeros(2)
        normal, stand = max(self._stands, key=lambda each: each[0] @ ray)  # people face what they photograph
        on_wall = ray / (ray @ normal)
        change = (on_wall - stand) / ((on_wall - stand) @ normal) - on_wall
        return np.abs(station.axes @ (change[:2] - ray[:2] * change[2]))


def _camera(shape: tuple[int, ...]) -> np.ndarray:
    focal = _FOCAL_LENGTH * max(shape)
    return np.array([[focal, 0, shape[1] / 2], [0, focal, shape[0] / 2], [0, 0, 1]])
