from contextlib import suppress

import numpy as np
import pytest
import scenes
from helpers import run, save, stored, table
from hypothesis import given
from hypothesis import strategies as st

import crackgauge
from crackgauge.corrections import apply
from crackgauge.corrections.edits import Corrections, Exclude, MarkReviewed, Note, fingerprint
from crackgauge.corrections.from_pointing import drawing, rejection, scaling
from crackgauge.gauge.detections import Detections
from crackgauge.photo.read import read_photo
from crackgauge.scale.sources import PhotoScale

WIDE, THIN = scenes.cover(scenes.straight(300, 0, (200, 100)), 10), scenes.cover(scenes.straight(300, 0, (200, 300)), 4)
PHOTO = scenes.photograph(WIDE + THIN)
PICTURE = read_photo(PHOTO)


def found(covered, margin=3, **options):
    return crackgauge.inspect(PHOTO, mask=scenes.loose(covered, margin), **options)


BOTH = found(WIDE + THIN)


def corrected(result, edits):
    return apply.corrected(Detections.of(result), PhotoScale.of(result), Corrections(edits=edits))


def sizes(result):
    return [size for crack in result.cracks for size in (crack.length, crack.mean_width)]


def test_a_rejection_holds_for_another_detection_of_the_same_crack():
    edits = [rejection(BOTH.cracks[0])]
    for other in (BOTH, found(np.roll(WIDE, 2, axis=0) + THIN, margin=6)):
        result = corrected(other, edits)
        assert sizes(result) == pytest.approx([300, 4], rel=0.1)
        assert (result.cracks[0].id, result.totals.length) == (2, result.cracks[0].length)


def test_a_rejection_spares_a_real_crack_that_a_later_model_joins_to_it():
    upright = scenes.cover(scenes.straight(180, 90, (200, 140)), 5)
    covered = np.maximum(WIDE, upright)
    later = crackgauge.inspect(scenes.photograph(covered), mask=scenes.loose(covered))
    (crack,) = corrected(later, [rejection(BOTH.cracks[0])]).cracks
    assert (crack.length, crack.origin) == (pytest.approx(180, rel=0.05), "edited")


@pytest.mark.parametrize("width", [1.5, 6, 30])
@pytest.mark.parametrize("off", [-9, 7])
def test_a_rough_line_snaps_and_is_gauged_as_a_detection_is(width, off):
    line = scenes.polyline((40, 200), (140, 188), (260, 210), (360, 200))
    photo = scenes.photograph(covered := scenes.cover(line, width))
    edit = drawing(read_photo(photo), [(45, 200 + off), (200, 198 + off), (355, 203 + off)], reach=25)
    (crack,) = corrected(crackgauge.inspect(photo, mask=0 * photo), [edit]).cracks
    (detected,) = crackgauge.inspect(photo, mask=scenes.loose(covered)).cracks
    assert (crack.length, crack.mean_width) == pytest.approx((detected.length, detected.mean_width), rel=0.03)
    assert crack.origin == "drawn" and crack.max_width_interval


def test_a_drawn_crack_that_a_later_model_finds_counts_once():
    edit = drawing(PICTURE, [(50, 305), (350, 296)], 15)
    for detections in (found(WIDE), BOTH):
        assert sizes(corrected(detections, [edit])) == pytest.approx(sizes(BOTH), rel=0.02)


def test_a_drawn_stretch_joins_the_cracks_at_its_ends():
    broken = WIDE.copy()
    broken[:, 150:250] = 0
    detections = found(broken)
    (crack,) = corrected(detections, [drawing(PICTURE, [(135, 104), (270, 97)], 15)]).cracks
    assert (len(detections.cracks), crack.origin, crack.length) == (2, "edited", pytest.approx(300, rel=0.04))


def test_an_excluded_area_cuts_what_crosses_it():
    result = corrected(BOTH, [Exclude(polygon=[(150, 0), (250, 0), (250, 200), (150, 200)])])
    assert sizes(result) == pytest.approx([100, 9.5, 100, 9.5, 300, 4], rel=0.1)


