"""Finding cracks where the surface's motion jumps. On a laboratory's speckle paint, that is the only sign of them."""

import cv2
import numpy as np

from crackgauge.gauge.segments import PixelSegment
from crackgauge.trace.centre_lines import trace
from crackgauge.trace.skeleton_pixels import SkeletonPixels
from crackgauge.visits.measuring.finding import total_length
from crackgauge.visits.measuring.texture import patch_at, resampled, shown_part, spread, texture_of

_SIDE = 1200  # the motion is found in copies of at most so many samples a side
_BASE = 7  # samples to either side between which a jump is taken; the flow is blurred by about as much
_LEAST_JUMP, _OVER_NOISE = 0.3, 6  # in samples; in standard deviations of the jumps in the whole picture
_OF_WIDEST, _ALWAYS = 0.1, 1.2
"""Below this share of the widest crack and so many samples, a jump is uneven strain, as between asphalt's stones."""
_BLANK = 0.25  # of the usual contrast
_NEARBY = np.ones((3 * _BASE, 3 * _BASE), np.uint8)
_RIDGE = 0.6  # of the greatest jump nearby; what has less is the flank of another crack
_ALIKE, _ALIKE_WINDOW = 0.5, 21  # the correlation from which the flow is believed, and over how many samples
_SHORTEST = 8 * _BASE
_UNSURE_COURSE = 6  # samples by which a line may miss its crack; they are left out beside it


class JumpMap:
    """For each place of the first frame, the most that the surface there has parted in any frame."""

    def __init__(self, first: np.ndarray) -> None:
        self._step = max(max(first.shape) / _SIDE, 1)
        self._shape = int(first.shape[0] / self._step), int(first.shape[1] / self._step)
        self._to_first = patch_at(np.full(2, (self._step - 1) / 2), self._step)
        self._first = resampled(first, self._to_first, self._shape[::-1])
        self._greatest = np.zeros(self._shape, np.float32)
        self.followed = 0.0
        """The share of the first frame that was found again in the frame added last."""
        self._texture = texture_of(self._first)
        contrast = cv2.blur(np.abs(self._texture), (_BASE, _BASE))
        blank = cv2.morphologyEx(
            (contrast < _BLANK * np.median(contrast)).view(np.uint8), cv2.MORPH_OPEN, _NEARBY[:_BASE, :_BASE]
        )
        self._painted = cv2.dilate(blank, _NEARBY) == 0  # a notch opens too, but is no crack

    def add(self, frame: np.ndarray, homography: np.ndarray) -> None:
        if min(self._shape) < _SHORTEST:
            return
        to_frame = homography @ self._to_first
        later = resampled(frame, to_frame, self._shape[::-1])
        flow, believed = self._follow(later)
        believed &= shown_part(frame.shape, to_frame, self._shape)
        self.followed = float(believed.mean())
        if believed.any():
            self._greatest = np.maximum(self._greatest, _jumps(flow, believed))

    def lines(self) -> list[list[PixelSegment]]:
        """Each network of lines across which the sides moved apart, in the first frame's pixels."""
        jumps = self._greatest * self._painted
        widest = np.sort(jumps, axis=None)[-_SHORTEST * _BASE :][0]
        ridges = (jumps > min(_OF_WIDEST * widest, _ALWAYS)) & (jumps > _RIDGE * cv2.dilate(jumps, _NEARBY))
        lines, networks = trace(SkeletonPixels.of(ridges, None, 0)), dict[int, list[PixelSegment]]()
        if not len(lines):
            return []
        points = ((lines.smoothed(_BASE / 2).points + 0.5) * self._step - 0.5).round(2)
        for crack, own in zip(lines.crack.tolist(), np.split(points, np.cumsum(lines.counts)[:-1]), strict=True):
            networks.setdefault(crack, []).append(
                PixelSegment(own, np.full(len(own), _UNSURE_COURSE * self._step), None)
            )
        return [network for network in networks.values() if total_length(network) > _SHORTEST * self._step]

    def _follow(self, later: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The flow, and 1 where it leads to the same texture: not on a blank background, a notch or a glint."""
        search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        search.setFinestScale(0)
        search.setPatchStride(4)
        flow = search.calc(_evenly_lit(self._first), _evenly_lit(later), None)
        places = np.indices(self._shape, np.float32)[::-1].transpose(1, 2, 0) + flow
        one, other = self._texture, cv2.remap(texture_of(later), places, None, cv2.INTER_LINEAR)
        both, first, second = (cv2.blur(each, (_ALIKE_WINDOW,) * 2) for each in (one * other, one**2, other**2))
        alike = (both > _ALIKE * np.sqrt(np.abs(first * second)) + 1e-3).view(np.uint8)
        return flow, cv2.morphologyEx(alike, cv2.MORPH_OPEN, _NEARBY)  # small islands match by chance


def _evenly_lit(levels: np.ndarray) -> np.ndarray:
    """It keeps the coarse mottling, by which large movements are found."""
    detail = levels / (cv2.blur(levels, (151, 151)) + 1) - 1
    return cv2.convertScaleAbs((128 + 40 * detail / (spread(detail[::4, ::4]) + 1e-3)).clip(0, 255))


def _jumps(flow: np.ndarray, believed: np.ndarray) -> np.ndarray:
    """The most by which the two sides of a line through each sample parted; 0 where noise or strain explains it."""

    def at(picture: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return cv2.warpAffine(picture, patch_at(-offset)[:2], picture.shape[1::-1], flags=cv2.INTER_NEAREST)

    flow, greatest = cv2.GaussianBlur(flow, (0, 0), 2), np.zeros(believed.shape, np.float32)
    for angle in np.arange(4) * np.pi / 4:
        across = np.array([np.cos(angle), np.sin(angle)], np.float32)
        apart, offset = flow @ across, (across * _BASE).round()
        near, far = (at(apart, reach * offset) - at(apart, -reach * offset) for reach in (1, 3))
        if (seen := (at(believed, 3 * offset) & at(believed, -3 * offset)).view(bool)).any():
            least = max(_LEAST_JUMP, _OVER_NOISE * spread((near - far / 3)[seen]))
            jump = np.minimum(near, far)  # even strain would make `far` three times `near`
            greatest = np.maximum(greatest, jump * (seen & (jump > least) & (near > far / 2.5)))
    return greatest
