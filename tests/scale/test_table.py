import pytest

from crackgauge import Distance, LaserRange, Marker, PixelSize, Rectangle, TwoPoints, UsageError
from crackgauge.scale.table import read_scales

PHOTOS = ["north/a.jpg", "north/b.jpg", "south/b.jpg"]


def read(tmp_path, text, photos=PHOTOS):
    (tmp_path / "s.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_scales(tmp_path / "s.csv", photos).sources


@pytest.mark.parametrize(
    "text",
    [
        "photo,mm_per_px\nnorth/a.jpg,0.25\n",
        "\ufeffPhoto;MM per px\r\nNorth\\A.JPG;0,25\r\n;\r\n",
        "Scales of each photo, pier 3\n\nphoto\tmm_per_px\tnote\n\na.jpg\t0.25\tby tape",
        'photo, mm_per_px\n"a", "0,25"\nnorth/b.jpg,\nelsewhere.jpg,3',
        '"photo","mm_per_px"\r./north/a.jpg,2.5e-1',
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    assert read(tmp_path, text) == {"north/a.jpg": PixelSize(0.25)}


def test_accents_match_however_they_are_stored(tmp_path):
    assert read(tmp_path, "photo,mm_per_px\nS\u00fcd.jpg,2", ["Su\u0308d.jpg"]) == {"Su\u0308d.jpg": PixelSize(2)}


def test_every_source(tmp_path):
    text = """photo,marker_mm,distance_m,laser_range,length_mm,width_mm,height_mm,\
        x1,y1,x2,y2,x3,y3,x4,y4,uncertainty_percent
        a,100,,,,,,,,,,,,,,1
        b,,2.5
        c,,,Yes
        d,,,,50,,,1,2,30,40
        e,,,,,297,210,0,0,90,0,90,60,0,60"""
    assert list(read(tmp_path, text, list("abcde")).values()) == [
        Marker(100, uncertainty=0.01),
        Distance(2.5),
        LaserRange(),
        TwoPoints((1, 2), (30, 40), 50),
        Rectangle(((0, 0), (90, 0), (90, 60), (0, 60)), 297, 210),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("photo,mm_per_px\na.jpg,0,25", "line 2.*more cells"),
        ("photo,mm_per_px,note\na.jpg,1,25", "line 2.*decimal comma"),
        ("title\nphoto,mm_per_px\n\na.jpg,-1", "line 4.*above zero"),
        ("photo,mm_per_px\na.jpg,nan", "line 2.*above zero"),
        ("photo,mm_per_px\na.jpg,fine", "line 2.*must be a number"),
        ("photo;distance_m\na.jpg;1.500", "line 2.*thousands"),
        ("photo,mm_per_px,marker_mm\na.jpg,0.5,50", "line 2.*one source"),
        ("photo,length_mm,x1,y1\na.jpg,10,1,1", "line 2.*x2 is missing"),
        ("photo,mm_per_px\na.jpg,1\nA.jpg,2", "line 3.*earlier line"),
        ("photo,mm_per_px\n,1", "line 2.*no photo"),
        ("photo,mm_per_px\nb.jpg,1", "may mean north/b.jpg or south/b.jpg"),
        ("photo,mm_per_px\nz.jpg,1", "none of the photos"),
        ("file,scale\na.jpg,1", "no header"),
        ("photo,mm_per_px\nSüd.jpg,1".encode("cp1252"), "UTF-8"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, text)
