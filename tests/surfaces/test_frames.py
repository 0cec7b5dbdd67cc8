import weakref

import cv2
import numpy as np
import pytest
from walls import grain, moved, shot, stand

from crackgauge.photo.video import Frame
from crackgauge.surfaces.frames import choose_frames

SHAPE = 180, 240
WALL = grain(3, (300, 1300))


def filmed(places, blurred=lambda number: False):
    for number, x in enumerate(places):
        grey = shot(WALL, stand((x, 150), SHAPE), SHAPE, number)
        grey = cv2.GaussianBlur(grey, (0, 0), 1.5) if blurred(number) else grey
        yield Frame(number, number / 12, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))


def test_frames_follow_the_distance_and_not_the_time():
    places = [*np.linspace(150, 500, 30), *[500] * 60, *np.linspace(500, 1100, 25)]
    chosen = list(choose_frames(filmed(places)))
    seen = [places[each.frame.number] for each in chosen]
    assert seen[0] < 175 and seen[-1] > 1075
    assert np.diff(seen)[:-1].min() > 0.25 * 240 and np.diff(seen).max() < 0.6 * 240
    for step, each in zip(np.diff(seen), chosen[1:], strict=True):
        assert moved(each.from_last, [(200, 90)])[0] == pytest.approx((200 - step, 90), abs=2)


def test_the_sharp_ones_are_chosen():
    chosen = choose_frames(filmed(np.linspace(150, 700, 90), blurred=lambda number: number % 3))
    assert [each.frame.number % 3 for each in chosen if each.frame.number < 85] == [0] * 6


def test_a_camera_that_sways_covers_both_sides_once():
    places = 400 + 60 * np.sin(np.arange(150) / 4)
    seen = [places[each.frame.number] for each in choose_frames(filmed(places))]
    assert min(seen) < 360 and max(seen) > 440 and len(seen) <= 6


def test_where_the_motion_is_lost_frames_are_chosen_by_time():
    noise = (np.random.default_rng(number).integers(0, 256, (*SHAPE, 3), np.uint8) for number in range(48))
    chosen = list(choose_frames(Frame(number, number / 12, pixels) for number, pixels in enumerate(noise)))
    assert np.diff([each.frame.time_s for each in chosen]).max() <= 0.51
    assert all(each.from_last is None for each in chosen)


def test_few_frames_are_held_at_once():
    held, counts = weakref.WeakSet(), []

    def watched():
        for frame in filmed([*np.linspace(150, 900, 60), *[900] * 30]):
            held.add(frame)
            counts.append(len(held))
            yield frame

    assert sum(1 for _ in choose_frames(watched())) > 5
    assert max(counts) < 12
