import numpy as np
import pytest
from helpers import band, exif, save
from PIL import Image

import crackgauge
from crackgauge.errors import PhotoError
from crackgauge.photo.masks import fit_mask, read_mask
from crackgauge.photo.read import Photo, read_photo

LABEL = np.zeros((40, 60), bool)
LABEL[10:14, 4:40] = True
ONES = LABEL.astype(np.uint8)


def palette(colours):
    image = Image.fromarray(ONES)
    image.putpalette(colours)
    return image


ENCODINGS = {
    "0-1.png": ONES,
    "0-255.png": ONES * 255,
    "1-bit.png": LABEL,
    "16-bit.png": LABEL.astype(np.uint16) * 65535,
    "float.tif": LABEL.astype(np.float32),
    "palette.png": palette([0, 0, 0, 128, 0, 0]),
    "all-black-palette.png": palette([0] * 6),
    "blue-on-black.png": ONES[..., None] * np.uint8([0, 0, 200]),
    "red-on-white.png": 255 - ONES[..., None] * np.uint8([0, 255, 255]),
    "0-1-in-colour.png": ONES[..., None] * np.uint8([1, 1, 1]),
    "lossy.jpg": ONES * 255,
    "1-2.png": ONES + 1,
    "black-on-white.png": 255 - ONES * 255,
    "black-on-clear.png": ONES[..., None] * np.uint8([0, 0, 0, 255]),
    "white-on-clear.png": 255 - (1 - ONES[..., None]) * np.uint8([0, 0, 0, 255]),
    "half-size.png": ONES[::2, ::2] * 255,
    "double-size.png": np.kron(ONES, np.ones((2, 2), np.uint8)),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_gives_the_same_label(tmp_path, name):
    mask = read_mask(save(tmp_path / name, ENCODINGS[name]))
    assert np.array_equal(fit_mask(mask, Photo(np.zeros((40, 60, 3), np.uint8))), LABEL)


@pytest.mark.parametrize(
    ("name", "pixels", "cause"),
    [
        ("classes.png", ONES * 255 + np.roll(ONES, 9, axis=0) * 204, "levels 0, 204, 255"),
        ("colours.png", np.dstack([ONES, np.roll(ONES, 9, axis=0), 0 * ONES]) * 255, "3 colours"),
        ("0-1.jpg", ONES, "JPEG"),
        ("0-1-thin.jpg", np.eye(40, dtype=np.uint8), "JPEG"),
        ("white.png", ONES * 0 + 255, "every pixel is 255"),
    ],
)
def test_an_ambiguous_mask_is_refused_by_name(tmp_path, name, pixels, cause):
    with pytest.raises(PhotoError, match=f"{name}.*{cause}"):
        read_mask(save(tmp_path / name, pixels, quality=100))


def test_a_mask_of_other_proportions_is_refused():
    with pytest.raises(PhotoError, match="60 x 40 does not fit the photo's 40 x 60"):
        fit_mask(LABEL, Photo(np.zeros((60, 40, 3), np.uint8)))


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_mask_fits_whether_drawn_before_or_after_turning(tmp_path, orientation):
    photo = read_photo(save(tmp_path / "a.png", 200 - 150 * ONES, exif=exif(orientation)))
    upright = photo.grey < 100
    assert np.array_equal(fit_mask(LABEL, photo), upright)
    assert np.array_equal(fit_mask(upright, photo), upright)


def test_where_the_photo_does_not_tell_which_way_the_mask_is_refused(tmp_path):
    photo = read_photo(save(tmp_path / "a.png", ONES * 0 + 99, exif=exif(3)))
    with pytest.raises(PhotoError, match="orientation"):
        fit_mask(LABEL, photo)


@pytest.mark.parametrize(("background", "crack"), [(0, 255), (255, 0), (1, 2), (0, 1)])
def test_a_file_and_an_array_follow_one_rule(tmp_path, background, crack):
    photo, mask = band()
    levels = np.where(mask, crack, background).astype(np.uint8)
    lengths = [
        crackgauge.inspect(photo, mask=each).totals.length for each in (levels, save(tmp_path / "m.png", levels))
    ]
    assert lengths == pytest.approx([300, 300], abs=3)
