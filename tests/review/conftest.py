"""One small survey, of which each test gets a copy; the app on it; and one browser for all."""

import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import cv2
import numpy as np
import pytest
import scenes
import uvicorn
from browser import Tab, chromium
from helpers import exif, save, until

import crackgauge
from crackgauge.review import updater
from crackgauge.review.app import create_app
from crackgauge.review.workspace import Workspace
from crackgauge.storage.json_files import write_stored
from crackgauge.survey.folder import DETECTIONS

SHAPE = 600, 800


def line(y, width, left=100, right=700):
    return scenes.cover(scenes.polyline((left, y), (right, y)), width, SHAPE)


def first_photo():
    """What it shows, and what is found in it. By height:

    80: crack 1, 12 px wide. 170: crack 2, of 5 px, which swells to 9 at x = 400. 260: cracks 3 and 4, of 3 and 2 px,
    with a stain between them. 350: a crack that is missed. 440: one that is set aside. Below, the wall is sound.
    """
    course = scenes.polyline((100, 170), (700, 170))
    swelling = scenes.cover(course, 5 + 4 * np.exp(-(((course[:, 0] - 400) / 45) ** 4)), SHAPE)
    found = line(80, 12) + swelling + line(260, 3, 280, 360) + line(290, 2, 440, 520) + line(440, 1.5)
    stain = cv2.GaussianBlur(scenes.cover(scenes.polyline((372, 264), (428, 286)), 36, SHAPE), (0, 0), 2)
    return found + 0.75 * stain + line(350, 7), found


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """Worst first, it lists broken.jpg, Pier/a.png, Pier/b.png, Deck/c.png and Deck/d.png."""
    root = tmp_path_factory.mktemp("prepared")
    photos = {"Pier/a.png": first_photo(), "Pier/b.png": [line(300, 8)] * 2, "Deck/c.png": [line(200, 4)] * 2}
    for seed, (name, (shown, found)) in enumerate({**photos, "Deck/d.png": [np.zeros(SHAPE)] * 2}.items()):
        save(root / "photos" / name, scenes.on_concrete(shown, seed), exif=exif(make="A"))
        save(root / "masks" / name, scenes.loose(found))
    (root / "photos/broken.jpg").write_bytes(b"\xff\xd8 no more")
    survey = crackgauge.Survey(root / "survey", workers=1)
    survey.add(root / "photos", masks=root / "masks")
    stored = survey.stored("Pier/a.png")
    *cracks, thinnest = stored.detections.cracks
    with_candidate = stored.detections.model_copy(update={"cracks": cracks, "set_aside": [thinnest]})
    write_stored(survey.folder.keyed(stored.listed.key, DETECTIONS), with_candidate)
    survey.export()
    return root


@pytest.fixture
def survey(prepared, tmp_path):
    """The library's view of the survey, against which the page is checked."""
    return crackgauge.Survey(shutil.copytree(prepared, tmp_path / "site") / "survey")


@pytest.fixture
def workspace(survey, monkeypatch):
    monkeypatch.setattr(updater, "AFTER_EDIT_S", 600)  # renewing the reports would only take the tests' time
    opened = Workspace(survey.folder.root)
    yield opened
    opened.close()


@contextmanager
def serving(workspace):
    """In this process, which is quicker than the command."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        server = uvicorn.Server(uvicorn.Config(create_app(workspace, "T", port), log_level="error", ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{port}/?token=T"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def address(workspace):
    with serving(workspace) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        pytest.importorskip("playwright.sync_api").expect.set_options(timeout=30_000)
        yield launched


@pytest.fixture
def new_tab(browser):
    """Opens an address, in one window unless options for another are given. No tab may fail, or ask another host."""
    with ExitStack() as stack:
        tabs, usual = [], {"viewport": {"width": 1400, "height": 900}}
        window = stack.enter_context(browser.new_context(**usual))

        def opened(address, **options):
            own = stack.enter_context(browser.new_context(**usual | options)) if options else window
            tabs.append(Tab(own.new_page()))
            tabs[-1].goto(address)
            return tabs[-1]

        yield opened
        assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(address, new_tab):
    return new_tab(address).shows("Pier/a.png")
