import html
import io
import json
import os
import shutil
import sys

import dxfgrabber
import numpy as np
import openpyxl
import pypdfium2
import pytest
import rasterio.warp
import scenes
import shapely
from helpers import band, geotagged, geotiff, run, save, stored, table
from PIL import Image, ImageDraw
from pycocotools.coco import COCO

from crackgauge.datasets.layouts import open_dataset

ODD = ("(b)" if os.name == "nt" else "<b>") + "Süd & 橋 #1 $x$.jpg"  # the first by name
TITLE = '=1+1 <b>Süd & 橋 #1 $x$ #panic("x")'
ALL = "pdf,xlsx,dxf,geojson,coco,labelme"
NAMES = sorted([ODD, "=1+1.jpg", "bad.jpg", "map.tif", "ring.png", "sound.png", "unscaled.png"], key=str.casefold)
SCALED = [name for name in NAMES if name not in ("bad.jpg", "unscaled.png")]


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    root = tmp_path_factory.mktemp("formats")
    (photo, mask), (thin, thin_mask) = band(width=12), band(width=3, degrees=70)
    angles = np.linspace(0, 2 * np.pi, 2000)
    ring = scenes.cover(200 + 120 * np.column_stack([np.cos(angles), np.sin(angles)]), 6)
    second = [Image.fromarray(thin)]  # a phone's further picture
    save(
        root / "in" / ODD,
        photo,
        format="MPO",
        exif=geotagged().tobytes(),
        xmp=b"GPSLatitude",
        save_all=True,
        append_images=second,
    )
    save(root / "in/=1+1.jpg", np.rot90(thin), exif=geotagged(orientation=6), quality=95)
    geotiff(root / "in/map.tif", band(width=12, seed=2)[0])
    (root / "in/bad.jpg").write_text("no picture")
    masks = {ODD: mask, "=1+1.jpg": thin_mask, "map.tif": mask, "bad.jpg": mask, "ring.png": scenes.loose(ring)}
    masks |= {"sound.png": np.zeros_like(mask), "unscaled.png": mask}
    for name, pixels in (
        ("ring", scenes.photograph(ring)),
        ("sound", scenes.photograph(0 * ring)),
        ("unscaled", band(width=12, seed=1)[0]),
    ):
        save(root / f"in/{name}.png", pixels)
    for name, pixels in masks.items():
        save((root / "masks" / name).with_suffix(".png"), pixels)
    scales = "".join(f"{name},0.1\n" for name in SCALED if name != "map.tif")
    (root / "scales.csv").write_text(f"photo,mm_per_px\n{scales}", "utf-8")
    options = "--masks", root / "masks", "--scales", root / "scales.csv", "--standard", "bre-251", "--title", TITLE
    done = run("inspect", root / "in", "-o", root / "out", *options, "--inspector", "@SUM(1)", "--export", ALL)
    assert done.exit_code == 1 and "Not written" not in done.stderr
    return root / "out"


def cracks(survey, names):
    return [(name, crack) for name in names for crack in stored(survey, name)["cracks"]]


def saved_mask(survey, name):
    return np.asarray(Image.open(io.BytesIO((survey / f"photos/{name}.mask.png").read_bytes()))) > 0


def test_the_workbook(survey):
    book = openpyxl.load_workbook(survey / "cracks.xlsx")
    head, *rows = book["Cracks"].values
    rows = {row[1]: dict(zip(head, row, strict=True)) for row in rows}
    for name, crack in cracks(survey, SCALED):
        sizes = [rows[name][key] for key in ("Length (mm)", "Area (mm²)", "Max width (mm)", "Max width high (mm)")]
        assert sizes == pytest.approx(
            [crack["length"], crack["area"], crack["max_width"], crack["max_width_interval"][1]]
        )
        assert rows[name]["Grade"] == crack["grade"]["label"]
    unscaled = rows["unscaled.png"]
    assert (unscaled["Length (mm)"], unscaled["Length (px)"]) == (None, pytest.approx(300, rel=0.02))
    assert [row[1] for row in book["Photos"].values][1:] == NAMES
    assert book["About"]["B1"].value == TITLE
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "f"]


