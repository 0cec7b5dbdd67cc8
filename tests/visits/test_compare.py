"""Visits, through the command and the Python call."""

import shutil
from unittest import mock

import numpy as np
import pypdfium2
import pytest
from helpers import exif, run, save, table
from moving_walls import again, crack, photo, stand

import crackgauge
from crackgauge.cli import expanded
from crackgauge.corrections.edits import Exclude
from crackgauge.corrections.from_pointing import rejection
from crackgauge.storage.files import sha256_of
from crackgauge.visits.places import find_matches

FIXED = "visit date photo crack status opening opening_low opening_high sliding length new_length unit"
ODD_NAME = "=1+1 &amp; #strong[é].png"


def dated(path, pixels, day):
    return save(path, pixels, exif=exif(DateTimeOriginal=f"{day} 12:00:00").tobytes())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """On the first wall one crack opens, one stays, and one comes. The second is left out once, a third is added."""
    root = tmp_path_factory.mktemp("site")
    dated(root / "2024/a.png", photo(crack(150, 3), crack(330, 2)), "2024:03:01")
    dated(root / "2024/b.png", photo(crack(), seed=1), "2024:03:01")
    dated(root / "2025" / ODD_NAME, np.rot90(again(crack(150, 3, 1), crack(330, 2), crack(500, 0, 2))), "2025:03:01")
    dated(root / "2025/a.png", photo(crack(), seed=2), "2025:03:01")
    dated(
        root / "2026/x.png",
        again(crack(150, 3, 3), crack(330, 2), crack(500, 0, 3), view=stand(-4, 0.95)),
        "2026:03:01",
    )
    dated(root / "2026/y.png", again(crack(opening=-1), seed=1), "2026:03:01")
    dated(root / "2026/z.png", again(crack(opening=1), seed=2), "2026:03:01")
    return root


@pytest.fixture(scope="module")
def three_visits(site):
    options = "--mm-per-px", 0.1, "--standard", "bre-251", "--title", "<b>Pier</b> #1"
    done = run("compare", site / "2024", site / "2025", site / "2026", "-o", site / "changes", *options)
    assert done.exit_code == 0, done.stderr
    return done, table(site / "changes/changes.csv")


@pytest.fixture(scope="module")
def surveys(site):
    """One photo each. Only the later has a scale: a pixel of it is 0.2 mm, and one of the earlier 0.19 mm."""
    crackgauge.Survey(site / "first").add(site / "2024/a.png")
    crackgauge.Survey(site / "last").add(
        site / "2026/x.png", mm_per_px=0.2, report=crackgauge.ReportOptions("aashto-reinforced")
    )
    return site / "first", site / "last"


def copied(surveys, folder):
    return [crackgauge.Survey(shutil.copytree(each, folder / each.name)) for each in surveys]


def at(rows, x, visit, first_photo="a.png", first_visit="1"):
    wanted = str(visit), first_photo, first_visit
    (row,) = (
        row
        for row in rows
        if (row["visit"], row["first_photo"], row["first_visit"]) == wanted and abs(float(row["x"]) - x) < 40
    )
    return row


def test_each_crack_keeps_its_number_and_is_measured_against_its_first_visit(three_visits):
    _, rows = three_visits
    assert list(rows[0])[:12] == FIXED.split() and len(rows) == 9
    for x, statuses, openings in (
        (150, ["grown", "grown"], [0.1, 0.3]),
        (330, ["unchanged", "unchanged"], [0, 0]),
        (500, ["new", "grown"], [0.2, 0.3]),
    ):
        own = [at(rows, x, visit) for visit in (2, 3)]
        assert [row["status"] for row in own] == statuses and own[0]["crack"] == own[1]["crack"]
        assert [float(row["opening"]) for row in own] == pytest.approx(openings, abs=0.015)
        assert all(
            float(row["opening_low"]) < true < float(row["opening_high"])
            for row, true in zip(own, openings, strict=True)
        )
    grown = at(rows, 150, 3)
    assert (grown["photo"], grown["unit"], grown["date"][:10]) == ("x.png", "mm", "2026-03-01")
    assert float(grown["opening_per_year"]) == pytest.approx(0.15, abs=0.01)
    assert float(at(rows, 500, 2)["new_length"]) == pytest.approx(50, rel=0.2) and not float(grown["new_length"])


