"""In a browser: finding photos, the survey's settings and exports, and the page's layout."""

import random
import zipfile

import pytest
from helpers import until

from crackgauge.sizes.display import Display
from crackgauge.visits.wording import amount, interval_text

expect = pytest.importorskip("playwright.sync_api").expect
BROKEN, A, B, C, D = "broken.jpg", "Pier/a.png", "Pier/b.png", "Deck/c.png", "Deck/d.png"


def lists(tab, *names):
    expect(tab.locator("#photos b")).to_have_text(list(names))


@pytest.fixture
def graded(survey):
    site = survey.folder.root.parent
    survey.configure(standard="bre-251", renew=False)
    survey.add(site / "photos", masks=site / "masks", mm_per_px=0.15)


def test_photos_are_found_by_name_state_element_and_grade(graded, tab):
    lists(tab, BROKEN, A, B, C, D)
    tab.get_by_label("Order").select_option(label="By name")
    lists(tab, BROKEN, C, D, A, B)
    tab.keys("/")
    tab.keyboard.type("B. PIÉR")
    lists(tab, B)
    tab.keys("Enter")
    tab.shows(B).keys("r")
    tab.button("Show all").click()
    for label, option, names in [
        ("Show", "To do", [C, D, A]),
        ("Filter by element", "Deck", [C, D]),
        ("Filter by grade", "category 1", [C]),
    ]:
        tab.get_by_label(label, exact=True).select_option(label=option)
        lists(tab, *names)


def test_a_new_tab_comes_back_to_where_one_was(tab, address, new_tab):
    tab.get_by_label("Filter by element").select_option(label="Deck")
    tab.open(D).close()
    lists(new_tab(address).shows(D), C, D)


@pytest.mark.parametrize("name", [BROKEN, B])
def test_a_photo_is_removed_and_undo_brings_it_back(tab, survey, name):
    everything = [row["photo"] for row in survey.table("photos")]
    tab.open(B).keys("ArrowRight", "x")
    tab.locator("#photos").get_by_title(name).click()
    tab.button("Remove").click()
    expect(tab.locator("#photos b")).to_have_count(4)
    assert [row["photo"] for row in survey.table("photos")] == [each for each in everything if each != name]
    tab.button("Undo", "#notices").click()
    expect(tab.locator("#name")).to_have_text(name)
    assert [row["photo"] for row in survey.table("photos")] == everything and not survey.result(B).cracks


def test_an_element_is_given_to_one_photo_or_to_all_in_the_list(tab, survey):
    def elements():
        return {row["photo"]: row["element"] for row in survey.table("photos") if row["photo"] != BROKEN}

    tab.get_by_label("Element", exact=True).fill("Pier 2")
    tab.open(B)
    expect(tab.get_by_label("Element", exact=True)).to_have_value("Pier")
    tab.get_by_label("Filter by element").select_option(label="Deck")
    tab.button("Edit these").click()
    tab.locator("dialog").get_by_label("Element").fill("Span 1")
    tab.keys("Enter")
    expect(tab.locator("#notices")).to_contain_text("to Span 1")
    assert elements() == {A: "Pier 2", B: "Pier", C: "Span 1", D: "Span 1"}
    tab.button("Undo", "#notices").click()
    expect(tab.locator("#notices")).to_contain_text("Undid")
    assert elements() == {A: "Pier 2", B: "Pier", C: "Deck", D: "Deck"}


