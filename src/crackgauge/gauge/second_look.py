"""Asking the verifier about gauged candidates, widest first, and deciding which of them are cracks."""

from dataclasses import dataclass

import numpy as np
import scipy

from crackgauge.detect.verifier import Verifier, View, side_for
from crackgauge.gauge.borders import along_a_border, like_formwork
from crackgauge.gauge.widths import Readings
from crackgauge.photo.picture import Picture
from crackgauge.trace.evidence import evidence_of
from crackgauge.trace.lines import Lines

VIEWS, VIEWS_PER_MP = 24, 3
"""At most so many views sample a photo's candidates. Each takes as long as detecting in a fifth of a megapixel."""
SPREAD = 1.5
"""Along a line, one view in so many of its sides."""
ROUNDS, WIDEST_CHECKED = 4, 8
"""So often, the widest place that is left in each of so many of the widest cracks gets a view of its own."""
FALSE_STRETCH, DOUBTED = -1.0, 0.5
"""Log odds. Below the first, a stretch is no part of the crack; below the second, it sets no width."""
BORDER_LOGITS = 8
"""How much it counts against a stretch that it is the straight border between two surfaces."""
CHANCE = (0.92, 0.34, 0.22, -4.15, -0.27)
"""The log odds of a crack: a constant, and a factor for each of the other `features`. `benchmarks/widest.py` fits them
on validation photos."""
LARGEST_PRIOR_MP = 16
"""The validation photos are no larger."""
LEAST_CHANCE, CONTINUING = 0.7, 0.3
"""Above a half, since a false crack can set a report's grade; a piece that continues a crack needs this share of it."""
SENSITIVITY_LOGITS = 2
"""How far either end of the sensitivity moves the log odds that a crack needs."""


@dataclass(frozen=True)
class Verdict:
    """Readings whose cracks are numbered anew, with each one's chance of being a crack."""

    readings: Readings
    chance: np.ndarray


