"""One scale for a whole surface: lending it to the photos that have none, and doubting those that contradict it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crackgauge.results import Scale
from crackgauge.scale.mapping import Mapping, depths, to_surface
from crackgauge.scale.sources import HAND_HELD
from crackgauge.surfaces.geometry import Shape, corners_of, is_steep, middle_of, straightened, zoom_at
from crackgauge.surfaces.layout import Layout

STEP_ERROR = 0.02
"""Half the 90 % interval that one overlap adds to a scale, as a share. Those along a chain add as squares."""
REACH = 2.5
"""The tilt that a scale tells, or assumes, holds for so many half diagonals of its photo. Ties bend it further on."""
CONTRADICTION = 1.3
"""Two scales contradict each other if they differ by so many times their joint uncertainty."""
_TRUST = {"number": 0, "distance": 1, "laser-range": 1}  # the others were measured in the photo itself
_MEASURED, _BY_HAND = 2, 3


@dataclass(frozen=True)
class Loan:
    scale: Scale
    lender: int
    own_ratio: float | None
    """Where the photo's own scale is not believed: its pixel size by that, over the one by the most trusted scale."""


@dataclass(frozen=True)
class SharedScale:
    anchor: int
    """The photo whose scale is trusted most."""
    to_mm: np.ndarray
    """From the surface's plane."""
    loans: dict[int, Loan]
    """For each photo that does not keep a scale of its own."""


def share(layout: Layout, scales: Sequence[Scale | None], by_hand: Sequence[bool]) -> SharedScale | None:
    """None where no photo has a scale."""
    own = {photo: _Lender(scale, layout.shapes[photo]) for photo, scale in enumerate(scales) if scale}
    if not own:
        return None
    anchor, believed, ratios = _most_trusted(layout, own, by_hand), [], dict[int, float]()
    for photo, (_, steps) in layout.walk([anchor]).items():
        if lender := own.get(photo):
            expected = own[anchor].lend_on(layout, anchor, photo, steps)
            ratio = lender.pixel_size(lender.scale) / lender.pixel_size(expected)
            allowed = CONTRADICTION * math.hypot(lender.scale.uncertainty, expected.uncertainty)
            if photo == anchor or abs(math.log(ratio)) <= allowed:
                believed.append(photo)
            else:
                ratios[photo] = ratio
    nearest = layout.walk(sorted(believed, key=lambda photo: own[photo].scale.uncertainty))
    loans = {
        photo: Loan(own[lender].lend_on(layout, lender, photo, steps), lender, ratios.get(photo))
        for photo, (lender, steps) in sorted(nearest.items())
        if steps
    }
    tells_all = all(
        own[anchor].tells_tilt(layout.between(photo, anchor)[0], shape) for photo, shape in enumerate(layout.shapes)
    )
    return SharedScale(anchor, own[anchor].from_plane(layout.to_plane[anchor], tells_all), loans)


def lent(scale: Scale, source: Shape, to_source: np.ndarray, shape: Shape) -> Scale:
    """The scale of a photo of shape `source`, for one other that overlaps it."""
    lender, to_mm = _Lender(scale, source), np.array(scale.homography) @ to_source
    if (uncertainty := lender.uncertainty_over(to_source, shape)) >= lender.far_uncertainty:
        to_mm = straightened(to_mm, to_surface(np.linalg.inv(to_source), lender.reference).clip(0, shape[::-1]))
    return _borrowed(to_mm, shape, uncertainty, steps=1)


class _Lender:
    def __init__(self, scale: Scale, shape: Shape) -> None:
        self.scale, self._mapping, self._half_diagonal = scale, Mapping(scale), math.hypot(*shape) / 2
        self.reference = np.mean(scale.corners, axis=0, keepdims=True) if scale.corners else middle_of(shape)
        """The place in its photo where the scale is surest."""
        self.far_uncertainty = math.hypot(scale.uncertainty * math.sqrt(REACH), HAND_HELD)
        """Where only the hope that photos are square-on on average tells the surface's tilt."""

    def pixel_size(self, scale: Scale) -> float:
        """At the reference, by any scale of its photo."""
        return zoom_at(np.array(scale.homography), self.reference).item()

    def uncertainty_over(self, to_source: np.ndarray, shape: Shape) -> float:
        """Of its scale in another photo."""
        if is_steep(to_source, shape) or is_steep(self._mapping.homography @ to_source, shape):
            return self.far_uncertainty
        there = to_surface(to_source, corners_of(shape))
        if (distance := np.hypot(*(there - self.reference).T).mean() / self._half_diagonal) > REACH:
            return self.far_uncertainty
        if self.scale.corners:
            return min(float(self._mapping.uncertainty(there).mean()), self.far_uncertainty)
        return self.scale.uncertainty * math.sqrt(max(distance, 1))

    def tells_tilt(self, to_source: np.ndarray, shape: Shape) -> bool:
        """Whether it knows that of another photo better than the surface's plane does."""
        return bool(self.scale.corners) and self.uncertainty_over(to_source, shape) < self.far_uncertainty

    def from_plane(self, to_plane: np.ndarray, with_its_tilt: bool) -> np.ndarray:
        """To millimetres. `to_plane` places its own photo."""
        to_mm = self._mapping.homography @ np.linalg.inv(to_plane)
        return to_mm if with_its_tilt else straightened(to_mm, to_surface(to_plane, self.reference))

    def lend_on(self, layout: Layout, source: int, photo: int, steps: int) -> Scale:
        shape, to_source = layout.shapes[photo], layout.between(photo, source)[0]
        if self.tells_tilt(to_source, shape):
            to_mm = self._mapping.homography @ to_source
        else:
            to_mm = self.from_plane(layout.to_plane[source], with_its_tilt=False) @ layout.to_plane[photo]
        return _borrowed(to_mm, shape, self.uncertainty_over(to_source, shape), steps)


def _borrowed(to_mm: np.ndarray, shape: Shape, uncertainty: float, steps: int) -> Scale:
    middle = middle_of(shape)
    return Scale(
        source="overlap",
        mm_per_px=zoom_at(to_mm, middle).item(),
        uncertainty=math.hypot(uncertainty, STEP_ERROR * math.sqrt(steps)),
        homography=(to_mm / depths(to_mm, middle)).tolist(),
    )


def _most_trusted(layout: Layout, lenders: dict[int, _Lender], by_hand: Sequence[bool]) -> int:
    """Of the best kind, the one that most others bear out. In a draw it is that of the closest photo.

    A pixel size is mostly measured for the close-ups; and if it was not, their cracks come out too wide, not too thin.
    """
    trust = {
        photo: _BY_HAND if by_hand[photo] else _TRUST.get(each.scale.source, _MEASURED)
        for photo, each in lenders.items()
    }
    best = max(trust.values())
    rivals = {photo: each for photo, each in lenders.items() if trust[photo] == best}
    sizes = np.log(
        [
            each.scale.mm_per_px / zoom_at(layout.to_plane[photo], each.reference).item()
            for photo, each in rivals.items()
        ]
    )
    errors = np.hypot([each.scale.uncertainty for each in rivals.values()], STEP_ERROR)
    support = (np.abs(sizes - sizes[:, None]) <= np.hypot(errors, errors[:, None])) @ errors**-2
    return list(rivals)[np.lexsort((-sizes.round(2), errors, -support.round(6)))[0]]
