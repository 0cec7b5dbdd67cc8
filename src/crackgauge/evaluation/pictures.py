"""The pictures of an evaluation."""

import math
from pathlib import Path

import cv2
import numpy as np

from crackgauge.evaluation.counts import precision, recall
from crackgauge.evaluation.scores import Scores
from crackgauge.render.figures import new_figure, save_figure

PANEL_SIDE = 480


def write_precision_recall(scores: Scores, path: Path) -> None:
    figure, summary = new_figure(5.5, 5.5), scores.summary()
    axes = figure.add_subplot(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.005), aspect="equal")
    curves = {
        f"Thinned lines, ODS {summary['ods']:.3f}": scores.edges,
        f"Exact overlap, sODS {summary['sods']:.3f}": scores.overlap[1:],
    }
    for label, counts in curves.items():
        predicted = counts[counts[:, :2].any(axis=1)]
        axes.plot(recall(predicted), precision(predicted), ".-", markersize=3, label=label)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    save_figure(figure, path)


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