def second_look(photo: Picture, readings: Readings, verifier: Verifier, pixels: int) -> list[Verdict]:
    """What may be cracks, and apart from that, the stretches that are none."""
    judge = _Judge(photo, readings, verifier)
    judge.look_at(_samples(readings.lines, judge.widths, judge.sides), VIEWS + VIEWS_PER_MP * pixels // 10**6)
    for _ in range(ROUNDS):
        if not judge.look_at(judge.widest_unjudged(), WIDEST_CHECKED):
            break
    logits = judge.everywhere()
    false = _false_stretches(readings.lines, logits, judge.sides)
    # What is wider than anything that the verifier accepted, and was not shown to it, sets no width either.
    readings = readings.doubting((logits < DOUBTED) | judge.unconfirmed())
    verdicts = []
    for kept in (~false, false):
        part, index = readings.part(kept)
        if len(part.lines):
            verdicts.append(Verdict(part, scipy.special.expit(features(part, logits[index], pixels) @ CHANCE)))
    return verdicts


def features(readings: Readings, logits: np.ndarray, pixels: int) -> np.ndarray:
    """For each crack: 1, the verifier's mean log odds, the detector's evidence, how like a formwork line it is, and the
    photo's size, since a large one holds more things that are no cracks."""
    lines = readings.lines
    crack = lines.crack[lines.owner]
    mean = np.bincount(crack, logits * lines.steps) / np.maximum(np.bincount(crack, lines.steps), 1e-9)
    evidence = np.log(evidence_of(lines, pixels) + 0.05)
    size = np.log(np.clip(pixels / 1e6, 1, LARGEST_PRIOR_MP))
    return np.column_stack(np.broadcast_arrays(1, mean, evidence, like_formwork(lines, readings.widths), size))


def least_chance(sensitivity: float) -> float:
    return float(scipy.special.expit(scipy.special.logit(LEAST_CHANCE) + SENSITIVITY_LOGITS * (1 - 2 * sensitivity)))


def _samples(lines: Lines, widths: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """The widest point of every stretch. Each crack's widest comes first, then each one's second, and so on."""
    stretch = lines.to_ends[:, 0] // (SPREAD * lines.per_line(sides, 0.5))[lines.owner]
    order = np.argsort(-widths, kind="stable")
    points = order[np.sort(np.unique((lines.owner * 2**20 + stretch)[order], return_index=True)[1])]
    crack = lines.crack[lines.owner[points]]
    grouped = np.argsort(crack, kind="stable")
    turn = grouped.argsort() - np.searchsorted(crack[grouped], crack)
    return points[np.argsort(turn, kind="stable")]


def _false_stretches(lines: Lines, logits: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """A short one inside a crack is only something that lies across it."""
    false = lines.running(logits, sides / 4) < FALSE_STRETCH
    run = lines.runs(false)
    at_tip = np.bincount(run, lines.to_loose_end == 0) > 0
    return false & (at_tip[run] | (np.bincount(run, lines.steps)[run] > sides / 2))


class _Judge:
    """Keeps the verifier's answers at the points of a photo's candidates."""

    def __init__(self, photo: Picture, readings: Readings, verifier: Verifier) -> None:
        self.photo, self.verifier, self.lines = photo, verifier, readings.lines
        self.widths, self.own = readings.gauged().widths, readings.own
        self.crack = self.lines.crack[self.lines.owner]
        self.sides = side_for(self.widths, photo.shape)
        self._against = BORDER_LOGITS * along_a_border(photo.grey, self.lines, self.widths)
        self._tree = scipy.spatial.KDTree(self.lines.points)
        self._sums, self._views = np.zeros((2, len(self.widths)))

    def look_at(self, points: np.ndarray, most: int) -> int:
        """Show it those of the points that no view has judged yet; return how many views that took."""
        asked: list[tuple[View, np.ndarray]] = []
        for point in points.tolist():
            if len(asked) >= most:
                break
            if not self._views[point]:
                view = View.around(self.lines.points[point], self.sides[point], self.photo.shape)
                near = np.array(self._tree.query_ball_point(view.corner + view.side / 2, view.side / 2 + 1, p=np.inf))
                near = near[view.judges(self.lines.points[near], self.sides[near], self.photo.shape)]
                self._views[near] += 1
                asked.append((view, near))
        answers = self.verifier.logits(self.photo, [(view, self.lines.points[near]) for view, near in asked])
        for (_, near), logits in zip(asked, answers, strict=True):
            self._sums[near] += logits
        return len(asked)

    def everywhere(self) -> np.ndarray:
        """Log odds. Between views they run on along the line; a line without a view has its crack's mean."""
        lines, judged = self.lines, self._views > 0
        logits = np.where(judged, self._sums / self._views.clip(min=1), np.nan)
        mean = np.bincount(self.crack, np.nan_to_num(logits)) / np.bincount(self.crack, judged).clip(min=1)
        around = lines.running(logits, self.sides / 2)
        between = lines.filled(np.where(judged, around, np.nan), mean[self.crack])
        return np.where(judged, lines.running(logits, self.sides / 16, taps=5), between) - self._against

    def unconfirmed(self) -> np.ndarray:
        accepted, widest = (self._views > 0) & self.own & (self.everywhere() >= DOUBTED), np.zeros(self.crack.max() + 1)
        np.maximum.at(widest, self.crack[accepted], self.widths[accepted])
        return (self._views == 0) & (self.widths > widest[self.crack]) & (widest[self.crack] > 0)

    def widest_unjudged(self) -> np.ndarray:
        """In each crack, the point that would now be its maximum, if no view has judged that; widest first."""
        order = np.flatnonzero(self.own & (self.everywhere() >= np.where(self._views > 0, DOUBTED, FALSE_STRETCH)))
        order = order[np.argsort(-self.widths[order], kind="stable")]
        widest = order[np.sort(np.unique(self.crack[order], return_index=True)[1])]
        return widest[self._views[widest] == 0]
