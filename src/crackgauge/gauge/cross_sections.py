"""Taking profiles across centre lines, and finding the dip in each."""

from dataclasses import fields

import numpy as np

from crackgauge.gauge import tuning
from crackgauge.gauge.profiles import OFFSETS, Dips, find_dips
from crackgauge.photo.sampling import Grey, sample
from crackgauge.trace.lines import Lines

_CHUNK = 4096
_ACROSS = np.exp(-0.5 * (np.subtract.outer(OFFSETS, OFFSETS) / tuning.STONE_BLUR) ** 2)
_ACROSS /= _ACROSS.sum(axis=0)


def first_step(lines: Lines) -> np.ndarray:
    return np.maximum(tuning.FIRST_STEP.of(lines.radius), tuning.FINEST_FIRST_STEP)


def normals_of(lines: Lines) -> np.ndarray:
    return lines.tangents(tuning.NORMAL_BASE.of(lines.radius))[:, ::-1] * (1, -1)


def chunks(count: int) -> list[slice]:
    return [slice(start, start + _CHUNK) for start in range(0, count, _CHUNK)]


def profiles_of(grey: Grey, lines: Lines, step: np.ndarray) -> np.ndarray:
    strides = normals_of(lines) * step[:, None]
    return np.vstack([sample(grey, lines.points[part], strides[part], OFFSETS) for part in chunks(len(step))])


def evened(profiles: np.ndarray, lines: Lines, where: np.ndarray) -> np.ndarray:
    """The profiles at some points, averaged over so much of the line that single stones vanish."""
    around = lines.neighbours(lines.offsets(tuning.STONE_REACH.of(lines.radius), 11))[where]
    return sum(profiles.take(each, axis=0) for each in around.T) @ _ACROSS / around.shape[1]


def read_dips(
    grey: Grey, lines: Lines, bright: np.ndarray, filled: np.ndarray, step: np.ndarray, slack: np.ndarray, outer: int
) -> Dips:
    """The dip at every point, in a profile that is averaged with its two neighbours against the surface's grain."""
    raw, (before, after) = profiles_of(grey, lines, step), lines.neighbours(np.array([-1, 1])).T
    profiles, inverted = (raw + raw.take(before, axis=0) + raw.take(after, axis=0)) / 3, bright[lines.owner]
    if filled.any():
        profiles[filled[lines.owner]] = evened(raw, lines, filled[lines.owner])
    profiles[inverted] = (
        np.maximum(tuning.BRIGHT_WHITE * profiles[inverted].mean(axis=1, keepdims=True), 255) - profiles[inverted]
    )
    parts = [find_dips(profiles[part], step[part], slack[part], outer) for part in chunks(len(step))]
    return Dips(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Dips)))
