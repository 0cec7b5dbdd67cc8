"""Ordinary mishaps lose nobody's work."""

import io
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pypdfium2
import pytest
from helpers import exif, geotagged, run, save, stored, table, two_cracks
from PIL import Image

import crackgauge
from crackgauge.corrections.edits import MarkReviewed, Note, SetScale, fingerprint
from crackgauge.corrections.from_pointing import rejection
from crackgauge.survey import job
from crackgauge.survey.outputs import OUT_OF_DATE


def shoot(name, seed, **options):
    photo, mask = two_cracks(seed)
    save(Path("masks", *Path(name).parts[1:]).with_suffix(".png"), mask)
    return save(Path(name), photo, **options)


def inspect(*arguments, path="card"):
    return run("inspect", path, "-o", "out", "--masks", "masks", *arguments)


def review(name):
    survey = crackgauge.Survey("out")
    edits = [rejection(survey.result(name).cracks[0]), Note(text="seen")]
    survey.correct(name, lambda _: [*edits, MarkReviewed(detections=fingerprint(survey.stored(name).detections))])


def rows(*columns, of="photos"):
    return [tuple(row[column] for column in columns) for row in table(Path(f"out/{of}.csv"))]


def work():
    return rows("photo", "cracks", "notes", "reviewed", "unit")


REVIEWED, PLAIN = ("1", "seen", "yes", "mm"), ("2", "", "no", "mm")


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shoot("card/a.png", 1), shoot("card/b.png", 2)
    assert inspect("--mm-per-px", 0.5, "--standard", "bre-251", "--title", "Pier 1").exit_code == 0
    review("a.png")
    assert run("export", "out").exit_code == 0
    return tmp_path


@pytest.fixture
def no_detection(monkeypatch):
    monkeypatch.setattr(job, "detect", None)


@pytest.mark.parametrize("name", ["z.png", "pier 1/a.png", "A.png"])
def test_a_photo_that_is_renamed_or_moved_keeps_its_review(name, no_detection):
    Path("card/a.png").unlink(), Path("masks/a.png").unlink()
    shoot(f"card/{name}", 1)
    assert inspect().exit_code == 0
    assert sorted(work()) == sorted([(name, *REVIEWED), ("b.png", *PLAIN)])
    assert Path(f"out/corrections/{name}.json").exists() and len(list(Path("out/photos").rglob("*.json"))) == 2


def test_two_photos_swap_names(no_detection):
    shoot("card/a.png", 2), shoot("card/b.png", 1)
    inspect()
    assert work() == [("a.png", *PLAIN), ("b.png", *REVIEWED)]


@pytest.mark.parametrize("name", ["a.png", "z.png"])
def test_new_metadata_makes_no_new_photo(name):
    Path("card/a.png").unlink()
    shoot(f"card/{name}", 1, exif=geotagged(make="A", DateTimeOriginal="2026:03:17 15:10:00"))
    for _ in range(2):
        assert inspect().exit_code == 0
        assert sorted(work()) == sorted([(name, *REVIEWED), ("b.png", *PLAIN)])
        assert (name, "2026-03-17T15:10:00") in rows("photo", "taken")


def test_offline_is_normal():
    shutil.rmtree("card")
    shoot("new/c.png", 3)
    done = inspect(path="new")
    assert (done.exit_code, done.stderr) == (0, "")
    assert work() == [("a.png", *REVIEWED), ("b.png", *PLAIN), ("c.png", "2", "", "no", "px")]


def test_another_day_brings_the_same_name():
    shutil.rmtree("card")
    shoot("day2/a.png", 3)
    for _ in range(2):
        assert inspect("--mm-per-px", 1, path="day2").exit_code == 0
        assert work() == [("a.png", *REVIEWED), ("b.png", *PLAIN), ("day2/a.png", *PLAIN)]


def test_a_card_that_is_used_again_brings_the_same_path():
    shoot("card/a.png", 3)
    for _ in range(2):
        assert inspect("--mm-per-px", 0.5).exit_code == 0
        assert work() == [("a.png", *PLAIN), ("a.png (earlier)", *REVIEWED), ("b.png", *PLAIN)]


def test_a_photo_keeps_its_scale_until_it_is_given_another(no_detection):
    before = rows("max_width", "grade", of="cracks")
    Path("scales.csv").write_text("photo,mm_per_px\na.png,0.5\n")
    for options in ([], ["--marker-mm", 60], ["--scales", "scales.csv"]):
        assert inspect(*options).exit_code == 0
        assert rows("max_width", "grade", of="cracks") == before
    inspect("--mm-per-px", 1)
    assert [float(width) for (width,) in rows("max_width", of="cracks")] == pytest.approx(
        [2 * float(w) for w, _ in before]
    )
    inspect("--no-scale")
    assert rows("unit") == [("px",)] * 2


