"""The CIN and K-means paper's comparisons, from our own runs.

    python benchmarks/paper2.py SETS [PART...]

SETS holds deepcrack/, ozgenel_tiles/, sdnet_tiles/ and sdnet_test.txt. Needs the extra `benchmarks`.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import skfuzzy
from parts import run_parts
from sklearn.cluster import KMeans, MeanShift

import crackgauge
from crackgauge.datasets.layouts import open_dataset
from crackgauge.datasets.samples import shuffled
from crackgauge.detect.cin_kmeans.classifier import sliding_tiles
from crackgauge.detect.cin_kmeans.clustering import CLUSTERS, cleaned, crack_pixels, darkest_limits, flattened
from crackgauge.detect.cin_kmeans.swarm import Histograms, swarm_kmeans
from crackgauge.detect.detector import load_detector
from crackgauge.evaluation.counts import centre_line_counts, f_score, iou, precision, recall
from crackgauge.evaluation.flags import score_flags
from crackgauge.evaluation.predictors import flags_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from oracles import least_scatter, scatter

RIVAL_CLUSTERS = 4


def some_levels(grey):
    return np.random.default_rng(0).choice(grey.ravel(), 2000)[:, None].astype(float)


def darkest_cluster(grey, centres):
    centres = np.sort(centres.ravel())
    return grey < centres[:2].mean() if len(centres) > 1 else np.zeros(grey.shape, bool)


def otsu(grey):
    return cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1] > 0


def canny(grey):
    """Closed, so that a crack's two edges become one band."""
    return cv2.morphologyEx(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 2), 30, 90), cv2.MORPH_CLOSE, np.ones((9, 9))) > 0


def median_filter(grey):
    return ~otsu(cv2.subtract(cv2.medianBlur(grey, 41), cv2.medianBlur(grey, 3)))


def plain_kmeans(grey):
    return darkest_cluster(grey, KMeans(RIVAL_CLUSTERS, random_state=0).fit(some_levels(grey)).cluster_centers_)


def mean_shift(grey):
    clusters = MeanShift(bandwidth=max(grey.std(), 2), bin_seeding=True, max_iter=20).fit(some_levels(grey))
    return darkest_cluster(grey, clusters.cluster_centers_)


def fuzzy_c_means(grey):
    return darkest_cluster(grey, skfuzzy.cmeans(some_levels(grey).T, RIVAL_CLUSTERS, 2, 0.1, 40, seed=0)[0])


RIVALS = otsu, canny, median_filter, plain_kmeans, mean_shift, fuzzy_c_means


def masks_of(photo):
    """Each method's mask of one photo, by method and variant."""
    in_cracked_tiles = np.zeros(photo.shape, bool)
    for tile in load_detector("cin-kmeans").cracked_tiles(photo.pixels):
        in_cracked_tiles[tile] = True
    for rival in RIVALS:
        yield (rival.__name__, "alone"), (mask := rival(photo.grey))
        yield (rival.__name__, "after CIN"), mask & in_cracked_tiles
        yield (
            (rival.__name__, "after CIN, flattened and cleaned"),
            cleaned(rival(flattened(photo.grey)) & in_cracked_tiles),
        )
    yield ("swarm K-means", "alone"), crack_pixels(photo.grey, sliding_tiles(photo.shape))
    for method in ("cin-kmeans", "morph-unet"):
        yield (method, "as reported"), crackgauge.inspect(photo.pixels, method=method).mask()


def sdnet_test(sets):
    held = set((sets / "sdnet_test.txt").read_text().split())
    return [sample for sample in open_dataset(sets / "sdnet_tiles").samples if sample.source in held]


def last(samples, count):
    """The far end of the order whose near end a recipe's `limit` takes."""
    names = set(shuffled(sample.name for sample in samples)[-count:])
    return [sample for sample in samples if sample.name in names]


def classifier(sets):
    print("SDNET walls, test photos:", score_flags(sdnet_test(sets), flags_of(load_detector("cin-kmeans"))))


def swarm(sets):
    samples = [*last(open_dataset(sets / "ozgenel_tiles").samples, 500), *last(sdnet_test(sets), 500)]
    counts = np.array([np.bincount(flattened(each.load()[0].grey).ravel(), minlength=256) for each in samples], float)
    for k in CLUSTERS:
        best = np.array([least_scatter(row, k) for row in counts])
        solvers = {
            "swarm": lambda k=k: swarm_kmeans(Histograms(counts), k),
            "plain K-means": lambda k=k: [
                KMeans(k, random_state=0).fit(np.arange(256.0)[:, None], sample_weight=row).cluster_centers_.ravel()
                for row in counts
            ],
        }
        for name, solve in solvers.items():
            start, centres = time.process_time(), solve()
            milliseconds = 1000 * (time.process_time() - start) / len(counts)
            close = np.array(list(map(scatter, counts, centres))) <= 1.001 * best + 1e-9
            print(
                f"k = {k}, {name:14} within 0.1 % of the optimum on {close.mean():6.1%}, {milliseconds:.2f} ms a tile"
            )
    start = time.process_time()
    darkest_limits(Histograms(counts))
    print(f"With the choice of k: {1000 * (time.process_time() - start) / len(counts):.2f} ms a tile")


def rivals(sets):
    totals = defaultdict(int)
    for photo, label in (sample.load() for sample in open_dataset(sets / "deepcrack").split("test")):
        for name, mask in masks_of(photo):
            totals[name] += centre_line_counts(mask, label, 4)
    for name, counts in totals.items():
        print("{:15}{:34}".format(*name), f"clIoU on DeepCrack's test split {iou(counts):.3f}")


def image_level(sets):
    """A tile is flagged if its mask has any pixel."""
    tiles = {"Özgenel": last(open_dataset(sets / "ozgenel_tiles").samples, 400), "SDNET": last(sdnet_test(sets), 400)}
    for title, samples in tiles.items():
        totals = defaultdict(int)
        for photo, label in (sample.load() for sample in samples):
            for name, mask in masks_of(photo):
                flagged, cracked = mask.any(), label.any()
                totals[name] += np.array([flagged and cracked, flagged and not cracked, cracked and not flagged], int)
        for name, counts in totals.items():
            print(
                f"{title:8}",
                "{:15}{:34}".format(*name),
                *(f"{f.__name__} {f(counts):.3f}" for f in (precision, recall, f_score)),
            )


if __name__ == "__main__":
    run_parts(__doc__, ["SETS"], classifier, swarm, rivals, image_level)
