"""The widest reading is the crack's own."""

import cv2
import numpy as np
import pytest
import scenes

import crackgauge

SHAPE = 400, 800
LINE = scenes.wandering((-10, 180), (810, 220), roughness=0.7)
MIDDLE = np.exp(-(((LINE[:, 0] - 400) / 45) ** 4))


def both_ways(test):
    return pytest.mark.parametrize("masked", [True, False])(test)


@both_ways
@pytest.mark.parametrize(("width", "spacing"), [(20, 60), (40, 100), (60, 150)])
def test_a_trunk_does_not_take_the_width_of_its_twigs(width, spacing, masked):
    covered = scenes.trunk_with_twigs(width, spacing)
    result = crackgauge.inspect(scenes.on_concrete(covered), mask=covered > 0.5 if masked else None)
    assert result.totals.max_width == pytest.approx(width, rel=0.1)
    assert not masked or result.totals.area == pytest.approx(covered.sum(), rel=0.12)


@both_ways
@pytest.mark.parametrize(
    ("width", "softness", "light"), [(14, 3, 0.55), (24, 5, 0.5), (18, 0.7, 0.6)], ids=["damp", "soot", "tape"]
)
def test_a_stain_along_a_crack_does_not_set_it(width, softness, light, masked):
    covered, stain = scenes.cover(LINE, 3, SHAPE), scenes.cover(LINE[MIDDLE > 0.3], width, SHAPE)
    photo = scenes.on_concrete(covered) * (1 - (1 - light) * cv2.GaussianBlur(stain, (0, 0), softness))
    result = crackgauge.inspect(photo.astype(np.uint8), mask=scenes.loose(covered) if masked else None)
    assert 2.5 < result.totals.max_width < 4.5


@both_ways
@pytest.mark.parametrize("widest", [5, 7, 10])
def test_a_true_widening_does(widest, masked):
    covered = scenes.cover(LINE, 3 + (widest - 3) * MIDDLE, SHAPE)
    result = crackgauge.inspect(scenes.on_concrete(covered), mask=scenes.loose(covered) if masked else None)
    assert result.totals.max_width == pytest.approx(widest, rel=0.1)


def test_the_ragged_gap_beside_a_frame_is_set_aside_and_kept_for_review():
    rng, shape = np.random.default_rng(0), (600, 800)
    edge = scenes.polyline((150, -10), (160, 610))
    ragged = np.interp(np.arange(len(edge)), np.linspace(0, len(edge), 60), rng.uniform(4, 16, 60))
    crack = scenes.cover(scenes.wandering((450, -10), (600, 610)), 3, shape)
    photo = scenes.on_concrete(crack + scenes.cover(edge + np.outer(ragged / 2, (1, 0)), ragged, shape)).astype(float)
    photo[np.arange(800) < 150 + np.arange(600)[:, None] / 62] = 230
    result = crackgauge.inspect(photo.astype(np.uint8))
    assert result.totals.max_width < 4 and result.cracks[0].confidence > 0.8
    assert all(candidate.confidence < 0.5 and candidate.lines for candidate in result.set_aside)


@pytest.mark.parametrize("colour", [(240, 220, 60), (200, 40, 40), (40, 70, 200)])
def test_crayon_beside_a_crack_is_no_crack(colour):
    photo = np.dstack([scenes.on_concrete(scenes.cover(LINE, 2, SHAPE))] * 3).astype(float)
    stroke = 0.85 * scenes.cover(cv2.blur(LINE, (1, 121))[300:-300] + np.array([0, 45]), 10, SHAPE)[..., None]
    (crack,) = crackgauge.inspect((photo * (1 - stroke) + stroke * colour).astype(np.uint8)).cracks
    assert crack.max_width < 3


@pytest.mark.parametrize(("side", "width"), [(640, 110), (1900, 240)])
def test_a_close_up_in_which_the_crack_is_a_fifth_of_the_picture(side, width):
    shape = 3 * side // 4, side
    covered = scenes.cover(
        scenes.wandering((0.4 * side, -width), (0.6 * side, shape[0] + width), 1, width / 12), width, shape
    )
    (crack,) = crackgauge.inspect(scenes.on_concrete(covered)).cracks
    assert crack.mean_width == pytest.approx(width, rel=0.1)


def test_the_maximum_is_marked_where_it_was_read_and_not_in_a_gap():
    covered = scenes.cover(scenes.polyline((20, 200), (780, 200)), 5, SHAPE)
    result = crackgauge.inspect(
        scenes.photograph(covered * (np.arange(800) // 60 != 6), noise=0), mask=scenes.loose(covered)
    )
    assert not 360 < result.totals.max_width_at[0] < 420 and result.width_at(390, 200) < result.totals.max_width
