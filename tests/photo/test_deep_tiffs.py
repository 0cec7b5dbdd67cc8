"""Compressed TIFFs of more than 8 bits give the pixels of their uncompressed twins."""

import itertools
import sys

import numpy as np
import pytest
import tifffile

from crackgauge.errors import PhotoError
from crackgauge.photo.read import read_photo


def written(path, kind, channels, orientation=1, planes=False, **options):
    values = np.random.default_rng(0).random((50, 70, channels)) * (1 if kind[-2] == "f" else 65535)
    values[..., 3:] = 1 if kind[-2] == "f" else 65535
    values = values.astype(kind).transpose((2, 0, 1) if planes else (0, 1, 2)).squeeze()
    layout = {"photometric": "rgb", "planarconfig": "separate" if planes else "contig"} if channels > 1 else {}
    tifffile.imwrite(path, values, extratags=[(274, "H", 1, orientation)], **layout, **options)
    return path


@pytest.mark.parametrize("compression", ["lzw", "zlib"])
@pytest.mark.parametrize("kind", ["u2", ">u2", "f4"])
def test_the_usual_ones_need_no_extra(tmp_path, monkeypatch, kind, compression):
    for channels, orientation, tile in itertools.product((1, 3, 4), range(1, 9), (None, (32, 32))):
        plain = read_photo(written(tmp_path / "a.tif", kind, channels, orientation))
        options = {"compression": compression, "predictor": True, "tile": tile}
        path = written(tmp_path / "b.tif", kind, channels, orientation, **options)
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "imagecodecs", None)
            photo = read_photo(path)
        assert np.array_equal(photo.pixels, plain.pixels)
        assert photo.orientation == orientation


@pytest.mark.parametrize("options", [{"compression": "zstd"}, {"compression": "lzw", "planes": True}])
def test_a_rare_one_is_read_right_or_names_the_extra(tmp_path, monkeypatch, options):
    path = written(tmp_path / "b.tif", "u2", 3, **options)
    assert np.array_equal(read_photo(path).pixels, read_photo(written(tmp_path / "a.tif", "u2", 3)).pixels)
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    with pytest.raises(PhotoError, match=r"crackgauge\[tiff\]"):
        read_photo(path)


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:-9000] + b"\xff" * 9000])
def test_a_damaged_one_is_refused(tmp_path, damage):
    path = written(tmp_path / "a.tif", "u2", 3, compression="lzw")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(PhotoError, match="damaged"):
        read_photo(path)