def test_a_scale_by_hand_beats_that_of_the_command_line():
    edit = scaling(PICTURE, crackgauge.TwoPoints((0, 0), (300, 0), 60))
    result, direct = (
        corrected(found(WIDE, mm_per_px=7), [edit]),
        found(WIDE, scale=crackgauge.TwoPoints((0, 0), (300, 0), 60)),
    )
    assert (result.totals, result.scale, result.review.scale_by_hand) == (direct.totals, direct.scale, True)


def test_a_review_is_outdated_by_other_detections_but_not_by_a_scale():
    edits = [MarkReviewed(detections=fingerprint(Detections.of(BOTH)))]
    states = [corrected(each, edits).review.reviewed for each in (found(WIDE + THIN, mm_per_px=2), found(WIDE))]
    assert states == ["yes", "outdated"]


points = st.lists(st.tuples(st.floats(-50, 450), st.floats(-50, 450)), min_size=3, max_size=6)


@given(st.lists(st.tuples(st.sampled_from(["draw", "exclude", "reject"]), points), max_size=4))
def test_any_edits_give_a_valid_result(steps):
    edits, result = [], BOTH
    for kind, places in steps:
        with suppress(crackgauge.UsageError, IndexError):  # too short a line, or no crack left
            made = {"draw": lambda p=places: drawing(PICTURE, p, 12), "exclude": lambda p=places: Exclude(polygon=p)}
            edits.append(made[kind]() if kind in made else rejection(result.cracks[0]))
        result = corrected(BOTH, edits)
    assert crackgauge.Inspection.model_validate_json(result.model_dump_json()).cracks == result.cracks
    assert len({crack.id for crack in result.cracks}) == len(result.cracks)
    assert result.totals.length == pytest.approx(sum(part.length for crack in result.cracks for part in crack.segments))


@pytest.fixture
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "in/a.png", PHOTO)
    save(tmp_path / "masks/a.png", scenes.loose(WIDE + THIN))
    inspect()
    survey = crackgauge.Survey("out")
    survey.correct("a.png", lambda _: [rejection(survey.result("a.png").cracks[0]), Note(text="=seen")])
    return survey.folder.root


def inspect(*paths):
    return run("inspect", *(paths or ["in"]), "-o", "out", "--masks", "masks")


def test_every_command_applies_them_and_the_detections_stay(survey):
    for command in (inspect, lambda: run("export", "out")):
        (survey / "photos/a.png.mask.png").unlink()
        command()
        (row,) = table(survey / "photos.csv")
        assert (row["cracks"], row["corrections"], row["notes"]) == ("1", "rejected: 1", "'=seen")
        assert not read_photo(survey / "photos/a.png.mask.png").grey[:200].any()
    assert len(stored(survey, "a.png")["cracks"]) == 2


def test_drawn_and_cut_cracks_keep_their_numbers_when_an_earlier_step_is_undone(survey):
    opened = crackgauge.Survey(survey)
    for edit in (
        Exclude(polygon=[(100, 280), (130, 280), (130, 320), (100, 320)]),
        drawing(PICTURE, [(50, 104), (350, 97)], 15),
    ):
        opened.correct("a.png", lambda edits, edit=edit: [*edits, edit])
    lengths = {crack.id: crack.length for crack in opened.result("a.png").cracks}
    assert lengths == pytest.approx({2: 220, 3: 50, 4: 300}, abs=6)
    undone = opened.correct("a.png", lambda edits: [edit for edit in edits if edit.kind != "exclude"])
    assert [(crack.id, crack.rank) for crack in undone.result.cracks] == [(4, 1), (2, 2)]


def test_they_are_kept_but_not_applied_to_another_picture(survey, tmp_path):
    save(tmp_path / "in/b.png", scenes.photograph(WIDE + THIN, seed=1))
    save(tmp_path / "masks/b.png", scenes.loose(WIDE + THIN))
    inspect()
    (survey / "corrections/a.png.json").rename(survey / "corrections/b.png.json")
    assert "not applied" in inspect().stderr and len(table(survey / "cracks.csv")) == 4


@pytest.mark.parametrize(
    ("text", "status", "cause"), [('{"format":1,"edi', 1, "damaged"), ('{"format":3}', 1, "newer")]
)
def test_corrections_that_cannot_be_read_are_never_passed_over(survey, text, status, cause):
    (survey / "corrections/a.png.json").write_text(text)
    done = inspect()
    assert done.exit_code == status and cause in done.stderr
    assert (survey / "corrections/a.png.json").read_text() == text