@pytest.mark.parametrize("options", [{}, {"exif": exif(make="Other")}])
@pytest.mark.parametrize("folder", ["card", "backup"])
def test_the_same_photo_under_two_names_is_counted_once(folder, options):
    shoot(f"{folder}/0 copy.png", 1, **options)
    for _ in range(2):
        assert "counted once" in inspect(path=folder).stderr
        assert work() == [("a.png", *REVIEWED), ("b.png", *PLAIN)]


def test_a_photo_leaves_by_remove_alone_and_comes_back_with_its_review():
    shoot("card/a.png", 1, exif=exif(make="Tagged since"))
    inspect()
    assert run("remove", "out", "a.png", "x.png").exit_code == 2 and len(work()) == 2
    assert run("remove", "out", "a.png").exit_code == 0
    assert work() == [("b.png", *PLAIN)] and Path("card/a.png").exists()
    assert not list(Path("out/photos").glob("a.png*")) and len(list(Path("out").rglob("*.overview.jpg"))) == 1
    assert run("remove", "out", "b.png").exit_code == 0 and work() == []
    inspect()
    assert work() == [("a.png", *REVIEWED), ("b.png", *PLAIN)]


def test_a_photo_that_cannot_be_inspected_again_keeps_its_result():
    Path("masks/a.png").unlink()
    done = inspect()
    assert done.exit_code == 1 and "earlier result stands" in done.stderr
    assert work() == [("a.png", *REVIEWED), ("b.png", *PLAIN)]


@pytest.mark.parametrize("folder", ["labelme", "training-set", "coco"])
def test_files_that_were_moved_into_an_exported_folder_stay(folder):
    mine = shoot("old/mine.png", 9)
    run("export", "out", "--to", folder)
    mine = mine.rename(f"out/{folder}/0001-mine.png")
    run("remove", "out", "b.png")
    assert (Path("out") / folder / OUT_OF_DATE).exists()
    assert run("export", "out", "--to", folder).exit_code == 0
    assert mine.exists() and not list(Path("out", folder).rglob("*-b.*")) and not list(Path("out").rglob(OUT_OF_DATE))


@pytest.mark.parametrize("name", ["report.pdf", "photos.csv", "report.html", "survey.json", "labelme/x.json"])
def test_someone_elses_file_is_never_replaced(name):
    (mine := Path("theirs", name)).parent.mkdir(parents=True)
    mine.write_text("mine")
    done = run("inspect", "card", "-o", "theirs", "--masks", "masks", "--export", "pdf,labelme")
    assert done.exit_code == 2 and Path(name).parts[0] in done.stderr
    assert mine.read_text() == "mine" and len(list(Path("theirs").iterdir())) == 1


def test_nor_is_one_that_has_a_photos_name():
    (mine := Path("out/photos/c.png.json")).write_text("mine")
    shoot("card/c.png", 3)
    inspect()
    assert mine.read_text() == "mine" and len(work()) == 3


def test_an_export_that_someone_has_worked_in_is_kept():
    run("export", "out", "--to", "xlsx")
    Path("out/cracks.xlsx").write_text("mine")
    assert "cracks (edited).xlsx" in run("export", "out", "--title", "Pier 2").stdout
    assert Path("out/cracks (edited).xlsx").read_text() == "mine"


@pytest.mark.parametrize("options", [[], ["--units", "in"]])
def test_a_report_keeps_its_pictures_while_the_photos_are_offline(options):
    def pictures():
        assert run("export", "out", "--to", "pdf", *options).exit_code == 0
        pdf = pypdfium2.PdfDocument(Path("out/report.pdf").read_bytes())
        return sum(len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) for page in pdf)

    Path("card").rename("away")
    review("b.png")
    offline, rough = pictures(), Image.open(io.BytesIO(Path("out/photos/b.png.widest.jpg").read_bytes()))
    assert "small copy" in rows("message")[1][0]
    Path("away").rename("card")
    assert offline == pictures() > 4 and rows("message")[1] == ("",)
    true = Image.open(io.BytesIO(Path("out/photos/b.png.widest.jpg").read_bytes()))
    assert np.abs(np.asarray(rough, int) - true).mean() < 3


def test_an_export_with_copies_is_not_replaced_while_the_photos_are_offline():
    run("export", "out", "--to", "coco")
    Path("card/a.png").unlink()
    assert "not at hand" in run("export", "out", "--to", "coco").stderr
    assert len(list(Path("out/coco/images").iterdir())) == 2


