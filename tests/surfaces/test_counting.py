"""Views of drawn lines, whose true lengths are known, without any picture."""

import numpy as np
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st
from walls import moved, stand

from crackgauge.gauge.cracks import PixelCrack, length_of, runs
from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import PhotoInfo
from crackgauge.sizes.assessment import assessed
from crackgauge.sizes.rules import Rules
from crackgauge.surfaces.counting import View
from crackgauge.surfaces.crack_map import Sheet, crack_map
from crackgauge.surfaces.geometry import zoom_at
from crackgauge.surfaces.layout import Layout

SHAPE = 400, 500
LONG = scenes.wandering((-200, -20), (700, 40))[::8]


def view(homography, lines, width=6, off=0, name="", **facts):
    """Each part of a line that it shows is a crack."""
    cracks = []
    for line in lines:
        points = moved(homography, line) + off
        for run in runs(((points > 0) & (points < SHAPE[::-1])).all(axis=1)):
            if run.stop - run.start > 5:
                segment = PixelSegment(points[run], width * zoom_at(homography, line[run]), 0, 0.1)
                cracks.append(PixelCrack([segment], number=len(cracks) + 1))
    return View(PhotoInfo(width=500, height=400, path=name, **facts), None, cracks)


def mapped(stands, views, slack=0.5):
    placements = [np.linalg.inv(each).tolist() for each in stands]
    layout = Layout(shapes=[SHAPE] * len(stands), placements=placements, slacks=[slack] * len(stands), ties=[])
    return crack_map(layout, Sheet.of(layout, None), views)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
def test_any_views_of_a_crack_give_its_length_and_one_number(seed):
    rng, places = np.random.default_rng(seed), [*range(-150, 700, 160), *np.random.default_rng(seed).uniform(0, 500, 3)]
    stands = [
        stand((x, 0), zoom=rng.uniform(0.7, 1.6), turn=rng.uniform(-180, 180), tilt=rng.normal(0, 0.1, 2))
        for x in places
    ]
    views = [view(each, [LONG], off=rng.normal(0, 1.5, 2)) for each in stands]
    found = mapped(stands, views, slack=2)
    assert found.result.totals.length == pytest.approx(length_of(LONG), rel=0.04)
    assert len(found.result.cracks) == 1
    assert found.numbers == [{crack.number: 1 for crack in each.cracks} for each in views]
    quantities = assessed(found.result, Rules()).quantities
    assert sum(each.length for each in quantities) == pytest.approx(found.result.totals.length)


@pytest.mark.parametrize(
    ("other", "count"),
    [
        (scenes.polyline((0, 0), (0, 150)), 2),  # a twig
        (scenes.polyline((0, -100), (30, 100)), 2),  # across
        (scenes.polyline((-100, 25), (100, 25)), 2),  # beside
        (scenes.polyline((60, 0), (220, 0)), 1),  # on from its end
    ],
)
def test_what_one_view_alone_shows_counts_whole(other, count):
    line, other, stands = (
        scenes.polyline((-100, 0), (100, 0))[::8],
        other[::8],
        [stand((0, 0), zoom=1.5), stand((0, 0))],
    )
    found = mapped(stands, [view(stands[0], [line]), view(stands[1], [other])])
    assert found.result.totals.length == pytest.approx(320 if count == 1 else 200 + length_of(other), abs=5)
    assert len(found.result.cracks) == count


def test_another_view_closes_a_gap_and_the_line_is_unbroken():
    left, whole, right = (
        scenes.polyline((start, 0), (stop, 0))[::8] for start, stop in ((-100, -5), (-100, 100), (5, 100))
    )
    stands = [stand((0, 0), zoom=1.5), stand((0, 0))]
    (crack,) = mapped(stands, [view(stands[0], [left, right]), view(stands[1], [whole], off=(0, 2))]).result.cracks
    assert crack.length == pytest.approx(200, abs=4)
    assert sorted(PixelCrack.of(crack).ends.values()) == [1, 1, 2, 2]


@pytest.mark.parametrize(("blur_px", "best"), [(0.8, "close"), (4, "far")])
def test_a_stretch_is_measured_in_the_view_that_resolves_it_best(blur_px, best):
    line, stands = scenes.polyline((-200, 0), (200, 0))[::8], [stand((0, 0)), stand((0, 0), zoom=2.5)]
    views = [view(stands[0], [line], 5, name="far"), view(stands[1], [line], 4, name="close", blur_px=blur_px)]
    (crack,) = mapped(stands, views).result.cracks
    middle = min(crack.segments, key=lambda segment: abs(np.mean(segment.points, axis=0)[0] - 250))
    assert (middle.seen_in.photo, middle.mean_width) == (best, pytest.approx(4 if best == "close" else 5))
    assert crack.length == pytest.approx(400, abs=5)


def test_a_close_up_gives_a_narrower_interval_on_the_map():
    def interval(zoom):
        stands, line = [stand((0, 0)), stand((0, 0), zoom=zoom)], scenes.polyline((-40, 0), (40, 0))[::4]
        (crack,) = mapped(stands, [view(stands[0], []), view(stands[1], [line], 1)]).result.cracks
        return np.ptp(crack.max_width_interval), crack.max_width_px, crack.too_thin

    (wide, *thin), (narrow, *resolved) = interval(1), interval(4)
    assert narrow < 0.7 * wide
    assert (thin, resolved) == ([pytest.approx(1), True], [pytest.approx(4), False])


@pytest.mark.parametrize(("later", "length", "width"), [("2026-05-03", 400, 6), ("2027-05-01", 200, 9)])
def test_a_place_counts_as_it_was_last_seen(later, length, width):
    kept, repaired = (scenes.polyline((-100, y), (100, y))[::8] for y in (0, 100))
    stands = [stand((0, 0), zoom=1.2), stand((0, 0))]
    views = [view(stands[0], [kept, repaired], taken="2026-05-01T10:00:00"), view(stands[1], [kept], 9, taken=later)]
    totals = mapped(stands, views).result.totals
    assert (totals.length, totals.max_width) == pytest.approx((length, width), rel=0.02)
