import cv2
import numpy as np
import pytest
import scenes
from hypothesis import given
from hypothesis import strategies as st
from oracles import least_scatter, scatter

import crackgauge
from crackgauge.datasets.layouts import open_dataset
from crackgauge.detect.cin_kmeans.classifier import sliding_tiles
from crackgauge.detect.cin_kmeans.clustering import crack_pixels
from crackgauge.detect.cin_kmeans.swarm import Histograms, davies_bouldin, swarm_kmeans


def histogram(seed):
    """A surface, and a thin dark tail."""
    rng = np.random.default_rng(seed)
    levels = np.concatenate(
        [rng.normal(rng.uniform(90, 200), rng.uniform(3, 25), 50_000), rng.uniform(10, 90, rng.integers(3000))]
    )
    return np.bincount(levels.clip(0, 255).astype(int), minlength=256).astype(float)


@pytest.mark.parametrize("k", [2, 4, 6])
def test_the_swarm_reaches_the_exact_optimum_whatever_runs_beside_it(k):
    counts = np.array([histogram(seed) for seed in range(30)])
    centres = swarm_kmeans(Histograms(counts), k)
    assert list(map(scatter, counts, centres)) == pytest.approx([least_scatter(row, k) for row in counts], rel=0.001)
    assert np.array_equal(swarm_kmeans(Histograms(counts[7:8]), k)[0], centres[7])


def test_fewer_levels_than_clusters():
    counts = np.zeros((1, 256))
    counts[0, [40, 200]] = 5, 90
    assert scatter(counts[0], swarm_kmeans(Histograms(counts), 5)[0]) == pytest.approx(0, abs=1e-9)


def test_davies_bouldin_by_hand():
    counts = np.zeros((1, 256))
    counts[0, [8, 12, 47, 53, 199, 201]] = 1  # spreads of 2, 3 and 1 about 10, 50 and 200
    index = davies_bouldin(Histograms(counts), np.array([[10.0, 50, 200]]))
    assert index == pytest.approx([(5 / 40 + 5 / 40 + 4 / 150) / 3])


@given(st.integers(1, 1500), st.integers(1, 1500))
def test_the_tiles_cover_the_photo(height, width):
    covered = np.zeros((height, width), bool)
    for tile in sliding_tiles(covered.shape):
        covered[tile] = True
    assert covered.all()


def test_the_papers_tile_and_step():
    assert [(c.start, c.stop) for _, c in sliding_tiles((512, 1100))] == [
        (0, 512),
        (248, 760),
        (496, 1008),
        (588, 1100),
    ]


def test_leaves_pores_and_shadows_fall_away_and_the_crack_stays_whole():
    crack, clutter = scenes.cover(scenes.straight(380, 10), 4), np.zeros((400, 400))
    cv2.ellipse(clutter, (100, 80), (22, 12), 30, 0, 360, 1, cv2.FILLED)
    cv2.circle(clutter, (300, 320), 5, 1, cv2.FILLED)
    shadow = cv2.GaussianBlur(np.tile(np.where(np.arange(400) > 260, 0.5, 1), (400, 1)), (0, 0), 8)
    grey = (scenes.photograph(crack + clutter, noise=5) * shadow).astype(np.uint8)
    found = crack_pixels(grey, sliding_tiles(grey.shape))
    assert cv2.connectedComponents(found.astype(np.uint8))[0] == 2
    assert found[crack > 0.9].mean() > 0.9 and not found[~scenes.loose(crack)].any()


def test_few_real_sound_walls_are_flagged(reference_data):
    sound = [
        sample.image for sample in open_dataset(reference_data / "sample").samples if sample.name.startswith("sound")
    ]
    assert sum(bool(crackgauge.inspect(path, method="cin-kmeans").cracks) for path in sound) <= 2
