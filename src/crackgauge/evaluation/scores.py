"""The nine scores of a set, gathered one image at a time."""

from dataclasses import dataclass

import numpy as np

from crackgauge.evaluation.counts import THRESHOLDS, above, centre_line_counts, f_score, iou, overlap_counts
from crackgauge.evaluation.edges import EDGE_THRESHOLDS, edge_counts, interpolated_best_f

DEFINITIONS = {
    "ods": ("ODS", "thinned lines matched within 0.75 % of the diagonal; pooled F at the set's best threshold"),
    "ois": ("OIS", "the same, pooled at each image's best threshold"),
    "aiu": ("AIU", "exact overlap; crack IoU averaged over images and thresholds"),
    "sods": ("sODS", "exact overlap; pooled F at the set's best threshold"),
    "sois": ("sOIS", "exact overlap; mean of each image's best F"),
    "cliou": ("clIoU", "centre lines within {tolerance:g} px, above {threshold:g}; pooled"),
    "f1": ("F1", "exact overlap of the crack class, above {threshold:g}; pooled"),
    "iou": ("IoU", "exact overlap of the crack class, above {threshold:g}; pooled"),
    "miou": ("mIoU", "mean of crack and background IoU, averaged over images, at the set's best threshold"),
}


@dataclass(frozen=True)
class ImageCounts:
    overlap: np.ndarray
    """At each of `THRESHOLDS`."""
    edges: np.ndarray
    """At each of `EDGE_THRESHOLDS`."""
    fixed: np.ndarray
    """The overlap at the chosen threshold."""
    centre_lines: np.ndarray
    pixels: int

    @classmethod
    def of(cls, probability: np.ndarray, label: np.ndarray, threshold: float, tolerance: float) -> "ImageCounts":
        overlap = overlap_counts(probability, label, np.append(THRESHOLDS, threshold))
        centre_lines = centre_line_counts(above(probability, threshold), label, tolerance)
        return cls(overlap[:-1], edge_counts(probability, label), overlap[-1], centre_lines, label.size)

    @property
    def best_edges(self) -> np.ndarray:
        return self.edges[f_score(self.edges).argmax()]

    @property
    def aiu(self) -> float:
        return float(iou(self.overlap[1:]).mean())

    @property
    def best_f(self) -> float:
        return float(f_score(self.overlap[1:]).max())

    @property
    def miou(self) -> np.ndarray:
        background = np.column_stack([self.pixels - self.overlap.sum(axis=1), self.overlap[:, 1:]])
        return (iou(self.overlap) + iou(background)) / 2


class Scores:
    """Running sums, whose size does not depend on the number of images."""

    def __init__(self) -> None:
        self.images, self._aiu, self._best_f = 0, 0.0, 0.0
        self.overlap, self.edges = (np.zeros((len(each), 3), int) for each in (THRESHOLDS, EDGE_THRESHOLDS))
        self._fixed, self._centre_lines, self._best_edges = np.zeros((3, 3), int)
        self._miou = np.zeros(len(THRESHOLDS))

    def add(self, image: ImageCounts) -> None:
        self.images += 1
        self.overlap += image.overlap
        self.edges += image.edges
        self._fixed += image.fixed
        self._centre_lines += image.centre_lines
        self._best_edges += image.best_edges
        self._aiu += image.aiu
        self._best_f += image.best_f
        self._miou += image.miou

    def summary(self) -> dict[str, float]:
        return {
            "ods": interpolated_best_f(self.edges),
            "ois": float(f_score(self._best_edges)),
            "aiu": self._aiu / self.images,
            "sods": float(f_score(self.overlap[1:]).max()),
            "sois": self._best_f / self.images,
            "cliou": float(iou(self._centre_lines)),
            "f1": float(f_score(self._fixed)),
            "iou": float(iou(self._fixed)),
            "miou": float(self._miou.max()) / self.images,
            "images": self.images,
        }