def test_places_that_a_visit_left_out_are_listed_and_taken_up_again(site, three_visits):
    _, rows = three_visits
    missed, back = (at(rows, 320, visit, "b.png") for visit in (2, 3))
    assert (missed["status"], missed["opening"], missed["new_length"], back["status"]) == ("unclear", "", "", "closed")
    added = at(rows, 320, 3, "a.png", first_visit="2")
    assert (added["status"], added["photo"], added["unit"]) == ("grown", "z.png", "px")
    gaps = [tuple(row.values()) for row in table(site / "changes/not_covered.csv")]
    assert ("2", "1", "b.png", "0", missed["crack"]) in gaps and ("1", "2", "a.png", "0", added["crack"]) in gaps


def test_the_reports_lead_with_what_grew_and_keep_text_as_text(site, three_visits):
    done, rows = three_visits
    page = (site / "changes/report.html").read_text("utf-8")
    paper = " ".join(
        " ".join(
            each.get_textpage().get_text_range() for each in pypdfium2.PdfDocument(site / "changes/report.pdf")
        ).split()
    )
    findings = "Of 5 cracks, 2 have grown, 1 is new and growing, 1 has become narrower and 1 is unchanged."
    assert findings in page and findings in paper and findings in done.stdout
    assert page.index(f"Crack {at(rows, 150, 3)['crack']}:") == page.index("<h3>") + 4
    assert "<b>Pier</b>" not in page and "<b>Pier</b> #1" in paper and at(rows, 150, 2)["photo"] == f"'{ODD_NAME}"
    assert page.count('class="slider"') == 4 and page.count("Width against time") == 4


def test_a_second_comparison_detects_nothing_forgets_deleted_photos_and_keeps_an_edited_table(
    site, three_visits, tmp_path
):
    here = shutil.copytree(site, tmp_path / "moved")
    (here / "2026/z.png").unlink()
    (here / "changes/changes.csv").write_text("my remarks", "utf-8")
    with mock.patch("crackgauge.pipeline.locate", side_effect=AssertionError):
        done = run("compare", here / "2024", here / "2026", "-o", here / "changes", "--workers", 1)
    assert done.exit_code == 0 and {row["photo"] for row in table(here / "changes/changes.csv")} == {"x.png", "y.png"}
    assert (here / "changes/changes (edited).csv").read_text("utf-8") == "my remarks"


def test_a_scale_in_the_later_visit_serves_the_first_and_no_survey_is_changed(surveys):
    before = {path: sha256_of(path) for each in surveys for path in each.rglob("*")}
    comparison = crackgauge.compare(*surveys, line=(0, 240, 639, 240), dates=["2020-01-01", "2024-01-01"])
    grown = next(each for each in comparison.changes if each.x < 200)
    assert (grown.unit, grown.opening, grown.opening_per_year) == (
        "mm",
        pytest.approx(0.57, abs=0.02),
        pytest.approx(0.14, abs=0.01),
    )
    assert grown.width == pytest.approx(0.19 * 6, abs=0.15) and "CS3" not in grown.first_grade and "CS3" in grown.grade
    assert [each.opening for each in comparison.crossings] == pytest.approx([0.57, 0, 0.57], abs=0.04)
    assert [each.spacing for each in comparison.crossings] == [
        None,
        *(pytest.approx(0.19 * gap, abs=3) for gap in (180, 170)),
    ]
    assert comparison.table("changes")[0]["status"] == comparison.changes[0].status
    assert before == {path: sha256_of(path) for each in surveys for path in each.rglob("*")}