@pytest.mark.parametrize("text", ['{"format":2,"pres', "", "{}", None])
def test_a_damaged_list_is_restored(text):
    Path("out/survey.json").unlink() if text is None else Path("out/survey.json").write_text(text)
    assert "restored" in run("export", "out").stderr
    assert "Pier 1" in Path("out/report.html").read_text("utf-8") and rows("standard", of="cracks")[0] == ("bre-251",)
    assert work() == [("a.png", *REVIEWED), ("b.png", *PLAIN)]


def test_damaged_detections_and_scales_are_restored_from_the_result(no_detection):
    shutil.rmtree("card")
    for path in Path("out/record").glob("?" * 24 + ".*json"):
        path.write_text("{")
    assert run("export", "out").exit_code == 0
    assert work() == [("a.png", *REVIEWED), ("b.png", *PLAIN)]


def test_a_firms_own_scheme_outlasts_another_standard():
    Path("firm.csv").write_text("grade,up_to,unit\nwatch,3,mm\nseal\n")
    run("export", "out", "--standard", "firm.csv")
    Path("firm.csv").unlink()
    for standard in ("none", "bre-251", "firm"):
        assert run("export", "out", "--standard", standard).exit_code == 0
    assert rows("worst_grade") == [("watch",), ("seal",)]


def test_every_file_is_current_or_marked():
    run("export", "out", "--to", "pdf,xlsx")
    before = Path("out/report.pdf").read_bytes()
    review("b.png")
    assert Path("out", OUT_OF_DATE).exists()
    inspect()
    assert not Path("out", OUT_OF_DATE).exists() and Path("out/report.pdf").read_bytes() != before
    assert openpyxl.load_workbook("out/cracks.xlsx")["Cracks"].max_row == 1 + 2


def test_an_edit_is_applied_before_it_is_stored():
    survey = crackgauge.Survey("out")
    scale = survey.result("b.png").scale.model_copy(update={"homography": ((1e300, 0, 0), (0, 1e300, 0), (0, 0, 1))})
    with pytest.raises(crackgauge.UsageError, match="not saved"), np.errstate(all="ignore"):
        survey.correct("b.png", lambda _: [SetScale(scale=scale)])
    assert not survey.stored("b.png").edits and inspect("--mm-per-px", 1e300).exit_code == 2


def test_numbers_outlast_corrections_and_other_detections():
    assert rows("photo", "crack", "rank", of="cracks")[0] == ("a.png", "2", "1")
    mask = two_cracks()[1]
    for shown, numbers in ((mask * (np.arange(120) > 60)[:, None], [2]), (np.roll(mask, 1, axis=0), [3, 2])):
        save(Path("masks/b.png"), shown)
        inspect()
        assert [crack["id"] for crack in stored(Path("out"), "b.png")["cracks"]] == numbers


def test_names_are_in_natural_order_and_folders_are_elements():
    for seed, name in enumerate(("Pier 10/1.png", "pier 2/10.png", "pier 2/9.png"), 3):
        shoot(f"card/{name}", seed)
    inspect()
    assert rows("photo", "element")[2:] == [
        ("pier 2/9.png", "pier 2"),
        ("pier 2/10.png", "pier 2"),
        ("Pier 10/1.png", "Pier 10"),
    ]


def test_results_hold_no_absolute_path(site):
    files = [*Path("out").glob("*.csv"), *Path("out").glob("*/*.json")]
    assert [path.name for path in files if site.name.encode() in path.read_bytes()] == ["survey.json"]
    assert site.name not in crackgauge.inspect(site / "card/a.png", mask=site / "masks/a.png").model_dump_json()


def test_the_same_from_python():
    survey = crackgauge.Survey("other")
    assert survey.table("cracks") == []
    Path("card/bad.jpg").write_text("no picture")
    assert list(survey.add("card", masks="masks", mm_per_px=0.5).failed) == ["bad.jpg"]
    survey.remove("a.png", "bad.jpg")
    survey.configure(standard="bre-251")
    assert survey.export("xlsx").written["xlsx"] == []
    in_files = table(Path("other/cracks.csv"))
    assert [list(row) for row in survey.table("cracks")] == [list(row) for row in in_files]
    assert [(row["max_width"], row["grade"]) for row in survey.table("cracks")] == [
        (pytest.approx(float(row["max_width"])), row["grade"]) for row in in_files
    ]
    assert in_files[1]["grade"] == "category 2"
    result = survey.result("b.png")
    assert [result.width_at(80, y) for y in (30, 95, 60)] == [
        pytest.approx(4, abs=0.3),
        pytest.approx(1.5, abs=0.3),
        None,
    ]
