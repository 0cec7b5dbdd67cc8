"""Whether two photos show the same surface, and how the one lies on the other.

Keypoints only suggest how. The texture of the whole overlap decides, since two walls may share a ruler, a time stamp
or the pattern of their bricks, but not the grain between those.
"""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import Shape, area_of, common_part, side_of, zoom_at
from crackgauge.surfaces.keypoints import Keypoints, motions, unit_vectors
from crackgauge.surfaces.texture import Agreement, SmallCopy, compare

DISTINCT = 0.87
"""A keypoint's match is at most this far, as a share of the distance to the next best."""
FEWEST_MATCHES, MATCHES_FOR_PERSPECTIVE = 5, 20
MOST_ZOOM, MOST_SLANT = 10, 3.5
"""Between two views. Slant is how many times more one direction, or one end of the overlap, is stretched."""
# A stricter value of any of these misses more true overlaps; a milder one lets look-alikes through.
LEAST_OVERLAP, LEAST_STRIP = 0.08, 0.6
"""Of the area of one of the photos; or else, for a narrow strip, of its side. A card in the corners of both is less."""
LEAST_GRAIN, MOST_REPETITION = 0.15, 0.8
LEAST_PLAIN_SHARE = 0.42
WIDE_AGREEMENT = 0.3
"""Of one of the photos. That is more than a card or a ruler covers, so half that plain share is enough."""
_TOLERANCE = 0.008  # of the photo's side, for a keypoint
_HOPELESS = 0.08  # a plain share that no further round will raise enough
_HUDDLED = 0.001  # of the overlap for each match, up to twenty; matches on less are those of a stamp or a logo
_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Link:
    homography: np.ndarray
    """From pixels of the first photo to those of the second."""
    first: np.ndarray
    """Points all over the overlap, in the first photo."""
    second: np.ndarray
    """The same points in the second. Where the surface is not flat, the homography misses them a little."""

    def reversed(self) -> Self:
        return type(self)(np.linalg.inv(self.homography), self.second, self.first)


def register(first: Keypoints, second: Keypoints) -> Link | None:
    """None unless the photos surely show the same place."""
    if min(len(first.frames), len(second.frames)) < FEWEST_MATCHES:
        return None
    ours, theirs = _moving_together(*_matches(first, second))
    if (guess := _suggested(ours, theirs, _TOLERANCE * side_of(second.shape))) is None:
        return None
    if not _is_a_view(guess, first.shape, second.shape):
        return None
    spread = area_of(ours) / max(area_of(common_part(guess, first.shape, second.shape)), 1)
    return None if spread < _HUDDLED * min(len(ours), MATCHES_FOR_PERSPECTIVE) else confirm(first, second, guess)


def confirm(first: Keypoints, second: Keypoints, guess: np.ndarray) -> Link | None:
    """Refine a homography that is right to about a hundredth of the photo, if the texture bears it out."""
    refinement = refined(SmallCopy.of(first), SmallCopy.of(second), guess, _HOPELESS)
    if not refinement:
        return None
    link, agreement = refinement
    overlap = overlap_of(link.homography, first.shape, second.shape)
    least_plain_share = LEAST_PLAIN_SHARE / (2 if overlap * agreement.share >= WIDE_AGREEMENT else 1)
    is_strip = np.hypot(*np.ptp(link.first, axis=0)) >= LEAST_STRIP * side_of(first.shape)
    more_than_an_object = (overlap >= LEAST_OVERLAP or is_strip) and agreement.plain_share >= least_plain_share
    sure = more_than_an_object and agreement.grain >= LEAST_GRAIN and agreement.repetition() <= MOST_REPETITION
    return link if sure else None


def followed(first: Keypoints, second: Keypoints, motion: np.ndarray) -> Link | None:
    """For frames between which the camera's motion was followed, and which so cannot be look-alikes."""
    refinement = refined(SmallCopy.of(first), SmallCopy.of(second), motion)
    return refinement[0] if refinement else None


