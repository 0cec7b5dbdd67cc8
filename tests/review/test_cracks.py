"""In a browser: what can be done to the cracks of a photo. conftest.py says what lies where in it."""

import numpy as np
import pytest

expect = pytest.importorskip("playwright.sync_api").expect
A = "Pier/a.png"


def cracks(survey):
    return {crack.id: crack for crack in survey.result(A).cracks}


def after_a_step(tab, count=1):
    expect(tab.locator("#history li")).to_have_count(count)


def test_a_line_across_a_stain_joins_two_cracks_and_sets_no_width(tab, survey):
    before = cracks(survey)
    tab.keys("d")
    tab.drag((358, 260), (442, 290))
    expect(tab.get_by_role("alert")).to_contain_text("adds length, but sets no width")
    joined = cracks(survey)[3]
    assert 4 not in cracks(survey) and joined.max_width <= 1.1 * before[3].max_width
    assert joined.length == pytest.approx(80 + 85 + 80, abs=15)


def test_a_line_on_a_sound_wall_makes_no_crack_unasked(tab, survey):
    tab.keys("d")
    tab.drag((100, 520), (600, 540))
    expect(tab.locator("dialog")).to_contain_text("shows no crack")
    tab.button("Cancel", "dialog").click()
    tab.settled()
    assert len(cracks(survey)) == 4


def test_a_crack_is_split_and_joined_again(tab, survey):
    tab.click_at((300, 80))
    tab.button("Split here").click()
    after_a_step(tab)
    assert [cracks(survey)[number].length for number in (1, 6)] == pytest.approx([400, 200], abs=5)
    tab.click_at((600, 80))
    tab.keyboard.down("Shift")
    tab.click_at((150, 80))
    tab.keyboard.up("Shift")
    tab.button("Join into one").click()
    after_a_step(tab, 2)
    assert 6 not in cracks(survey) and cracks(survey)[1].length == pytest.approx(600, abs=5)


def test_several_cracks_are_rejected_in_one_step(tab, survey):
    for number in (2, 3, 4):
        tab.get_by_label(f"Select crack {number}").check()
    tab.button("Not cracks").click()
    expect(tab.locator("#history li")).to_contain_text(["Rejected cracks 2, 3 and 4"])
    assert (list(cracks(survey)), survey.result(A).review.rejected) == ([1], 3)
    tab.keys("Control+z")
    expect(tab.locator("#cracks li")).to_have_count(4)


def test_a_candidate_is_brought_back_as_it_was_gauged(tab, survey):
    (candidate,) = survey.result(A).set_aside
    expect(tab.locator(".legend")).to_contain_text("Candidate")
    tab.click_at((400, 440))
    tab.button("Count it as a crack").click()
    expect(tab.locator("#selection h3")).to_have_text("Crack 6")
    expect(tab.locator(".legend")).not_to_contain_text("Candidate")
    assert (cracks(survey)[6].max_width, survey.result(A).set_aside) == (pytest.approx(candidate.max_width_px), [])


def test_the_widest_places_are_marked_and_a_wrong_one_is_set_aside(tab, survey):
    def marked(number):
        box = tab.locator(".tag.widest", has_text=f"{number}").last.bounding_box()
        return box["x"], box["y"]

    swollen = cracks(survey)[2]
    expect(tab.locator(".tag.widest")).to_have_text([f"1: {cracks(survey)[1].max_width:.1f} px", "2", "3", "4"])
    assert marked(2) == pytest.approx(tab.on_screen(*swollen.max_width_at), abs=2)
    tab.locator(".tag.widest span").nth(1).click()
    tab.button("Set this width aside").click()
    expect(tab.locator(".legend")).to_contain_text("Width set aside")
    rest = cracks(survey)[2]
    assert (swollen.max_width, rest.max_width) == pytest.approx((9, 5), abs=0.8) and rest.length == swollen.length
    assert marked(2) == pytest.approx(tab.on_screen(*rest.max_width_at), abs=2)


def test_the_photo_can_be_moved_in_the_middle_of_a_line(tab, survey):
    tab.keys("+", "d")
    tab.click_at((300, 352))
    start = tab.on_screen(400, 300)
    tab.drag((500, 300), (400, 300), button="right")
    tab.keyboard.down("Space")
    tab.drag((500, 300), (450, 300))
    tab.keyboard.up("Space")
    tab.keys("ArrowDown")
    moved, zoom = np.subtract(start, tab.on_screen(400, 300)), tab.on_screen(401, 300)[0] - tab.on_screen(400, 300)[0]
    assert moved == pytest.approx((150 * zoom, 120), abs=4)
    tab.click_at((690, 348))
    tab.button("Finish").click()
    after_a_step(tab)
    assert np.array(survey.stored(A).edits[0].stroke) == pytest.approx(np.array([(300, 352), (690, 348)]), abs=2)
    assert cracks(survey)[6].mean_width == pytest.approx(7, rel=0.1)


def test_a_site_reading_stands_beside_the_measured_width_in_the_report(tab, survey):
    tab.keys("s")
    tab.click_at((100, 520), (700, 520))
    tab.get_by_label("Length between").fill("6 cm")
    tab.keys("Enter")
    after_a_step(tab)
    tab.click_at((250, 80))
    tab.button("Note or reading").click()
    tab.get_by_label("Width read on site").fill("1,35")
    tab.get_by_label("Note", exact=True).fill("card <i>7</i>")
    tab.keys("Enter")
    expect(tab.locator("#selection")).to_contain_text("1.35 mm read")
    expect(tab.locator(".tag.note")).to_have_text("1.35 mm on site")

    (note,) = survey.result(A).review.site_notes
    assert (note.crack, note.at, note.width) == (1, pytest.approx((250, 80), abs=3), pytest.approx(1.2, rel=0.06))
    survey.export()
    tab.set_content((survey.folder.root / "report.html").read_text("utf-8"))
    row = tab.locator("tr", has_text="card <i>7</i>")
    expect(row).to_contain_text("1.35")
    expect(row).to_contain_text(f"{note.width:.2f}")