def test_the_drawing(survey):
    drawing = dxfgrabber.read(io.StringIO((survey / "cracks.dxf").read_text("utf-8")))
    assert drawing.header["$INSUNITS"] == 4
    lines = [entity for entity in drawing.entities if entity.layer.startswith("CRACKS")]
    expected = [(crack, segment) for _, crack in cracks(survey, SCALED) for segment in crack["segments"]]
    for line, (crack, segment) in zip(lines, expected, strict=True):
        assert shapely.LineString(line.points).length == pytest.approx(segment["length"], rel=0.005)
        assert line.layer == f"CRACKS {crack['grade']['name']}"
    (x0, y0), (x1, y1) = lines[0].points[0][:2], lines[0].points[-1][:2]
    assert np.degrees(np.arctan((y1 - y0) / (x1 - x0))) == pytest.approx(20, abs=0.5)  # it rises, as in the photo
    frames = [shapely.Polygon(entity.points) for entity in drawing.entities if entity.layer == "FRAMES"]
    assert shapely.union_all(frames).area == pytest.approx(4 * 40**2 + 200**2, rel=0.002)
    texts = [entity.text for entity in drawing.entities if entity.dxftype == "TEXT"]
    assert TITLE in texts and f"{NAMES.index(ODD) + 1}. {ODD}" in texts


@pytest.mark.parametrize("turns", range(4))
def test_a_marker_at_any_angle_leaves_the_drawing_upright(tmp_path, turns):
    photo, mask, _ = scenes.marker_scene(0)
    save(tmp_path / "a.png", np.rot90(photo, turns))
    save(tmp_path / "masks/a.png", np.rot90(mask, turns))
    run(
        "inspect",
        tmp_path / "a.png",
        "-o",
        tmp_path,
        "--masks",
        tmp_path / "masks",
        "--marker-mm",
        60,
        "--export",
        "dxf",
    )
    (line,) = (
        entity for entity in dxfgrabber.readfile(str(tmp_path / "cracks.dxf")).entities if entity.layer == "CRACKS"
    )
    step = np.subtract(line.points[-1], line.points[0])
    assert np.degrees(np.arctan2(step[1], step[0])) % 180 == pytest.approx(25 + 90 * (turns % 2), abs=1)
    assert np.hypot(*step[:2]) == pytest.approx(225, rel=0.02)


