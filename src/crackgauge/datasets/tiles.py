"""Pictures that are labelled only as a whole, by the folder that they lie in."""

import re
from pathlib import Path

import numpy as np

# Plain words, Özgenel's folders, and SDNET2018's for decks, pavements and walls.
_CRACKED = re.compile(r"crack(ed|s)?|positive|c[dpw]", re.I)
_SOUND = re.compile(r"sound|(no|non|not|un)[ _-]?crack(ed|s)?|negative|u[dpw]", re.I)
SDNET_PHOTO = r"(\d{4})-\d+(?:_\d+)?"


def is_cracked(below: Path) -> bool | None:
    """By the nearest folder whose name tells; None where none does."""
    for folder in reversed(below.parent.parts):
        if _CRACKED.fullmatch(folder) or _SOUND.fullmatch(folder):
            return not _SOUND.fullmatch(folder)
    return None


def all_crack(shape: tuple[int, int]) -> np.ndarray:
    """The label of a cracked tile: it says that there is a crack, and not where."""
    return np.ones(shape, bool)
