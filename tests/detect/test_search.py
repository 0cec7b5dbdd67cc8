import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crackgauge
from crackgauge.datasets.demo_wall import concrete
from crackgauge.datasets.rendered_cracks import draw_crack, grow_crack
from crackgauge.detect.detector import METHODS, load_detector
from crackgauge.detect.model_file import ModelFile
from crackgauge.detect.morph_unet.search import BLOCK, Search
from crackgauge.evaluation.counts import centre_line_counts, recall


def looked_at(lines, hints):
    """Searches with a detector that finds exactly these lines."""
    search, seen = Search(lines.shape, 320), np.zeros(lines.shape, bool)
    search.hint(hints, 1)
    while batch := search.next_tiles():
        in_batch = np.zeros(lines.shape, int)
        for tile in batch:
            assert all(side.start % BLOCK == 0 and side.stop - side.start <= 320 + 2 * BLOCK for side in tile.window)
            in_batch[tile.window][tile.core_in_window] += 1
            search.found(tile.core, lines[tile.core])
        assert in_batch.max() == 1
        seen |= in_batch > 0
    return seen


@given(st.integers(1, 900), st.integers(1, 900), st.integers(0, 1000))
def test_a_line_is_followed_to_its_ends_from_a_hint_anywhere_on_it(height, width, seed):
    rng, (lines, hints) = np.random.default_rng(seed), np.zeros((2, height, width), np.uint8)
    corners = rng.integers(0, (width, height), (4, 2), np.int32)
    cv2.polylines(lines, [corners], False, 1, 4)
    hints[tuple(rng.choice(np.argwhere(lines)))] = 1
    assert looked_at(lines > 0, hints)[lines > 0].all()


def test_what_is_far_from_any_hint_is_not_looked_at():
    lines, hints = np.zeros((2, 2000, 2000), bool)
    lines[300:304], lines[1500:1504], hints[300, 5] = True, True, True
    seen = looked_at(lines, hints)
    assert seen[300].all() and not seen[600:].any()


@pytest.fixture(scope="module")
def hairlines():
    """Two short ones, far apart on a large wall."""
    rng = np.random.default_rng(4)
    picture = concrete(rng, (1500, 2200))
    courses = [grow_crack(rng, np.array(start), 0.4, 450, 1.0, 0) for start in ((200.0, 200.0), (1500.0, 1000.0))]
    covered = np.maximum(*(draw_crack(rng, picture, course, 0.6) for course in courses))
    return cv2.convertScaleAbs(picture), covered > 0.2


@pytest.mark.parametrize("light", [1, 0.3])
def test_hairlines_on_a_large_wall_are_found_by_looking_at_a_small_part_of_it(hairlines, light, monkeypatch):
    photo, seen, run = cv2.convertScaleAbs(hairlines[0], alpha=light), [], ModelFile.run

    def counting(model, images):
        seen.append(images[0, ..., 0].size * (model.metadata.method == "morph-unet"))
        return run(model, images)

    monkeypatch.setattr(ModelFile, "run", counting)
    result = crackgauge.inspect(photo)
    assert len(result.cracks) == 2 and recall(centre_line_counts(result.mask(), hairlines[1], 4)) > 0.85
    assert sum(seen) < 0.5 * hairlines[1].size


def test_the_scout_alone_leads_to_hairlines(hairlines, monkeypatch):
    monkeypatch.setattr("crackgauge.detect.morph_unet.tiled.HINT", 2)
    found = load_detector().locate(hairlines[0])[0]
    assert (cv2.dilate(found, np.ones((3, 3)))[hairlines[1]] > 128).mean() > 0.85


def test_other_models_and_a_higher_sensitivity_look_everywhere(tmp_path):
    (own := tmp_path / "own.onnx").write_bytes(METHODS["morph-unet"].read_bytes())
    assert load_detector().scout and not load_detector(model=own).scout and not load_detector(sensitivity=0.6).scout