def test_an_option_gives_a_survey_its_scale_and_a_contradiction_is_told(surveys, tmp_path):
    (scales := tmp_path / "scales.csv").write_text("photo,mm_per_px\nfirst/a.png,0.5\n", "utf-8")
    for options in ({"mm_per_px": 0.5}, {"scales": scales}):
        comparison = crackgauge.compare(*surveys, **options)
        assert max(each.opening for each in comparison.changes) == pytest.approx(1.5, abs=0.06)
        assert "the earlier one is used" in comparison.notes[0]


@pytest.mark.parametrize("corrected", [0, 1], ids=["first", "later"])
def test_what_a_person_took_out_of_either_visit_is_left_out(surveys, tmp_path, corrected):
    both = copied(surveys, tmp_path)
    survey, name = both[corrected], ("a.png", "x.png")[corrected]
    steady = min(survey.result(name).cracks, key=lambda each: abs(each.max_width_at[0] - 330))
    survey.correct(
        name, lambda edits: [rejection(steady), Exclude(polygon=[(420, -9), (650, -9), (650, 490), (420, 490)])]
    )
    (change,) = crackgauge.compare(*(each.folder.root for each in both)).changes
    assert change.status == "grown" and change.x < 200


def test_visits_in_the_wrong_order_and_the_same_photo_twice_are_told(surveys):
    assert "other way round" in crackgauge.compare(*surveys[::-1]).notes[0]
    twice = crackgauge.compare(surveys[0], surveys[0])
    assert "very same photo" in twice.notes[0] and {each.status for each in twice.changes} == {"unchanged"}


def test_overlapping_photos_of_one_crack_give_one_row(tmp_path):
    for name, shift in (("top", 110), ("bottom", -110)):
        save(tmp_path / f"first/{name}.png", photo(crack(), view=stand(shift=(0, shift)), shot=shift % 7))
    (change,) = crackgauge.compare(tmp_path / "first", save(tmp_path / "later.png", again(crack(opening=1)))).changes
    assert (change.status, change.opening) == ("grown", pytest.approx(1, abs=0.1))


def test_different_walls_match_nothing_and_unread_photos_are_named(site, tmp_path):
    save(tmp_path / "later/other.png", photo(crack(), seed=3))
    (tmp_path / "later/broken.jpg").write_bytes(b"no photo")
    done = run("compare", site / "2024/b.png", tmp_path / "later", "-o", tmp_path / "out")
    assert done.exit_code == 1 and "broken.jpg (visit 2)" in done.stderr and "nothing could be compared" in done.stdout
    assert [(row["status"], row["photo"]) for row in table(tmp_path / "out/changes.csv")] == [("unclear", "")]
    assert "broken.jpg" in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(("fate", "reason"), [("moved", "not where it was"), ("overwritten", "has changed")])
