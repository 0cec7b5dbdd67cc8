"""The server, without a browser."""

import io
import json
import mimetypes
import re
import signal
import socket
import sys
import uuid
import zipfile
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
import walls
from browser import review_app, review_process
from helpers import band, exif, geotiff, run, save, table, until
from PIL import Image
from starlette.testclient import TestClient

from crackgauge.corrections.from_pointing import rejection
from crackgauge.datasets.layouts import open_dataset
from crackgauge.detect.detector import DetectorChoice
from crackgauge.photo import opening
from crackgauge.review import guard, uploads
from crackgauge.review.app import create_app
from crackgauge.review.starting import survey_and_photos, unfinished
from crackgauge.review.workspace import Workspace
from crackgauge.survey.find import find_photos

PHOTO, MASK = band()
HOME = "http://127.0.0.1:8123"
A, B, C = "Pier/a.png", "Pier/b.png", "Deck/c.png"


def client_of(workspace):
    return TestClient(create_app(workspace, "T", 8123), f"{HOME}/T")


@contextmanager
def client_for(folder):
    with closing(Workspace(folder)) as workspace:
        yield client_of(workspace)


@pytest.fixture
def app(workspace):
    return client_of(workspace)


def static_folder(app):
    return re.search(r'src="([^/]*)/app.js"', app.get(f"{HOME}/?token=T").text)[1]


def photo(app, name=A):
    return app.get("/photo", params={"name": name}).json()


def step(app, name=A, headers=None, **request):
    known = {"id": uuid.uuid4().hex, "photo": name, "version": photo(app, name).get("version", "")}
    return app.post("/step", json=known | request, headers=headers)


def encoded(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def offer(app, name, size=1):
    return app.post("/batches", json=[{"name": name, "size": size}]).json()[0]


def upload(app, name, content):
    """Returns its line in the account."""
    if expected := offer(app, name, len(content)):
        app.put("/upload", params={"id": expected}, content=content)
    return app.get("/batches").json()[0]["files"][0]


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
def test_cross_site_writes_are_refused(app, survey, headers):
    assert step(app, headers=headers, kind="reject", cracks=[1]).status_code == 403
    sent = app.put("/upload", params={"id": offer(app, "x.png")}, content=encoded(PHOTO), headers=headers)
    assert sent.status_code == 403
    assert not (survey.folder.root / "corrections").exists() and not (survey.folder.root / "uploads").exists()


@pytest.mark.parametrize(
    "path",
    [
        "/photo?name=../../photos/Pier/a.png",
        "/tile?name=../../masks/Pier/a.png&level=0&column=0&row=0",
        "/download?format=../photos",
        "STATIC/%2e%2e/app.py",
        "STATIC/leaflet/..%2f..%2f__init__.py",
    ],
)
def test_nothing_outside_the_survey_is_served(app, path):
    assert app.get(path.replace("STATIC", static_folder(app))).status_code in (400, 404)


def test_scripts_and_styles_keep_their_types_whatever_the_windows_registry_says(workspace):
    for ending in (".js", ".css"):
        mimetypes.add_type("text/plain", ending)
    app = client_of(workspace)
    types = [
        app.get(f"{static_folder(app)}/app.{ending}").headers["content-type"].split(";")[0] for ending in ("js", "css")
    ]
    assert types == ["text/javascript", "text/css"]


def test_uploads_that_are_too_large_or_no_pictures_are_refused(app, survey, monkeypatch):
    for module in (guard, uploads):
        monkeypatch.setattr(module, "MAX_UPLOAD_BYTES", 1000)
    small = encoded(PHOTO[:9, :9])
    for name, content, cause in (
        ("x.png", encoded(PHOTO), "limit"),
        ("x.jpg", b"<script>", "not a JPEG"),
        ("x.html", small, "not a JPEG"),
        ("x.png", b"", "empty"),
    ):
        assert cause in upload(app, name, content)["reason"]
    for expected, content, cause in ((offer(app, "x.png"), encoded(PHOTO), "limit"), ("other", small, "not expected")):
        assert cause in app.put("/upload", params={"id": expected}, content=content).json()["message"]
    assert app.put("/upload", params={"id": offer(app, "x.png")}, content=iter([small])).status_code == 411
    assert not list(survey.folder.root.glob("uploads/*"))


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../x.png", "x.png"),
        ("C:\\DCIM\\..\\X.png", "C_/DCIM/X.png"),
        ("/Pier 1./aux.jpg", "Pier 1/_aux.jpg"),
        ('a?/"b".JPG', "a_/_b_.JPG"),
        ("é" * 200 + ".png", "é" * 75 + ".png"),
        ("..", "_"),
    ],
)
def test_an_upload_gets_a_name_inside_the_survey_that_any_system_takes(sent, kept):
    assert uploads.safe_name(sent).as_posix() == kept


