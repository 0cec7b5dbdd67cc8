"""The expected sizes come from the sensors' real sizes: a pixel covers its pitch, times distance over focal length."""

import numpy as np
import pytest
from helpers import exif, save
from PIL.ExifTags import Base

import crackgauge
from crackgauge.photo.read import read_photo
from crackgauge.scale.sources import read_scale

PHONE = {"FocalLength": 4.25, "FocalLengthIn35mmFilm": 26}  # its sensor is 5.65 x 4.24 mm
APS_C = {"FocalLength": 18, "FocalLengthIn35mmFilm": 27}  # 24 x 16 mm
ONE_INCH = {"FocalLength": 8.8, "FocalLengthIn35mmFilm": 24}  # 13.2 x 8.8 mm


def canon(width_px, implied_mm, model):
    return {"model": f"Canon {model}", "FocalLength": 50, "FocalPlaneXResolution": 25.4 * width_px / implied_mm}


@pytest.fixture
def scale_of(tmp_path):
    def read(size, model="", source=None, xmp="", **tags):
        written = exif(**{"ExifImageWidth": size[0], "ExifImageHeight": size[1]} | tags)
        written[Base.Model] = model
        path = save(tmp_path / "a.jpg", np.zeros(size[::-1], np.uint8), exif=written, xmp=xmp.encode(), dpi=(300, 300))
        return read_scale(source or crackgauge.Distance(2), read_photo(path))

    return read


@pytest.mark.parametrize(
    ("size", "tags", "pitch_mm"),
    [
        ((400, 300), PHONE, 5.65 / 400),
        ((400, 225), PHONE, 5.65 / 400),
        ((225, 400), PHONE, 5.65 / 400),
        ((400, 180), PHONE, 5.65 / 400),
        ((402, 268), PHONE, 5.65 / 402),
        ((300, 300), PHONE, 5.65 / 400),
        ((400, 300), PHONE | {"ExifImageWidth": 4000, "ExifImageHeight": 3000}, 5.65 / 400),
        ((600, 400), APS_C, 24 / 600),
        ((600, 338), APS_C, 24 / 600),
        ((533, 400), APS_C, 24 / 600),
        ((400, 400), APS_C, 24 / 600),
        ((600, 400), ONE_INCH, 13.2 / 600),
        ((600, 400), canon(600, 23, "EOS REBEL T3"), 22.2 / 600),
        ((400, 400), canon(600, 22.3, "EOS R50"), 22.3 / 600),
        ((600, 400), canon(600, 36.5, "EOS R6m2"), 35.9 / 600),
        ((6240, 4160), canon(6240, 23.75, "EOS 6D Mark II"), 35.9 / 6240),
        ((600, 400), canon(600, 13.2, "PowerShot G7 X Mark II"), 13.2 / 600),
        ((600, 400), canon(600, 36, "of another kind"), 36 / 600),
    ],
)
def test_a_pixel_has_its_true_size(scale_of, size, tags, pitch_mm):
    magnification = tags["FocalLength"] / (2000 - tags["FocalLength"])
    assert scale_of(size, **tags).scale.mm_per_px == pytest.approx(pitch_mm / magnification, rel=0.01)


@pytest.mark.parametrize(
    ("size", "tags", "other_reading"),
    [((400, 225), PHONE, 1.09), ((300, 300), PHONE, 1.18), ((400, 300), ONE_INCH, 0.92)],
)
def test_the_interval_widens_where_the_tags_can_be_read_in_two_ways(scale_of, size, tags, other_reading):
    plain = scale_of((400, 300), **PHONE).scale.uncertainty
    exact = crackgauge.Distance(2, uncertainty=0)
    assert plain == pytest.approx(0.12) and scale_of(size, **tags).scale.uncertainty > plain
    assert scale_of(size, source=exact, **tags).scale.uncertainty == pytest.approx(
        abs(other_reading - 1) / 2, abs=0.005
    )


@pytest.mark.parametrize(
    ("size", "tags", "reason"),
    [
        ((624, 416), canon(3888, 22.2, "EOS 40D"), "3.56 mm wide, not this camera's 22.3 mm"),
        ((390, 260), canon(600, 36, "EOS 5D Mark III"), "resized"),  # it now passes for an APS-C camera
        ((600, 400), canon(6240, 23.75, "EOS 6D Mark II"), "resized"),
        ((600, 400), canon(600, 22.3, "of another kind"), "not known"),
        ((400, 300), PHONE | {"ExifImageWidth": 400, "ExifImageHeight": 400}, "cropped after"),
        ((400, 350), PHONE, "shape"),
        ((900, 300), PHONE, "stitched"),
        ((400, 300), PHONE | {"DigitalZoomRatio": 2}, "zoomed"),
        ((400, 300), PHONE | {"FocalLengthIn35mmFilm": 4}, "no real camera"),
        ((400, 300), PHONE | {"FocalLengthIn35mmFilm": 260}, "no real camera"),
        ((400, 300), PHONE | {"FocalLengthIn35mmFilm": 0}, "neither"),
        ((400, 300), {}, "neither"),
    ],
)
def test_tags_that_cannot_be_trusted_give_no_scale(scale_of, size, tags, reason):
    found = scale_of(size, **tags)
    assert found.scale is None and reason in found.reason


@pytest.mark.parametrize(
    ("status", "expected"), [("Normal", pytest.approx(4800 / 24 * 36 / 600, rel=1e-3)), ("TooFar", None)]
)
def test_a_drone_gives_its_laser_range_and_never_its_altitude(scale_of, status, expected):
    xmp = f'<a drone-dji:RelativeAltitude="+83" drone-dji:LRFStatus="{status}" drone-dji:LRFTargetDistance="4.8"/>'
    scale = scale_of((600, 400), source=crackgauge.LaserRange(), xmp=xmp, FocalLengthIn35mmFilm=24).scale
    assert (scale and scale.mm_per_px) == expected