def test_a_survey_whose_photo_is_gone_is_not_compared_with_something_else(surveys, tmp_path, fate, reason):
    crackgauge.Survey(tmp_path / "later").add(file := save(tmp_path / "later.png", again(crack(150, 3), crack(330, 2))))
    file.unlink() if fate == "moved" else save(file, again(crack(150, 3, 2), crack(330, 2)))
    comparison = crackgauge.compare(surveys[0], tmp_path / "later")
    assert reason in comparison.failed["later.png (visit 2)"] and {each.status for each in comparison.changes} == {
        "unclear"
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2024", "two visits or more"),
        ("2024 nowhere", "does not exist"),
        ("2024 2025 --series", "one folder or one video"),
        ("2024/a.png --series", "two pictures at least"),
        ("2024 2025 --every 2", "only in a series"),
        ("2024 2025 --line 1,2,3,4", "must have only one"),
        ("2024/a.png 2025 --line 1,2,3", "four numbers"),
        ("2024/a.png 2025 --line 1;2;3;4", "four numbers"),
        ("2024/a.png 2025 --line 5,5,5,5", "different points"),
        ("2024 2025 --dates 2024-01-01", "one date for each"),
        ("2024 2025 --dates 1.2.2024,1.2.2025", "year first"),
        ("2024 2025 --dates 2025-01-01,2024-01-01", "backwards"),
        ("2024 2025 --mm-per-px 1 --marker-mm 50", "one source of scale"),
        ("2024 2025 --standard unknown", "neither a file"),
        ("2024 2025 --method unknown", "unknown"),
    ],
)
def test_a_wrong_call_does_nothing(site, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(site)
    done = run("compare", *arguments.split(), "-o", tmp_path / "out")
    assert done.exit_code == 2 and message in done.stderr and not (tmp_path / "out").exists()


def test_neither_a_survey_nor_someone_s_report_is_written_over(surveys, tmp_path):
    (tmp_path / "report.pdf").write_bytes(b"mine")
    for output, message in ((surveys[1], "holds a survey"), (tmp_path, "not written by a comparison")):
        done = run("compare", *surveys, "-o", output)
        assert done.exit_code == 2 and message in done.stderr


def test_patterns_are_expanded_for_windows_but_a_file_s_own_name_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("pier1.jpg", "pier[1].jpg", "pier2.jpg"):
        (tmp_path / name).touch()
    assert expanded(["pier[1].jpg", "pier[12].jpg", "*.png"]) == ["pier[1].jpg", "pier1.jpg", "pier2.jpg", "*.png"]
    assert expanded(["-o", "*.jpg"]) == ["-o", "pier1.jpg", "pier2.jpg", "pier[1].jpg"]


def test_the_demo_shows_a_second_visit(tmp_path):
    assert run("demo", "-o", tmp_path).exit_code == 0
    rows = {row["status"]: row for row in table(tmp_path / "changes/changes.csv")}
    assert rows.keys() == {"grown", "new", "unchanged"} and float(rows["grown"]["opening"]) == pytest.approx(
        0.3, abs=0.03
    )


def test_a_photo_that_is_recognised_only_in_the_visit_before_is_still_measured_against_the_first(site):
    def only_neighbours(earlier, later):
        return [match for match in find_matches(earlier, later) if match.later.visit == match.earlier.visit + 1]

    with mock.patch("crackgauge.visits.following.find_matches", only_neighbours):
        changes = crackgauge.compare(site / "2024/a.png", site / "2025" / ODD_NAME, site / "2026/x.png").changes
    last = next(change for change in changes if change.visit == 3 and change.x < 200)
    assert (last.first_visit, last.opening) == (1, pytest.approx(3, abs=0.15))


@pytest.mark.parametrize(
    "pixels", [np.zeros((1, 1)), np.full((300, 400), 128), np.zeros((31, 4000))], ids=lambda each: str(each.shape)
)
def test_photos_that_show_nothing_are_not_called_sound(tmp_path, pixels):
    for step in range(2):
        save(tmp_path / f"frames/{step}.png", pixels.astype(np.uint8) + step)
    visits = run("compare", tmp_path / "frames/0.png", tmp_path / "frames/1.png", "-o", tmp_path / "visits")
    series = run("compare", "--series", tmp_path / "frames", "-o", tmp_path / "series", "--line", "0,0,9,9")
    assert (visits.exit_code, series.exit_code) == (0, 0) and "nothing could be compared" in visits.stdout
    assert "could be followed" in series.stdout and "No crack crosses the line" in series.stdout


def test_a_survey_cannot_be_made_over_a_comparison(site, three_visits):
    assert run("inspect", site / "2024", "-o", site / "changes").exit_code == 2


def test_a_later_photo_that_hides_the_surface_does_not_take_back_a_change(site, tmp_path):
    hidden = again(crack(opening=2), seed=1, view=stand())
    hidden[:, 200:440] = 140
    visits = site / "2024/b.png", site / "2026/y.png", save(tmp_path / "hidden.png", hidden)
    comparison = crackgauge.compare(*visits)
    assert [(change.status, change.photo) for change in comparison.changes] == [
        ("closed", "y.png"),
        ("unclear", "hidden.png"),
    ]
    assert comparison.latest[0].change.status == "closed"