def test_an_upload_replaces_nothing_and_one_that_was_removed_is_taken_again(app, survey):
    def inspected():
        until(lambda: not app.get("/survey").json()["inspecting"])
        return [row["photo"] for row in survey.table("photos") if row["photo"][0] in "xX"]

    sent = [("x.png", PHOTO), ("X.png", PHOTO.T), ("y.png", PHOTO)]
    assert [upload(app, name, encoded(pixels))["fate"] for name, pixels in sent][2] == "known"
    assert inspected() == ["X (2).png", "x.png"]
    step(app, "x.png", kind="remove")
    assert [each.name for each in unfinished(survey, uploads.dropped(survey.folder.root))] == []
    upload(app, "x.png", encoded(PHOTO))
    assert inspected() == ["X (2).png", "x.png"]


def test_the_clip_of_a_live_photo_is_left_out(app, survey, tmp_path):
    clip = walls.write_video(tmp_path / "live.mov", [PHOTO] * 10)
    upload(app, "live.png", encoded(PHOTO))
    assert "live photo" in upload(app, "live.mov", clip.read_bytes())["reason"]
    found = find_photos([clip, save(tmp_path / "live.png", PHOTO)], survey.folder.root)
    assert [each.name for each in unfinished(survey, found)] == ["live.png"]


def test_files_that_an_inspection_never_reached_are_not_called_added(app, survey):
    with survey.changing_record() as record:
        record.detector = DetectorChoice.of(None, survey.folder.root / "gone.onnx", 0.5, None)
    upload(app, "x.png", encoded(PHOTO))
    news = until(lambda: not (answer := app.get("/survey").json())["inspecting"] and answer)
    assert "gone.onnx" in news["trouble"] and news["added"] == {"left": 1}


def test_uploads_from_before_a_crash_are_inspected_at_the_next_start(tmp_path):
    save(tmp_path / "uploads/Wall/a.png", PHOTO)
    with review_app(tmp_path):
        until((tmp_path / "photos.csv").exists)
    assert [(row["photo"], row["element"]) for row in table(tmp_path / "photos.csv")] == [("Wall/a.png", "Wall")]


def test_only_a_folder_of_photos_gets_a_survey_beside_it(survey, tmp_path):
    site = survey.folder.root.parent
    assert [survey_and_photos(each, None) for each in (site / "survey", site / "new")] == [
        (site / "survey", []),
        (site / "new", []),
    ]
    folder, photos = survey_and_photos(site / "photos", None)
    assert (folder, len(photos)) == (site / "photos-survey", 5)


def test_a_scale_is_not_passed_to_another_camera(app, survey):
    site = survey.folder.root.parent
    save(site / "photos" / C, np.asarray(Image.open(site / "photos" / C)), exif=exif(make="B"))
    scale = {"kind": "scale", "points": [(0, 0), (200, 0)], "lengths": ["100"]}
    assert "different cameras" in step(app, **scale, others=[B, C]).json()["message"]
    done = step(app, **scale, others=[B]).json()
    assert photo(app, B)["scale"]["mm_per_px"] == 0.5
    step(app, kind="take-back", step=done["id"])
    assert not photo(app, B)["scale"]


@pytest.mark.parametrize(
    "request_",
    [
        {"kind": "scale", "points": [(0, 0), (0, 0)], "lengths": ["1"]},
        {"kind": "scale", "points": [(0, 0), (9, 9)], "lengths": ["0"]},
        {"kind": "scale", "points": [(0, 0), (99, 99), (99, 0), (0, 99)], "lengths": ["1", "1"]},
        {"kind": "scale", "points": [(0, 0), (9, 9)], "lengths": ["9" * 40]},
        {"kind": "scale", "points": [(0, 0), (9, 9)], "lengths": ["10000 m"]},
        {"kind": "draw", "points": [], "reach": 10},
        {"kind": "exclude", "points": [(0, 0)]},
        {"kind": "reject", "cracks": [9]},
        {"kind": "join", "cracks": [1, 1]},
        {"kind": "split", "crack": 1, "at": (0, 80)},
        {"kind": "bring-back", "candidate": 1},
        {"kind": "note", "text": " "},
        {"kind": "note-at", "at": (200, 80), "reading": "0"},
        {"kind": "remove", "others": ["nowhere.jpg"]},
    ],
)
def test_a_senseless_step_is_refused_with_a_message(app, request_):
    answer = step(app, **request_)
    assert answer.status_code in (400, 422) and answer.json()["message"] and not photo(app)["history"]


