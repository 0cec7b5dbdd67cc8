"""Choosing the frames of a video that are worth inspecting: sharp ones, as the camera moves on.

Of each stop only the sharpest frame is held, and of a few stops only the sharpest is chosen.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from crackgauge.photo.video import Frame
from crackgauge.surfaces.following import STOP, Follower, Pose, novelty
from crackgauge.surfaces.geometry import shrunk

LEAST_NEW, MOST_NEW = 0.3, 0.55
"""The share of a chosen frame that the one before does not show. More is quicker, and breaks the chain sooner."""
BLIND_S = 0.5
"""Where the camera's motion cannot be followed, a frame is chosen so often."""
_REMEMBERED = 20  # chosen frames, to which a camera that sways may come back


@dataclass(frozen=True)
class ChosenFrame:
    frame: Frame
    from_last: np.ndarray | None
    """The rough homography from the frame that was chosen before; None where the motion could not be followed."""


@dataclass(frozen=True)
class _Followed:
    frame: Frame
    pose: Pose
    sharpness: float

    def new_since(self, other: "_Followed") -> float:
        if (motion := other.pose.motion_to(self.pose)) is None:
            return MOST_NEW * (self.frame.time_s - other.frame.time_s) / BLIND_S
        return novelty(motion, self.frame.pixels.shape[:2])

    def repeats(self, poses: Iterable[Pose]) -> bool:
        motions = (pose.motion_to(self.pose) for pose in poses)
        return any(motion is not None and novelty(motion, self.frame.pixels.shape[:2]) < STOP for motion in motions)


def choose_frames(frames: Iterable[Frame]) -> Iterator[ChosenFrame]:
    """They cover what the video shows, each with about half of the one before. Few frames are held at once."""
    stops = groupby(_followed(frames), lambda each: each.pose.stop)
    poses = deque[Pose](maxlen=_REMEMBERED)
    for each in _spaced(max(stop, key=lambda each: each.sharpness) for _, stop in stops):
        if not each.repeats(poses):
            yield ChosenFrame(each.frame, poses[-1].motion_to(each.pose) if poses else None)
            poses.append(each.pose)


def _followed(frames: Iterable[Frame]) -> Iterator[_Followed]:
    follower = Follower()
    for frame in frames:
        half = shrunk(grey := cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY), 0.5)
        sharpness = cv2.norm(cv2.Laplacian(half, cv2.CV_16S, ksize=3), cv2.NORM_L1)
        yield _Followed(frame, follower.follow(half, grey.shape), sharpness)


def _spaced(stops: Iterator[_Followed]) -> Iterator[_Followed]:
    """The first and the last, those at which the camera turns back, and enough between them."""
    if not (chosen := next(stops, None)):
        return
    yield (best := (latest := chosen))
    for stop in stops:
        for waiting in (best, latest):
            too_far, turned = stop.new_since(chosen) > MOST_NEW, stop.new_since(waiting) > stop.new_since(chosen) + STOP
            if waiting.frame.number > chosen.frame.number and (too_far or turned):
                yield (chosen := waiting)
        held = [each for each in (best, latest, stop) if each.frame.number > chosen.frame.number]
        best, latest = max(held, key=lambda each: (min(each.new_since(chosen), LEAST_NEW), each.sharpness)), stop
    yield from {each.frame.number: each for each in (best, latest) if each is not chosen}.values()
