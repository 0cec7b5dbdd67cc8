import io
import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest
from helpers import band, exif, run, save, table
from PIL import Image
from skimage.morphology import thin

import crackgauge

PHOTO, MASK = band()


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, width in (("a.jpg", 4), ("deep/er/b.PNG", 12)):
        photo, mask = band(width=width)
        save(tmp_path / "in" / name, photo, quality=95)
        save((tmp_path / "masks" / name).with_suffix(".png"), mask)
    return tmp_path


def inspect(*options, paths=("in",)):
    return run("inspect", *paths, "-o", "out", "--masks", "masks", *options)


def statuses(site):
    return {row["photo"]: row["status"] for row in table(site / "out/photos.csv")}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text = ""
        self.feed(path.read_text("utf-8"))

    def handle_data(self, data):
        self.text += data


def test_the_survey_folder(site):
    before = {path: path.read_bytes() for path in (site / "in").rglob("*.*")}
    done = inspect("--mm-per-px", 0.5)
    assert done.exit_code == 0
    assert done.stdout.index("b.PNG") < done.stdout.index("a.jpg")
    assert {path: path.read_bytes() for path in (site / "in").rglob("*.*")} == before
    result = json.loads((site / "out/photos/deep/er/b.PNG.json").read_bytes())
    assert (result["format"], result["unit"], result["scale"]["mm_per_px"]) == (2, "mm", 0.5)
    (crack,) = result["cracks"]
    assert (crack["length"], crack["mean_width"]) == pytest.approx((150, 6), rel=0.04)
    for name in ("photos", "cracks", "segments"):
        rows = table(site / f"out/{name}.csv")
        assert [row["photo"] for row in rows] == ["a.jpg", "deep/er/b.PNG"]
        assert [float(rows[1][key]) for key in ("area", "max_width_high")] == pytest.approx(
            [crack["area"], crack["max_width_interval"][1]]
        )
    for ending in ("mask.png", "overlay.jpg"):
        assert Image.open(io.BytesIO((site / f"out/photos/a.jpg.{ending}").read_bytes())).size == (400, 400)


def test_inches_are_for_display_only(site):
    assert "0.24" in inspect("--mm-per-px", 0.5, "--units", "in").stdout
    assert re.search(r"5\.9\d in", Page(site / "out/report.html").text)
    assert {row["unit"] for row in table(site / "out/cracks.csv")} == {"mm"}


def test_a_bad_photo_fails_alone_until_it_is_mended(site):
    whole = (site / "in/a.jpg").read_bytes()
    for name in ("a.jpg", "twin.jpg"):
        (site / "in" / name).write_bytes(whole[:900])
    save(site / "in/unmasked.jpg", PHOTO)
    (site / "in/phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    done = inspect()
    assert done.exit_code == 1 and len(done.stderr.splitlines()) == 4
    failed = dict.fromkeys(["a.jpg", "phone.HEIC", "twin.jpg", "unmasked.jpg"], "failed")
    assert statuses(site) == failed | {"deep/er/b.PNG": "ok"}
    assert table(site / "out/photos.csv")[0]["cracks"] == ""
    assert [row["photo"] for row in table(site / "out/cracks.csv")] == ["deep/er/b.PNG"]
    assert "Not inspected" in Page(site / "out/report.html").text
    (site / "in/a.jpg").write_bytes(whole)
    inspect()
    assert statuses(site) == failed | {"a.jpg": "ok", "deep/er/b.PNG": "ok"}


def test_a_second_run_adds_to_the_survey_and_names_follow_the_last_call(site):
    inspect()
    save(site / "more/c.jpg", PHOTO)
    save(site / "masks/c.png", MASK)
    inspect(paths=["more"])
    assert list(statuses(site)) == ["a.jpg", "c.jpg", "deep/er/b.PNG"]
    inspect(paths=["in", "more"])
    assert list(statuses(site)) == ["in/a.jpg", "in/deep/er/b.PNG", "more/c.jpg"]


def test_names_never_collide(site):
    for seed, name in enumerate(("x/day/a.jpg", "x/day/a.png", "y/day/a.jpg", "z/a.jpg")):
        save(site / name, band(seed=seed)[0])
    assert inspect(paths=["x/day", "y/day", "z/a.jpg", "z/a.jpg"]).exit_code == 0
    assert list(statuses(site)) == ["a.jpg", "x/day/a.jpg", "x/day/a.png", "y/day/a.jpg"]


@pytest.mark.parametrize("output", ["in/out", "in"])
def test_the_output_is_never_read_as_input(site, output):
    for _ in range(2):
        run("inspect", "in", "-o", output, "--masks", "masks")
    assert len(table(site / output / "photos.csv")) == 2


def test_photos_are_not_hidden_by_the_results_folder(site):
    save(site / "in/photos/c.jpg", PHOTO)
    done = run("inspect", "in", "-o", "in")
    assert done.exit_code == 2 and "where the results go" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only text in names")
def test_a_name_in_another_encoding_is_inspected(site):
    for folder, pixels in (("latin", PHOTO), ("masks", MASK)):
        save(site / folder / os.fsdecode(b"S\xfcd.png"), pixels)
    assert inspect(paths=["latin"]).exit_code == 0
    assert len(table(site / "out/cracks.csv")) == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows allows neither these names nor, by default, links")
def test_odd_names_stay_text_and_links_do_not_loop(site):
    names = ["<b>Süd & 橋 #1 {{x}} [red].jpg", "=1+1.jpg"]
    for seed, name in enumerate(names):
        save(site / "odd" / name, band(seed=seed)[0], format="JPEG")
        save(site / "masks" / name.replace(".jpg", ".png"), MASK)
    (site / "odd/loop").symlink_to(site / "odd")
    (site / "odd/._x.jpg").write_bytes(b"\0\5\26\7")
    assert inspect(paths=["odd"]).exit_code == 0
    assert list(statuses(site)) == [names[0], "'=1+1.jpg"]
    page = Page(site / "out/report.html")
    assert all(name in page.text for name in names)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "does not exist"),
        (["in", "--mm-per-px", "0"], "above zero"),
        (["in", "--mm-per-px", "nan"], "above zero"),
        (["in", "--mm-per-px", "1", "--marker-mm", "50"], "one source"),
        (["in", "--scale-uncertainty", "5"], "no scale"),
        (["in", "--scales", "s.csv"], "cannot be read"),
        (["in", "--sensitivity", "2"], "from 0 to 1"),
        (["in", "--method", "magic"], "choose from"),
        (["in", "--model", "in/a.jpg"], "not an ONNX"),
        (["in", "--masks", "nowhere"], "does not exist"),
    ],
)
def test_a_wrong_call_does_nothing(site, arguments, cause):
    done = run("inspect", *arguments, "-o", "out")
    assert done.exit_code == 2 and cause in done.stderr and len(done.stderr.splitlines()) == 1
    assert not (site / "out").exists()


