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
SQUARE_ON_REACH = 3
"""A scale that ignores tilt holds for so many half diagonals from the middle of its photo."""
CONTRADICTION = 1.3
"""Two scales contradict each other if they differ by so many times their joint uncertainty."""
_TRUST = {"number": 0, "distance": 1, "laser-range": 1}  # the others were measured in the photo itself
_MEASURED, _BY_HAND = 2, 3


@dataclass(frozen=True)
class Loan:
    scale: Scale
    lender: int
    own_ratio: float | None
    """Where the photo's own scale is not believed: its pixel size by that, over the one by this."""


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
    own = {photo: scale for photo, scale in enumerate(scales) if scale}
    if not own:
        return None
    anchor = _most_trusted(layout, own, by_hand)
    expected = {
        photo: _lend(layout, own[anchor], anchor, photo, steps) for photo, (_, steps) in layout.walk([anchor]).items()
    }
    ratios = {photo: _ratio(scale, expected[photo], layout.shapes[photo]) for photo, scale in own.items()}
    believed = [
        photo
        for photo, scale in own.items()
        if abs(math.log(ratios[photo]))
        <= CONTRADICTION * math.hypot(scale.uncertainty, expected[photo].uncertainty) + 1e-6
    ]
    loans = {
        photo: Loan(_lend(layout, own[lender], lender, photo, steps), lender, ratios.get(photo))
        for photo, (lender, steps) in layout.walk(sorted(believed, key=lambda photo: own[photo].uncertainty)).items()
        if steps
    }
    reaches_all = all(
        _reach(own[anchor], layout.shapes[anchor], layout.between(photo, anchor)[0], shape) is not None
        for photo, shape in enumerate(layout.shapes)
    )
    return SharedScale(anchor, _from_plane(layout, own[anchor], anchor, reaches_all), loans)


def lent(scale: Scale, source: Shape, to_source: np.ndarray, shape: Shape, steps: int = 1) -> Scale:
    """The scale of a photo of shape `source`, for one that overlaps it.

    Beyond its reach, the other photo is taken as square-on, and the scale is the less sure for it.
    """
    to_mm = np.array(scale.homography) @ to_source
    if (uncertainty := _reach(scale, source, to_source, shape)) is not None:
        return _scale(to_mm, shape, uncertainty, steps)
    nearest = to_surface(np.linalg.inv(to_source), _reference(scale, source)).clip(0, shape[::-1])
    return _scale(straightened(to_mm, nearest), shape, _far_uncertainty(scale), steps)


def _lend(layout: Layout, scale: Scale, lender: int, photo: int, steps: int) -> Scale:
    """Beyond its reach, the surface's plane tells each photo's tilt."""
    source, shape, to_source = layout.shapes[lender], layout.shapes[photo], layout.between(photo, lender)[0]
    if (uncertainty := _reach(scale, source, to_source, shape)) is not None:
        return _scale(np.array(scale.homography) @ to_source, shape, uncertainty, steps)
    to_mm = _from_plane(layout, scale, lender, with_its_tilt=False) @ layout.to_plane[photo]
    return _scale(to_mm, shape, _far_uncertainty(scale), steps)


def _from_plane(layout: Layout, scale: Scale, photo: int, with_its_tilt: bool) -> np.ndarray:
    to_plane = layout.to_plane[photo]
    to_mm = np.array(scale.homography) @ np.linalg.inv(to_plane)
    return (
        to_mm if with_its_tilt else straightened(to_mm, to_surface(to_plane, _reference(scale, layout.shapes[photo])))
    )


def _reach(scale: Scale, source: Shape, to_source: np.ndarray, shape: Shape) -> float | None:
    """The scale's uncertainty over another photo; None if the tilt that it tells or assumes does not hold so far."""
    corners, reference = corners_of(shape), _reference(scale, source)
    to_mm = np.array(scale.homography) @ to_source
    if is_steep(to_source, shape) or is_steep(to_mm, shape):
        return None
    there = to_surface(to_source, corners)
    if scale.corners:
        uncertainty = float(Mapping(scale).uncertainty(there).mean())
        return uncertainty if uncertainty < _far_uncertainty(scale) else None
    distances = np.hypot(*(there - reference).T) / np.hypot(*reference[0])
    return scale.uncertainty * max(distances.mean(), 1) ** 0.5 if distances.max() <= SQUARE_ON_REACH else None


def _far_uncertainty(scale: Scale) -> float:
    return math.hypot(scale.uncertainty * SQUARE_ON_REACH**0.5, HAND_HELD)


def _scale(to_mm: np.ndarray, shape: Shape, uncertainty: float, steps: int) -> Scale:
    middle = middle_of(shape)
    return Scale(
        source="overlap",
        mm_per_px=zoom_at(to_mm, middle).item(),
        uncertainty=math.hypot(uncertainty, STEP_ERROR * math.sqrt(steps)),
        homography=(to_mm / depths(to_mm, middle)).tolist(),
    )


def _reference(scale: Scale, shape: Shape) -> np.ndarray:
    """The place in its photo where it is surest."""
    return np.mean(scale.corners, axis=0, keepdims=True) if scale.corners else middle_of(shape)


def _ratio(scale: Scale, other: Scale, shape: Shape) -> float:
    at = _reference(scale, shape)
    return (zoom_at(np.array(scale.homography), at) / zoom_at(np.array(other.homography), at)).item()


def _most_trusted(layout: Layout, scales: dict[int, Scale], by_hand: Sequence[bool]) -> int:
    """Of the best kind, the one that most others bear out. In a draw it is that of the closest photo.

    A pixel size is mostly measured for the close-ups; and if it was not, their cracks come out too wide, not too thin.
    """
    trust = {
        photo: _BY_HAND if by_hand[photo] else _TRUST.get(scale.source, _MEASURED) for photo, scale in scales.items()
    }
    best = max(trust.values())
    photos = [photo for photo in scales if trust[photo] == best]
    references = [_reference(scales[photo], layout.shapes[photo]) for photo in photos]
    sizes = np.log(
        [
            scales[photo].mm_per_px / zoom_at(layout.to_plane[photo], at).item()
            for photo, at in zip(photos, references, strict=True)
        ]
    )
    errors = np.hypot([scales[photo].uncertainty for photo in photos], STEP_ERROR)
    support = (np.abs(sizes - sizes[:, None]) <= np.hypot(errors, errors[:, None])) @ errors**-2
    return photos[np.lexsort((-sizes.round(2), errors, -support.round(6)))[0]]
