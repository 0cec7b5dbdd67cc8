"""Which photos of the visits show the same place; what each visit left out; and one scale for all."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from crackgauge.results import Scale
from crackgauge.surfaces.geometry import margins
from crackgauge.surfaces.keypoints import Keypoints
from crackgauge.surfaces.scales import lent
from crackgauge.surfaces.search import find_links
from crackgauge.visits.shot import Shot, ShotKey

_GRID = 24  # points a side, by which the share of a photo that others cover is told


@dataclass(frozen=True, eq=False)
class Match:
    earlier: Shot
    later: Shot
    homography: np.ndarray

    def reversed(self) -> "Match":
        return Match(self.later, self.earlier, np.linalg.inv(self.homography))

    def shows(self, points: np.ndarray) -> np.ndarray:
        """Which points of the earlier photo lie in the later."""
        return margins(self.homography, points, self.later.shape) > 0

    @property
    def holds_cracks(self) -> bool:
        return any(way.shows(crack.points).any() for way in (self, self.reversed()) for crack in way.earlier.cracks)


def find_matches(earlier: Sequence[tuple[Shot, Keypoints]], later: Sequence[tuple[Shot, Keypoints]]) -> list[Match]:
    if not (earlier and later):
        return []
    shots, keypoints = zip(*earlier, *later, strict=True)
    links = find_links(keypoints, [0] * len(earlier) + [1] * len(later))
    return [Match(shots[one], shots[other], link.homography) for (one, other), link in sorted(links.items())]


def by_earlier(matches: Iterable[Match]) -> dict[ShotKey, list[Match]]:
    grouped: dict[ShotKey, list[Match]] = {}
    for match in matches:
        grouped.setdefault(match.earlier.key, []).append(match)
    return grouped


def share_shown(points: np.ndarray, matches: Sequence[Match]) -> float:
    """Of these points of one photo, in the other photos of its matches."""
    return float(np.any([match.shows(points) for match in matches], axis=0).mean()) if matches else 0


def spread_over(shot: Shot) -> np.ndarray:
    return (np.indices((_GRID, _GRID)).reshape(2, -1).T + 0.5) / _GRID * shot.shape[::-1]


def shared_scales(shots: Sequence[Shot], matches: Sequence[Match]) -> dict[ShotKey, Scale]:
    """Each photo's own scale, or that of the nearest photo with one that it overlaps, however indirectly."""
    ways = by_earlier([*matches, *(match.reversed() for match in matches)])
    scales = {shot.key: shot.scale for shot in shots if shot.scale}
    waiting = deque(sorted(scales, key=lambda key: scales[key].uncertainty))
    while waiting:
        for match in ways.get(lender := waiting.popleft(), []):
            if match.later.key not in scales:
                back = match.reversed().homography
                scales[match.later.key] = lent(scales[lender], match.earlier.shape, back, match.later.shape)
                waiting.append(match.later.key)
    return scales
