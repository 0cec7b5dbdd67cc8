import io
import json
import zipfile

import numpy as np
import pytest
from helpers import band, exif, geotiff, run, save, table, until
from PIL import Image
from starlette.testclient import TestClient

from crackgauge.datasets.layouts import open_dataset
from crackgauge.photo import opening
from crackgauge.review import guard
from crackgauge.review.app import create_app

PHOTO, MASK = band()
HOME = "http://127.0.0.1:8123"


@pytest.fixture
def site(tmp_path):
    for name, width, make in (("a.png", 4, "A"), ("b.png", 12, "A"), ("c.png", 8, "B")):
        photo, mask = band(width=width)
        save(tmp_path / "in" / name, photo, exif=exif(make=make))
        save(tmp_path / "masks" / name, mask)
    run("inspect", tmp_path / "in", "-o", tmp_path / "out", "--masks", tmp_path / "masks", "--workers", 1)
    (tmp_path / "secret.json").write_text("secret")
    return tmp_path


def client_for(folder):
    return TestClient(create_app(folder, "T", 8123), f"{HOME}/T")


@pytest.fixture
def app(site):
    with client_for(site / "out") as client:
        yield client


def photo(app, name="a.png"):
    return app.get("/photo", params={"name": name}).json()


def edit(app, name="a.png", headers=None, **request):
    return app.post(
        "/edit", params={"name": name}, json={"version": photo(app, name)["version"], **request}, headers=headers
    )