def test_undo_passes_over_a_step_whose_photo_has_left(app, survey):
    for name in (A, B):
        step(app, name, kind="note", text=name)
    with survey.changing_record() as record:
        record.remove({record.named(B).key})
    assert "no longer in the survey" in app.post("/journal/undo").json()["message"]
    assert app.post("/journal/undo").json()["name"] == A


def test_undo_and_redo_go_through_every_state_of_a_photo(app):
    def state():
        return [(crack["id"], crack["length"], crack["max_width"]) for crack in photo(app)["cracks"]]

    states = [state()]
    for request in (
        {"kind": "split", "crack": 1, "at": (300, 80), "id": "split"},
        {"kind": "draw", "points": [(110, 354), (690, 346)], "reach": 15},
        {"kind": "join", "cracks": [2, 7]},
        {"kind": "take-back", "step": "split"},
        {"kind": "bring-back", "candidate": 0},
        {"kind": "reject", "cracks": [3, 4]},
    ):
        step(app, **request)
        states.append(state())
    assert len({repr(each) for each in states}) == len(states)
    for way, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        assert [(app.post(f"/journal/{way}"), state())[1] for _ in expected] == expected


def test_the_list_comes_again_only_after_a_change_by_anyone(app, survey):
    def rows_since(answer):
        return app.get("/survey", params={"since": answer["revision"]}).json().get("rows")

    first = app.get("/survey").json()
    assert rows_since(first) is None
    survey.correct(B, lambda edits: [rejection(survey.result(B).cracks[0])])
    assert [row["cracks"] for row in rows_since(first) if row["name"] == B] == [0]


def test_the_width_at_a_point(app):
    query = {"name": A, "version": photo(app)["version"], "crack": 1, "x": 200, "y": 85}
    spot = app.get("/spot", params=query).json()
    assert (spot["width"], spot["at"]) == (pytest.approx(12, abs=0.5), pytest.approx((200, 80), abs=1.5))


def test_the_reviewed_photos_make_a_training_set_without_what_was_excluded(app, tmp_path):
    assert "none is" in app.post("/export", json={"format": "training-set"}).json()["message"]
    step(app, B, kind="exclude", points=[(0, 0), (400, 0), (400, 600), (0, 600)])
    step(app, B, kind="reviewed")
    app.post("/export", json={"format": "training-set"})
    zipfile.ZipFile(io.BytesIO(app.get("/download?format=training-set").content)).extractall(tmp_path / "got")
    (sample,) = open_dataset(tmp_path / "got/training-set").samples
    pixels, label = sample.load()
    assert label.sum() == pytest.approx(300 * 8, rel=0.15) and pixels.grey[:, :395].min() > 100


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_the_tables_hold_a_step_once_the_app_is_closed(survey):
    with review_process(survey.folder.root) as (process, address):
        with httpx.Client(base_url=address.replace("?token=", ""), trust_env=False) as app:
            step(app, kind="reject", cracks=[1, 2, 3, 4])
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert [row["photo"] for row in table(survey.folder.root / "cracks.csv")] == [C, B]
    assert json.loads((survey.folder.root / f"corrections/{A}.json").read_bytes())["edits"][0]["lines"][0]["points"]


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
        line = {"kind": "draw", "points": [(1500, 300), (1485, 900)], "reach": 20}
        drawn = step(app, "a.tif", **line).json()
        assert [crack["origin"] for crack in drawn["photo"]["cracks"]].count("drawn") == 1


def test_it_listens_on_loopback_alone_and_each_survey_has_its_own_token(tmp_path):
    import psutil

    with review_process(tmp_path / "one") as (process, address), review_app(tmp_path / "other") as other:
        connections = psutil.Process(process.pid).net_connections()
        listening = [tuple(each.laddr) for each in connections if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(address).port)] and urlsplit(address).query != urlsplit(other).query


def test_a_port_that_is_taken_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("review", tmp_path, "--port", taken.getsockname()[1], "--no-browser")
    assert done.exit_code == 2 and "not free" in done.stderr
