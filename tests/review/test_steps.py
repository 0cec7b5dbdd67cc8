"""In a browser: no step is lost, doubled, or taken on another photo than the one that the user saw."""

import numpy as np
import pytest
from helpers import save

expect = pytest.importorskip("playwright.sync_api").expect
A, B, C = "Pier/a.png", "Pier/b.png", "Deck/c.png"
CORNER = [(20, 500), (200, 500), (200, 580)]


def kinds(survey, name):
    return [edit.kind for edit in survey.stored(name).edits]


def reject(tab, *place):
    tab.click_at(place)
    tab.button("Not a crack").click()


def draw(tab):
    tab.keys("d")
    tab.drag((110, 354), (690, 346))


def exclude(tab):
    tab.keys("e")
    tab.click_at(*CORNER)
    tab.keys("Enter")


def without_news(tab):
    """As a tab in the background, which does not hear of changes."""
    tab.route("**/survey?*", lambda route: None)


def test_a_second_tab_saves_what_it_can_and_says_what_it_cannot(tab, address, new_tab, survey):
    second = new_tab(address).shows(A)
    without_news(second)
    second.click_at((200, 170))
    expect(second.locator("#spot b")).to_be_visible()
    reject(tab, 200, 80)
    tab.settled()

    second.keys("x")
    expect(second.get_by_role("alert")).to_contain_text(f"Not saved: the rejection in {A}")
    expect(second.locator("#cracks li")).to_have_count(3)
    exclude(tab)
    tab.settled()
    draw(second)
    expect(second.locator("#history li")).to_have_count(3)
    assert kinds(survey, A) == ["reject", "exclude", "draw"]
    expect(tab.locator("#history li").first).to_contain_text("Drew crack")


@pytest.mark.parametrize("step", [draw, exclude, lambda tab: tab.keys("x")])
def test_a_step_that_gets_no_answer_says_so_and_can_be_tried_again(tab, survey, step):
    tab.click_at((200, 80))
    expect(tab.locator("#spot b")).to_be_visible()
    tab.context.set_offline(True)
    step(tab)
    expect(tab.locator("#notices")).to_contain_text("Not saved")
    assert not kinds(survey, A)
    tab.context.set_offline(False)
    tab.button("Try again").click()
    expect(tab.locator("#history li")).to_have_count(1)


def test_a_step_whose_answer_was_lost_is_not_taken_twice(tab, survey):
    tab.route("**/step", lambda route: (route.fetch(), route.abort()))
    exclude(tab)
    expect(tab.locator("#notices")).to_contain_text("Not saved")
    tab.unroute("**/step")
    tab.button("Try again").click()
    expect(tab.locator("#history li")).to_have_count(1)
    tab.settled()
    assert kinds(survey, A) == ["exclude"]


def test_an_undo_that_fails_says_so(tab):
    exclude(tab)
    tab.route("**/journal/undo", lambda route: route.abort())
    tab.keys("Control+z")
    expect(tab.get_by_role("alert")).to_contain_text("Nothing was undone")


def slow_double_click(tab, button):
    """The app has answered the first click before the second comes."""
    button.click()
    tab.settled()
    tab.wait_for_timeout(150)
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    tab.settled()


@pytest.mark.parametrize(
    "twice",
    [
        lambda tab: tab.button("Mark as reviewed").dblclick(),
        lambda tab: slow_double_click(tab, tab.button("Mark as reviewed")),
        lambda tab: tab.keys("r", "r"),
    ],
)
def test_signing_off_twice_does_not_sign_the_next_photo(tab, survey, twice):
    twice(tab)
    tab.shows(B).settled()
    assert (kinds(survey, A), kinds(survey, B)) == (["reviewed"], [])


def test_quick_steps_build_on_each_other_but_only_in_their_own_photo(tab, survey):
    """A photo without cracks or steps has the same version as any other such."""
    site = survey.folder.root.parent
    for folder in ("photos", "masks"):
        save(site / folder / "Deck/e.png", np.zeros((99, 99), np.uint8))
    survey.add(site / "photos", masks=site / "masks")
    tab.open("Deck/d.png").get_by_label("A note on this photo").fill("sound")
    tab.button("Mark as reviewed").click()
    tab.settled()
    tab.open("Deck/e.png").wait_for_timeout(550)
    tab.keys("r")
    expect(tab.locator("#count")).to_contain_text("2 of")
    assert kinds(survey, "Deck/d.png") == ["note", "reviewed"]


