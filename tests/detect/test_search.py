"""Looking at full size only where a coarse view hints at a crack."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import crackgauge
from crackgauge.detect.morph_unet import tiled
from crackgauge.detect.morph_unet.search import Search
from crackgauge.evaluation.counts import centre_line_counts, iou


def searched(truth, hints):
    """How often each pixel is in a tile's core."""
    search, seen = Search(truth.shape, hints, 16, 300), np.zeros(truth.shape, int)
    while tiles := search.next_tiles():
        for tile in tiles:
            assert max(seen[tile.core].shape) <= 300 and np.shares_memory(seen[tile.window], seen[tile.core])
            seen[tile.core] += 1
            search.found(tile.core, truth[tile.core][::2, ::2])
    return seen


@given(st.integers(1, 900), st.integers(1, 900), st.integers(0, 99))
def test_every_hint_is_looked_at_and_no_place_twice(height, width, seed):
    hints = np.random.default_rng(seed).random((-(-height // 3), -(-width // 3))) < 2e-4
    seen = searched(np.zeros((height, width), bool), hints)
    assert seen.max() <= 1 and seen[::3, ::3][hints].all()


def test_a_line_is_followed_from_one_hint_and_bare_wall_is_left_out():
    rows, columns = np.indices((1500, 2000))
    line = np.abs(rows - 750 - 500 * np.sin(columns / 300)) < 4
    seen = searched(line, line & (columns == 1000))
    assert seen[line].all() and seen.mean() < 0.25


def test_the_search_finds_what_a_look_at_everything_finds(wall, monkeypatch):
    everywhere = crackgauge.inspect(wall[0])
    monkeypatch.setattr(tiled, "SEARCHED_WHOLE", 0)
    assert iou(centre_line_counts(crackgauge.inspect(wall[0]).mask(), everywhere.mask(), 4)) > 0.95
