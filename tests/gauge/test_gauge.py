import csv

import cv2
import numpy as np
import pytest
import scenes
from helpers import band
from hypothesis import given
from hypothesis import strategies as st

import crackgauge


def only_crack(photo, mask):
    (crack,) = crackgauge.inspect(photo, mask=mask).cracks
    return crack


def close_to(width):
    return pytest.approx(width, abs=0.5, rel=0.025)


@given(st.floats(0, 179), st.floats(0.6, 40))
def test_sizes_hold_at_any_direction_and_width(degrees, width):
    crack = only_crack(*band(300, width, degrees))
    assert crack.length == pytest.approx(300, abs=3 + width / 12)
    assert crack.mean_width == close_to(width)
    assert crack.max_width == pytest.approx(width, abs=0.8, rel=0.03)
    assert crack.mean_width_interval[0] < width < crack.mean_width_interval[1]
    assert abs((crack.orientation - degrees + 90) % 180 - 90) < 1.5


@pytest.mark.parametrize("width", [1, 6, 40, 200])
@pytest.mark.parametrize("mask_width", [1, "tight", "loose"])
def test_the_mask_does_not_set_the_width(width, mask_width):
    line, shape = scenes.polyline((-300, 380), (1300, 620)), (1000, 1000)
    drawn = {1: 1.5, "tight": max(width / 2, 1.5), "loose": width + 20}[mask_width]
    crack = only_crack(
        scenes.photograph(scenes.cover(line, width, shape)), scenes.cover(line + np.array([0, 1.5]), drawn, shape) > 0.4
    )
    assert crack.mean_width == close_to(width)
    assert crack.length == pytest.approx(1011, rel=0.02)


@pytest.mark.parametrize("width", [1, 10])
@pytest.mark.parametrize("mask_length", [276, 300, 330, 380])
def test_the_length_does_not_depend_on_where_the_mask_ends(width, mask_length):
    crack = only_crack(band(300, width)[0], band(mask_length, width)[1])
    assert crack.length == pytest.approx(300, abs=3)


def test_a_mask_on_part_of_a_crack_measures_that_part():
    assert only_crack(band(380, 6)[0], band(150, 6)[1]).length == pytest.approx(156, abs=8)


ROWS, COLUMNS = np.mgrid[:400, :400]
LIGHT = {
    "gradient": 0.4 + COLUMNS / 500,
    "shadow across": cv2.GaussianBlur(np.where(COLUMNS + ROWS / 2 > 300, 0.4, 1), (0, 0), 2),
    "shadow along": np.where(ROWS > 200, 0.55, 1),
    "rough": 1 + 0.35 * cv2.GaussianBlur(np.random.default_rng(0).normal(size=(400, 400)), (0, 0), 1),
}


@pytest.mark.parametrize("light", LIGHT)
@pytest.mark.parametrize("width", [2, 12])
def test_uneven_surfaces(light, width):
    photo, mask = band(300, width, 0)
    crack = only_crack((photo * LIGHT[light]).clip(0, 255).astype(np.uint8), mask)
    assert crack.mean_width == close_to(width)
    assert crack.max_width == pytest.approx(width, abs=1.2)


@pytest.mark.parametrize(("top", "bottom", "length"), [(120, 280, 200), (190, 260, 380)])
def test_a_faint_crack_on_a_dark_beam_is_not_as_wide_as_the_beam(top, bottom, length):
    covered = scenes.cover(scenes.straight(length, 0), 0.7)
    photo = scenes.photograph(covered) * np.where((top < ROWS) & (bottom > ROWS), 0.3, 1)
    assert only_crack(photo.astype(np.uint8), covered > 0.3).mean_width == close_to(0.7)


def test_a_second_crack_beside_it_adds_nothing():
    first, second = (scenes.cover(scenes.straight(300, 0, (200, y)), 3) for y in (200, 209))
    assert only_crack(scenes.photograph(first + second), scenes.loose(first, 2)).mean_width == close_to(3)


@pytest.mark.parametrize(("wall", "crack"), [(50, 230), (170, 100)])
def test_bright_and_pale_cracks(wall, crack):
    covered = scenes.cover(scenes.straight(300, 30), 9)
    assert only_crack(scenes.photograph(covered, wall=wall, crack=crack), scenes.loose(covered)).mean_width == close_to(
        9
    )


def test_blur_does_not_widen_a_hairline():
    photo, mask = band(300, 1.5)
    assert only_crack(cv2.GaussianBlur(photo, (0, 0), 1.8), mask).mean_width == close_to(1.5)


@pytest.mark.parametrize("void_radius", [5, 14])
@pytest.mark.parametrize("fork", [True, False])
def test_neither_a_void_nor_a_junction_is_the_maximum(void_radius, fork):
    covered = scenes.cover(scenes.straight(340, 10), 4)
    if fork:
        covered = np.maximum(covered, scenes.cover(scenes.polyline((200, 200), (320, 290)), 4))
    cv2.circle(covered, (200, 200), void_radius, 1, cv2.FILLED)
    crack = only_crack(scenes.photograph(covered), scenes.loose(covered, 2))
    assert crack.max_width < 5.2
    assert len(crack.segments) == (3 if fork else 1)