def test_the_map(survey):
    features = {
        each["properties"]["photo"]: each for each in json.loads((survey / "cracks.geojson").read_bytes())["features"]
    }
    assert set(features) == {ODD, "=1+1.jpg", "map.tif"}
    assert shapely.geometry.shape(features[ODD]["geometry"]) == shapely.Point(-9.25, 48.5)
    (crack,) = stored(survey, "map.tif")["cracks"]
    on_grid = shapely.geometry.shape(
        rasterio.warp.transform_geom("EPSG:4326", "EPSG:32632", features["map.tif"]["geometry"])
    )
    assert 1000 * on_grid.length == pytest.approx(crack["length"], rel=0.005)
    assert on_grid.centroid.distance(shapely.Point(500_000.10025, 4_999_999.89975)) < 0.001
    assert features["map.tif"]["properties"]["max_width"] == crack["max_width"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_coco(survey):
    dataset = COCO(survey / "coco/annotations.coco.json")
    assert len(dataset.imgs) == 6
    for annotation in dataset.anns.values():
        name = dataset.imgs[annotation["image_id"]]["photo"]
        assert np.array_equal(dataset.annToMask(annotation), saved_mask(survey, name))
        assert annotation["attributes"]["length"] == stored(survey, name)["cracks"][0]["length"]


def test_labelme(survey):
    for path in (files := sorted((survey / "labelme").glob("*.json"))):
        label, name = json.loads(path.read_bytes()), NAMES[int(path.name[:4]) - 1]
        mask = Image.new("1", (label["imageWidth"], label["imageHeight"]))
        for shape in label["shapes"]:  # as LabelMe draws them
            ImageDraw.Draw(mask).polygon(list(map(tuple, shape["points"])), fill=1, outline=1)
            assert f"length={stored(survey, name)['cracks'][0]['length']}" in shape["description"]
        assert np.array_equal(mask, saved_mask(survey, name))
    assert len(files) == 6


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("folder", ["coco", "labelme"])
def test_train_reads_them_back_upright_and_with_their_holes(survey, folder):
    samples = open_dataset(survey / folder).samples
    for sample in samples:
        photo, label = sample.load()
        assert np.array_equal(label, saved_mask(survey, NAMES[int(sample.image.name[:4]) - 1]))
        assert not label.any() or photo.grey[label].mean() < 80
    assert len(samples) == 6


def test_the_pdf_and_the_page_say_the_same(survey):
    pdf = pypdfium2.PdfDocument((survey / "report.pdf").read_bytes())
    printed = " ".join(page.get_textpage().get_text_range() for page in pdf)
    page = (survey / "report.html").read_text("utf-8")
    assert len(pdf) > 4 and "<b>Süd" not in page
    expected = [TITLE, "@SUM(1)", "Not inspected", "No scale", "counts once", "width alone", "BRE Digest", *NAMES]
    expected += [f"{crack['max_width']:.2f} mm" for _, crack in cracks(survey, SCALED)]
    for text in (printed, html.unescape(page)):
        # Without a font for it, the PDF has no text for the one Chinese letter.
        assert [part for each in expected for part in each.split("橋") if part.strip() not in text] == []


def test_no_position_reaches_a_picture(survey):
    pictures = [path for path in survey.rglob("*") if path.suffix in (".jpg", ".png", ".pdf")]
    assert len(pictures) > 30
    assert [path for path in pictures if b"Exif\0" in path.read_bytes() or b"GPS" + b"Lat" in path.read_bytes()] == []
    assert all(path.read_bytes().count(b"\xff\xd8\xff") == 1 for path in pictures if path.suffix == ".jpg")


def test_export_grades_anew_without_a_detector_or_the_photos(survey, tmp_path, monkeypatch):
    copy = shutil.copytree(survey, tmp_path / "copy")
    record = json.loads((copy / "survey.json").read_bytes())
    for listed in record["photos"]:
        listed["places"] = ["gone"]
    (copy / "survey.json").write_text(json.dumps(record))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    done = run("export", copy, "--to", "PDF, xlsx", "--standard", "aashto-reinforced")
    assert "Out of date" in done.stdout and "Not written" not in done.stderr
    assert stored(copy, "ring.png")["cracks"][0]["grade"]["label"] == "CS2"
    assert {row["worst_grade"] for row in table(copy / "cracks.csv")} == {"CS2", "CS3", ""}
    assert html.escape(TITLE[:12]) in (copy / "report.html").read_text("utf-8")
    assert [row["photo"] for row in table(copy / "photos.csv") if row["status"] == "failed"] == ["bad.jpg"]
    run("export", copy, "--standard", "none")
    assert stored(copy, "ring.png")["cracks"][0]["grade"] is None


def test_a_survey_without_cracks_has_every_export(tmp_path):
    save(tmp_path / "a.png", np.full((1, 1), 150, np.uint8))
    for options in ([], ["--mm-per-px", 1, "--standard", "bre-251", "--units", "in"]):
        done = run("inspect", tmp_path / "a.png", "-o", tmp_path / "out", "--export", ALL, *options)
        assert (done.exit_code, done.stdout.count("Written")) == (1, 5)
        assert "a map needs positions" in done.stderr and not (tmp_path / "out/cracks.geojson").exists()


def test_work_in_an_exported_folder_is_not_replaced(survey, tmp_path):
    copy = shutil.copytree(survey, tmp_path / "copy")
    edited = next((copy / "labelme").glob("*.json"))
    edited.write_text("mine")
    done = run("export", copy, "--to", "coco,labelme")
    assert "was changed after" in done.stderr and done.stdout.count("Written") == 1
    assert edited.read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"), [(["--to", "doc"], "choose from"), (["--standard", "x"], "one of"), ([], "no survey")]
)
def test_wrong_calls(tmp_path, options, cause):
    done = run("export", tmp_path, *options)
    assert done.exit_code == 2 and cause in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only text in names")
def test_many_photos_with_the_oddest_names(tmp_path, monkeypatch):
    monkeypatch.setattr("crackgauge.survey.update._MANY_PHOTOS", 20)
    names = [os.fsdecode(b"S\xfcd"), "a\\b", "new\nline", '%%d ^J "q" {x} 100%', "x" * 200, *map(str, range(16))]
    for seed, name in enumerate(names):
        for folder, pixels in zip(("in", "masks"), band(100, seed=seed), strict=True):
            save(tmp_path / folder / f"{name}.png", pixels[100:300, 100:300])
    options = "--masks", tmp_path / "masks", "--export", ALL.replace("geojson", ""), "--project", "<r><t>x</r>"
    done = run("inspect", tmp_path / "in", "-o", tmp_path / "out", *options)
    assert (done.exit_code, done.stderr, done.stdout.count("left out")) == (0, "", 0)
    book = openpyxl.load_workbook(tmp_path / "out/cracks.xlsx")
    assert (book["Cracks"].max_row, book["About"]["B2"].value.strip()) == (22, "<r><t>x</r>")
    pdf = pypdfium2.PdfDocument((tmp_path / "out/report.pdf").read_bytes())
    assert sum(len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) for page in pdf) == 2 * (3 + 21)