def refined(
    first: SmallCopy, second: SmallCopy, homography: np.ndarray, hopeless: float = 0
) -> tuple[Link, Agreement] | None:
    """Without the guards against look-alikes. It gives up where the plain share is below `hopeless`."""
    shapes = first.photo_shape, second.photo_shape
    for _ in range(_ROUNDS):
        if not _is_a_view(homography, *shapes) or (agreement := compare(first, second, homography)) is None:
            return None
        ours, theirs, before = agreement.first, agreement.second, homography
        if agreement.plain_share < hopeless or (homography := _fitted(ours, theirs, 1.5 * agreement.pixel)) is None:
            return None
        refinement = Link(homography, ours, theirs), agreement
        if np.abs(to_surface(homography, ours) - to_surface(before, ours)).max() < 2 * agreement.pixel:
            break
    return refinement if _is_a_view(homography, *shapes) else None


def overlap_of(homography: np.ndarray, first: Shape, second: Shape) -> float:
    """The larger of the shares of each photo that the other shows."""
    common = common_part(homography, first, second)
    return max(area_of(common) / math.prod(first), area_of(to_surface(homography, common)) / math.prod(second))


def _fitted(ours: np.ndarray, theirs: np.ndarray, tolerance: float) -> np.ndarray:
    return cv2.findHomography(ours, theirs, cv2.USAC_MAGSAC, tolerance, maxIters=500)[0]


def _suggested(ours: np.ndarray, theirs: np.ndarray, tolerance: float) -> np.ndarray | None:
    if len(ours) >= MATCHES_FOR_PERSPECTIVE:
        return _fitted(ours, theirs, tolerance)
    if len(ours) < FEWEST_MATCHES:
        return None
    affine, fitting = cv2.estimateAffine2D(ours, theirs, ransacReprojThreshold=tolerance, maxIters=200)
    return np.vstack([affine, (0, 0, 1)]) if affine is not None and fitting.sum() >= FEWEST_MATCHES else None


def _matches(first: Keypoints, second: Keypoints) -> tuple[np.ndarray, np.ndarray]:
    """The frames of the keypoints that are each other's nearest, and clearly so."""
    cosines = unit_vectors(first.descriptors) @ unit_vectors(second.descriptors).T
    rows, nearest = np.arange(len(cosines)), cosines.argmax(axis=1)
    best = cosines[rows, nearest]
    cosines[rows, nearest] = 0
    kept = np.flatnonzero(1 - best < DISTINCT**2 * (1 - cosines.max(axis=1)))
    cosines[rows, nearest] = best
    kept = kept[cosines[:, nearest[kept]].argmax(axis=0) == kept]
    kept = kept[np.unique(first.points[kept, 0], return_index=True)[1]]  # a spot has a keypoint for each of its angles
    return first.frames[kept], second.frames[nearest[kept]]


def _moving_together(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points of the largest set of matches that lie roughly where the turn and zoom of one of them put them."""
    if not len(ours):
        return ours, theirs
    here, there, motion = motions(ours, theirs)
    steps = there - there[:, None]
    fitting = np.abs(steps - motion[:, None] * (here - here[:, None])) <= 0.4 * np.abs(steps)
    fitting &= np.abs(motion / motion[:, None] - 1) < 0.5
    kept = fitting[fitting.sum(axis=1).argmax()]
    return ours[kept, :2], theirs[kept, :2]


def _is_a_view(homography: np.ndarray, first: Shape, second: Shape) -> bool:
    """Whether a camera could see the same plane so."""
    if not abs(np.linalg.det(homography)) > 1e-12 or len(common := common_part(homography, first, second)) < 3:
        return False
    nudged = to_surface(homography, common.mean(axis=0) + np.array([(0, 0), (1, 0), (0, 1)]))
    (most, least), zooms = np.linalg.svd(nudged[1:] - nudged[0], compute_uv=False), zoom_at(homography, common)
    zoom = math.sqrt(most * least * math.prod(first) / math.prod(second))
    return bool(max(most / least, zooms.max() / zooms.min()) < MOST_SLANT and 1 / MOST_ZOOM < zoom < MOST_ZOOM)
