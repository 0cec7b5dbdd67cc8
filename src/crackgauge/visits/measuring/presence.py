"""Whether a line that the later photo shows was there in the earlier one, be it ever so faint.

The detector's word does not count here, since it misses hairlines. Both photos are read along the line's exact course.
The texture around it says how much of the later photo's fine detail the earlier one would have shown.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import scipy

from crackgauge.gauge.segments import PixelSegment
from crackgauge.photo.sampling import sample
from crackgauge.scale.mapping import to_surface
from crackgauge.visits.measuring.movement import Meter
from crackgauge.visits.measuring.stations import Station, normals_of, stations_along, travelled
from crackgauge.visits.measuring.texture import FILTER_REACH, band_passed, patch_at, resampled, spread

_OFFSETS = np.arange(-44, 45, dtype=np.float32)  # samples across the line
_ON_LINE, _OFF_LINE = 1, 8
_ALONG = 21  # samples of the running median, which overlooks single grains and keeps a crack's end where it is
_FADED = 0.3  # of the darkness that the earlier photo would show; with less, the crack was not there
_VISIBLE = 2.5  # standard deviations of the texture by which a line stands out
_PROBABLE, _SURE = 3, 7
"""Standard deviations of the difference between the photos. Other light alone made hairlines appear by up to 6."""
_WIDEST = 3  # samples; a wider crack is read more coarsely, or the band-pass would see only its edges


class Earlier(IntEnum):
    """What the earlier photo shows at a point of the line."""

    NO_CRACK = -2
    PROBABLY_NONE = -1
    TOO_LITTLE = 0
    CRACK = 1


@dataclass(frozen=True)
class _Patches:
    """Both photos about one place, band-passed and laid on each other."""

    earlier: np.ndarray
    later: np.ndarray
    to_later: np.ndarray
    slack: int
    """By how many samples the middle of a crack may have moved."""

    @classmethod
    def about(cls, meter: Meter, station: Station) -> "_Patches | None":
        """None where the two cannot be laid on each other exactly."""
        if not (jump := meter.jump(station)):
            return None
        step = max(meter.window.step, station.width / _WIDEST)
        half = round(meter.window.reach / 2 / step + _ALONG + _OFFSETS[-1] + FILTER_REACH)
        to_earlier = patch_at(station.centre - half * step, step)
        to_later = jump.to_later @ to_earlier
        earlier, later = (
            band_passed(resampled(photo, to_photo, (2 * half + 1,) * 2))
            for photo, to_photo in ((meter.alignment.earlier, to_earlier), (meter.alignment.later, to_later))
        )
        return cls(earlier, later, to_later, _ON_LINE + round(np.hypot(*jump.shift) / 4 / step))


def presence(meter: Meter, line: PixelSegment, in_later: np.ndarray) -> np.ndarray:
    """For each point of the line, an `Earlier`. `in_later` holds the same points in the later photo's pixels."""
    way, shown = travelled(line.points), np.full(len(line.points), Earlier.TOO_LITTLE)
    start = 0.0
    for station in stations_along(line, meter.window.reach, meter.window.reach):
        own = (way >= start) & (way <= start + station.length + 1e-6)
        around = (way >= start - _ALONG) & (way <= start + station.length + _ALONG)
        start += station.length
        if patches := _Patches.about(meter, station):
            shown[own] = _read(patches, in_later[around])[own[around]]
    return shown


def _read(patches: _Patches, in_later: np.ndarray) -> np.ndarray:
    points = to_surface(np.linalg.inv(patches.to_later), in_later)
    across = normals_of(points, 5)
    earlier, later = (-sample(each, points, across, _OFFSETS) for each in (patches.earlier, patches.later))
    beside = np.abs(_OFFSETS) >= _OFF_LINE + patches.slack
    if not beside.any():
        return np.full(len(points), Earlier.TOO_LITTLE)
    gain = max(np.vdot(earlier[:, beside], later[:, beside]) / (np.square(later[:, beside]).sum() + 1e-12), 0)
    length = round(_ALONG * (len(points) - 1) / max(travelled(points)[-1], 1)) | 1
    was, expected, difference = (
        scipy.ndimage.median_filter(each, (length, 1), mode="mirror")
        for each in (earlier, gain * later, gain * later - earlier)
    )
    texture, noise = spread(was[:, beside]), spread(difference[:, beside])
    on_line = np.abs(_OFFSETS) <= patches.slack
    pale = -was[:, on_line].max(axis=1) > _VISIBLE * texture  # filled with lime, or lit by a flash
    was, expected = (each[:, on_line].max(axis=1) for each in (was, expected))
    there = pale | (was > _VISIBLE * texture) | ((was > 2 * _FADED * expected) & (expected > texture))
    gone = was < _FADED * expected + texture
    probably, surely = (gone & (expected - was > least * noise) for least in (_PROBABLE, _SURE))
    return np.select(
        [there, surely, probably], [Earlier.CRACK, Earlier.NO_CRACK, Earlier.PROBABLY_NONE], Earlier.TOO_LITTLE
    )
