"""Scores for whole pictures that are labelled only as cracked or sound."""

from collections.abc import Callable, Iterable

import numpy as np

from crackgauge.datasets.samples import Sample
from crackgauge.evaluation.counts import f_score, precision, recall
from crackgauge.photo.read import Photo

DEFINITIONS = {
    "accuracy": ("Accuracy", "the share of pictures that are judged rightly"),
    "balanced_accuracy": ("Balanced", "the mean of that share among the cracked and among the sound"),
    "precision": ("Precision", "of the pictures flagged, the share that are cracked"),
    "recall": ("Recall", "of the cracked pictures, the share that are flagged"),
    "f1": ("F", "the harmonic mean of precision and recall"),
}


def score_flags(
    samples: Iterable[Sample], flags: Callable[[Sample, Photo], bool], on_image: Callable[[], None] = lambda: None
) -> dict[str, float]:
    table = np.zeros((2, 2), int)  # by truth, then by verdict
    for sample in samples:
        photo, label = sample.load()
        table[int(label.any()), int(flags(sample, photo))] += 1
        on_image()
    counts, present = np.array([table[1, 1], table[0, 1], table[1, 0]]), table.any(axis=1)
    return {
        "accuracy": float(table.trace() / table.sum()),
        "balanced_accuracy": float((table.diagonal()[present] / table.sum(axis=1)[present]).mean()),
        "precision": float(precision(counts)),
        "recall": float(recall(counts)),
        "f1": float(f_score(counts)),
        "images": int(table.sum()),
    }
