"""The difference between a crack's gauged widths in two photos.

It is far rougher than the jump on a surface with any texture, and so hardly counts there. On a bare or bulging one it
keeps the jump honest: a crack that is still a hairline has not opened by three pixels.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.profiles import OFFSETS, find_dips, step_for
from crackgauge.photo.sampling import sample
from crackgauge.scale.mapping import to_surface
from crackgauge.surfaces.geometry import zoom_at
from crackgauge.visits.measuring.alignment import Alignment
from crackgauge.visits.measuring.estimate import Estimate
from crackgauge.visits.measuring.jump import Jump
from crackgauge.visits.measuring.stations import normals_of

_ERROR_PX, _ERROR_SHARE, _CHANGE_ERROR_SHARE = 0.25, 0.3, 0.15
"""Real views of one crack differ by so much: in pixels of the coarser photo, and as a share of the width."""
_AT_BEST = 0.3  # of the jump's error; photos that hardly show the texture do not show the widths well either
_PROFILES = 24  # at each station
_SLACK = 3  # pixels from the line within which the crack's darkest point is sought


def widening(alignment: Alignment, jumps: Sequence[Jump]) -> Estimate:
    """At the stations of these jumps, in pixels of the earlier photo."""
    widths, zooms = [], [zoom_at(jump.to_later, jump.station.centre[None]).item() for jump in jumps]
    for jump, zoom in zip(jumps, zooms, strict=True):
        station, moved = jump.station, float(np.hypot(*jump.shift))
        points = station.course[np.sort(np.hypot(*(station.course - station.centre).T).argsort()[:_PROFILES])]
        before = _width(alignment.earlier, points, station.width + moved)
        after = _width(alignment.later, to_surface(jump.to_later, points), (station.width + moved) * zoom) / zoom
        widths.append((before, after, after - before))
    before, after, change = np.median(widths, axis=0).tolist()
    error = _ERROR_PX / min(*zooms, 1) + _ERROR_SHARE * min(before, after) + _CHANGE_ERROR_SHARE * abs(change)
    return Estimate(change, error)


def checked_by_widths(jump: Estimate, widths: Estimate) -> Estimate:
    """Both combined. The widths may bear a change out or deny it, but never make one: blur alone would do that."""
    both = jump.combined_with(replace(widths, error=max(widths.error, _AT_BEST * jump.error)))
    low, high = jump.interval
    return jump if both.is_clear and not (low > 0 if both.value > 0 else high < 0) else both


def _width(grey: np.ndarray, points: np.ndarray, at_most: float) -> float:
    each = np.ones(len(points))
    step = step_for((at_most + 2) * each)
    profiles = sample(grey, points, normals_of(points, 1) * step[:, None], OFFSETS)
    dips = find_dips(profiles, step, (_SLACK + at_most / 2) * each, tuning.SURFACE_NEAR)
    return float(np.median(dips.widths(0, 0 * each)[0]))
