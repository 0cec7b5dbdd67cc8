"""Drawn cracks of known sizes, measured through their masks."""

import cv2
import numpy as np
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st

import crackgauge
from crackgauge.corrections.apply import corrected
from crackgauge.corrections.edits import Corrections
from crackgauge.corrections.from_pointing import drawing
from crackgauge.gauge import Gauge
from crackgauge.photo.read import read_photo
from crackgauge.pipeline import detect
from crackgauge.scale.sources import PixelSize
from crackgauge.sizes.assessment import assessed, grade_of
from crackgauge.sizes.rules import Rules
from crackgauge.sizes.standard import read_standard

SHAPE = 900, 1200


def drawn(*lines, shape=SHAPE):
    """Each line is its width in pixels, or a width for each point, and its corners."""
    covered = np.max([scenes.cover(scenes.polyline(*corners), width, shape) for width, *corners in lines], axis=0)
    return scenes.photograph(covered), scenes.loose(covered)


def measured(*lines, **options):
    photo, mask = drawn(*lines)
    return crackgauge.inspect(photo, mask=mask, **options)


def lengths(result):
    return {
        (each.type, each.rank): each.length for each in result.quantities if each.length > 0.005 * result.totals.length
    }


def grid(left, top, step, columns, rows, width=3, beyond=0):
    right, bottom = left + step * columns, top + step * rows
    upright = [(width, (x, top - beyond), (x, bottom + beyond)) for x in range(left, right + 1, step)]
    return upright + [(width, (left - beyond, y), (right + beyond, y)) for y in range(top, bottom + 1, step)]


def test_each_stretch_counts_under_its_own_width_and_direction():
    steps = np.repeat([2, 8, 20], [1600, 1200, 1201])
    result = measured(
        (steps, (100, 100), (1100, 100)),
        (8, (100, 250), (100, 800), (500, 800)),
        (20, (600, 300), (1000, 700)),
        mm_per_px=0.1,
        standard="aashto-reinforced",
    )
    expected = {("horizontal", 0): 40, ("horizontal", 1): 70, ("horizontal", 2): 30, ("vertical", 1): 55}
    assert lengths(result) == pytest.approx(expected | {("diagonal", 2): 56.6}, rel=0.05)
    assert sorted(crack.type for crack in result.cracks) == ["diagonal", "horizontal", "vertical"]


def test_the_range_is_what_the_interval_leaves_open():
    result = measured(
        (3.6, (100, 100), (600, 100)), (8, (100, 300), (400, 300)), mm_per_px=0.1, standard="aashto-reinforced"
    )
    mild, moderate = result.quantities
    assert (mild.length, *mild.length_range) == pytest.approx((0, 0, 50), abs=1.5)
    assert (moderate.length, *moderate.length_range) == pytest.approx((80, 30, 80), abs=1.5)


def test_a_zigzag_has_one_direction_and_its_branch_another():
    zigzag = [(300 + 30 * (step % 2), 50 + 40 * step) for step in range(21)]
    result = measured((4, *zigzag), (4, zigzag[9], (700, 410)))
    assert lengths(result) == pytest.approx({("vertical", None): 1000, ("horizontal", None): 370}, rel=0.05)


@settings(max_examples=12)
@given(axis=st.integers(-360, 360), off=st.sampled_from([0, 15, 25, 65, 75, 90, -15, -25]))
def test_types_follow_the_axis(axis, off):
    covered = scenes.cover(scenes.straight(300, axis + off), 4)
    result = crackgauge.inspect(scenes.photograph(covered), mask=scenes.loose(covered), axis=axis)
    assert result.cracks[0].type == ("longitudinal" if abs(off) < 20 else "transverse" if off > 70 else "diagonal")


def test_types_are_taken_on_the_surface():
    """On a road seen from a car, a diagonal crack looks level and one along the verge looks diagonal."""
    flat = np.float32([(0, 0), (1200, 0), (1200, 900), (0, 900)])
    seen = np.float32([(300, 350), (900, 350), (1190, 600), (10, 600)])
    view = cv2.getPerspectiveTransform(flat, seen)
    photo, mask = drawn((20, (400, 300), (800, 100)), (20, (1100, 200), (1100, 850)))
    photo, mask = (
        cv2.warpPerspective(each, view, SHAPE[::-1], borderMode=cv2.BORDER_REPLICATE)
        for each in (photo, 255 * mask.view(np.uint8))
    )
    road = crackgauge.Rectangle(tuple(map(tuple, seen.tolist())), 1200, 900)
    plain, true = (crackgauge.inspect(photo, mask=mask > 127, scale=scale, axis=90) for scale in (None, road))
    assert {kind for kind, _ in lengths(plain)} == {"transverse", "diagonal"}
    assert lengths(true) == pytest.approx({("diagonal", None): 447, ("longitudinal", None): 650}, rel=0.05)