def test_a_photo_that_is_not_on_the_screen_cannot_be_signed_off(tab, survey):
    (survey.folder.root.parent / "photos" / C).write_bytes(b"another picture")
    tab.locator("#photos").get_by_title(C).click()
    expect(tab.locator("main .empty")).to_be_visible()
    tab.keys("r")
    expect(tab.get_by_role("alert")).to_contain_text("not on the screen")
    assert not kinds(survey, C)


def test_a_double_click_saves_or_undoes_once(tab, survey):
    tab.keys("s")
    tab.click_at((100, 520), (700, 520))
    tab.get_by_label("Length between").fill("150")
    tab.button("Set scale").dblclick()
    expect(tab.locator("dialog")).to_have_count(0)
    tab.get_by_label("A note on this photo").fill("damp")
    tab.button("Add").dblclick()
    expect(tab.locator("#history li")).to_have_count(2)
    slow_double_click(tab, tab.button("Undo", "header"))
    assert kinds(survey, A) == ["scale"]


def test_undo_takes_back_the_last_step_wherever_it_was_and_redo_brings_it_again(tab, survey):
    reject(tab.open(B), 200, 300)
    tab.open(A).keys("r")
    tab.shows(B).keys("Control+z")
    expect(tab.locator("#notices")).to_contain_text(f"Undid “Marked as reviewed” in {A}")
    tab.shows(A)
    assert (kinds(survey, A), kinds(survey, B)) == ([], ["reject"])

    tab.keys("Control+Shift+z")
    expect(tab.button("Reviewed ✓")).to_be_visible()
    assert (kinds(survey, A), kinds(survey, B)) == (["reviewed"], ["reject"])

    tab.reload()
    tab.shows(A).keys("Control+z", "Control+z")
    tab.shows(B)
    expect(tab.locator("#cracks li")).to_have_count(1)
    expect(tab.button("Undo", "header")).to_be_disabled()


def test_undo_in_the_middle_of_a_line_takes_back_its_points_alone(tab, survey):
    reject(tab, 200, 80)
    tab.keys("e")
    tab.click_at(*CORNER, (400, 580))
    tab.keys("Control+z", "Enter")
    expect(tab.locator("#history li")).to_have_count(2)
    tab.keys("d")
    tab.click_at((110, 354))
    tab.keys("Control+z", "Control+z")
    tab.settled()
    rejection, area = survey.stored(A).edits
    assert (rejection.about, len(area.polygon)) == ([1], 3)


def test_a_note_stays_with_the_photo_on_which_it_was_typed(tab, survey):
    note = tab.get_by_label("A note on this photo")
    note.fill("<b>half</b> a thought")
    tab.reload()
    expect(note).to_have_value("<b>half</b> a thought")
    tab.open(B)
    expect(note).to_have_value("")
    expect(tab.locator("#notices")).to_contain_text(f"saved with {A}")
    assert (survey.result(A).review.notes, survey.result(B).review.notes) == (["<b>half</b> a thought"], [])
    expect(tab.open(A).locator("#history")).to_contain_text("Note: <b>half</b> a thought")


def test_steps_in_the_history_can_be_told_apart_and_any_can_be_taken_back(tab, survey):
    for y, left in ((80, 3), (170, 2)):
        reject(tab, 200, y)
        expect(tab.locator("#cracks li")).to_have_count(left)
    draw(tab)
    history = tab.locator("#history li")
    expect(history).to_contain_text(["Drew crack 6", "Rejected crack 2", "Rejected crack 1"])
    history.last.get_by_text("Take back").click()
    expect(history).to_have_count(2)
    assert [crack.id for crack in survey.result(A).cracks] == [1, 6, 3, 4]
    tab.keys("Control+z")
    expect(history).to_contain_text(["Drew crack 6", "Rejected crack 2", "Rejected crack 1"])
