"""The pictures of an evaluation."""

import math
from pathlib import Path

import cv2
import numpy as np

from crackgauge.evaluation.counts import precision, recall
from crackgauge.evaluation.scores import Scores
from crackgauge.render.figures import Chart, write_charts

PANEL_SIDE = 480


def write_precision_recall(scores: Scores, path: Path) -> None:
    summary = scores.summary()
    curves = {
        f"Thinned lines, ODS {summary['ods']:.3f}": scores.edges,
        f"Exact overlap, sODS {summary['sods']:.3f}": scores.overlap[1:],
    }
    predicted = {label: counts[counts[:, :2].any(axis=1)] for label, counts in curves.items()}
    lines = {label: np.column_stack([recall(counts), precision(counts)]) for label, counts in predicted.items()}
    write_charts([Chart("Precision", "Recall", lines, shares=True)], path)


def comparison(pixels: np.ndarray, prediction: np.ndarray, label: np.ndarray) -> np.ndarray:
    """A small copy of the photo with hits, false alarms and misses in colour; thin lines stay visible."""
    zoom = min(PANEL_SIDE / max(label.shape), 1)
    size = [math.ceil(side * zoom) for side in label.shape[::-1]]
    picture = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    predicted, true = (
        cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 0 for mask in (prediction, label)
    )
    for where, colour in ((predicted, (255, 40, 40)), (true, (40, 90, 255)), (predicted & true, (0, 220, 60))):
        picture[where] = colour
    return picture