@pytest.mark.parametrize("other", [exif(make="B", FocalLength=4), exif(make="A", FocalLength=9)])
def test_one_pixel_size_is_refused_for_two_cameras(site, other):
    save(site / "in/a.jpg", PHOTO, exif=exif(make="A", FocalLength=4))
    save(site / "in/c.jpg", PHOTO, exif=other)
    done = inspect("--mm-per-px", 1)
    assert done.exit_code == 2 and "--scales" in done.stderr


def test_a_photo_without_a_row_in_the_scales_table_is_in_pixels(site):
    (site / "s.csv").write_text("photo,mm_per_px\na.jpg,0.1\n")
    done = inspect("--scales", "s.csv")
    scaled, unscaled = table(site / "out/photos.csv")
    assert (done.exit_code, scaled["unit"], unscaled["unit"]) == (0, "mm", "px")
    assert "no scale" in unscaled["message"]
    assert done.stdout.index("a.jpg") < done.stdout.index("b.PNG")


def test_a_survey_of_a_newer_format_is_left_alone(site):
    inspect()
    (site / "out/survey.json").write_text('{"format": 3}')
    assert "newer" in inspect().stderr
    assert (site / "out/survey.json").read_text() == '{"format": 3}'


def test_a_result_that_is_damaged_throughout_is_made_anew_or_listed_as_failed(site):
    inspect()
    for path in [*(site / "out/photos").rglob("*.json"), *(site / "out/record").glob("?" * 24 + ".json")]:
        path.write_text('{"format": 2, "pho')
    inspect(paths=["in/a.jpg"])
    assert statuses(site) == {"a.jpg": "ok", "deep/er/b.PNG": "failed"}


def test_the_papers_formulas_and_its_marking_picture(site):
    done = inspect("--gauge", "pixel-count", "--marking", "--mm-per-px", 0.5)
    row, mask = table(site / "out/segments.csv")[0], band(width=4)[1]
    (outline,), _ = cv2.findContours(thin(mask).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    area, length = mask.sum() * 0.5**2, cv2.arcLength(outline, True) / 2 * 0.5
    sizes = [float(row[key]) for key in ("area", "length", "mean_width", "occupancy")]
    assert sizes == pytest.approx([area, length, area / length, mask.mean()], rel=0.001)
    assert row["mean_width_low"] == "" and "no interval" in done.stdout
    assert cv2.imread(str(site / "out/photos/a.jpg.marking.jpg"))[200, 200].tolist() == pytest.approx(
        [30, 30, 213], abs=25
    )
    inspect()
    assert not (site / "out/photos/a.jpg.marking.jpg").exists()


def test_a_turned_photo_is_upright_in_every_output_and_loses_its_exif(site):
    save(site / "turned/a.png", np.rot90(PHOTO[50:350]), exif=exif(6))
    save(site / "masks/a.png", MASK[50:350])
    inspect(paths=["turned"])
    expected = crackgauge.inspect(PHOTO[50:350], mask=MASK[50:350])
    assert (
        crackgauge.Inspection.model_validate_json((site / "out/photos/a.png.json").read_bytes()).cracks
        == expected.cracks
    )
    mask, overlay = (
        Image.open(io.BytesIO((site / f"out/photos/a.png.{end}").read_bytes())) for end in ("mask.png", "overlay.jpg")
    )
    assert np.array_equal(np.asarray(mask), expected.mask() * 255)
    assert overlay.size == (400, 300) and not overlay.getexif()


def test_a_result_draws_itself_in_a_notebook(site):
    for source in (PHOTO, Image.fromarray(PHOTO), save(site / "a.png", PHOTO)):
        picture = np.asarray(Image.open(io.BytesIO(crackgauge.inspect(source, mask=MASK)._repr_jpeg_()))).astype(int)
        assert (picture[190:210, 200, 0] - picture[190:210, 200, 2]).max() > 80  # the yellow of 5 to 12 px


def test_the_demo_runs_without_torch(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from crackgauge.cli import main; main()"
    subprocess.run([sys.executable, "-c", program, "demo"], cwd=tmp_path, check=True, capture_output=True)
    widest = table(tmp_path / "crackgauge-demo/cracks.csv")[0]
    assert widest["unit"] == "mm" and float(widest["length"]) > 300
