"""In a browser: adding photos, and the app as its command starts, stops and starts it again."""

import shutil
import signal
import sys

import numpy as np
import openpyxl
import pytest
import scenes
from browser import review_app, review_process
from helpers import band, run, save, until

import crackgauge

expect = pytest.importorskip("playwright.sync_api").expect
A = "Pier/a.png"
STALL_UPLOADS = """() => {
    const usual = fetch;
    window.fetch = (url, options) => (options?.method === "PUT" ? new Promise(() => {}) : usual(url, options));
}"""


def test_a_batch_leaves_a_lasting_account_and_folders_keep_their_names(tab, survey, tmp_path):
    batch, known = tmp_path / "Wall", survey.folder.root.parent / "photos" / A
    whole = save(batch / "North/new.jpg", band()[0])
    shutil.copy(whole, batch / "new again.jpg"), shutil.copy(known, batch / "old.png")
    (batch / "cut.jpg").write_bytes(whole.read_bytes()[:3000])
    (batch / "IMG_1.CR2").write_bytes(b"II*\0")
    save(survey.folder.root / "uploads/Wall/taken.png", band(seed=1)[0])
    save(batch / "taken.png", band(seed=2)[0])
    tab.drop(batch)
    summary = "1 added, 2 known already, 1 renamed, 1 not readable, 1 refused"
    expect(tab.locator("#added")).to_have_text(summary)
    tab.reload()
    tab.button(summary).click()
    for name, fate in {
        "old.png": f"same photo as {A}",
        "taken.png": "taken (2).png",
        "CR2": "cannot be read",
        "cut.jpg": "Not readable",
    }.items():
        expect(tab.locator("tr", has_text=name)).to_contain_text(fate)
    added = {row["photo"]: row["element"] for row in survey.table("photos") if row["photo"].startswith("Wall")}
    assert len(added) == 3 and all(name.rpartition("/")[0] == element for name, element in added.items())


def test_leaving_while_files_are_copied_is_warned_of_and_the_rest_is_named(tab, tmp_path):
    warnings = []
    tab.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    tab.evaluate(STALL_UPLOADS)
    tab.button("Fit").click()  # a browser warns only those who have used the page
    with tab.expect_response("**/batches"):
        tab.add(*(save(tmp_path / f"{seed}.png", band(seed=seed)[0]) for seed in range(2)))
    tab.reload()
    tab.button("2 not copied").click()
    expect(tab.locator("tr", has_text="1.png")).to_contain_text("Add it again")
    assert warnings == ["beforeunload"]


def test_the_list_holds_still_while_results_come_in(tab, survey):
    """The results come by hand here, so that one comes in the middle of a click."""
    site = survey.folder.root.parent
    row = tab.locator("#photos").get_by_title("Deck/c.png")
    row.hover()
    place = row.bounding_box()
    tab.mouse.down()
    for folder, picture in zip(("photos", "masks"), band(width=40), strict=True):
        save(site / folder / "Aaa/worst.png", picture)
    survey.add(site / "photos", masks=site / "masks")
    tab.evaluate("dispatchEvent(new Event('focus'))")
    expect(tab.locator("#photos b").last).to_have_text("Aaa/worst.png")
    tab.mouse.up()
    tab.shows("Deck/c.png")
    assert row.bounding_box() == place
    tab.button("Sort again").click()
    expect(tab.locator("#photos b").nth(1)).to_have_text("Aaa/worst.png")


