import sys

import numpy as np
import pytest
import rasterio
import tifffile
from helpers import band, geotiff, run, save, stored, textured
from pyproj import Transformer

import crackgauge
from crackgauge.photo import mosaic, opening
from crackgauge.photo.opening import open_photo

PHOTO, MASK = band()
DEGREE_NORTH, DEGREE_EAST = 111_412.3, 55_800.0  # metres at 60 degrees north, from the tables for WGS 84
MERCATOR = Transformer.from_crs(4326, 3857, always_xy=True).transform(9, 45)


@pytest.fixture
def in_pieces(monkeypatch):
    monkeypatch.setattr(opening, "WHOLE_PIXELS", 0)
    for name, value in (("PIECE", 432), ("ALIGN", 144), ("OVERVIEW_SIDE", 500)):
        monkeypatch.setattr(mosaic, name, value)


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:32632", (0.001, 0, 500_000, 0, -0.001, 5e6)),
        ("EPSG:32632", (0.0008, 0.0006, 500_000, 0.0006, -0.0008, 5e6)),
        ("EPSG:4326", (0.001 / DEGREE_EAST, 0, 9, 0, -0.001 / DEGREE_NORTH, 60)),
        ("EPSG:4258", (0.001 / DEGREE_EAST, 0, 9, 0, -0.001 / DEGREE_NORTH, 60)),
        ("EPSG:2263", (0.001 * 3937 / 1200, 0, 1e6, 0, -0.001 * 3937 / 1200, 2e5)),
        ("EPSG:3857", (0.001 * 2**0.5, 0, MERCATOR[0], 0, -0.001 * 2**0.5, MERCATOR[1])),
        ('LOCAL_CS["facade",UNIT["metre",1]]', (0.001, 0, 0, 0, -0.001, 3)),
    ],
)
def test_the_georeference_gives_one_millimetre_a_pixel(tmp_path, crs, transform):
    result = crackgauge.inspect(geotiff(tmp_path / "a.tif", PHOTO, crs, transform), mask=MASK)
    (crack,), (in_pixels,) = result.cracks, crackgauge.inspect(PHOTO, mask=MASK).cracks
    assert (result.scale.source, result.scale.mm_per_px) == ("georeference", pytest.approx(1, rel=0.002))
    assert (crack.length, crack.mean_width) == pytest.approx((in_pixels.length, in_pixels.mean_width), rel=0.003)


def test_pixels_that_are_not_square(tmp_path):
    photo, mask = band(degrees=0)
    (crack,) = crackgauge.inspect(
        geotiff(tmp_path / "a.tif", photo, transform=(0.001, 0, 5e5, 0, -0.002, 5e6)), mask=mask
    ).cracks
    assert (crack.length, crack.mean_width) == pytest.approx((300, 16), rel=0.06)


@pytest.mark.parametrize(("crs", "transform"), [("EPSG:32632", (1, 0, 0, 0, 1, 0)), (None, (0.5, 0, 7, 0, -0.5, 9))])
def test_no_scale_is_made_up(tmp_path, crs, transform):
    assert crackgauge.inspect(geotiff(tmp_path / "a.tif", PHOTO, crs, transform), mask=MASK).unit == "px"


def test_a_given_scale_beats_the_georeference(tmp_path):
    assert crackgauge.inspect(geotiff(tmp_path / "a.tif", PHOTO), mask=MASK, mm_per_px=3).scale.mm_per_px == 3


@pytest.mark.parametrize("depth", [8, 12])
def test_cracks_join_across_windows(tmp_path, wall, in_pieces, depth):
    pixels = wall[0] if depth == 8 else np.rint(wall[0] / 255 * 4095).astype(np.uint16)
    path = geotiff(tmp_path / "a.tif", pixels, bigtiff="yes", compress="deflate")
    assert run("inspect", path, "-o", tmp_path / "out", "--export", "pdf").exit_code == 0
    cracks, whole = stored(tmp_path / "out", "a.tif")["cracks"], crackgauge.inspect(wall[0], mm_per_px=0.5)
    assert [size for crack in cracks for size in (crack["length"], crack["mean_width"])] == pytest.approx(
        [size for crack in whole.cracks for size in (crack.length, crack.mean_width)], rel=0.02
    )
    with rasterio.open(tmp_path / "out/photos/a.tif.mask.tif") as mask, rasterio.open(path) as source:
        assert mask.profile["tiled"] and (mask.crs, mask.transform) == (source.crs, source.transform)
        assert ((mask.read(1) > 0) != whole.mask()).sum() < 0.08 * whole.mask().sum()
    assert opening.read_photo(tmp_path / "out/photos/a.tif.overlay.jpg").shape == (300, 450)


