"""One crack at one later visit: what was measured, and what is made of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from crackgauge.gauge.segments import PixelSegment
from crackgauge.visits.measuring.finding import Finding
from crackgauge.visits.measuring.movement import Reading
from crackgauge.visits.shot import Shot

Status = Literal["grown", "closed", "new", "unchanged", "unclear"]
CHANGED = "grown", "new", "closed"


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Observation:
    number: int
    visit: int
    earlier: Shot
    later: Shot | None
    """None where the visit does not show it."""
    finding: Finding
    verdict: Verdict

    @property
    def telling_reading(self) -> Reading | None:
        """Where its change shows best: at the longest new stretch, or else where it opened most."""
        if not (movement := self.finding.movement):
            return None
        if self.finding.new_lines and not movement.opening.is_clear:
            line = max(self.finding.new_lines, key=lambda each: len(each.points))
            return min(movement.readings, key=lambda each: np.hypot(*(each.at - _middle(line))))
        sign = np.sign(movement.opening.value) * movement.opening.is_clear
        return max(movement.counted, key=lambda each: sign * each.opening.value - each.opening.least)

    @property
    def point(self) -> np.ndarray:
        """On the crack, where its change shows best."""
        return reading.at if (reading := self.telling_reading) else _middle(self.finding.lines[0])


def _middle(line: PixelSegment) -> np.ndarray:
    return line.points[len(line.points) // 2]
