"""One crack, one row."""

import numpy as np
import pytest
import scenes

import crackgauge

SHAPE = 300, 900
COLUMNS = np.arange(SHAPE[1])
WHOLE = scenes.cover(scenes.wandering((30, 140), (870, 160), roughness=0.6), 3, SHAPE)


def hidden(width, level):
    """Under a band of this width and grey level, which the mask leaves out with a margin."""
    photo = scenes.on_concrete(WHOLE)
    if level is None:
        photo = scenes.on_concrete(WHOLE * (np.abs(COLUMNS - 450) > width / 2))
    else:
        photo[:, np.abs(COLUMNS - 450) < width / 2] = level
    return photo, scenes.loose(WHOLE) & (np.abs(COLUMNS - 450) > width / 2 + 6)


@pytest.mark.parametrize("masked", [True, False])
@pytest.mark.parametrize(("width", "level"), [(30, 20), (60, 30), (160, 240)])
def test_a_crack_under_a_cable_or_a_tell_tale_is_one_and_no_wider(width, level, masked):
    photo, mask = hidden(width, level)
    (crack,) = crackgauge.inspect(photo, mask=mask if masked else None).cracks
    assert crack.max_width < 3.8 and crack.length == pytest.approx(WHOLE.sum() / 3, rel=0.05)


def test_a_gap_in_plain_sight_in_a_mask_is_meant():
    photo, mask = hidden(80, None)
    assert len(crackgauge.inspect(photo, mask=mask).cracks) == 2


@pytest.mark.parametrize(("aside", "count"), [(20, 1), (35, 1), (110, 2)])
def test_tips_that_step_past_each_other(aside, count):
    lines = scenes.polyline((30, 100), (480, 100)), scenes.polyline((420, 100 + aside), (870, 100 + aside))
    covered = sum(scenes.cover(line, 3, SHAPE) for line in lines)
    result = crackgauge.inspect(scenes.photograph(covered), mask=scenes.loose(covered))
    assert len(result.cracks) == count and bool(result.cracks[0].junctions) == (count == 1)


def test_parallel_cracks_that_end_at_a_cable_stay_apart():
    covered = sum(scenes.cover(scenes.polyline((30, y), (430, y)), 3, SHAPE) for y in (120, 150))
    photo = scenes.photograph(covered)
    photo[:, 435:470] = 20
    assert len(crackgauge.inspect(photo, mask=scenes.loose(covered)).cracks) == 2


def test_bare_wall_between_two_cracks_that_run_side_by_side_is_no_cover():
    ring = scenes.polyline((200, 100), (380, 100), (380, 300), (200, 300), (200, 100))
    covered = np.maximum(scenes.cover(ring, 3), scenes.cover(scenes.polyline((100, 10), (100, 390)), 3))
    result = crackgauge.inspect(scenes.photograph(covered), mask=scenes.loose(covered))
    assert sorted(crack.length for crack in result.cracks) == pytest.approx([380, 760], rel=0.02)