@pytest.mark.parametrize(("step", "columns", "rows", "beyond"), [(100, 6, 5, 0), (40, 12, 10, 0), (200, 2, 2, 60)])
def test_a_grid_is_an_area_and_its_lines_count_once(step, columns, rows, beyond):
    inside = (3, (220, 215), (205 + 0.7 * step, 210 + 0.6 * step))
    tail, apart = (3, (200 + step * columns, 200), (1150, 200)), (3, (50, 50), (50, 850))
    result = measured(
        *grid(200, 200, step, columns, rows, beyond=beyond), *[inside] * (step > 50), tail, apart, mm_per_px=1
    )
    (patch,) = result.map_areas
    assert (patch.area, patch.spacing) == pytest.approx((step**2 * columns * rows, step), rel=0.05)
    linear = {key: length for key, length in lengths(result).items() if key[0] != "map"}
    assert linear == pytest.approx({("horizontal", None): 950 - step * columns, ("vertical", None): 800}, rel=0.05)
    assert sum(each.length for each in result.quantities) == pytest.approx(result.totals.length)
    assert sum(each.area for each in result.quantities) == pytest.approx(patch.area)


def test_a_pattern_that_fills_the_photo_covers_it():
    (patch,) = measured(*grid(70, 110, 150, 7, 5, beyond=200)).map_areas
    assert (patch.area, patch.spacing) == pytest.approx((900 * 1200, 150), rel=0.05)


def test_cracks_that_stop_just_short_of_each_other_still_cut_pieces():
    rungs = [(3, (x, y + 25), (x, y + 175)) for x in range(200, 1001, 200) for y in (200, 400)]
    (patch,) = measured(*rungs, *[(3, (150, y), (1050, y)) for y in (200, 400, 600)]).map_areas
    assert (patch.area, patch.spacing) == pytest.approx((800 * 400, 200), rel=0.1)


def test_crossing_cracks_and_a_braided_one_are_no_pattern():
    crossing = grid(300, 200, 150, 1, 1, beyond=120)
    braid = [(6, *[(100 + 50 * step, 750 + side * 12 * (step % 2)) for step in range(21)]) for side in (1, -1)]
    assert measured(*crossing, *braid).map_areas == []


@pytest.mark.parametrize(
    ("standard", "spacing_mm", "width_mm", "expected"),
    [
        ("aashto-reinforced", 250, 0.1, (2, "")),
        ("aashto-reinforced", 600, 0.1, (1, "")),
        ("aashto-reinforced", 1000, 0.1, (0, "")),
        ("aashto-reinforced", 1000, 2, (2, "")),
        ("astm-d6433-asphalt", 250, 4, (0, "alligator")),
        ("astm-d6433-asphalt", 1000, 20, (1, "block")),
    ],
)
def test_map_cracking_is_graded_by_spacing_or_width(standard, spacing_mm, width_mm, expected):

    result = measured(*grid(100, 100, 100, 3, 3), mm_per_px=spacing_mm / 100)
    for segment in result.cracks[0].segments:  # thinner than a photo of this size could show
        segment.widths_px[:] = [width_mm * 100 / spacing_mm] * len(segment.points)
    (row,) = (each for each in assessed(result, Rules(standard=read_standard(standard))).quantities if each.length)
    assert (row.type, row.rank, row.pattern) == ("map", *expected)


def test_a_hairline_drawn_onto_a_counted_crack_does_not_lower_its_grade():
    photo = read_photo(drawn((16, (100, 100), (500, 100)), (1.5, (500, 100), (900, 100)))[0])
    mask = scenes.cover(scenes.polyline((100, 100), (500, 100)), 16, SHAPE) > 0.5
    hairline = drawing(photo, [(505, 100), (900, 100)], 6)
    found = detect(photo, mask, Gauge.PIXEL_COUNT)
    (crack,) = corrected(found, PixelSize(0.1).read(photo), Corrections(edits=[hairline])).cracks
    assert crack.max_width_interval is None and grade_of(crack, read_standard("aashto-reinforced")).label == "CS3"