def test_on_a_folder_of_photos_the_review_starts_at_the_worst(tmp_path, new_tab):
    for number in range(6):
        covered = scenes.cover(scenes.wandering((-10, 150), (410, 250), number), 2 + number)
        save(tmp_path / f"site/Wall/{number}.png", scenes.on_concrete(covered, number))
    with review_app(tmp_path / "site") as address:
        tab = new_tab(address)
        expect(tab.locator("#progress")).to_be_visible()
        expect(tab.locator("#progress")).to_be_hidden()
        expect(tab.shows("Wall/5.png").locator(".pager")).to_contain_text("1 of 6")
    assert {row["element"] for row in crackgauge.Survey(tmp_path / "site-survey").table("photos")} == {"Wall"}
    assert [path.name for path in (tmp_path / "site").iterdir()] == ["Wall"]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_an_inspection_gives_way_to_a_setting_and_to_ctrl_c(tmp_path, new_tab, wall):
    for number in range(40):
        save(tmp_path / f"site/{number}.jpg", wall[0][number:])
    survey = crackgauge.Survey(tmp_path / "out")
    with review_process(tmp_path / "site", "-o", tmp_path / "out") as (process, address):
        tab = new_tab(address)
        tab.button("Settings").click()
        until(lambda: survey.record.photos)
        tab.get_by_label("Units").select_option(label="Inches")
        until(lambda: survey.record.presentation.units == "in")
        until(lambda: any(row["status"] == "ok" for row in survey.table("photos")))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        expect(tab.locator("#offline")).to_be_visible()
    assert sum(row["status"] == "ok" for row in survey.table("photos")) < 20


def test_the_whole_round_with_a_crash_in_it(tmp_path, wall, new_tab):
    name, note = "Süd & 橋 #1.png", "<img src=x onerror=alert(1)> seen"
    # The demo's wall, with a band on it that is too smooth to be taken for a crack.
    missed = scenes.cover(scenes.straight(500, 90, (1650, 500)), 12, wall[1].shape)
    pixels = (wall[0] * (1 - 0.9 * missed[..., None])).astype(np.uint8)
    (main, minor), survey = crackgauge.inspect(pixels, mm_per_px=0.25).cracks, tmp_path / "survey"
    with review_app(survey) as address:
        tab = new_tab(address)
        expect(tab.get_by_text("Drop photos here")).to_be_visible()
        tab.add(save(tmp_path / name, pixels))
        expect(tab.shows(name).locator("#progress")).to_be_hidden()
        tab.button("Scale: length").click()
        tab.click_at((100, 1100), (1700, 1100))
        tab.get_by_label("Length between").fill("400,0")
        tab.keys("Enter")
        expect(tab.locator("#scale")).to_contain_text("400 mm")
        tab.click_at(minor.max_width_at)
        expect(tab.locator(".plot svg")).to_have_count(2)
        tab.keys("x")
        tab.get_by_label("A note on this photo").fill(note)
        tab.keys("Enter")
        expect(tab.locator("#history")).to_contain_text(note)

    tab.keys("d")
    tab.click_at((1662, 255), (1640, 745))
    tab.keys("Enter")
    expect(tab.locator("#notices")).to_contain_text("Not saved: the drawn crack")
    expect(tab.locator("#offline")).to_be_visible()
    options = "--mm-per-px", 9, "--sensitivity", 0.4, "--standard", "bre-251"
    assert until(lambda: run("inspect", survey / "uploads", "-o", survey, *options).exit_code == 0)

    with review_app(survey) as again:
        assert again == address
        expect(tab.locator("#offline")).to_be_hidden()
        tab.button("Try again").click()
        expect(tab.locator("#history li")).to_have_count(4)
        tab.button("Mark as reviewed").click()
        expect(tab.locator("#count")).to_have_text("1 of 1 reviewed")
        tab.button("Export").click()
        tab.download(tab.get_by_text("Excel")).save_as(tmp_path / "got.xlsx")

    book = openpyxl.load_workbook(tmp_path / "got.xlsx")
    (drawn, kept), (photo,) = (
        [dict(zip(next(sheet.values), row, strict=True)) for row in list(sheet.values)[1:]]
        for sheet in (book["Cracks"], book["Photos"])
    )
    assert (drawn["Origin"], drawn["Grade"], kept["Origin"]) == ("drawn", "category 2", "detected")
    assert (drawn["Length (mm)"], drawn["Mean width (mm)"]) == pytest.approx((125, 3), rel=0.05)
    assert (kept["Length (mm)"], kept["Mean width (mm)"]) == pytest.approx((main.length, main.mean_width), rel=0.03)
    assert (photo["Reviewed"], photo["Notes"]) == ("yes", note)
    assert photo["Corrections"] == "rejected: 1; drawn: 1; scale set by hand"
