"""Chromium and the review app, for tests and benchmarks."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from helpers import background

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_HOME = tempfile.TemporaryDirectory()  # for the secret from which the app's address follows


@contextmanager
def chromium():
    """The system's, or else the one that `playwright install chromium` fetched."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def review_process(*arguments):
    """Yields the command's process and the address that it prints. It is killed at the end, as in a crash."""
    home = os.environ | dict.fromkeys(["XDG_CONFIG_HOME", "APPDATA"], _HOME.name)
    with background("crackgauge", "review", *arguments, "--no-browser", stdout=subprocess.PIPE, env=home) as process:
        yield process, process.stdout.readline().split()[1]


@contextmanager
def review_app(*arguments):
    with review_process(*arguments) as (_, address):
        yield address


class Tab:
    """A tab of the review app, used as a person would. What it does not know, it passes on to Playwright's page."""

    def __init__(self, page):
        self.page, self.faults = page, []
        page.on("pageerror", self.faults.append)
        page.on("request", lambda sent: re.match(r"http://127\.0\.0\.1:", sent.url) or self.faults.append(sent.url))

    def __getattr__(self, name):
        return getattr(self.page, name)

    def button(self, name, within="body"):
        return self.locator(within).get_by_role("button", name=name, exact=True)

    def keys(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    def shows(self, name):
        """Waits until this photo's picture is on the screen."""
        self.wait_for_function("name => document.querySelector('.canvas')?.dataset.shown === name", arg=name)
        return self

    def open(self, name):
        self.locator("#photos").get_by_title(name, exact=True).click()
        return self.shows(name)

    def settled(self):
        """Waits until every step has had its answer."""
        self.wait_for_selector("#app:not(.busy)")

    def on_screen(self, *point):
        """Where a pixel of the photo is, by where one of its tiles lies."""
        tile = self.locator("#viewer .leaflet-tile").last
        box, source = tile.bounding_box(), tile.get_attribute("src")
        level, column, row = (int(re.search(rf"{part}=(\d+)", source)[1]) for part in ("level", "column", "row"))
        within = (np.array(point) + 0.5) / (512 * 2**level) - (column, row)
        return ((box["x"], box["y"]) + within * box["width"]).tolist()

    def click_at(self, *points):
        for point in points:
            self.mouse.click(*self.on_screen(*point))

    def drag(self, start, end, button="left"):
        start, end = self.on_screen(*start), self.on_screen(*end)
        self.mouse.move(*start)
        self.mouse.down(button=button)
        self.mouse.move(*end, steps=8)
        self.mouse.up(button=button)

    def add(self, *paths):
        self.locator("header input[type=file]").nth(int(Path(paths[0]).is_dir())).set_input_files(paths)

    def drop(self, *paths):
        """Files or folders, as from the system's file manager."""
        session, data = self.context.new_cdp_session(self.page), {"items": [], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            event = {"type": kind, "x": 500, "y": 400, "data": data | {"files": list(map(str, paths))}}
            session.send("Input.dispatchDragEvent", event)

    def touch(self, *strokes):
        """Each stroke is one finger's start and end on the screen. They come down in turn, and move together."""
        session, strokes = self.context.new_cdp_session(self.page), np.array(strokes, float)

        def send(kind, places):
            fingers = [{"id": finger, "x": x, "y": y} for finger, (x, y) in enumerate(places.tolist())]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

        for count in range(len(strokes)):
            send("touchStart", strokes[: count + 1, 0])
        for places in np.linspace(strokes[:, 0], strokes[:, 1], 9)[1:]:
            send("touchMove", places)
        self.wait_for_timeout(150)  # or it would be a fling, which the next tap only stops
        send("touchEnd", strokes[:0, 0])

    def download(self, button):
        with self.expect_download(timeout=120_000) as started:
            button.click()
        return started.value
