"""What a reader must know of the visits, beside the cracks."""

import math
from collections.abc import Container, Sequence

import numpy as np

from crackgauge.summary.wording import counted
from crackgauge.surfaces.geometry import common_part, zoom_at
from crackgauge.surfaces.scales import CONTRADICTION, STEP_ERROR
from crackgauge.visits.places import Match
from crackgauge.visits.shot import ShotKey
from crackgauge.visits.visit import Visit


def notes_on(visits: Sequence[Visit], matches: Sequence[Match], scaled: Container[ShotKey]) -> list[str]:
    reasons = [
        (name, why) for visit in visits for name, why in visit.unscaled.items() if (visit.number, name) not in scaled
    ]
    others = f", nor have {len(reasons) - 1:,} more" * (len(reasons) > 1)
    notes = [f"{name} has no scale{others}: {why}" for name, why in reasons[:1]]
    if backwards := next((match for match in matches if _runs_backwards(match)), None):
        notes.append(
            f"by its photos' dates, visit {backwards.later.visit} came before visit {backwards.earlier.visit};"
            " if so, give them the other way round, for growth now shows as closing"
        )
    if same := sum(match.earlier.photo.content == match.later.photo.content for match in matches):
        notes.append(f"the very same photo is in two visits, and so shows no change: {counted(same, 'pair')}")
    if contradicting := [(match, ratio) for match in matches if (ratio := _contradiction(match))]:
        match, ratio = contradicting[0]
        notes.append(
            f"the scales of {match.earlier.name} (visit {match.earlier.visit}) and {match.later.name}"
            f" (visit {match.later.visit}) differ by {100 * (ratio - 1):.0f} %; the earlier one is used"
        )
    return notes


def _runs_backwards(match: Match) -> bool:
    return bool(match.earlier.taken and match.later.taken and match.later.taken.date() < match.earlier.taken.date())


def _contradiction(match: Match) -> float | None:
    """The larger pixel size over the smaller, where they cannot both be true."""
    if not ((one := match.earlier.scale) and (other := match.later.scale)):
        return None
    middle = common_part(match.homography, match.earlier.shape, match.later.shape).mean(axis=0, keepdims=True)
    ours, theirs = (
        zoom_at(each, middle).item() for each in (np.array(one.homography), other.homography @ match.homography)
    )
    gap = abs(math.log(ours / theirs))
    return math.exp(gap) if gap > CONTRADICTION * math.hypot(one.uncertainty, other.uncertainty, STEP_ERROR) else None
