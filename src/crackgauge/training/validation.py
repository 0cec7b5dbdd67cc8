"""Scoring an exported model on the validation pictures, with the same detector that users run."""

from collections.abc import Sequence

import cv2
import numpy as np

from crackgauge.detect.detector import Detector
from crackgauge.detect.model_file import Model
from crackgauge.detect.morph_unet.tiled import NetworkDetector
from crackgauge.evaluation.counts import above, centre_line_counts, f_score, iou, overlap_counts
from crackgauge.evaluation.flags import score_flags
from crackgauge.evaluation.predictors import flags_of
from crackgauge.training.splitting import Split
from crackgauge.training.targets import BACKGROUND, CRACK, LOOK_ALIKE

THRESHOLDS = np.array([0.3, 0.5, 0.7, 0.9, 0.97])
PLAIN_SHARE = 0.1


def validate(detector: Detector, splits: Sequence[Split], metric: str) -> tuple[float, float, dict[str, float]]:
    """The best weighted mean of the sources' scores, its threshold, and each source's score there.

    Where a source has no crack, its score is the share of pictures in which none is found.
    """
    scores, weights = {}, []
    thresholds = [detector.info.threshold] if metric == "balanced accuracy" else THRESHOLDS.tolist()
    for split in splits:
        if split.validation and split.source.validation_weight and split.source.masks != "model-labelled":
            scores[split.source.path] = _score(detector, split, metric)
            weights.append(split.source.validation_weight)
    means = np.average(list(scores.values()), axis=0, weights=weights)
    best = means.argmax()
    return float(means[best]), thresholds[best], {name: float(score[best]) for name, score in scores.items()}


def validate_verifier(model: Model, crops: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """The mean of the shares of cracks and of look-alikes that it judges rightly, one of each kind a crop."""
    right: dict[int, list[bool]] = {CRACK: [], LOOK_ALIKE: []}
    for picture, target in crops:
        answer = cv2.resize(model.run(picture[None])[0, 0], target.shape[::-1])
        for kind, verdicts in right.items():
            if np.count_nonzero(target == kind) > len(target):
                verdicts.append((answer[target == kind].mean() > 0.5) == (kind == CRACK))
    return float(np.mean([np.mean(verdicts) for verdicts in right.values() if verdicts]))


def validate_scout(model: Model, crops: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """The share of cracks' pixels that it finds at the threshold that few plain pixels pass."""
    scout, targets = NetworkDetector(model), np.array([target for _, target in crops])
    answers = np.array([scout.probability(picture) for picture, _ in crops])
    level = float(np.quantile(answers[targets == BACKGROUND], 1 - PLAIN_SHARE))
    return float((answers[targets == CRACK] > level).mean())


def _score(detector: Detector, split: Split, metric: str) -> np.ndarray:
    if metric == "balanced accuracy":
        return np.array([score_flags(split.validation, flags_of(detector))["balanced_accuracy"]])
    each = []
    for sample in split.validation:
        photo, label = sample.load()
        probability = detector.probability(photo.pixels)
        if metric == "f1":
            each.append(overlap_counts(probability, label, THRESHOLDS))
        else:
            tolerance = split.source.tolerance
            each.append(np.array([centre_line_counts(above(probability, t), label, tolerance) for t in THRESHOLDS]))
    counts = np.array(each)
    if not counts[..., ::2].any():
        return iou(counts).mean(axis=0)
    return (f_score if metric == "f1" else iou)(counts.sum(axis=0))
