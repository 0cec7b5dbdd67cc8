"""One pair of photos whose cracks and homography are given: the measurement by itself."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from moving_walls import SHAPE, course, crack, photo, stand

from crackgauge.datasets.moved_cracks import cut_open
from crackgauge.gauge.cracks import PixelCrack
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import PhotoInfo
from crackgauge.scale.mapping import to_surface
from crackgauge.visits.measuring.alignment import Alignment
from crackgauge.visits.measuring.estimate import Estimate
from crackgauge.visits.measuring.finding import total_length
from crackgauge.visits.measuring.pair import compare_pair
from crackgauge.visits.measuring.stations import stations_across, stations_along, strands
from crackgauge.visits.measuring.viewpoint import Viewpoints
from crackgauge.visits.shot import Shot
from crackgauge.visits.verdict import judge

VIEW = stand(7, 1.05, (5, -4), 0.02)


def line(x=320, width=2.5, rows=(0, SHAPE[0]), view=None):
    y = np.arange(*rows, dtype=float)
    points = to_surface(np.eye(3) if view is None else view, np.column_stack([course(x, y, x), y]))
    return PixelSegment(points, np.full(len(y), width), 0)


def shot(pixels, *lines):
    cracks = [PixelCrack([each], number=number) for number, each in enumerate(lines, 1)]
    return Shot(1, "a", pixels, PhotoInfo(width=SHAPE[1], height=SHAPE[0]), cracks)


def compared(earlier, later, view=VIEW):
    return [(each, judge(each, earlier, later)) for each in compare_pair(earlier, later, view)]


def moved(later, view=VIEW, width=2.5, **first):
    ((finding, verdict),) = compared(shot(photo(crack(width=width), **first), line(width=width)), shot(later), view)
    return finding.movement, verdict


@settings(max_examples=8)
@given(st.floats(-1.5, 6), st.floats(-2, 2), st.floats(-180, 180), st.floats(0.8, 1.4), st.floats(0.7, 1.1))
def test_the_jump_is_found_from_any_stand(opening, sliding, turn, zoom, light):
    view = stand(turn, zoom, tilt=0.02)
    found, _ = moved(photo(crack(opening=opening, sliding=sliding), view=view, light=light, shot=1), view)
    assert found.opening.value == pytest.approx(opening, abs=0.08 + 0.03 * abs(opening) + 0.05 * abs(sliding))
    # Seen from the left side, the right side's way down the picture is to the right.
    assert found.sliding.value == pytest.approx(sliding, abs=0.08 + 0.03 * abs(sliding) + 0.05 * abs(opening))


@pytest.mark.parametrize(
    ("opening", "sliding", "status"),
    [(0, 0, "unchanged"), (0.4, 0, "grown"), (-0.4, 0, "closed"), (0, 1.5, "unclear"), (30, 0, "grown")],
)
def test_verdicts(opening, sliding, status):
    found, verdict = moved(photo(crack(opening=opening, sliding=sliding), view=VIEW, light=0.85, shot=1))
    assert verdict.status == status and ("slid" in verdict.reason) == bool(sliding)
    assert found.opening.value == pytest.approx(opening, abs=0.1, rel=0.03)


def test_the_intervals_of_noisy_photos_hold_the_truth_and_are_not_idly_wide():
    noisy = {"grain": 0.02, "noise": 4}
    found = [
        moved(photo(crack(opening=0.5), view=VIEW, shot=each, **noisy), **noisy)[0].opening for each in range(1, 9)
    ]
    errors = np.array([(each.value - 0.5) / each.error for each in found])
    assert np.count_nonzero(np.abs(errors) > 1.645) <= 1 and np.sqrt(np.mean(errors**2)) > 0.25


def test_a_homography_that_is_far_off_does_no_harm():
    found, _ = moved(photo(crack(opening=1), view=VIEW, shot=1), stand(7.5, 1.06, (19, -15), 0.02))
    assert found.opening.value == pytest.approx(1, abs=0.1)


def test_a_crack_that_opens_like_a_wedge_has_grown_by_its_middle():
    found, verdict = moved(photo(crack(opening=lambda y: 1 + y / 120), view=VIEW, shot=1))
    assert verdict.status == "grown" and found.opening.value == pytest.approx(3, abs=0.3)
    assert [each.opening.value for each in found.readings] == pytest.approx(
        [1 + each.at[1] / 120 for each in found.readings], abs=0.3
    )


def test_a_branch_that_opens_is_not_outvoted_and_its_neighbour_is_not_blamed():
    places = 150, 320, 490
    earlier = photo(*map(crack, places))
    later = shot(photo(crack(150), crack(320, opening=2), crack(490), view=VIEW, shot=1))
    apart = compared(shot(earlier, *map(line, places)), later)
    assert [verdict.status for _, verdict in apart] == ["unchanged", "grown", "unchanged"]
    network = Shot(1, "a", earlier, later.photo, [PixelCrack(list(map(line, places)), number=1)])
    ((finding, verdict),) = compared(network, later)
    assert verdict.status == "grown" and "a part" in verdict.reason
    assert finding.movement.opening.value == pytest.approx(2, abs=0.15)


def test_of_two_cracks_too_close_to_tell_apart_only_the_one_that_widened_has_grown():
    earlier = shot(photo(crack(300), crack(325)), line(300), line(325))
    found = compared(earlier, shot(photo(crack(300, opening=2), crack(325), view=VIEW, shot=1)))
    assert [verdict.status for _, verdict in found] == ["grown", "unclear"] and "beside it" in found[1][1].reason


@pytest.mark.parametrize(("grain", "blur"), [(0, 0.6), (0.05, 9)], ids=["bare", "blurred"])
def test_a_surface_that_is_not_recognised_is_unclear_and_says_what_would_help(grain, blur):
    _, verdict = moved(photo(crack(opening=1), view=VIEW, shot=1, grain=grain, blur=blur), grain=grain)
    assert verdict.status == "unclear" and "closer photos" in verdict.reason


def test_a_poorer_photo_widens_the_interval():
    good, poor = (moved(photo(crack(), view=VIEW, shot=1, **each))[0] for each in ({}, {"blur": 2, "noise": 5}))
    assert poor.opening.error > 2 * good.opening.error and not poor.opening.is_clear


@pytest.mark.parametrize("degrees", [0, 10, 25])
def test_the_change_of_view_is_that_of_two_real_cameras(degrees):
    """The second camera has walked round the middle of the crack."""
    focal, angle = 0.9 * SHAPE[1], np.radians(degrees)
    camera = np.array([[focal, 0, SHAPE[1] / 2], [0, focal, SHAPE[0] / 2], [0, 0, 1]])
    wall_to_second = np.array([[np.cos(angle), 0, 0], [0, 1, 0], [np.sin(angle), 0, 1]])
    view = camera @ wall_to_second @ np.linalg.inv(camera)
    (station,) = stations_along(PixelSegment(np.array([(320.0, 190), (320, 290)]), np.ones(2), 0), 100, 96)
    parallax = Viewpoints(Alignment(photo(), photo(view=view), view)).parallax(station)
    assert parallax == pytest.approx([np.tan(angle), 0], abs=0.01)
    if degrees:
        square_on, aside = (moved(photo(crack(width=6), view=each, shot=1), each, 6)[0] for each in (np.eye(3), view))
        assert aside.opening.error > 2 * square_on.opening.error


def test_growth_at_the_tip_is_measured():
    earlier = shot(photo(crack(rows=(-99, 250))), line(rows=(0, 250)))
    later = shot(photo(crack(rows=(-99, 350)), view=VIEW, shot=1), line(rows=(0, 350), view=VIEW))
    ((finding, verdict),) = compared(earlier, later)
    assert (verdict.status, verdict.reason) == ("grown", "longer")
    assert total_length(finding.new_lines) == pytest.approx(total_length([line(rows=(250, 350))]), rel=0.1)


@pytest.mark.parametrize(("aside", "status"), [(12, "unchanged"), (45, "grown")])
def test_a_detour_close_beside_an_old_crack_is_no_growth(aside, status):
    """As where the later detection follows the pointer of a tell-tale."""
    detour = line()
    detour.points[180:300] = line(320 + aside, rows=(180, 300)).points
    later = shot(photo(crack(), crack(320 + aside, rows=(180, 300)), shot=1), detour)
    assert [verdict.status for _, verdict in compared(shot(photo(crack()), line()), later, np.eye(3))] == [status]


@pytest.mark.parametrize(
    ("before", "width", "poor", "status"),
    [(0, 1.5, {}, "new"), (0.5, 0.5, {}, "unchanged"), (0, 0.4, {"blur": 3, "noise": 6}, "unclear")],
    ids=["whole", "missed by the detector", "too poor to tell"],
)
def test_a_crack_is_new_only_where_the_earlier_photo_shows_that_it_was_not_there(before, width, poor, status):
    later = shot(photo(crack(width=width), view=VIEW, shot=1), line(width=width, view=VIEW))
    ((finding, verdict),) = compared(shot(photo(crack(width=before), **poor)), later)
    assert verdict.status == status and bool(finding.new_lines) == (status == "new")


def test_a_hairline_that_was_missed_and_has_opened_has_grown():
    later = shot(photo(crack(width=0.6, opening=2), view=VIEW, shot=1), line(320, 2.6, view=VIEW))
    ((finding, verdict),) = compared(shot(photo(crack(width=0.6))), later)
    assert verdict.status == "grown" and finding.first_width == pytest.approx(0.6, abs=0.3)


def test_the_cut_that_the_demo_and_the_benchmark_use_agrees_with_these_walls():
    cut = cut_open(photo(crack(), shot=1), course(320, np.arange(SHAPE[0]), 320), 1.5, 1)
    found, _ = moved(cut, np.eye(3))
    assert (found.opening.value, found.sliding.value) == pytest.approx((1.5, 1), abs=0.12)


def test_strands_run_straight_through_forks_and_round_rings():
    def segment(*corners):
        return PixelSegment(np.array(corners, float), np.ones(len(corners)), 0)

    fork = [segment((0, 0), (100, 0)), segment((100, 0), (100, 70)), segment((220, 10), (100, 0))]
    ring = [segment((0, 300), (50, 300), (50, 350)), segment((0, 300), (0, 350), (50, 350))]
    assert sorted(round(total_length([each])) for each in strands(fork + ring)) == [70, 200, 220]


@given(st.floats(-170, 170), st.floats(20, 460))
def test_a_jagged_crack_crosses_a_line_once(slope, row):
    ruler = np.array([(0, row - slope), (640, row + slope)])
    (station,) = stations_across(line(), ruler, 96)
    assert station.centre[1] == pytest.approx(np.interp(station.centre[0], *ruler.T), abs=0.01)
    assert not stations_across(line(), ruler * (0.4, 1), 96)


@given(*[st.floats(-5, 5), st.floats(0.01, 2)] * 2)
def test_two_estimates_combine_as_least_squares_would(one, one_error, other, other_error):
    weights = np.array([1 / one_error, 1 / other_error])
    best = np.linalg.lstsq(weights[:, None], weights * (one, other))[0][0]
    combined = Estimate(one, one_error).combined_with(Estimate(other, other_error))
    assert (combined.value, combined.error) == pytest.approx((best, 1 / np.hypot(*weights)), abs=1e-9)
