"""Ties are made from cameras whose true places are known, without any picture."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from walls import moved, stand

from crackgauge.results import Scale
from crackgauge.surfaces.geometry import zoom_at
from crackgauge.surfaces.layout import Tie
from crackgauge.surfaces.placing import place
from crackgauge.surfaces.registration import Link
from crackgauge.surfaces.scales import lent, share

SHAPE, MIDDLE = (400, 500), np.array([[249.5, 199.5]])


def ties_of(stands, pairs, rng, noise=0.3, barrel=0.0):
    def through_lens(points):
        offsets = points - MIDDLE
        return MIDDLE + offsets * (1 - barrel * (offsets**2).sum(axis=1, keepdims=True) / (MIDDLE**2).sum())

    ties, grid = {}, np.mgrid[10:500:25, 10:400:25].reshape(2, -1).T
    for first, second in pairs:
        there = moved(stands[second] @ np.linalg.inv(stands[first]), grid)
        seen = ((there > 0) & (there < SHAPE[::-1])).all(axis=1)
        ours, theirs = through_lens(grid[seen]), through_lens(there[seen]) + rng.normal(0, noise, (seen.sum(), 2))
        ties[first, second] = Tie.of(Link(cv2.findHomography(ours, theirs)[0], ours, theirs))
    return ties


def walk(count, rng, lean=(0, 0), **errors):
    """Along a wall, 250 px a step, with an unsteady hand."""
    stands = [
        stand(
            (250 * step, rng.normal(0, 15)),
            zoom=rng.uniform(0.9, 1.1),
            turn=rng.normal(0, 3),
            tilt=rng.normal(lean, 0.05),
        )
        for step in range(count)
    ]
    return stands, laid_out(stands, ties_of(stands, zip(range(count), range(1, count), strict=False), rng, **errors))


def laid_out(stands, ties):
    ((photos, layout),) = place(dict.fromkeys(range(len(stands)), SHAPE), ties)
    assert photos == list(range(len(stands)))
    return layout


def size_errors(stands, layout):
    """Of each photo's pixels on the plane, as a share, with the first taken as right."""
    ratios = np.array(
        [layout.pixel_size(index) / zoom_at(np.linalg.inv(each), MIDDLE).item() for index, each in enumerate(stands)]
    )
    return ratios / ratios[0] - 1


@pytest.mark.parametrize(
    ("lean", "barrel", "allowed"), [((0, 0), 0, 0.04), ((0.25, 0), 0, 0.04), ((0, 0.3), 0, 0.04), ((0, 0), 0.02, 0.06)]
)
def test_a_long_strip_does_not_drift(lean, barrel, allowed):
    stands, layout = walk(60, np.random.default_rng(0), lean, barrel=barrel)
    assert np.abs(size_errors(stands, layout)).max() < allowed


def test_a_loop_is_closed():
    rng, angles = np.random.default_rng(1), np.linspace(0, 2 * np.pi, 30, endpoint=False)
    stands = [stand((1000 * np.cos(angle), 1000 * np.sin(angle)), tilt=rng.normal(0, 0.05, 2)) for angle in angles]
    ties = ties_of(stands, [(index, (index + 1) % 30) for index in range(30)], rng, noise=1)

    def gap(layout):
        return np.hypot(
            *(
                moved(layout.to_plane[29], MIDDLE)
                - moved(layout.to_plane[0] @ stands[0] @ np.linalg.inv(stands[29]), MIDDLE)
            )[0]
        )

    assert gap(laid_out(stands, ties)) < 3 < 10 < gap(laid_out(stands, dict(list(ties.items())[:-1])))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(turn=st.floats(-180, 180), zoom=st.floats(0.4, 2.5), tilt=st.floats(-0.3, 0.3))
def test_the_plane_has_the_first_photos_pixels_and_agrees_with_the_tie(turn, zoom, tilt):
    stands = [stand((0, 0)), stand((60, 30), zoom=zoom, turn=turn, tilt=(tilt, 0))]
    layout = laid_out(stands, ties_of(stands, [(0, 1)], np.random.default_rng(0), noise=0))
    assert layout.pixel_size(0) == pytest.approx(1)
    assert moved(layout.to_plane[0], MIDDLE) == pytest.approx(MIDDLE)
    in_first, in_second = (moved(each, [(60, 30)]) for each in stands)
    assert moved(layout.to_plane[1], in_second) == pytest.approx(moved(layout.to_plane[0], in_first), abs=0.5)


