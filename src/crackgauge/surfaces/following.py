"""Following a video camera's motion from frame to frame."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import Shape, area_of, common_part, resizing, shrunk, side_of
from crackgauge.surfaces.keypoints import evened

STOP = 0.08
"""A stop lasts until this share of the view has changed, however long that takes."""
_SIDE, _CORNERS = 320, 150
_FEWEST_CORNERS, _LEAST_SHARE = 8, 0.15  # that move together; fewer may be a time stamp, or dust
_ALIKE = 0.2  # the correlation of the two frames, below which only noise was followed


@dataclass(frozen=True)
class Pose:
    track: int
    """Counts the times that the motion was lost."""
    stop: int
    homography: np.ndarray
    """From the first frame of its track."""

    def motion_to(self, other: Self) -> np.ndarray | None:
        return other.homography @ np.linalg.inv(self.homography) if other.track == self.track else None


class Follower:
    """Each frame is compared with the start of its stop, so that a camera that stands still does not drift."""

    def __init__(self) -> None:
        self._start: _Keyframe | None = None
        self._last, self._pose, self._step = np.zeros(0), Pose(0, 0, np.eye(3)), np.eye(3)

    def follow(self, grey: np.ndarray, shape: Shape) -> Pose:
        """For the next frame, which has this shape. `grey` may be shrunk."""
        detail = evened(cv2.GaussianBlur(shrunk(grey, _SIDE / side_of(grey.shape)), (5, 5), 1))
        before, found = self._pose, None
        if self._start:
            expected = self._step @ before.homography
            found = self._start.find(detail, expected)
            if found is None:  # as where blur sets in, which the frame before has already
                self._start = _Keyframe.of(self._last, before.homography)
                found = self._start.find(detail, expected)
        if not self._start or found is None:
            self._pose, self._step = Pose(before.track + 1, before.stop + 1, np.eye(3)), np.eye(3)
        else:
            moved_on = novelty(found @ np.linalg.inv(self._start.homography), detail.shape) > STOP
            self._pose = Pose(before.track, before.stop + moved_on, found)
            self._step = found @ np.linalg.inv(before.homography)
        if self._pose.stop != before.stop:
            self._start = _Keyframe.of(detail, self._pose.homography)
        self._last, to_small = detail, resizing(shape, detail.shape)
        return replace(self._pose, homography=np.linalg.inv(to_small) @ self._pose.homography @ to_small)


@dataclass(frozen=True)
class _Keyframe:
    detail: np.ndarray
    corners: np.ndarray
    homography: np.ndarray

    @classmethod
    def of(cls, detail: np.ndarray, homography: np.ndarray) -> Self:
        corners = cv2.goodFeaturesToTrack(detail, _CORNERS, 0.01, _SIDE / 25, blockSize=7)
        return cls(detail, np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2), homography)

    def find(self, detail: np.ndarray, expected: np.ndarray) -> np.ndarray | None:
        """The homography of another frame."""
        if len(self.corners) < _FEWEST_CORNERS or detail.shape != self.detail.shape:
            return None
        guess = to_surface(expected @ np.linalg.inv(self.homography), self.corners).astype(np.float32)
        found, tracked, _ = cv2.calcOpticalFlowPyrLK(
            self.detail, detail, self.corners, guess, winSize=(21, 21), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        if (tracked := tracked[:, 0] > 0).sum() < _FEWEST_CORNERS:
            return None
        affine, fitting = cv2.estimateAffine2D(
            self.corners[tracked], found[tracked], ransacReprojThreshold=1.5, maxIters=500
        )
        if affine is None or fitting.sum() < max(_FEWEST_CORNERS, _LEAST_SHARE * len(found)):
            return None
        back = cv2.warpAffine(
            detail, affine, detail.shape[::-1], flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, borderValue=128
        )
        alike = cv2.computeECC(back, self.detail) > _ALIKE
        return np.vstack([affine, (0, 0, 1)]) @ self.homography if alike else None


def novelty(motion: np.ndarray, shape: Shape) -> float:
    """The larger of the shares of each view that the other does not show. So moving closer counts too."""
    return 1 - area_of(common_part(motion, shape, shape)) * min(abs(np.linalg.det(motion)), 1) / math.prod(shape)
