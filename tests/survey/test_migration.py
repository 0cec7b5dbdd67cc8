"""What release 0.1.0 stored opens whole. `fixtures/make_format_1.py` made it."""

import itertools
import json
import shutil
from pathlib import Path

import pypdfium2
import pytest
from helpers import KilledError, killed_after, run, table

import crackgauge

ARCHIVE = Path(__file__).parents[1] / "fixtures" / "format-1.zip"
TABLES = "photos", "cracks", "segments"


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(ARCHIVE, tmp_path)
    return tmp_path


def tables(survey):
    """Photos are now in natural order, so their numbers may differ."""
    return {name: sorted(table(survey / f"{name}.csv"), key=lambda row: row["photo"]) for name in TABLES}


def assert_same_numbers(survey, before):
    for name, rows in tables(survey).items():
        columns = [column for column in before[name][0] if column != "photo_no"]
        assert [[row[column] for column in columns] for row in rows] == [
            [row[column] for column in columns] for row in before[name]
        ]


@pytest.mark.parametrize("offline", [False, True])
def test_a_corrected_survey_opens_with_the_same_numbers(site, offline):
    before = tables(site / "survey")
    if offline:
        shutil.rmtree(site / "photos")
    done = run("export", "survey", "--to", "pdf")
    assert done.exit_code == 1 and len(done.stderr.splitlines()) == 1  # the photo that was broken then
    assert_same_numbers(site / "survey", before)
    assert {row["corrections"] for row in before["photos"]} > {
        "rejected: 1; drawn: 1; excluded areas: 1; scale set by hand"
    }
    pdf = pypdfium2.PdfDocument((site / "survey/report.pdf").read_bytes())
    assert "Pier 1" in pdf[0].get_textpage().get_text_range()
    assert sum(any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])) for page in pdf) == 3
    assert not [path for path in (site / "survey/photos").rglob("*.json") if b"/tmp/" in path.read_bytes()]


def test_a_migration_that_is_killed_at_any_step_finishes_on_the_next_run(site):
    before = tables(site / "survey")
    for steps in itertools.count():
        copy = shutil.copytree(site / "survey", site / f"copy-{steps}", copy_function=shutil.copyfile)
        try:
            with killed_after(steps):
                crackgauge.Survey(copy).table("cracks")
            break
        except KilledError:
            crackgauge.Survey(copy).export()
            assert_same_numbers(copy, before)
    assert steps > 12


def test_it_goes_on_as_a_survey_of_today(site):
    numbers = [(row["photo"], row["crack"], row["unit"]) for row in tables(site / "survey")["cracks"]]
    Path("gone.jpg").replace("photos/gone.jpg")
    run("inspect", "photos", "-o", "survey", "--masks", "masks", "--standard", "bre-251", "--export", "labelme")
    rows = tables(site / "survey")
    assert sorted((row["photo"], row["crack"], row["unit"]) for row in rows["cracks"]) == sorted(
        [*numbers, ("gone.jpg", "1", "mm")]
    )
    assert [row["notes"] for row in rows["photos"] if row["photo"] == "gone.jpg"] == ["seen on site"]
    assert len(list((site / "survey/labelme").glob("*.json"))) == 4
    (site / "firm.csv").unlink()
    run("export", "survey", "--standard", "firm")
    assert {row["worst_grade"] for row in table(site / "survey/cracks.csv")} == {"watch", "seal"}


def test_an_absurd_scale_that_was_saved_no_longer_stops_the_survey(site):
    path = site / "survey/corrections/pier/2.jpg.json"
    corrections = json.loads(path.read_bytes())
    scale = next(edit["scale"] for edit in corrections["edits"] if edit["kind"] == "scale")
    scale |= {"mm_per_px": 1e300, "homography": [[1e300, 0, 0], [0, 1e300, 0], [0, 0, 1]]}
    path.write_text(json.dumps(corrections))
    assert "cannot be true" in crackgauge.Survey("survey").result("pier/2.jpg").unscaled_reason


def test_a_damaged_list_is_never_passed_over(site):
    (site / "survey/survey.json").write_text('{"format":1,"presen')
    done = run("export", "survey")
    assert done.exit_code == 2 and "title" in done.stderr
    (site / "survey/survey.json").unlink()
    assert len(crackgauge.Survey("survey").table("photos")) == 4


def test_a_result_is_read_by_itself(site):
    result = crackgauge.Inspection.model_validate_json((site / "survey/photos/deck.jpg.json").read_bytes())
    assert [(crack.id, crack.rank) for crack in result.cracks] == [(1, 1), (2, 2)]


def test_a_trained_model_gives_the_same_scores_and_trains_on(site):
    scores = json.loads(run("evaluate", "--data", "labelled", "--model", "run/model.onnx", "--json").stdout)
    assert scores == pytest.approx(json.loads((site / "scores.json").read_bytes()), abs=0.003) and scores["f1"] > 0.5
    assert crackgauge.inspect("labelled/images/0.jpg", model="run/model.onnx").cracks
    pytest.importorskip("torch")
    Path("on.toml").write_text('start_from = "run/model.safetensors"\nsteps = 2\nminutes = 1\ncrop = 48\nbatch = 2')
    assert run("train", "on.toml", "--data", "labelled", "-o", "further").exit_code == 0