@pytest.mark.parametrize("degrees", [12, 25])
@pytest.mark.parametrize("width", [3, 8])
def test_a_narrow_fork_is_not_the_maximum(degrees, width):
    branch = scenes.polyline((170, 200), (380, 200 + 210 * np.tan(np.radians(degrees))))
    covered = np.maximum(scenes.cover(scenes.straight(360, 0), width), scenes.cover(branch, width))
    assert only_crack(scenes.photograph(covered), scenes.loose(covered)).max_width < 1.15 * width + 1


def test_gaps_do_not_change_the_width():
    whole = scenes.cover(scenes.straight(320, 0), 2)
    broken = whole * (COLUMNS % 50 > 5)
    crack = only_crack(scenes.photograph(broken), broken > 0.3)
    assert crack.mean_width == pytest.approx(only_crack(scenes.photograph(whole), whole > 0.3).mean_width, abs=0.08)
    assert crack.length == pytest.approx(320, abs=4)


def test_the_maximum_is_found_where_it_is():
    line = scenes.straight(340, 0)
    covered = scenes.cover(line, 6 + 5 * np.exp(-(((line[:, 0] - 260) / 45) ** 2)))
    crack = only_crack(scenes.photograph(covered), scenes.loose(covered))
    assert crack.max_width == close_to(11)
    assert crack.max_width_at == pytest.approx((260, 200), abs=12)


def test_segments_end_at_sharp_turns_and_add_up():
    covered = scenes.cover(scenes.polyline((40, 60), (200, 70), (210, 220), (260, 370)), 5)
    result = crackgauge.inspect(scenes.photograph(covered), mask=scenes.loose(covered))
    (crack,) = result.cracks
    assert sorted(segment.length for segment in crack.segments) == pytest.approx([160.3, 308.4], abs=5)
    assert crack.area == pytest.approx(sum(segment.area for segment in crack.segments))
    assert crack.area == pytest.approx(covered.sum(), rel=0.06)
    assert crack.occupancy == pytest.approx(crack.area / 400**2)


@pytest.mark.parametrize("width", [0.5, 3, 8, 30])
def test_the_saved_mask_has_the_measured_width(width):
    photo, mask = band(300, width)
    result = crackgauge.inspect(photo, mask=mask)
    assert result.mask().sum() / 300 == pytest.approx(max(result.totals.mean_width, 1), abs=0.4, rel=0.02)
    assert cv2.connectedComponents(result.mask().astype(np.uint8))[0] == 2


def test_a_thin_crack_says_which_scale_would_resolve_it():
    thin, wide = (
        crackgauge.inspect(photo, mask=mask, mm_per_px=0.4).cracks[0] for photo, mask in (band(width=1), band())
    )
    assert thin.too_thin and thin.resolving_mm_per_px == pytest.approx(0.2, abs=0.03)
    assert not wide.too_thin and wide.resolving_mm_per_px is None


def test_the_reference_bands(reference_data):
    folder = reference_data / "phantoms"
    with (folder / "truth.csv").open() as file:
        for true in csv.DictReader(file):
            crack = only_crack(folder / "photos" / f"{true['name']}.jpg", folder / "masks" / f"{true['name']}.png")
            assert crack.length == pytest.approx(float(true["length_px"]), rel=0.011)
            assert crack.mean_width == pytest.approx(float(true["mean_width_px"]), rel=0.027, abs=1.2)
            assert crack.max_width == pytest.approx(float(true["max_width_px"]), rel=0.06, abs=1.5)


@pytest.mark.parametrize("length", [6, 9, 12])
def test_a_dark_thing_in_a_hidden_stretch_is_not_the_maximum(length):
    covered = scenes.cover(scenes.straight(360, 0), 2)
    mask = scenes.loose(covered, 6)
    covered[:, 130:270] = 0
    covered[194:207, 200 : 200 + length] = 1
    assert crackgauge.inspect(scenes.photograph(covered), mask=mask).totals.max_width < 3


def stony(covered, inside, seed=0):
    """Asphalt with stones of about 6 px; `inside` is the share of the light that the crack gives back."""
    grains = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 1, covered.shape), (0, 0), 2)
    return ((125 + 30 * np.tanh(2 * grains / grains.std())) * (1 - (1 - inside) * covered)).astype(np.uint8)


@pytest.mark.parametrize("width", [24, 40])
@pytest.mark.parametrize("seed", range(3))
def test_a_crack_full_of_stones_is_as_wide_as_its_band(width, seed):
    line = scenes.straight(340, 15)
    covered, stones = scenes.cover(line, width), stony(np.zeros((400, 400)), 1, seed + 9) > 140
    photo = stony(covered * ~stones, 0.25, seed)
    (crack,) = crackgauge.inspect(photo, mask=scenes.cover(line, width / 2) > 0.5).cracks
    assert (crack.length, crack.mean_width) == pytest.approx((340, width), rel=0.2)


@pytest.mark.parametrize("margin", [3, 8, 15])
@pytest.mark.parametrize("width", [2, 4])
def test_an_open_crack_in_a_stony_surface_stays_thin(width, margin):
    covered = scenes.cover(scenes.straight(340, 15), width)
    assert crackgauge.inspect(stony(covered, 0.1), mask=scenes.loose(covered, margin)).totals.mean_width < 1.5 * width
