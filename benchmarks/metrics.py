"""The metrics against two outside references, on SCSegamba's published predictions.

    python benchmarks/metrics.py TUT_PREDICTIONS [EVERY]

The folder holds NAME_pre.png and NAME_lab.png. pyEdgeEval is slow, so it gets only every EVERY-th pair (default 12).
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from pyEdgeEval.common.binary_label import evaluate_boundaries_threshold
from pyEdgeEval.common.metrics import compute_rec_prec_f1, interpolated_max_scores
from pyEdgeEval.preprocess import binary_thin, fast_nms

from crackgauge.evaluation.edges import EDGE_THRESHOLDS, edge_counts, interpolated_best_f


def published_figures(labels):
    with tempfile.TemporaryDirectory() as data:
        for folder in ("images", "masks"):  # the photos are not published, and the scores do not need them
            Path(data, folder).mkdir()
            for label in labels:
                shutil.copy(label, Path(data, folder, label.name.replace("_lab.", ".")))
        options = ["--data", data, "--predictions", labels[0].parent, "--threshold", "0", "--json"]
        scores = json.loads(subprocess.check_output([sys.executable, "-m", "crackgauge", "evaluate", *options]))
    print(
        f"{scores['images']} images: F1 {scores['f1']:.4f} (quoted 0.8390), mIoU {scores['miou']:.4f} (quoted 0.8479)"
    )


def against_pyedgeeval(labels):
    def read(path):
        return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)

    pairs = [(read(label.with_name(label.name.replace("_lab.", "_pre."))), read(label) > 127) for label in labels]
    start = time.process_time()
    ours = interpolated_best_f(sum(edge_counts(*pair) for pair in pairs))
    middle = time.process_time()
    counts = [
        evaluate_boundaries_threshold(EDGE_THRESHOLDS, fast_nms(guess, r=2), binary_thin(true)) for guess, true in pairs
    ]
    theirs = interpolated_max_scores(EDGE_THRESHOLDS, *compute_rec_prec_f1(*np.sum(counts, axis=0))[:2])[3]
    speed = (time.process_time() - middle) / (middle - start)
    print(f"{len(pairs)} images: ODS {ours:.4f}, pyEdgeEval {theirs:.4f}; {speed:.1f} times its speed on one core")


if __name__ == "__main__":
    found = sorted(Path(sys.argv[1]).glob("*_lab.png"))
    published_figures(found)
    against_pyedgeeval(found[:: int(sys.argv[2]) if len(sys.argv) > 2 else 12])
