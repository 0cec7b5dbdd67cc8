import io
import json
import re
import shutil

import dxfgrabber
import numpy as np
import openpyxl
import pypdfium2
import pytest
import scenes
import shapely
from helpers import band, run, save, table

import crackgauge
from crackgauge.corrections.edits import MarkReviewed, Note, fingerprint

EXPECTED = {
    ("Pier 1", "horizontal", "CS1"): 36,
    ("Pier 1", "horizontal", "CS2"): 36,
    ("Pier 1", "horizontal", "CS3"): 36,
    ("Pier 1", "vertical", "CS2"): 36,
    ("Pier 2", "horizontal", "CS2"): 4,
    ("Pier 2", "diagonal", "CS2"): 42.4,
}


@pytest.fixture
def copy(bridge, tmp_path):
    return shutil.copytree(bridge.parent, tmp_path / "copy") / "out"


def quantities(survey):
    rows = table(survey / "quantities.csv")
    return {(row["element"], row["type"], row["grade"]): float(row["length"]) for row in rows if float(row["length"])}


def pages(survey):
    pdf = pypdfium2.PdfDocument((survey / "report.pdf").read_bytes())
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def test_the_table_the_workbook_and_the_chart_agree(bridge):
    found = quantities(bridge)
    assert found == pytest.approx(EXPECTED, rel=0.05)
    _, *rows = openpyxl.load_workbook(bridge / "cracks.xlsx")["Quantities"].values
    assert {row[:3]: row[3] for row in rows if row[3]} == pytest.approx(found)
    assert {
        (row["element"], row["type"], row["grade"]) for row in crackgauge.Survey(bridge).table("quantities")
    } >= set(found)
    page = (bridge / "report.html").read_text("utf-8")
    bars = re.findall(r">(Pier \d), (CS\d)</text><rect[^>]* width=\"([\d.]+)\"", page)
    sums = [sum(length for key, length in found.items() if key[::2] == bar[:2]) for bar in bars]
    assert len(bars) == 4 and np.ptp([float(bar[2]) / size for bar, size in zip(bars, sums, strict=True)]) < 0.01
    assert all(f"{length:.1f} mm" in text for length in found.values() for text in (page, pages(bridge)[0]))


def test_page_one_says_how_bad_where_and_who_checked(copy):
    survey = crackgauge.Survey(copy)
    seen = MarkReviewed(detections=fingerprint(survey.stored("Pier 1/b.png").detections))
    survey.correct("Pier 1/b.png", lambda edits: [seen, Note(text="damp behind it")])
    survey.export()
    first, second, *rest = pages(copy)
    assert "6 cracks were found in 5 photos of 3 elements" in first
    assert re.search(r"worst grade is CS3, for 3\d\.\d mm of crack, all of it on Pier 1", first)
    assert "reviewed 1 of the 5 photos" in first and "1 note. p. 2" in first and "damp behind it" in second
    assert "Deck no crack found" in first and "wide cracks" in first and "Signature" in first
    page = int(re.search(r"Pier 1/a.png, crack 1 p. (\d+) Not reviewed", first)[1])
    assert "Pier 1/a.png 2 cracks" in rest[page - 3] and len(rest) <= 3


def test_a_report_is_in_one_system_of_units(copy):
    assert not re.search(r"\d (in|ft)\b", " ".join(pages(copy)).replace("1 in ", ""))
    run("export", copy, "--units", "in")
    text = " ".join(pages(copy))
    assert "0.012 to 0.05 in" in text and not re.search(r"\d m?m\b", text)
    drawing = dxfgrabber.read(io.StringIO((copy / "cracks.dxf").read_text("utf-8")))
    assert not [each.text for each in drawing.entities if each.dxftype == "TEXT" and each.text.endswith(" in")]


def test_small_cracks_leave_the_tables_until_the_limits_go(copy):
    before = quantities(copy)
    done = run("export", copy, "--min-width", 0.3, "--min-length", 10, "--axis", 90)
    sentence = "2 cracks narrower than 0.3 mm, or shorter than 10 mm"
    assert sentence in done.stdout and sentence in pages(copy)[0]
    assert [row["type"] for row in table(copy / "cracks.csv")] == [
        "transverse",
        "transverse",
        "longitudinal",
        "diagonal",
    ]
    totals = sum(float(row["length"]) for row in table(copy / "photos.csv")), sum(quantities(copy).values())
    assert totals == pytest.approx([sum(before.values()) - 40] * 2, abs=1)
    assert len(crackgauge.Survey(copy).result("Pier 1/a.png").cracks) == 2  # still there to be reviewed and trained on
    run("export", copy, "--min-width", 0, "--min-length", 0, "--axis", "none")
    assert quantities(copy) == before


