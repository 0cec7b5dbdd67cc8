"""In a browser: crack maps, videos, and comparing with an earlier visit."""

import io

import numpy as np
import pytest
import scenes
import walls
from helpers import save
from PIL import Image

import crackgauge

expect = pytest.importorskip("playwright.sync_api").expect
SHAPE = 500, 1000
CRACK = scenes.wandering((-20, 240), (1020, 270), seed=3)
WALL, COVERED = walls.wall(1, SHAPE, [(CRACK, 5)])


def visit(folder, stands, levels=WALL, covered=COVERED, **options):
    for seed, (name, homography) in enumerate(stands.items()):
        save(folder / "photos" / name, walls.shot(levels, homography, seed=seed))
        save(folder / "masks" / name, scenes.loose(walls.warped(covered, homography)))
    survey = crackgauge.Survey(folder / "survey", workers=1)
    survey.add(folder / "photos", masks=folder / "masks", **options)
    return survey


@pytest.fixture
def survey(tmp_path):
    """Two photos that share half of their width, and see 750 px of one crack between them."""
    return visit(tmp_path, {"Wall/left.png": walls.stand((300, 250)), "Wall/right.png": walls.stand((550, 250))})


@pytest.fixture
def tab(address, new_tab):
    opened = new_tab(address)
    opened.wait_for_selector("[data-shown]")
    return opened.open("Wall/left.png")


def test_the_map_counts_a_crack_once_and_leads_to_its_photos(tab, survey):
    tab.keys("s")
    tab.click_at((50, 50), (450, 50))
    tab.get_by_label("Length between").fill("40 cm")
    tab.keys("Enter")
    expect(tab.locator("#history li")).to_have_count(1)
    expect(tab.open("Wall/right.png").locator("#scale")).to_contain_text("overlap with Wall/left.png")
    tab.keys("d")  # a tool in hand must not stop the change of screen
    tab.button("Show its crack map").click()

    seen = CRACK[(CRACK[:, 0] > 50) & (CRACK[:, 0] < 800)]
    expect(tab.locator("#totals")).to_contain_text("1 crack")
    length = float(tab.locator("#totals").inner_text().split()[2])
    assert length == pytest.approx(np.hypot(*np.diff(seen, axis=0).T).sum(), rel=0.05)
    tab.wait_for_function("() => document.querySelector('.leaflet-image-layer')?.naturalWidth > 500")

    tab.locator("#cracks button").click()
    tab.button("Wall/right.png", "#selection").click()
    expect(tab.shows("Wall/right.png").locator("#selection h3")).to_have_text("Crack 1")
    tab.keys("x")
    expect(tab.open("Wall/left.png").locator("aside")).to_contain_text("made in Wall/right.png hold here too")
    tab.get_by_role("tab", name="Maps").click()
    expect(tab.locator("#totals")).not_to_contain_text(f"{length:g}")


def test_a_scale_from_an_overlap_calls_for_a_new_review(tab, survey):
    tab.keys("r")
    tab.shows("Wall/right.png").keys("s")
    tab.click_at((50, 50), (450, 50))
    tab.get_by_label("Length between").fill("400")
    tab.keys("Enter")
    expect(tab.locator("#count")).to_have_text("0 of 2 reviewed")
    expect(tab.open("Wall/left.png").locator("aside")).to_contain_text("changed since it was reviewed")
    tab.wait_for_timeout(500)
    tab.keys("r")
    tab.shows("Wall/right.png")
    assert survey.result("Wall/left.png").review.reviewed == "yes"


def test_a_video_becomes_frames_on_one_map_and_is_removed_as_one(tab, survey, tmp_path):
    levels = walls.wall(2, SHAPE, [(CRACK, 4)])[0]
    frames = (walls.shot(levels, walls.stand((x, 250)), seed=x) for x in range(260, 740, 12))
    tab.add(walls.write_video(tmp_path / "walk.mp4", frames))
    expect(tab.locator("#added")).to_have_text("1 added")
    names = [row["photo"] for row in survey.table("photos") if row["photo"].startswith("walk.mp4/")]
    expect(tab.open(names[-1]).locator("#place")).to_contain_text("At 0:01")
    tab.button("Show its crack map").click()
    expect(tab.locator("nav [aria-current=true]")).to_contain_text(f"{len(names)} frames of walk.mp4")
    expect(tab.locator("#totals")).to_contain_text("1 crack")

    tab.get_by_role("tab", name="Photos").click()
    tab.button("Remove").click()
    tab.button("Remove the whole video").click()
    expect(tab.locator("#photos b")).to_have_count(2)
    expect(tab.locator("#added")).to_have_text("1 removed since")


def test_a_crack_that_opened_is_shown_before_and_after(survey, address, new_tab, tmp_path):
    # Earlier, the wall below the crack lay two pixels higher; and the camera was turned and further away.
    below = np.arange(SHAPE[0])[:, None] > np.interp(np.arange(SHAPE[1]), *CRACK.T)
    closed, covered = (np.where(below, np.roll(each, -2, axis=0), each) for each in (WALL, COVERED))
    earlier = visit(
        tmp_path / "2026", {"old.png": walls.stand((320, 250), zoom=0.9, turn=12)}, closed, covered, mm_per_px=1 / 0.9
    )

    tab = new_tab(address)
    tab.get_by_role("tab", name="Compare").click()
    folder = tab.get_by_label("Folder of the earlier visit")
    folder.fill(str(tmp_path / "nowhere"))
    tab.keys("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("no folder")
    folder.fill(f'"{earlier.folder.root}"')
    tab.keys("Enter")
    expect(tab.locator("#findings")).to_contain_text("grown")
    tab.reload()
    assert float(tab.locator("#selection dd b").first.inner_text().split()[0]) == pytest.approx(2, abs=0.3)

    def grain(side):
        """Of the wall above the crack, as the screen shows it."""
        tab.wait_for_function("() => !document.querySelector('.leaflet-tile:not(.leaflet-tile-loaded)')")
        picture = Image.open(io.BytesIO(tab.get_by_role("figure", name=side).screenshot())).convert("L")
        return np.asarray(picture, float)[300:380, 140:300].ravel()

    tab.button("Fit").click()
    before = grain("Before")
    assert np.corrcoef(before, grain("After"))[0, 1] > 0.7
    tab.get_by_role("figure", name="After").hover()
    tab.mouse.down()
    tab.mouse.move(880, 480, steps=3)
    tab.wait_for_timeout(100)
    tab.mouse.up()
    assert np.corrcoef(grain("Before"), grain("After"))[0, 1] > 0.7 > np.corrcoef(before, grain("Before"))[0, 1]
    assert tab.download(tab.get_by_role("link", name="PDF")).suggested_filename == "survey - comparison report.pdf"
