"""The last guard against look-alikes. Panels from one mould share even their grain, but not their cracks."""

import math

import cv2
import numpy as np
import scipy

from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import area_of, margins, zoom_at
from crackgauge.surfaces.registration import Link
from crackgauge.surfaces.texture import SmallCopy

PLAIN = 0.15
"""A crack is plain to see where it is this share darker than the surface around it, at the coarser resolution."""
FADED = 0.3
"""It is not there if the other photo shows less than this share of that darkness. Light changes it by less."""
MOSTLY, FEWEST_POINTS = 0.6, 40
_BESIDE = 0.2  # of the overlap's side; a crack in one photo alone spoils the patches for half as far
_OTHER_TONE = 0.15  # by which the grey level changes more than elsewhere, where a card or a hand lies on the surface
_AROUND, _SLACK = 25, 7  # pixels of the small copies


def cracks_vanish(points: np.ndarray, first: SmallCopy, second: SmallCopy, link: Link) -> bool:
    """Whether the second photo shows bare surface at most of these points of the first one's cracks."""
    homography, gaps = link.homography, scipy.spatial.KDTree(link.first).query(points)[0]
    points = points[
        (gaps < _BESIDE * math.sqrt(area_of(link.first))) & (margins(homography, points, second.photo_shape) > 0)
    ]
    if (count := len(points)) < FEWEST_POINTS:
        return False
    finer = np.median(zoom_at(second.from_photo @ homography, points) / zoom_at(first.from_photo, points))
    points = np.vstack([points, link.first])
    (ours, our_tone), (theirs, their_tone) = (
        _darkness_and_tone(first.shrunk(finer), points),
        _darkness_and_tone(second.shrunk(1 / finer), to_surface(homography, points)),
    )
    change = np.log(their_tone / our_tone)
    bare = np.abs(change[:count] - np.median(change[count:])) < _OTHER_TONE
    plain = np.flatnonzero(ours[:count] > PLAIN)
    return bool(len(plain) >= FEWEST_POINTS and np.mean(bare[plain] & (theirs[plain] < FADED * ours[plain])) > MOSTLY)


def _darkness_and_tone(copy: SmallCopy, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The grey level around each point is its tone, and the darkness near it is a share of that."""
    darkest, around = cv2.erode(copy.grey, np.ones((_SLACK, _SLACK), np.uint8)), cv2.medianBlur(copy.grey, _AROUND)
    x, y = np.rint(to_surface(copy.from_photo, points)).clip(0, np.array(copy.grey.shape[::-1]) - 1).astype(int).T
    tone = around[y, x].clip(min=1).astype(float)
    return 1 - darkest[y, x] / tone, tone