@pytest.mark.parametrize(
    "option", [("--axis", "north"), ("--axis", "nan"), ("--min-width", -1), ("--min-length", "inf")]
)
def test_wrong_limits_are_refused(bridge, option):
    done = run("export", bridge, *option)
    assert done.exit_code == 2 and option[0][2:] in done.stderr


def test_a_given_element_outlasts_the_next_run(copy):
    crackgauge.Survey(copy).set_element("Pier 2/c.png", "Wing wall")
    run("inspect", copy.parent / "in", "-o", copy, "--masks", copy.parent / "masks")
    assert {element for element, *_ in quantities(copy)} == {"Pier 1", "Wing wall"}


def test_a_standard_that_an_earlier_survey_stored_gains_its_words(copy):
    record = json.loads((copy / "survey.json").read_bytes())
    stored = record["presentation"]["standard"]
    del stored["title"]
    stored["grades"] = [{key: band[key] for key in ("name", "up_to", "inclusive")} for band in stored["grades"]]
    (copy / "survey.json").write_text(json.dumps(record), "utf-8")
    assert crackgauge.Survey(copy).record.presentation.standard.grades[2].spacing_under == 12


def test_colours_change_where_the_standard_divides():
    def colour(width_mm):
        photo, mask = band(width=10, degrees=0)
        result = crackgauge.inspect(photo, mask=mask, mm_per_px=width_mm / 10, standard="astm-d6433-asphalt")
        beside = result.overlay()[185:195, 150].astype(int)
        return tuple(beside[np.ptp(beside, axis=1).argmax()] // 64)

    assert colour(2) == colour(8) and len({colour(8), colour(30), colour(90)}) == 3


@pytest.mark.parametrize("side", [120, 250, 400, 1200])
def test_the_legend_hides_little_of_a_picture(side):
    covered = scenes.cover(scenes.straight(100, 0, (side / 2, side / 2)), np.linspace(1, 14, 401), (side, side))
    result = crackgauge.inspect(scenes.photograph(covered), mask=scenes.loose(covered), mm_per_px=1, standard="bre-251")
    assert (result.overlay().max(axis=2) < 30).mean() < 0.1


def test_labels_in_the_drawing_do_not_overprint(tmp_path):
    covered = sum(scenes.cover(scenes.straight(40, 90, (x, 200)), 3, (1500, 1500)) for x in range(700, 900, 20))
    save(tmp_path / "a.png", scenes.photograph(covered))
    save(tmp_path / "masks/a.png", scenes.loose(covered))
    run("inspect", tmp_path / "a.png", "-o", tmp_path / "out", "--masks", tmp_path / "masks", "--export", "dxf")
    texts = [each for each in dxfgrabber.readfile(str(tmp_path / "out/cracks.dxf")).entities if each.dxftype == "TEXT"]
    sizes = [(each.insert[:2], (0.75 * each.height * len(each.text), each.height)) for each in texts]
    boxes = [shapely.box(*corner, *np.add(corner, size)) for corner, size in sizes]
    assert len(boxes) > 9 and shapely.union_all(boxes).area == pytest.approx(sum(box.area for box in boxes))


def test_pictures_of_any_shape_and_damaged_ones_do_not_stop_the_pdf(tmp_path):
    for name, shape in (("wide", (1, 30_000)), ("tall", (30_000, 1)), ("lost", (50, 50))):
        save(tmp_path / f"in/{name}.png", np.full(shape, 150, np.uint8))
    run("inspect", tmp_path / "in", "-o", tmp_path / "out")
    (tmp_path / "out/photos/lost.png.preview.jpg").write_bytes(b"\xff\xd8")
    assert run("export", tmp_path / "out", "--to", "pdf").exit_code == 0
    assert "wide.png" in pages(tmp_path / "out")[-1]


def test_a_large_survey_shows_its_worst_photos_in_detail_and_lists_all(copy, monkeypatch):
    for name, limit in (("photo_pages.DETAILED", 1), ("photo_pages.PICTURED", 3), ("content.FIRST_PAGE_ROWS", 3)):
        monkeypatch.setattr(f"crackgauge.report.{name}", limit)
    run("export", copy, "--to", "pdf")
    first, *rest = pages(copy)
    text = " ".join(rest)
    assert "Pier 2" not in first and "Quantities by element" in text and text.count("wide.") == 3
    assert all(row["photo"] in text for row in table(copy / "photos.csv"))