def test_settings_are_in_one_place_and_outlast_their_dialog(graded, tab, survey):
    tab.button("Export").click()
    tab.button("Change", "dialog").click()
    tab.get_by_label("Standard").select_option(
        label=next(
            text
            for text in tab.get_by_label("Standard").locator("option").all_inner_texts()
            if "AASHTO" in text and "reinforced" in text
        )
    )
    tab.get_by_label("Units").select_option(label="Inches")
    for label, text in {
        "Project": "Mill Bridge",
        "Direction": "90",
        "thinner than": "1/32",
        "Inspector": "R. O'Neil",
    }.items():
        tab.get_by_label(label).fill(text)
    tab.keys("Escape")
    expect(tab.get_by_role("dialog", name="Export")).to_contain_text("R. O'Neil")
    tab.keys("Escape")
    shown = survey.record.presentation
    assert (shown.standard.name, shown.units, shown.project) == ("aashto-reinforced", "in", "Mill Bridge")
    assert (shown.axis, shown.min_width) == (90, pytest.approx(25.4 / 32))
    expect(tab.locator("#cracks li.faint")).to_have_count(2)
    expect(tab.locator(".legend")).to_contain_text("CS2: 0.012 to 0.05 in")


def test_unreviewed_photos_get_a_word_and_the_download_has_the_name_of_the_project(survey, address, new_tab):
    survey.configure(project="A1/7: Süd", renew=False)
    tab = new_tab(address).shows(A)
    tab.keys("r")
    tab.button("Export").click()
    tab.get_by_text("CSV").click()
    expect(tab.get_by_role("dialog", name="Please check")).to_contain_text("3 of 4 photos")
    download = tab.download(tab.button("Export anyway"))
    assert download.suggested_filename == "A1 7 Süd - csv.zip"
    assert zipfile.ZipFile(download.path()).read("photos.csv").count(b",yes,") == 1
    tab.button("Show in the list").first.click()
    lists(tab, B, C, D)


@pytest.mark.parametrize("size", [(768, 1024), (1024, 768)])
def test_on_a_tablet_all_is_in_sight_and_works_by_touch(survey, address, new_tab, size):
    long = "IMG_" + "20270102_" * 16
    survey.configure(project=long, renew=False)
    with survey.changing_record() as record:
        record.named(A).element = record.named(A).name = long
    tab = new_tab(address, viewport={"width": size[0], "height": size[1]}, has_touch=True, is_mobile=True).shows(long)
    assert tab.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [*size]
    listing, viewer = (tab.locator(part).bounding_box() for part in ("#photos", "#viewer"))
    assert listing["height"] >= 5 * 48 and min(viewer["width"], viewer["height"]) > 440
    tab.button("Draw crack").tap()
    x, y = tab.on_screen(400, 300)
    tab.touch([(x - 50, y), (x - 50, y - 60)], [(x + 50, y), (x + 50, y - 60)])
    until(lambda: tab.on_screen(400, 300) == pytest.approx((x, y - 60), abs=3))
    tab.touch([tab.on_screen(110, 354), tab.on_screen(690, 348)])
    expect(tab.locator("#cracks li")).to_have_count(5)
    assert survey.stored(long).edits[0].stroke[0] == pytest.approx((110, 354), abs=3)
    tab.button("Next").tap()
    tab.shows(B).button("Previous").tap()
    tab.shows(long)


def test_the_page_rounds_sizes_as_the_reports_do(tab):
    shuffled = random.Random(0)
    values = [0, 0.125, 1, 10, 25.4, 1000, *(10 ** shuffled.uniform(-2, 6) for _ in range(300))]
    script = """async ([display, values]) => {
        const { Display } = await import(new URL("format.js", document.querySelector("[type=module]").src));
        const show = new Display(display);
        return values.map(value => [
            show.width(value), show.interval([0.8 * value, value]), show.length(value), show.area(value),
            show.change(value), show.change(-value), show.changeInterval(-value, value / 2),
        ]);
    }"""
    for show in (Display.of("px", "mm"), Display.of("mm", "mm"), Display.of("mm", "in")):
        for value, shown in zip(values, tab.evaluate(script, [vars(show), values]), strict=True):
            sizes = [show.width(value), show.interval((0.8 * value, value)), show.length(value), show.area(value)]
            changes = [amount(value, show, "+"), amount(-value, show, "+"), interval_text(-value, value / 2, show)]
            assert shown == sizes + changes
