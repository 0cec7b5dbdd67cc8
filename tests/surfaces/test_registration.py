import cv2
import numpy as np
import pytest
from walls import grain, moved, shot, stand

from crackgauge.errors import DamagedFileError
from crackgauge.surfaces import search
from crackgauge.surfaces.keypoints import Keypoints, find_keypoints
from crackgauge.surfaces.registration import confirm, register
from crackgauge.surfaces.search import find_links

WALL = grain(0, (900, 1200))


def seen(homography, seed=0, levels=WALL):
    return find_keypoints(shot(levels, homography, seed=seed))


@pytest.mark.parametrize(
    "other",
    [
        stand((780, 450)),
        stand((600, 600), turn=180),
        stand((550, 400), turn=75, zoom=2.5),
        stand((600, 450), zoom=0.5),
        stand((600, 450), tilt=(0.4, -0.2), turn=-20),
    ],
)
def test_the_homography_is_the_true_one(other):
    one = stand((450, 450))
    link = register(seen(one), seen(other, 1))
    truth = other @ np.linalg.inv(one)
    assert np.abs(moved(link.homography, link.first) - moved(truth, link.first)).max() < 1
    back = link.reversed()
    assert np.median(np.abs(moved(back.homography, back.first) - back.second)) < 0.3


def with_ruler(levels):
    cv2.rectangle(levels, (60, 140), (440, 240), 235, cv2.FILLED)
    for step in range(36):
        cv2.line(levels, (70 + 10 * step, 140), (70 + 10 * step, 175 if step % 5 else 190), 20)
    return cv2.putText(levels, "0 10 25 40 75 mm 120", (66, 225), cv2.FONT_HERSHEY_SIMPLEX, 1, 20, 2)


def with_marker(levels):
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    levels[50:350, 100:400] = np.pad(cv2.aruco.generateImageMarker(dictionary, 7, 240), 30, constant_values=255)
    return levels


def with_stamp(levels):
    cv2.putText(levels, "Bridge 17, N 48.1372", (10, 35), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 255, 3)
    return cv2.putText(levels, "2026-05-17 14:15:09", (90, 385), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 255, 3)


def with_bricks(levels):
    for row, top in enumerate(range(0, 400, 40)):
        for left in range(-45 * (row % 2), 500, 90):
            cv2.rectangle(levels, (left, top), (left + 90, top + 40), 60, 4)
    return levels


def with_formwork(levels):
    for left in (30, 170, 260, 440):
        cv2.line(levels, (left, 0), (left, 400), 90, 3)
        for top in (50, 210, 330):
            cv2.circle(levels, (left + 35, top), 12, 50, cv2.FILLED)
    return cv2.line(levels, (0, 140), (500, 140), 90, 3)


@pytest.mark.parametrize("contrast", [0.1, 1])
@pytest.mark.parametrize("shared", [with_ruler, with_marker, with_stamp, with_bricks, with_formwork])
def test_what_two_walls_share_joins_nothing(shared, contrast):
    walls = (160 + contrast * (grain(seed, (400, 500)) - 160) for seed in (1, 2))
    first, second = (find_keypoints(shot(shared(each.astype(np.uint8)), seed=seed)) for seed, each in enumerate(walls))
    assert register(first, second) is None
    assert confirm(first, second, np.eye(3)) is None


@pytest.mark.parametrize("shared", [with_ruler, with_stamp, with_bricks, with_formwork])
def test_the_same_things_on_one_wall_do_no_harm(shared):
    levels = shared(grain(1, (400, 500)).astype(np.uint8))
    assert register(seen(stand((250, 200)), 0, levels), seen(stand((260, 190), zoom=1.2, turn=5), 1, levels))


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (30, 30), (400, 500)])
def test_a_blank_or_tiny_photo_matches_nothing(shape):
    blank = find_keypoints(np.full(shape, 128, np.uint8))
    assert find_links([blank] * 8) == {}
    assert register(blank, seen(stand((450, 450)))) is None


def test_keypoints_can_be_stored():
    stored = seen(stand((450, 450))).to_bytes()
    assert register(Keypoints.from_bytes(stored), seen(stand((500, 450)), 1))
    with pytest.raises(DamagedFileError):
        Keypoints.from_bytes(stored[:-100])


@pytest.fixture(scope="module")
def strangers():
    return [find_keypoints(shot(grain(seed, (200, 250)))) for seed in range(10, 70)]


def test_overlaps_are_found_among_strangers_without_trying_every_pair(strangers, monkeypatch):
    photos, tried = [seen(stand((300, 300))), *strangers[:30], seen(stand((550, 350), turn=90), 1), *strangers[30:]], []
    monkeypatch.setattr(search, "register", lambda *pair: tried.append(pair) or register(*pair))
    assert list(find_links(photos)) == [(0, 31)]
    assert len(tried) < 4 * len(photos)
    assert list(find_links(photos, new=[31])) == [(0, 31)]
    assert find_links(photos, new=[5]) == {}


def test_a_loop_is_found():
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    stands = [stand((600 + 420 * np.cos(angle), 450 + 300 * np.sin(angle)), (240, 320)) for angle in angles]
    links = find_links([find_keypoints(shot(WALL, each, (240, 320), seed)) for seed, each in enumerate(stands)])
    assert {(0, 11), *zip(range(11), range(1, 12), strict=True)} <= set(links)


def test_near_twins_do_not_hide_their_neighbours(strangers):
    left, right = ([seen(stand((x + seed, 450)), seed) for seed in range(7)] for x in (300, 630))
    photos = [*left, strangers[0], *right]
    assert any(first < 7 < second for first, second in find_links(photos))
    between = find_links(photos, groups=[0] * 8 + [1] * 7)
    assert between
    assert all(first < 7 < second for first, second in between)
