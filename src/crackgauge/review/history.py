"""The steps that a photo's edits came from, in words that tell them apart."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from crackgauge.corrections import edits as kinds
from crackgauge.corrections.edits import Edit

_NUMBERS_NAMED = 6


def steps_of(edits: Sequence[Edit]) -> list[list[Edit]]:
    return [list(own) for _, own in groupby(edits, key=lambda edit: edit.id)]


def described(step: Sequence[Edit]) -> str:
    """Without sizes, which depend on the scale and the units."""
    edit, cracks = step[0], _cracks([number for each in step for number in each.about])
    match edit:
        case kinds.Reject():
            return f"Rejected {cracks}"
        case kinds.Draw(candidate=True):
            return f"Brought back a candidate as {cracks}"
        case kinds.Draw():
            return f"Drew {cracks}" if edit.about == edit.numbers[:1] or not edit.about else f"Drew onto {cracks}"
        case kinds.Exclude():
            return f"Excluded an area with {cracks}" if edit.about else "Excluded an area"
        case kinds.Split():
            return f"Split {cracks}"
        case kinds.Join():
            return f"Joined {cracks}"
        case kinds.IgnoreWidth():
            return f"Set aside a width of {cracks}"
        case kinds.SetScale():
            return f"Took the scale of {edit.passed_from}" if edit.passed_from else "Set the scale"
        case kinds.Note():
            return f"Note: {edit.text}"
        case kinds.NoteAt():
            return f"{'Site reading' if edit.reading_mm else 'Note'} on {cracks}{f': {edit.text}' * bool(edit.text)}"
        case kinds.MarkReviewed():
            return "Marked as reviewed"


def _cracks(numbers: list[int]) -> str:
    """Edits of earlier versions hold no numbers."""
    if len(numbers) < 2:
        return f"crack {numbers[0]}" if numbers else "a crack"
    if len(numbers) > _NUMBERS_NAMED:
        return f"{len(numbers)} cracks"
    *others, last = sorted(numbers)
    return f"cracks {', '.join(map(str, others))} and {last}"


def box_of(step: Sequence[Edit]) -> list[float] | None:
    """Left, top, right and bottom of where it was made; None if it concerns the whole photo."""
    points = np.vstack([np.reshape(_points(edit), (-1, 2)) for edit in step])
    return [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()] if len(points) else None


def _points(edit: Edit) -> np.ndarray:
    match edit:
        case kinds.Reject() | kinds.Draw():
            return np.vstack([line.points for line in edit.lines])
        case kinds.Exclude():
            return np.array(edit.polygon)
        case kinds.Split() | kinds.IgnoreWidth() | kinds.NoteAt():
            return np.array(edit.at)
        case kinds.Join():
            return np.array(edit.bridges)
        case kinds.SetScale(passed_from=""):
            return np.array(edit.points)
    return np.empty(0)
