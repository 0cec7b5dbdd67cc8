"""The edits that change a crack's course or width, and the checks on what a person points at."""

import cv2
import numpy as np
import pytest
import scenes
from hypothesis import given
from hypothesis import strategies as st

import crackgauge
from crackgauge.corrections import apply, from_pointing, rectangles
from crackgauge.corrections.edits import Corrections, MarkReviewed, NoteAt, fingerprint
from crackgauge.corrections.from_pointing import NoCrackShowsError, drawing, ignoring_width, joining, splitting
from crackgauge.gauge.detections import Detections
from crackgauge.photo.read import read_photo
from crackgauge.scale.sources import PhotoScale


def line(start, end, width):
    return scenes.cover(scenes.polyline(start, end), width)


def inspected(covered, photo=None, margin=3, **options):
    photo = scenes.photograph(covered) if photo is None else photo
    return crackgauge.inspect(photo, mask=scenes.loose(covered, margin), **options)


def corrected(result, *edits):
    stored = Corrections.model_validate_json(Corrections(edits=edits).model_dump_json())
    return apply.corrected(Detections.of(result), PhotoScale.of(result), stored)


def lengths(result):
    return {crack.id: crack.length for crack in result.cracks}


STRAIGHT = line((50, 200), (350, 200), 6)
ONE = inspected(STRAIGHT)
PIECES = line((20, 200), (150, 200), 2) + line((230, 200), (380, 200), 2)


@given(st.floats(80, 320).filter(lambda x: abs(x - 200) > 5))
def test_a_split_loses_no_length_and_the_longer_piece_keeps_the_number(x):
    longer = max(x - 50, 350 - x)
    assert lengths(corrected(ONE, splitting(ONE.cracks[0], (x, 203)))) == pytest.approx(
        {1: longer, 2: 300 - longer}, abs=3
    )


def test_a_split_holds_for_another_detection_and_a_join_takes_it_back():
    split = splitting(ONE.cracks[0], (150, 200))
    halves = corrected(inspected(np.roll(STRAIGHT, 2, axis=0), scenes.photograph(STRAIGHT), margin=6), split)
    assert len(halves.cracks) == 2
    assert lengths(corrected(ONE, split, joining(halves.cracks))) == pytest.approx(lengths(ONE), abs=1)


def test_a_split_at_a_fork_parts_all_its_arms():
    fork = inspected(np.maximum(STRAIGHT, line((200, 200), (200, 320), 4)))
    parted = corrected(fork, splitting(fork.cracks[0], fork.cracks[0].junctions[0]))
    assert sorted(lengths(parted).values()) == pytest.approx([120, 150, 150], abs=5)


def test_a_ring_takes_two_splits():
    turn = np.linspace(0, 2 * np.pi, 3000)
    ring = inspected(scenes.cover(200 + 120 * np.column_stack([np.cos(turn), np.sin(turn)]), 5))
    first, second = (splitting(ring.cracks[0], place) for place in ((285, 285), (115, 115)))
    assert [len(corrected(ring, *edits).cracks) for edits in ([first], [first, second])] == [1, 2]


def test_a_split_at_the_tip_is_refused():
    with pytest.raises(crackgauge.UsageError, match="too near"):
        splitting(ONE.cracks[0], (52, 200))


def test_joined_cracks_are_bridged_at_the_lesser_width():
    apart = inspected(
        line((20, 100), (150, 100), 10) + line((200, 100), (300, 100), 3) + line((250, 180), (250, 330), 6)
    )
    (whole,) = corrected(apart, joining(apart.cracks)).cracks
    assert (whole.id, whole.origin, whole.max_width) == (1, "edited", apart.totals.max_width)
    assert whole.length == pytest.approx(apart.totals.length + 50 + 80, abs=5)
    assert whole.area == pytest.approx(apart.totals.area + 130 * 3, rel=0.02)


def test_a_width_that_is_set_aside_leaves_the_next_widest_place():
    course = scenes.polyline((10, 200), (390, 200))
    widths = 4 + 7 * np.exp(-(((course[:, 0] - 110) / 45) ** 4)) + 2 * np.exp(-(((course[:, 0] - 300) / 30) ** 4))
    bulged = inspected(scenes.cover(course, widths))
    result = corrected(bulged, ignoring_width(bulged.cracks[0], bulged.totals.max_width_at))
    assert bulged.totals.max_width > 9
    assert (result.totals.max_width, result.totals.max_width_at[0]) == (
        pytest.approx(6, abs=0.7),
        pytest.approx(300, abs=25),
    )
    assert (result.totals.length, result.cracks[0].origin) == (bulged.totals.length, "edited")