def encoded(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("path", ["/", "/?token=", "/?token=U", "/U/survey", "/survey?token=T", "/static/app.js", "/é"])
def test_nothing_is_served_without_the_token(app, path):
    assert app.get(HOME + path).status_code == 403
    assert app.get(f"{HOME}/?token=T").status_code == 200


@pytest.mark.parametrize("host", ["evil.example:8123", "127.0.0.1:1", "127.0.0.1.evil.example:8123", ""])
def test_other_host_names_are_refused(app, host):
    assert app.get("/survey", headers={"host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://evil.example"},
        {"origin": "http://127.0.0.1:9"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_cross_site_writes_are_refused(app, site, headers):
    assert edit(app, headers=headers, kind="reject", crack=1).status_code == 403
    assert app.put("/upload?name=x.png", content=encoded(PHOTO), headers=headers).status_code == 403
    assert not (site / "out/corrections").exists() and not (site / "out/uploads").exists()


@pytest.mark.parametrize(
    "path",
    [
        "/photo?name=../../secret",
        "/tile?name=../../masks/a.png&level=0&column=0&row=0",
        "/download?name=../secret.json",
        "/static/%2e%2e/app.py",
        "/static/leaflet/..%2f..%2f__init__.py",
    ],
)
def test_nothing_outside_the_survey_is_served(app, path):
    assert app.get(path).status_code in (400, 404)


def test_uploads_that_are_too_large_or_no_pictures_are_refused(app, site, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD_BYTES", 1000)
    small = encoded(PHOTO[:9, :9])
    for name, content, cause in (
        ("x.png", encoded(PHOTO), "limit"),
        ("x.jpg", b"<script>", "not a JPEG"),
        ("x.html", small, "not a JPEG"),
        ("x.png", b"", "empty"),
        ("x.png", iter([small]), "length"),
    ):
        assert cause in app.put("/upload", params={"name": name}, content=content).json()["message"]
    assert not list((site / "out").glob("uploads/*"))


def test_an_upload_stays_in_the_survey_and_replaces_nothing(app, site):
    sent = [("../../x.png", PHOTO), ("..\\X.png", PHOTO.T), ("x.png", PHOTO)]
    names = [app.put("/upload", params={"name": name}, content=encoded(pixels)).json()["name"] for name, pixels in sent]
    assert names == ["uploads/x.png", "uploads/X (2).png", "uploads/x.png"]
    until(lambda: app.get("/survey").json()["progress"] == [0, 0])
    assert [row["status"] for row in table(site / "out/photos.csv")] == ["ok"] * 4  # x.png shows what c.png does


def test_uploads_from_before_a_crash_are_inspected_at_the_next_start(tmp_path):
    save(tmp_path / "uploads/a.png", PHOTO)
    with client_for(tmp_path) as app:
        until(lambda: [row["state"] for row in app.get("/survey").json()["photos"]] == ["ok"])


def test_an_upload_that_was_removed_stays_out(tmp_path):
    for seed, name in enumerate("ab"):
        save(tmp_path / f"uploads/{name}.png", band(seed=seed)[0])
    with client_for(tmp_path) as app:
        until(lambda: [row["state"] for row in app.get("/survey").json()["photos"]] == ["ok"] * 2)
    run("remove", tmp_path, "uploads/a.png")
    with client_for(tmp_path) as app:
        assert app.get("/survey").json()["progress"] == [0, 0]


def test_a_second_tab_cannot_overwrite_the_first(app):
    seen = photo(app)["version"]
    assert edit(app, kind="note", text="first").status_code == 200
    assert edit(app, kind="reject", crack=1, version=seen).status_code == 409
    assert ([each["text"] for each in photo(app)["edits"]], len(photo(app)["cracks"])) == (["Note: first"], 1)


def test_one_scale_for_many_photos_and_its_undoing(app):
    scale = {"kind": "scale", "points": [(0, 0), (200, 0)], "lengths_mm": [100]}
    assert "different cameras" in edit(app, **scale, others=["b.png", "c.png"]).json()["message"]
    done = edit(app, **scale, others=["b.png"]).json()
    app.post("/shown", json={"standard": "bre-251"})
    rows = app.get("/survey").json()["photos"]
    assert [(row["name"], row["grade"]) for row in rows] == [
        ("b.png", "category 3"),
        ("a.png", "category 2"),
        ("c.png", ""),
    ]
    edit(app, kind="undo", edit=done["edits"][0]["id"])
    assert not photo(app, "b.png")["scaled"]


@pytest.mark.parametrize(
    "request_",
    [
        {"kind": "scale", "points": [(0, 0), (0, 0)], "lengths_mm": [1]},
        {"kind": "scale", "points": [(0, 0), (9, 9)], "lengths_mm": [0]},
        {"kind": "scale", "points": [(0, 0), (99, 99), (99, 0), (0, 99)], "lengths_mm": [1, 1]},
        {"kind": "scale", "points": [(0, 0), (9, 9)], "lengths_mm": [1e300]},
        {"kind": "scale", "points": [(0, 0), (9, 9)], "lengths_mm": [1e7]},
        {"kind": "draw", "points": [], "reach": 10},
        {"kind": "exclude", "points": [(0, 0)]},
        {"kind": "reject", "crack": 2},
        {"kind": "note", "text": " "},
    ],
)
def test_a_senseless_edit_is_refused_with_a_message(app, request_):
    answer = edit(app, **request_)
    assert answer.status_code in (400, 422) and answer.json()["message"] and not photo(app)["edits"]


def test_the_width_at_a_point(app):
    query = {"name": "b.png", "version": photo(app, "b.png")["version"], "crack": 1, "x": 200, "y": 203}
    spot = app.get("/spot", params=query).json()
    assert float(spot["width"].removesuffix(" px")) == pytest.approx(12, abs=0.5)
    assert np.mean(spot["edges"], axis=0) == pytest.approx((199, 200.4), abs=1.5)


def test_the_reviewed_photos_make_a_training_set_without_what_was_excluded(app, site):
    assert "none is" in app.post("/export?name=training-set", json={}).json()["message"]
    edit(app, "b.png", kind="exclude", points=[(0, 0), (200, 0), (200, 400), (0, 400)])
    edit(app, "b.png", kind="reviewed")
    app.post("/export?name=training-set", json={})
    zipfile.ZipFile(io.BytesIO(app.get("/download?name=training-set").content)).extractall(site / "got")
    (sample,) = open_dataset(site / "got/training-set").samples
    pixels, label = sample.load()
    assert label.sum() == pytest.approx(150 * 12, rel=0.1) and pixels.grey[:, :195].min() > 100


def test_the_tables_hold_an_edit_once_the_app_is_closed(site):
    with client_for(site / "out") as app:
        edit(app, kind="reject", crack=1)
    assert [row["photo"] for row in table(site / "out/cracks.csv")] == ["b.png", "c.png"]
    assert json.loads((site / "out/corrections/a.png.json").read_bytes())["edits"][0]["lines"][0]["points"]


@pytest.mark.parametrize("whole", [True, False])
def test_tiles_show_a_photo_or_a_mosaic_and_cracks_are_drawn_on_both(tmp_path, wall, monkeypatch, whole):
    monkeypatch.setattr(opening, "WHOLE_PIXELS", 10**9 * whole)
    monkeypatch.setattr("crackgauge.photo.mosaic.OVERVIEW_SIDE", 500)
    run("inspect", geotiff(tmp_path / "a.tif", wall[0]), "-o", tmp_path / "out")
    with client_for(tmp_path / "out") as app:
        for level, column in ((0, 1), (1, 1), (2, 0), (3, 0)):
            content = app.get("/tile", params={"name": "a.tif", "level": level, "column": column, "row": 0}).content
            expected = np.asarray(Image.fromarray(wall[0]).reduce(2**level), int)[:512, 512 * column :][:, :512]
            tile = np.asarray(Image.open(io.BytesIO(content)))[: len(expected), : expected.shape[1]]
            assert np.abs(tile - expected).mean() < 2.5
        drawn = edit(app, "a.tif", kind="draw", points=[(1500, 300), (1485, 900)], reach=20).json()["cracks"]
        assert [crack["remark"] for crack in drawn].count("drawn by hand") == 1
