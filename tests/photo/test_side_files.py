import sys
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
from helpers import band, exif, geotiff, run, save, stored, table

import crackgauge
from crackgauge.photo.opening import open_photo

PHOTO, MASK = band()
UTM = pyproj.CRS("EPSG:32633")
PRJ = UTM.to_wkt("WKT1_ESRI")
AUX = f"<PAMDataset><SRS>{PRJ}</SRS></PAMDataset>"
WHOLE_AUX = AUX.replace("</SRS>", "</SRS><GeoTransform>500000, 0.002, 0, 5000000, 0, -0.002</GeoTransform>")


def world(size_m=0.002):
    """Its last two lines are the middle of the first pixel."""
    return "".join(f"{number}\n" for number in (size_m, 0, 0, -size_m, 500_000 + size_m / 2, 5_000_000 - size_m / 2))


def put(files):
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("picture", "files"),
    [
        ("a.tif", {"a.tfw": world(), "a.tif.aux.xml": AUX}),
        ("a.tif", {"a.tfw": world(), "a.prj": PRJ}),
        ("a.tif", {"a.tifw": world().replace(".", ",").replace("\n", "\r\n"), "a.prj": f"\ufeff{PRJ}\n"}),
        ("a.png", {"a.pgw": world(), "a.prj": UTM.to_wkt()}),
        ("a.png", {"a.png.aux.xml": WHOLE_AUX}),
        ("A.1.JPG", {"A.1.JGW": world(), "A.1.PRJ": PRJ}),
        ("a.jpeg", {"a.wld": world(), "a.prj": PRJ}),
        ("a.bmp", {"a.bpw": world(), "a.prj": PRJ}),
    ],
)
def test_side_files_give_the_scale_and_the_place(picture, files):
    put(files)
    result = crackgauge.inspect(save(Path(picture), PHOTO), mask=MASK)
    assert result.scale.mm_per_px == pytest.approx(2, rel=0.001)
    assert result.photo.georeference.transform == pytest.approx((0.002, 0, 500_000, 0, -0.002, 5_000_000), abs=1e-6)
    assert pyproj.CRS(result.photo.georeference.crs).to_epsg() == 32633


def test_a_geotiff_without_a_coordinate_system_takes_it_from_a_prj():
    geotiff(Path("a.tif"), PHOTO, crs=None)
    assert "put a.prj beside it" in crackgauge.inspect("a.tif", mask=MASK).unscaled_reason
    put({"a.prj": PRJ})
    assert crackgauge.inspect("a.tif", mask=MASK).scale.mm_per_px == pytest.approx(0.5, rel=0.001)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.pgw": world()}, "a.pgw is not used: it has no unit"),
        ({"a.pgw": "0.002\n0\n", "a.prj": PRJ}, "a.pgw is not used: it gives no size"),
        ({"a.png.aux.xml": AUX}, "a.png.aux.xml is not used: it gives no size"),
        ({"a.pgw": world(), "a.prj": "UTM 33"}, "a.prj holds no coordinate system"),
        ({"a.png.aux.xml": "<PAMDataset><PAMRasterBand/></PAMDataset>", "a.prj": PRJ}, None),
    ],
)
def test_side_files_of_no_use_leave_pixels_and_say_why(files, reason, capfd):
    put(files)
    result = crackgauge.inspect(save(Path("a.png"), PHOTO), mask=MASK)
    assert result.unit == "px" and capfd.readouterr().err == ""
    assert reason in result.unscaled_reason if reason else result.unscaled_reason is None


def test_without_the_extra_the_photo_is_still_measured(monkeypatch):
    put({"a.pgw": world(), "a.prj": PRJ})
    monkeypatch.setitem(sys.modules, "rasterio", None)
    result = crackgauge.inspect(save(Path("a.png"), PHOTO), mask=MASK)
    assert result.cracks and "a.pgw is not used" in result.unscaled_reason and "[geo]" in result.unscaled_reason


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_picture_lies_where_a_map_program_puts_it(orientation):
    pixels = np.zeros((20, 30), np.uint8)
    pixels[3, 7] = 255
    put({"a.pgw": world(), "a.prj": PRJ})
    with open_photo(save(Path("a.png"), pixels, exif=exif(orientation))) as photo, rasterio.open("a.png") as file:
        (row, column), matrix = np.argwhere(photo.grey)[0], np.reshape(photo.georeference.transform, (2, 3))
        assert matrix @ (column + 0.5, row + 0.5, 1) == pytest.approx(file.xy(3, 7), abs=1e-6)


def pixel_size(*options):
    assert run("inspect", "a.png", "-o", "out", "--masks", "masks", *options).exit_code == 0
    scale = stored(Path("out"), "a.png")["scale"]
    return scale and round(scale["mm_per_px"], 2)


def test_a_survey_follows_side_files_that_come_or_change_later():
    save(Path("a.png"), PHOTO), save(Path("masks/a.png"), MASK)
    assert pixel_size() is None
    put({"a.pgw": world()})
    assert pixel_size() is None and "a.prj" in table(Path("out/photos.csv"))[0]["message"]
    put({"a.prj": PRJ})
    assert pixel_size() == 2 and table(Path("out/photos.csv"))[0]["message"] == ""
    put({"a.pgw": world(0.003)})
    assert pixel_size() == 3 and stored(Path("out"), "a.png")["photo"]["georeference"]["transform"][0] == 0.003
    Path("a.pgw").unlink()
    assert pixel_size() == 3


@pytest.mark.parametrize(("given", "expected"), [(["--mm-per-px", 0.5], 0.5), (["--no-scale"], None)])
def test_later_side_files_place_a_photo_but_do_not_overrule_the_users_scale(given, expected):
    save(Path("a.png"), PHOTO), save(Path("masks/a.png"), MASK)
    pixel_size(*given)
    put({"a.pgw": world(), "a.prj": PRJ})
    assert pixel_size() == expected and stored(Path("out"), "a.png")["photo"]["georeference"]
