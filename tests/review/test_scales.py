"""In a browser: setting a scale by hand."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
A, B, C, D = "Pier/a.png", "Pier/b.png", "Deck/c.png", "Deck/d.png"
SHEET = [(100, 100), (694, 100), (694, 520), (100, 520)]  # A4, at half a millimetre a pixel


def type_length(tab, text):
    tab.keys("s")
    tab.click_at((100, 520), (600, 520))
    tab.get_by_label("Length between").fill(text)


def pixel_size(survey, name=A):
    return (scale := survey.result(name).scale) and round(scale.mm_per_px, 2)


def saved(tab):
    expect(tab.locator("dialog")).to_have_count(0)


def test_lengths_are_taken_as_people_write_them(tab, survey):
    cases = [("4 in", None, 101.6), ("100 mm", None, 100), ("10 cm", None, 100), ("3 1/2", "3 1/2 in", 88.9)]
    for text, answer, millimetres in [*cases, ("1.000", "1000 mm", 1000), ("1.000", "1 mm", 1)]:
        type_length(tab, text)
        tab.keys("Enter")
        if answer:
            tab.button(answer).click()
        saved(tab)
        assert survey.result(A).scale.mm_per_px == pytest.approx(millimetres / 500, rel=0.01)
    type_length(tab, "a hand")
    tab.keys("Enter")
    expect(tab.locator("dialog .error")).to_contain_text("not a length")


def test_the_points_and_lengths_are_shown_again_and_can_be_changed(tab, survey):
    type_length(tab, "25 cm")
    tab.keys("Enter")
    saved(tab)
    tab.reload()
    label = tab.shows(A).locator(".tag.scale")
    expect(label).to_have_text("250 mm")
    assert (label.bounding_box()["x"], label.bounding_box()["y"]) == pytest.approx(tab.on_screen(350, 520), abs=2)
    tab.button("Change", "#scale").click()
    expect(tab.get_by_label("Length between")).to_have_value("250 mm")
    tab.get_by_label("Length between").fill("200")
    tab.keys("Enter")
    expect(tab.locator("#history li")).to_contain_text(["Set the scale (200 mm)", "Set the scale (250 mm)"])
    assert pixel_size(survey) == 0.4


@pytest.mark.parametrize(
    ("answer", "sides", "uncertainty"), [("Swap them", [297, 210], 0.02), ("Keep them as typed", [210, 297], 0.41)]
)
def test_swapped_sides_are_not_taken_unasked(tab, survey, answer, sides, uncertainty):
    tab.keys("c")
    tab.click_at(*SHEET)
    tab.get_by_label("corner 1 to 2").fill("210")
    tab.get_by_label("corner 2 to 3").fill("297")
    tab.keys("Enter")
    tab.button(answer).click()
    saved(tab)
    (edit,) = survey.stored(A).edits
    assert (edit.lengths_mm, edit.scale.uncertainty) == (sides, pytest.approx(uncertainty, abs=0.015))


def test_a_ready_rectangle_may_lie_either_way(tab, survey):
    for turn, (name, long, short) in enumerate(
        [("Bank card", 85.6, 53.98), ("A4 sheet", 297, 210), ("Letter sheet", 279.4, 215.9)]
    ):
        corners = [(100, 50), (700, 50), (700, 50 + 600 * short / long), (100, 50 + 600 * short / long)]
        tab.keys("c")
        tab.click_at(*corners[turn:], *corners[:turn])
        tab.get_by_label("Rectangle").select_option(label=name)
        tab.button("Set scale").click()
        saved(tab)
        assert survey.result(A).cracks[0].length == pytest.approx(long, rel=0.02)


def pass_to_all(tab):
    tab.get_by_text("Use it for other photos too").click()
    tab.get_by_label("All of this size").check()
    tab.button("Set scale").click()


@pytest.mark.parametrize(
    ("answer", "size", "reviewed"), [("Keep what is there", 0.1, "yes"), ("Replace it", 0.5, "outdated")]
)
def test_a_passed_scale_replaces_none_unasked_and_leaves_no_changed_photo_signed_off(
    tab, survey, answer, size, reviewed
):
    def states():
        return [(pixel_size(survey, name), survey.result(name).review.reviewed) for name in (B, C, D)]

    type_length(tab.open(B), "50")
    tab.keys("Enter")
    saved(tab)
    tab.keys("r")
    tab.shows(C).wait_for_timeout(550)
    tab.keys("r")
    tab.shows(D)
    type_length(tab.open(A), "250")
    pass_to_all(tab)
    tab.button(answer).click()
    expect(tab.get_by_role("alert")).to_contain_text("To be reviewed again")
    assert states() == [(size, reviewed), (0.5, "outdated"), (0.5, "no")]
    expect(tab.open(C).locator("#scale")).to_contain_text(f"in {A}")
    tab.keys("Control+z")
    tab.shows(A)
    assert states() == [(0.1, "yes"), (None, "yes"), (None, "no")]


def test_a_rectangle_is_not_passed_to_a_photo_that_it_would_leave_in_pixels(tab, survey):
    tab.open(B).keys("+", "+")
    tab.keys("c")
    tab.click_at((377, 310), (423, 310), (423, 356), (377, 356))
    tab.get_by_label("corner 1 to 2").fill("10")
    tab.get_by_label("corner 2 to 3").fill("10")
    pass_to_all(tab)
    expect(tab.get_by_role("alert")).to_contain_text(f"too far from the rectangle: {A}")
    assert pixel_size(survey, B) and not survey.stored(A).edits
