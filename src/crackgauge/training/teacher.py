"""What the starting model adds to a picture's target: labels where there are none, and its own false alarms."""

import cv2
import numpy as np

from crackgauge.detect.detector import Detector
from crackgauge.training.recipe import Source
from crackgauge.training.targets import BACKGROUND, CRACK, IGNORED, LOOK_ALIKE, banded, make_target

CONFIDENT, LIKELY, DOUBTFUL = 230, 140, 60  # of 255
DARK_LINE = 12  # grey levels below its surroundings


def taught(teacher: Detector, source: Source, pixels: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The target to train on, and where the teacher sees a crack that it denies."""
    answer = teacher.probability(pixels)
    if source.masks == "model-labelled":
        answer = answer // 2 + teacher.probability(pixels[::-1, ::-1].copy())[::-1, ::-1] // 2
        target = np.maximum(
            make_target(answer > CONFIDENT, "centre-line"), banded(np.zeros(answer.shape, bool), answer > DOUBTFUL)
        )
    elif source.masks == "incomplete":
        target = np.maximum(target, banded(np.zeros(answer.shape, bool), answer > CONFIDENT))
    return target, (answer > DOUBTFUL) & (target == BACKGROUND)


def verifier_target(source: Source, picture: np.ndarray, target: np.ndarray, proposed: np.ndarray) -> np.ndarray:
    """Only hits are cracks. Appearance-alikes are the false alarms, and the dark lines of what was rendered."""
    dark = cv2.morphologyEx(picture[..., 1].copy(), cv2.MORPH_BLACKHAT, np.ones((15, 15), np.uint8)) > DARK_LINE
    pieces = cv2.connectedComponents(proposed.view(np.uint8))[1]
    # What hangs on a crack is mostly its fringe, or a branch that the labeller left out.
    unsure = np.isin(pieces, pieces[target >= IGNORED]) | (source.masks in ("incomplete", "model-labelled"))
    return np.select(
        [(target == CRACK) & ~proposed, (target == BACKGROUND) & proposed, (target == LOOK_ALIKE) & ~dark & ~proposed],
        [IGNORED, np.where(unsure, IGNORED, LOOK_ALIKE), BACKGROUND],
        target,
    ).astype(np.uint8)


def scout_target(target: np.ndarray, answer: np.ndarray) -> np.ndarray:
    """It need find only the cracks that the detector finds, and pass over only what the detector passes over."""
    return np.select(
        [(answer > LIKELY) & (target >= IGNORED), (answer > DOUBTFUL) | (target >= IGNORED)],
        [CRACK, IGNORED],
        BACKGROUND,
    ).astype(np.uint8)