def test_a_photo_that_reaches_the_horizon_is_left_out():
    stands = [*(stand((60 * step, 0)) for step in range(4)), stand((50, 0), tilt=(0, 1.8))]
    ties = ties_of(stands, [(0, other) for other in range(1, 5)], np.random.default_rng(0))
    assert [photos for photos, _ in place(dict.fromkeys(range(5), SHAPE), ties)] == [[0, 1, 2, 3]]


def number(mm_per_px, source="number", uncertainty=0.1):
    return Scale(
        source=source,
        mm_per_px=mm_per_px,
        uncertainty=uncertainty,
        homography=np.diag([mm_per_px, mm_per_px, 1]).tolist(),
    )


def marker(view):
    """In the middle of a photo of a wall that has 1 mm a unit."""
    to_mm, corners = np.linalg.inv(view), MIDDLE + 50 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    sizes = {"mm_per_px": zoom_at(to_mm, MIDDLE).item(), "uncertainty": 0.02, "corner_error_px": 0.1}
    return Scale(source="marker", homography=to_mm.tolist(), corners=corners.tolist(), **sizes)


def test_a_lent_scale_is_right_within_an_uncertainty_that_grows():
    held = []
    for seed in range(8):
        stands, layout = walk(25, np.random.default_rng(seed), barrel=0.01)
        loans = share(layout, [marker(stands[0]), *[None] * 24], [False] * 25).loans
        uncertainties = [loans[photo].scale.uncertainty for photo in range(1, 25)]
        assert 0.02 < uncertainties[0] < 0.05 and uncertainties == sorted(uncertainties)
        truths = [zoom_at(np.linalg.inv(each), MIDDLE).item() for each in stands]
        held += [
            abs(loan.scale.mm_per_px / truths[photo] - 1) <= loan.scale.uncertainty for photo, loan in loans.items()
        ]
    assert np.mean(held) >= 0.9


def test_a_marker_tells_its_neighbour_the_tilt():
    one, other = stand((0, 0), tilt=(0.3, 0)), stand((150, 0), tilt=(0.3, 0.1), turn=20)
    scale = lent(marker(one), SHAPE, one @ np.linalg.inv(other), SHAPE)
    assert moved(np.array(scale.homography) @ other, [(100, 50), (300, -80)]) == pytest.approx(
        np.array([(100, 50), (300, -80)])
    )


@pytest.mark.parametrize(
    ("scales", "by_hand", "sizes"),
    [
        ([number(1), number(1), None], None, [2, 1, 2]),  # the close-up's, in a draw
        ([number(1), number(1), number(1)], None, [1, 0.5, 1]),
        ([number(1), number(0.54), None], None, [1, 0.54, 1]),  # they agree well enough
        ([number(1), number(1), number(3, "two-points")], None, [3, 1.5, 3]),
        ([number(4, "two-points"), number(1, "georeference", 0.02), None], 0, [4, 2, 4]),
    ],
)
def test_scales_that_contradict_each_other_are_not_both_believed(scales, by_hand, sizes):
    stands = [stand((0, 0)), stand((0, 0), zoom=2), stand((200, 0))]
    layout = laid_out(stands, ties_of(stands, [(0, 1), (0, 2)], np.random.default_rng(0), noise=0))
    loans = share(layout, scales, [photo == by_hand for photo in range(3)]).loans
    in_force = [loans[photo].scale if photo in loans else own for photo, own in enumerate(scales)]
    assert [scale.mm_per_px for scale in in_force] == pytest.approx(sizes, rel=1e-3)
    doubted = [bool(own and own.mm_per_px != size) for own, size in zip(scales, sizes, strict=True)]
    assert [bool(photo in loans and loans[photo].own_ratio) for photo in range(3)] == doubted
