import cv2
import numpy as np
import pypdfium2
import pytest
import scenes
from helpers import band, run
from hypothesis import given
from hypothesis import strategies as st

import crackgauge
from crackgauge.photo.read import read_photo

PHOTO, MASK = band()
IN_PIXELS = crackgauge.inspect(PHOTO, mask=MASK)


@given(st.floats(0.005, 50))
def test_sizes_follow_the_scale(mm_per_px):
    result, px = crackgauge.inspect(PHOTO, mask=MASK, mm_per_px=mm_per_px), IN_PIXELS.totals
    assert (IN_PIXELS.unit, IN_PIXELS.scale, result.unit) == ("px", None, "mm")
    sizes = result.totals.length, result.totals.max_width, result.totals.area / mm_per_px
    assert sizes == pytest.approx(mm_per_px * np.array([px.length, px.max_width, px.area]))
    assert result.totals.occupancy == px.occupancy


def test_the_interval_includes_the_scale():
    exact, loose = (crackgauge.inspect(PHOTO, mask=MASK, mm_per_px=1, scale_uncertainty=u).totals for u in (0, 0.3))
    assert exact.max_width_interval == pytest.approx(IN_PIXELS.totals.max_width_interval)
    gauge_error = exact.max_width - exact.max_width_interval[0]
    assert loose.max_width - loose.max_width_interval[0] == pytest.approx(np.hypot(gauge_error, 0.3 * exact.max_width))


@pytest.mark.parametrize("name", ["mm_per_px", "marker_mm", "distance_m"])
@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
def test_an_impossible_scale_is_a_wrong_call(name, value):
    with pytest.raises(crackgauge.UsageError, match=name):
        crackgauge.inspect(PHOTO, **{name: value})


def test_two_scales_are_a_wrong_call():
    with pytest.raises(crackgauge.UsageError, match="one source"):
        crackgauge.inspect(PHOTO, mm_per_px=1, marker_mm=50)


def test_two_points_and_a_short_base():
    long, short = (crackgauge.TwoPoints((0, 0), end, 100).read(read_photo(PHOTO)).scale for end in ((300, 400), (6, 8)))
    assert (long.mm_per_px, short.mm_per_px) == (0.2, 10)
    assert long.uncertainty == pytest.approx(0.1, abs=0.001) and short.uncertainty > 0.25


def test_a_rectangle_corrects_perspective():
    corners = (40, 30), (370, 70), (350, 330), (20, 380)
    view = cv2.getPerspectiveTransform(np.float32([(0, 0), (400, 0), (400, 400), (0, 400)]), np.float32(corners))
    photo, mask = (
        cv2.warpPerspective(a, view, (400, 400), borderMode=cv2.BORDER_REPLICATE) for a in (PHOTO, MASK * 1.0)
    )
    totals = crackgauge.inspect(photo, mask=mask, scale=crackgauge.Rectangle(corners, 200, 200)).totals
    assert totals.length == pytest.approx(150, rel=0.015)
    assert totals.mean_width == pytest.approx(4, rel=0.06)


def test_corners_out_of_order_are_refused():
    with pytest.raises(crackgauge.UsageError, match="in order"):
        crackgauge.Rectangle(((0, 0), (90, 90), (90, 0), (0, 90)), 10, 10)


def test_a_reference_too_small_to_reach_the_crack_gives_no_scale():
    tiny = crackgauge.Rectangle(((5, 5), (20, 5), (20, 20), (5, 20)), 10, 10)
    result = crackgauge.inspect(PHOTO, mask=MASK, scale=tiny)
    assert result.unit == "px" and "too small" in result.unscaled_reason


@pytest.mark.parametrize(("tilt", "turn"), [(0, 0), (30, 0), (30, 130)])
def test_a_marker_corrects_tilt_and_its_sheet_is_left_out(tilt, turn):
    photo, mask, paper = scenes.marker_scene(tilt, turn)
    print_on_the_sheet = paper & (photo < 100)
    (crack,) = crackgauge.inspect(photo, mask=mask | print_on_the_sheet, marker_mm=60).cracks
    assert crack.length == pytest.approx(225, rel=0.01)
    assert crack.mean_width == pytest.approx(5, rel=0.03)


def test_a_white_wall_is_not_taken_for_the_sheet():
    photo, mask, _ = scenes.marker_scene(10, wall=240)
    assert crackgauge.inspect(photo, mask=mask, marker_mm=60).totals.length == pytest.approx(225, rel=0.01)


def test_without_its_marker_a_photo_is_in_pixels_and_says_why(wall):
    result = crackgauge.inspect(wall[0], mask=wall[1], marker_mm=60)
    assert (result.unit, result.scale, result.unscaled_reason) == ("px", None, "no marker was found")


@pytest.mark.parametrize("side", [30, 100, 140])
def test_the_printed_target_has_its_size_and_shows_no_crack(tmp_path, side):
    assert run("target", "-o", tmp_path / "t.pdf", "--marker-mm", side).exit_code == 0
    (page,) = pypdfium2.PdfDocument(tmp_path / "t.pdf")
    sheet = np.asarray(page.render(scale=4 * 25.4 / 72).to_pil().convert("L"))
    photo = np.pad(sheet, 100, constant_values=140)
    result = crackgauge.inspect(photo, mask=photo < 100, marker_mm=side)
    assert result.scale.mm_per_px == pytest.approx(0.25, rel=0.3 / side)  # the renderer rounds out to whole pixels
    assert result.cracks == []