@pytest.mark.parametrize("limit", [0, 10**9])
def test_a_mosaic_takes_a_mask(tmp_path, wall, in_pieces, monkeypatch, limit):
    monkeypatch.setattr("crackgauge.photo.mask_pieces.MAX_PIXELS", limit)
    mask = geotiff(tmp_path / "mask.tif", wall[1].astype(np.uint8))
    result = crackgauge.inspect(geotiff(tmp_path / "a.tif", wall[0]), mask=mask, mm_per_px=1)
    assert result.totals.area == pytest.approx(crackgauge.inspect(wall[0], mask=wall[1]).totals.area, rel=0.01)


@pytest.mark.parametrize("kind", ["nodata", "alpha", "nan", "png"])
def test_blank_borders_are_no_cracks_and_black_cracks_are_not_blank(tmp_path, wall, in_pieces, kind):
    columns = np.arange(900)
    ragged = np.random.default_rng(0).normal(0, 2, 700).cumsum()[:, None]
    blank = (columns > 700 + ragged) | (np.abs(columns - 620 - ragged) < 3) & (kind != "nodata")
    plain = wall[0][:700, 400:1300] * (wall[0][:700, 400:1300, :1] > 60)
    pixels = plain * ~blank[..., None]
    with_alpha = np.dstack([pixels, 255 * (~blank).astype(np.uint8)])
    path = {
        "nodata": lambda: geotiff(tmp_path / "a.tif", pixels, nodata=0),
        "alpha": lambda: geotiff(tmp_path / "a.tif", with_alpha, photometric="rgb", alpha="yes"),
        "nan": lambda: geotiff(tmp_path / "a.tif", np.where(blank[..., None], np.nan, pixels / 255).astype(np.float32)),
        "png": lambda: save(tmp_path / "a.png", with_alpha),
    }[kind]()
    result, expected = crackgauge.inspect(path, mm_per_px=1), crackgauge.inspect(plain)
    assert result.mask()[blank].sum() < 100 and result.totals.length < expected.totals.length
    assert (result.overlay()[:, -5] == 255).mean() > 0.5
    assert result.cracks[0].max_width == pytest.approx(expected.cracks[0].max_width, rel=0.05)
    assert result.totals.occupancy == pytest.approx(result.totals.area / (~blank).sum(), rel=0.01)


def test_a_wholly_blank_picture_is_not_free_of_cracks(tmp_path):
    for source in (np.zeros((50, 50, 4), np.uint8), geotiff(tmp_path / "a.tif", 0 * PHOTO, nodata=0)):
        with pytest.raises(crackgauge.PhotoError, match="no data"):
            crackgauge.inspect(source)


def test_a_mosaic_that_is_cut_short_fails(tmp_path, wall, in_pieces):
    path = geotiff(tmp_path / "a.tif", wall[0])
    path.write_bytes(path.read_bytes()[:4_000_000])
    with pytest.raises(crackgauge.PhotoError, match="cut short"):
        crackgauge.inspect(path)


def test_a_plain_tiff_too_long_for_memory_is_read_by_window(tmp_path):
    strip = np.full((64, 40_000), 160, np.uint8)
    strip[30:36, 100:-100] = 20
    tifffile.imwrite(tmp_path / "a.tif", strip)
    (crack,) = crackgauge.inspect(tmp_path / "a.tif", mask=strip < 100).cracks
    assert (crack.length, crack.mean_width) == pytest.approx((39_800, 6), rel=0.06)


def test_without_the_extra_the_error_names_it(tmp_path, monkeypatch):
    path = geotiff(tmp_path / "a.tif", PHOTO)
    monkeypatch.delitem(sys.modules, mosaic.__name__)
    monkeypatch.setitem(sys.modules, "rasterio", None)
    with pytest.raises(crackgauge.PhotoError, match=r"pip install .crackgauge\[geo\]"):
        crackgauge.inspect(path)


GREY = textured(0)[0]


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (255 - GREY, {"photometric": "miniswhite"}),
        (65535 - GREY * np.uint16(257), {"photometric": "miniswhite"}),
        (65535 - GREY * np.uint16(16), {"photometric": "miniswhite"}),
        (4095 - GREY * np.uint16(16), {"photometric": "miniswhite", "nbits": 12}),
        (1 - GREY / np.float32(255), {"photometric": "miniswhite"}),
        (255 - GREY * np.float32(1), {"photometric": "miniswhite"}),
        (15 - GREY // 16, {"photometric": "miniswhite", "nbits": 4}),
        (GREY // 16, {"nbits": 4}),
    ],
)
def test_a_geotiff_is_the_same_picture_however_it_stores_grey(tmp_path, values, options):
    with open_photo(geotiff(tmp_path / "a.tif", values, **options)) as photo:
        assert np.abs(photo.grey - GREY.astype(int)).max() <= (16 if options.get("nbits") == 4 else 1)
