"""A crack's width against time, and its movement along its length."""

import numpy as np

from crackgauge.render.charts import BLUE, Course, course_chart
from crackgauge.sizes.display import Display
from crackgauge.visits.comparison import Comparison
from crackgauge.visits.shot import Shot
from crackgauge.visits.sizing import Sized
from crackgauge.visits.wording import day_of

_ORANGE = "#c75000"
_DAY_S = 86_400
_FEW_VISITS = 8


def over_time(comparison: Comparison, crack: Sized, show: Display) -> str:
    """The bars are the intervals of the change. The first width's own error is the same at every visit."""
    first, start = crack.seen.earlier, crack.change.first_width or 0
    measured = [
        (each.seen.later, each.change)
        for each in comparison.histories[crack.seen.number]
        if each.seen.later and each.change.opening is not None
        if (each.change.first_visit, each.change.unit) == (first.visit, crack.change.unit)
    ]
    if not measured:
        return ""
    still = [first]
    if comparison.is_series and not crack.seen.finding.old_lines:  # it is known not to be there until it appears
        still += [shot for shot in comparison.shots[1:] if shot.visit < measured[0][0].visit][-1:]
    shots = [*still, *(shot for shot, _ in measured)]
    rows = [(each.opening, each.opening_low, each.opening_high) for _, each in measured]
    openings = np.vstack([np.zeros((len(still), 3)), np.array(rows)])
    xs, across, marks = _time_axis(shots, "Frame of the series" if comparison.is_series else "Visit")
    course = Course("", BLUE, np.column_stack([xs, (start + openings) * show.factor]))
    return course_chart(f"Width against time ({show.unit})", across, [course], marks)


def _time_axis(shots: list[Shot], counted: str) -> tuple[list[float], str, dict[float, str] | None]:
    """By the time in a video, or by the dates if they are all known and in order, or else by number."""
    if shots[-1].time_s:
        return [shot.time_s or 0 for shot in shots], "Seconds", None
    times = [shot.taken for shot in shots if shot.taken]
    seconds = [(time - times[0]).total_seconds() for time in times]
    if len(times) < len(shots) or (np.diff(seconds) <= 0).any():
        numbers = [float(shot.visit) for shot in shots]
        return numbers, counted, {number: f"{number:.0f}" for number in numbers} if numbers[-1] <= _FEW_VISITS else None
    if seconds[-1] < 2 * _DAY_S:
        return [each / 60 for each in seconds], "Minutes", None
    return seconds, "Date", {seconds[end]: day_of(shots[end].photo.taken) for end in (0, -1)}


def along_crack(crack: Sized, show: Display) -> str:
    """A crack's branches follow each other."""
    if not crack.seen.finding.movement or len(points := list(crack.readings())) < 2:
        return ""
    lengths = np.array([reading.length for reading in crack.seen.finding.movement.readings])
    measure = show.lengths_up_to(crack.change.length)
    per_pixel = (crack.change.measured_length or 0) / sum(each.length for each in crack.seen.finding.movement.counted)
    xs = (lengths.cumsum() - lengths / 2) * per_pixel * measure.factor
    openings = [(point.opening, point.opening_low, point.opening_high) for point in points]
    slidings = [(point.sliding, point.sliding_low, point.sliding_high) for point in points]
    kinds = [("opening", BLUE, openings), *[("sliding", _ORANGE, slidings)] * bool(crack.change.sliding_to)]
    courses = [
        Course(name, colour, np.column_stack([xs, np.array(rows) * show.factor])) for name, colour, rows in kinds
    ]
    return course_chart(f"Along the crack ({show.unit})", f"Along the measured stretches ({measure.unit})", courses)
