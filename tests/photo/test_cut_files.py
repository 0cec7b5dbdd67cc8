import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from crackgauge.errors import PhotoError
from crackgauge.photo.masks import read_mask, read_probability
from crackgauge.photo.read import read_photo

COLOURED = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)
END, SCAN = b"\xff\xd9", b"\xff\xda"
KINDS = {
    "baseline": ("RGB", {}),
    "grey": ("L", {"optimize": True}),
    "cmyk": ("CMYK", {}),
    "restarts": ("RGB", {"restart_marker_rows": 1}),
    "progressive": ("RGB", {"progressive": True}),
}


def jpeg(kind, pixels=COLOURED):
    """With a preview inside it, as a camera writes one."""
    (mode, options), preview, file = KINDS[kind], io.BytesIO(), io.BytesIO()
    Image.new("L", (8, 8)).save(preview, "JPEG")
    Image.fromarray(pixels).convert(mode).save(file, "JPEG", quality=95, comment=preview.getvalue(), **options)
    return file.getvalue()


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    def write(content):
        (path := tmp_path_factory.mktemp("cut") / "picture").write_bytes(content)
        return path

    return write


@pytest.mark.parametrize("kind", KINDS)
@given(kept=st.floats(0.2, 0.7), ending=st.sampled_from([END, END + b"a maker's trailer", bytes(9000), b""]))
def test_a_jpeg_that_is_cut_is_refused_however_it_ends(written, kind, kept, ending):
    content = jpeg(kind)
    with pytest.raises(PhotoError):
        read_photo(written(content[: int(kept * len(content))] + ending))


@pytest.mark.parametrize(("kind", "marker"), [("restarts", b"\xff\xd2"), ("progressive", SCAN)])
def test_a_jpeg_that_is_cut_just_between_two_parts_is_refused(written, kind, marker):
    content = jpeg(kind)
    with pytest.raises(PhotoError, match="cut short"):
        read_photo(written(content[: content.rindex(marker)] + END))


def test_a_jpeg_that_lacks_its_middle_is_refused(written):
    content = jpeg("baseline")
    with pytest.raises(PhotoError, match="cut short"):
        read_photo(written(content[: len(content) // 2] + content[-400:]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("trailer", [b"", bytes(100), jpeg("baseline")[:900]], ids=["none", "zeros", "cut preview"])
def test_a_whole_jpeg_is_read_even_if_it_has_the_grey_of_a_cut_one(written, kind, trailer):
    pixels = np.full_like(COLOURED, 128)
    pixels[:16] = COLOURED[:16]
    assert (read_photo(written(jpeg(kind, pixels) + trailer)).pixels[-40:] == 128).all()


@pytest.mark.parametrize("read", [read_mask, read_probability])
def test_a_cut_mask_or_prediction_is_refused(written, read):
    with pytest.raises(PhotoError, match="cut short"):
        read(written(jpeg("grey")[:-600] + END))


def test_a_png_with_too_few_rows_is_refused_but_not_one_with_black_rows(written):
    def png(rows):
        header = struct.pack(">IIBBBBB", 4, 3, 8, 0, 0, 0, 0)
        chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"
        framed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
        return written(b"\x89PNG\r\n\x1a\n" + b"".join(framed))

    assert read_photo(png(b"\0abcd" + bytes(10))).shape == (3, 4)
    with pytest.raises(PhotoError, match="cannot be read"):
        read_photo(png(b"\0abcd"))
