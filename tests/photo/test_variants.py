"""One photo, as people really save it."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from helpers import exif, run, save, table
from PIL import Image

import crackgauge
from crackgauge.photo.read import read_photo

UNDONE = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_90", 7: "TRANSVERSE"}
UNDONE |= {8: "ROTATE_270"}


def deep(image, bits):
    return np.rint(np.asarray(image) / 255 * (2**bits - 1)).astype(np.uint16)


def hot_pixel(values):
    values[3, 3] = 65535
    return values


def pillow(mode=None, **options):
    return lambda path, image: save(path, image.convert(mode or "RGB"), **options)


def tiff(values, **options):
    return lambda path, image: tifffile.imwrite(path, values(image), **options)


def turned(orientation, **options):
    method = Image.Transpose[UNDONE[orientation]]
    return lambda path, image: save(path, image.transpose(method), exif=exif(orientation).tobytes(), **options)


VARIANTS = {
    "progressive.jpg": pillow(progressive=True, quality=95),
    "cmyk.jpg": pillow("CMYK", quality=95),
    "grey.jpg": pillow("L", quality=95),
    **{f"turned{number}.jpg": turned(number, quality=95) for number in UNDONE},
    "phone.jpg": pillow(format="MPO", quality=95, save_all=True, append_images=[Image.new("RGB", (64, 48))]),
    "grey.png": pillow("L"),
    "palette.png": lambda path, image: save(path, image.quantize()),
    "alpha.png": pillow("RGBA"),
    "grey-alpha.png": pillow("LA"),
    "sixteen.png": lambda path, image: save(path, deep(image.convert("L"), 16)),
    "twelve.tif": tiff(lambda image: hot_pixel(deep(image, 12)), photometric="rgb"),
    "big-endian.tif": tiff(lambda image: deep(image.convert("L"), 16), byteorder=">"),
    "planes.tif": tiff(lambda image: deep(image, 16).transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
    "white-is-zero.tif": tiff(lambda image: 65535 - deep(image.convert("L"), 16), photometric="miniswhite"),
    "float.tif": tiff(lambda image: np.asarray(image, np.float32) / 255, photometric="rgb"),
    "double.tif": tiff(lambda image: np.asarray(image.convert("L")) / 255),
    "float-grey.tif": pillow("F"),
    "big.tif": tiff(np.asarray, bigtiff=True, tile=(128, 128), compression="zlib"),
    "lzw.tiff": pillow(compression="tiff_lzw"),
    "jpeg.tif": pillow(compression="jpeg", quality=95),
    "thumbnail.tif": pillow(save_all=True, append_images=[Image.new("RGB", (64, 48))]),
    "a.webp": pillow(quality=95),
    "a.bmp": pillow(),
    "a.heic": pillow(quality=80),
    "turned.HEIC": turned(6, quality=80),
    "UPPER.JPG": pillow(quality=95),
    "png.jpg": pillow(format="PNG"),
    "heic.jpg": pillow(format="HEIF", quality=80),
    "jpeg.tiff": pillow(format="JPEG", quality=95),
}


@pytest.fixture(scope="module")
def clean(wall):
    pillow_heif.register_heif_opener()
    pixels = wall[0][:288, 500:884]
    return Image.fromarray(pixels), crackgauge.inspect(pixels)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_same_cracks(tmp_path, clean, name):
    image, expected = clean
    VARIANTS[name](tmp_path / name, image)
    result = crackgauge.inspect(tmp_path / name)
    assert np.abs(read_photo(tmp_path / name).grey - np.asarray(image.convert("L"), int)).mean() < 2
    assert len(result.cracks) == len(expected.cracks) > 0
    sizes = [(each.totals.length, each.totals.mean_width, each.totals.max_width) for each in (result, expected)]
    assert sizes[0] == pytest.approx(sizes[1], rel=0.05)


def test_no_page_of_a_tiff_is_passed_over(tmp_path, clean):
    save(tmp_path / "a.tif", clean[0], save_all=True, append_images=[clean[0]])
    with pytest.raises(crackgauge.PhotoError, match="several pages"):
        crackgauge.inspect(tmp_path / "a.tif")


def test_a_folder_as_it_comes_off_a_memory_card(tmp_path, clean):
    for rows, name in enumerate(("Brücke 橋/a.jpg", "Brücke 橋/a.png", "b/a.jpg", "__MACOSX/a.jpg")):
        save(tmp_path / "in" / name, np.asarray(clean[0])[rows:])
    for name in ("Thumbs.db", "._a.jpg", "raw.NEF", "empty.jpg", "text.png"):
        (tmp_path / "in" / name).write_text("" if name == "empty.jpg" else "no picture")
    done = run("inspect", tmp_path / "in", "-o", tmp_path / "out")
    statuses = {row["photo"]: row["status"] for row in table(tmp_path / "out/photos.csv")}
    assert statuses == dict.fromkeys(("Brücke 橋/a.jpg", "Brücke 橋/a.png", "b/a.jpg"), "ok") | dict.fromkeys(
        ("raw.NEF", "empty.jpg", "text.png"), "failed"
    )
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems ignore letter case")
def test_names_that_differ_by_case_stay_apart_on_any_disk(tmp_path, clean):
    for rows, name in enumerate(("a.jpg", "A.JPG")):
        save(tmp_path / "in" / name, np.asarray(clean[0])[rows:])
    run("inspect", tmp_path / "in", "-o", tmp_path / "out", "--no-join")
    assert len({str(path).lower() for path in (tmp_path / "out/photos").rglob("*.json")}) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_a_picture_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    png = save(tmp_path / "in/a.png", np.zeros((8, 8), np.uint8)).read_bytes()
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + png[24:29]
    (tmp_path / "in/a.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    jpeg = bytearray(save(tmp_path / "in/b.jpg", np.zeros((8, 8, 3), np.uint8)).read_bytes())
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 65_000, 65_000)
    (tmp_path / "in/b.jpg").write_bytes(jpeg)
    tifffile.imwrite(tmp_path / "in/c.tif", np.zeros((8, 8), np.uint8))
    with tifffile.TiffFile(tmp_path / "in/c.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages.first.tags[tag].overwrite(10**6)
    with (tmp_path / "in/video.jpg").open("wb") as file:
        file.truncate(5 * 10**9)
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (10**9,) * 2); import crackgauge.cli as c; c.main()"
    )
    command = [sys.executable, "-c", program, "inspect", "in", "-o", "out", "--workers", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("larger than the limit"), done.stderr.count("not a JPEG")) == (1, 3, 1)