@pytest.mark.parametrize("reach", [10, 16, 40])
@pytest.mark.parametrize("softness", [1, 6])
def test_a_stain_between_two_thin_cracks_sets_no_width(reach, softness):
    stain = cv2.GaussianBlur(line((150, 200), (230, 200), 40), (0, 0), softness)
    photo = scenes.photograph(np.maximum(PIECES, 0.75 * stain))
    before = inspected(PIECES * (stain < 0.02), photo)
    edit = drawing(read_photo(photo), [(140, 201), (240, 199)], reach, cracks=before.cracks)
    (crack,) = corrected(before, edit).cracks
    assert crack.max_width < 3 and edit.unseen > 0.3 and crack.length == pytest.approx(360, rel=0.05)


def test_a_wide_crack_is_measured_although_it_ends_at_a_hairline():
    hairline, wide = line((40, 20), (40, 380), 1.5), line((40, 200), (380, 200), 14)
    photo = scenes.photograph(np.maximum(hairline, wide))
    edit = drawing(read_photo(photo), [(42, 203), (378, 197)], 20, cracks=inspected(hairline, photo).cracks)
    assert np.median(edit.lines[0].widths_px) == pytest.approx(14, rel=0.06) and edit.unseen < 0.1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shadow", [0, 0.25])
def test_a_line_on_a_sound_wall_is_no_crack_unless_the_person_vouches_for_it(seed, shadow):
    photo = read_photo(scenes.on_concrete(shadow * cv2.GaussianBlur(line((0, 200), (400, 200), 40), (0, 0), 10), seed))
    with pytest.raises(NoCrackShowsError):
        drawing(photo, [(50, 195), (350, 205)], 40)
    assert drawing(photo, [(50, 195), (350, 205)], 40, trusted=True).lines


def test_a_reading_finds_the_crack_that_runs_at_its_place():
    both = inspected(STRAIGHT + line((50, 300), (350, 300), 10), mm_per_px=0.1)
    notes = [NoteAt(at=(100, 202), reading_mm=0.5), NoteAt(at=(100, 20), text="spall")]
    on, off = corrected(both, *notes).review.site_notes
    assert (on.crack, on.reading_mm, on.width) == (2, 0.5, pytest.approx(0.6, rel=0.1))
    assert (off.crack, off.width, off.text) == (None, None, "spall")
    (aside,) = corrected(both, notes[0], ignoring_width(both.cracks[1], (100, 200))).review.site_notes
    assert (aside.crack, aside.width) == (2, None)


def test_a_scale_from_another_photo_outdates_a_review():
    scale = from_pointing.scaling(read_photo(scenes.photograph(STRAIGHT)), crackgauge.TwoPoints((0, 0), (300, 0), 60))
    passed = scale.model_copy(update={"passed_from": "b.jpg"})
    before, after = (
        MarkReviewed(detections=fingerprint(Detections.of(ONE)), borrowed_mm_per_px=size) for size in (0, 0.2)
    )
    histories = [before, scale], [before, passed], [passed, after], [after]
    assert [corrected(ONE, *edits).review.reviewed for edits in histories] == ["yes", "outdated", "yes", "outdated"]


@given(st.floats(0, 30), st.floats(0, 360), st.floats(0, 360), st.floats(900, 1500))
def test_a_sheet_fits_its_own_sides_and_not_the_swapped_ones(tilt, axis, turn, focal):
    """OpenCV projects an A4 sheet from a metre away."""
    tilting = np.radians(tilt) * np.array([np.cos(np.radians(axis)), np.sin(np.radians(axis)), 0])
    rotation = cv2.Rodrigues(tilting)[0] @ cv2.Rodrigues(np.array([0, 0, np.radians(turn)]))[0]
    sheet = np.array([(0, 0, 0), (297, 0, 0), (297, 210, 0), (0, 210, 0)], float)
    camera = np.array([[focal, 0, 800], [0, focal, 600], [0, 0, 1]])
    corners = cv2.projectPoints(sheet, rotation, np.array([-60, -40, 1000.0]), camera, None)[0][:, 0].round().tolist()
    photo = read_photo(np.zeros((1200, 1600), np.uint8))
    right, swapped = (
        rectangles.stretch(crackgauge.Rectangle(corners, *sides), photo) for sides in ((297, 210), (210, 297))
    )
    assert right < rectangles.FITTING < swapped
