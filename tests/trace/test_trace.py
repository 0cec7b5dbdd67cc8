import cv2
import numpy as np
import pytest
import scenes
import skimage.morphology
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import crackgauge
from crackgauge.trace.centre_lines import trace
from crackgauge.trace.skeleton_pixels import SkeletonPixels
from crackgauge.trace.thinning import thin

any_mask = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=30), fill=st.nothing())


@st.composite
def blobs(draw):
    noise = np.random.default_rng(draw(st.integers(0, 10**6))).normal(size=(draw(st.integers(1, 120)), 120))
    smooth = cv2.GaussianBlur(noise, (0, 0), draw(st.floats(0.4, 8)))
    return smooth > np.quantile(smooth, draw(st.floats(0.05, 0.95)))


def mask_of(*lines, width=5):
    return np.max([scenes.cover(line, width) for line in lines], axis=0) > 0.5


@given(any_mask | blobs())
def test_thinning_equals_scikit_image(mask):
    assert np.array_equal(thin(mask), np.argwhere(skimage.morphology.thin(mask))[:, ::-1])


@given(any_mask | blobs(), st.integers(0, 3))
def test_no_mask_however_odd_breaks_the_measurement(mask, seed):
    photo = np.random.default_rng(seed).integers(0, 1 + 85 * seed, mask.shape, np.uint8)
    result = crackgauge.inspect(photo, mask=mask)
    assert crackgauge.Inspection.model_validate_json(result.model_dump_json()).cracks == result.cracks
    for segment in (segment for crack in result.cracks for segment in crack.segments):
        assert 0 <= segment.mean_width_interval[0] <= segment.mean_width <= segment.max_width
        assert (np.array(segment.points) >= 0).all() and (np.array(segment.points)[:, ::-1] < mask.shape).all()


@pytest.mark.parametrize(
    ("lines", "edges", "cracks"),
    [
        pytest.param([scenes.straight(300, 45)], 1, 1, id="diagonal"),
        pytest.param([scenes.straight(300, 10), scenes.straight(300, 85)], 4, 1, id="crossing"),
        pytest.param([scenes.straight(300, 0), scenes.polyline((200, 200), (260, 300))], 3, 1, id="fork"),
        pytest.param([scenes.straight(300, 0), scenes.polyline((200, 200), (200, 209))], 1, 1, id="spur"),
        pytest.param([scenes.polyline((50, 99), (200, 99)), scenes.polyline((208, 99), (350, 99))], 1, 1, id="gap"),
        pytest.param([scenes.polyline((50, 99), (200, 99)), scenes.polyline((260, 99), (350, 99))], 2, 2, id="apart"),
        pytest.param([scenes.straight(300, 0), scenes.polyline((200, 210), (200, 330))], 3, 1, id="gap to a side"),
        pytest.param([scenes.straight(300, 0), scenes.straight(300, 0, (200, 212))], 2, 2, id="side by side"),
    ],
)
def test_topology(lines, edges, cracks):
    traced = trace(SkeletonPixels.of(mask_of(*lines)))
    assert (len(traced), len(set(traced.crack))) == (edges, cracks)


def test_a_ring_is_traced_once_and_keeps_its_hole():
    angles = np.linspace(0, 2 * np.pi, 3000)
    covered = scenes.cover(200 + 100 * np.column_stack([np.cos(angles), np.sin(angles)]), 6)
    result = crackgauge.inspect(scenes.photograph(covered), mask=scenes.loose(covered))
    assert [crack.length for crack in result.cracks] == pytest.approx([200 * np.pi], rel=0.005)
    assert cv2.connectedComponents((~result.mask()).astype(np.uint8), connectivity=4)[0] == 3


def test_a_ragged_mask_with_pinholes_is_one_line():
    noise = cv2.GaussianBlur(np.random.default_rng(1).normal(size=(400, 400)), (0, 0), 2)
    soft = cv2.GaussianBlur(scenes.cover(scenes.straight(330, 30), 40), (0, 0), 5)
    mask = soft + 0.15 * noise / noise.std() * (soft > 0.1) > 0.5
    mask[199:202, 199:202] = False
    assert np.sort(trace(SkeletonPixels.of(mask)).lengths)[::-1].cumsum()[0] > 300


def test_map_cracking_is_one_network_of_its_true_length():
    covered = scenes.map_cracking(6)
    result = crackgauge.inspect(scenes.photograph(covered), mask=covered)
    assert result.cracks[0].length > 0.97 * result.totals.length
    assert cv2.connectedComponents((~result.mask()).astype(np.uint8), connectivity=4)[0] - 1 == pytest.approx(36, abs=1)


@pytest.mark.parametrize("shape", [(1, 1), (50, 50)])
def test_a_mask_of_one_pixel_is_no_crack(shape):
    mask = np.zeros(shape, bool)
    mask[0, 0] = True
    assert crackgauge.inspect(np.zeros(shape, np.uint8), mask=mask).cracks == []
