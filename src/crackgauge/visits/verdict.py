"""From what was measured of a crack to one word, with the reason and with what would help."""

import math

from crackgauge.visits.measuring.estimate import Estimate
from crackgauge.visits.measuring.finding import Finding, total_length
from crackgauge.visits.measuring.growth import LEAST_GROWTH
from crackgauge.visits.measuring.movement import Movement
from crackgauge.visits.observation import Observation, Verdict
from crackgauge.visits.shot import Shot

_LEAST_SHARE, _MOST_OF_IT = 0.25, 0.7  # of a crack's length: to call it unchanged; to do so without a remark
_COARSEST_PX = 2  # a crack is not called unchanged if it could have opened by this much, and by its own width
_SHOWS_IN_WIDTH, _HARDLY = 0.7, 0.35
"""An opening of so many pixels shows in the gauged width; with less than this share of it, it has not."""
_OTHER_STAND = math.tan(math.radians(8))
NOT_SHOWN = "no photo of this visit shows it; photograph it again"


def opening_of(finding: Finding) -> Estimate | None:
    """A new crack whose sides did not move apart has the width that it shows."""
    if not (movement := finding.movement):
        return None
    shows_only = not finding.old_lines and not movement.opening.is_clear and movement.widening.is_clear
    return movement.widening if shows_only else movement.opening


def judge(finding: Finding, earlier: Shot, later: Shot, when_new: Observation | None = None) -> Verdict:
    """`when_new` is the same crack at the visit at which it was new, if it was."""
    movement = finding.movement
    if not finding.old_lines:
        return _of_new_crack(finding, when_new)
    if movement and finding.crowded and _kept_its_width(movement):
        return Verdict("unclear", "the movement may be that of the crack beside it, since its own width hardly changed")
    if movement and movement.opening.is_clear:
        part = "; only a part of it moved" * movement.is_partial
        if movement.opening.value > 0:
            return Verdict("grown", "wider" + " and longer" * bool(finding.new_lines) + part)
        return Verdict("closed", "narrower" + ", but longer" * bool(finding.new_lines) + part)
    if movement and movement.has_slid:  # which also opens the jags of hairlines that did not show before
        return Verdict("unclear", "its sides slid along each other, though it is not clearly wider; check it on site")
    if finding.new_lines and not finding.may_be_new:
        return Verdict("grown", "longer")
    if finding.covered < _LEAST_SHARE:
        return Verdict(
            "unclear", "this visit shows too little of it; photograph it again" if finding.covered else NOT_SHOWN
        )
    if not movement or finding.measured < _LEAST_SHARE:
        return Verdict("unclear", f"the surface beside it was not recognised; {_remedy(movement, earlier, later)}")
    if finding.may_be_new:
        return Verdict("unclear", "the earlier photo is too coarse or too differently lit to show whether it was there")
    if movement.opening.least > max(_COARSEST_PX, finding.first_width):
        return Verdict("unclear", f"only a large change could have been seen; {_remedy(movement, earlier, later)}")
    if (interval := movement.opening.interval)[0] > 0 or interval[1] < 0:
        way = "wider" if interval[0] > 0 else "narrower"
        return Verdict("unclear", f"perhaps {way}, but by too little to be sure; {_remedy(movement, earlier, later)}")
    remarks = ["it was there before, though not detected"] * (finding.earlier is None)
    remarks += [f"measured along {finding.measured:.0%} of it".replace("%", " %")] * (finding.measured < _MOST_OF_IT)
    return Verdict("unchanged", "; ".join(remarks))


def _kept_its_width(movement: Movement) -> bool:
    opening = movement.opening.value
    return abs(opening) > _SHOWS_IN_WIDTH and movement.widening.value / opening < _HARDLY


def _of_new_crack(finding: Finding, when_new: Observation | None) -> Verdict:
    now = finding.movement and finding.movement.opening
    if when_new is None:
        mark = "; its sides did not clearly move apart, so make sure that it is no mark or stain"
        return Verdict("new", "it was not there before" + mark * (not (now and now.is_clear)))
    first_seen = f"it was new at visit {when_new.visit}"
    if not now:
        return Verdict("unclear", f"{first_seen}, and could not be measured now" if finding.covered else NOT_SHOWN)
    then = when_new.finding.movement and when_new.finding.movement.opening
    if then and now.is_clear and (more := now.plus(then.times(-1))).is_clear and more.value > 0:
        return Verdict("grown", f"{first_seen}, and wider since")
    if now.is_clear and total_length(finding.new_lines) > total_length(when_new.finding.new_lines) + LEAST_GROWTH:
        return Verdict("grown", f"{first_seen}, and longer since")
    return Verdict("new", f"{first_seen}, and has not clearly grown since")


def _remedy(movement: Movement | None, earlier: Shot, later: Shot) -> str:
    for which, shot in (("later", later), ("earlier", earlier)):
        if shot.photo.quality:
            return f"the {which} photo is {shot.photo.quality}"
    if movement and movement.parallax > _OTHER_STAND:
        angle = math.degrees(math.atan(movement.parallax))
        return f"the view changed by about {angle:.0f} degrees, so stand where the first photo was taken"
    return "take closer photos in even light, or dot a bare surface with a pen on both sides"
