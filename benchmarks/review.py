"""The review app on a survey of 2,000 photos: from a key or a click until the page shows the answer.

    python benchmarks/review.py PHOTOS SMALL WORK

PHOTOS holds full-size photos with cracks, on which the steps are taken. SMALL holds small ones, which fill the survey.
WORK keeps the survey for the next time. Each figure is the median and the worst of five. Run it on an idle machine.
"""

import itertools
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from parts import run_parts
from timing import command, pictures, repeated

import crackgauge

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import Tab, chromium, review_app

COUNT, ROUNDS, AIM_S = 2000, 5, 0.3


def _survey(photos, small, work):
    """Without corrections, and with its files up to date."""
    if not (folder := work / "survey").exists():
        filling = repeated(small, COUNT - len(pictures(photos)), work / "small")
        command("inspect", photos, filling, "-o", folder, "--standard", "aashto-reinforced")
    for name in ("corrections", "review"):
        shutil.rmtree(folder / name, ignore_errors=True)
    command("export", folder)
    return crackgauge.Survey(folder)


class Stopwatch:
    def __init__(self, tab):
        self.tab, self.seconds = tab, {}

    def until(self, title, action, condition):
        start = time.perf_counter()
        action()
        self.tab.wait_for_function(f"() => {condition}")
        self.seconds.setdefault(title, []).append(time.perf_counter() - start)

    def step(self, title, key, steps_after):
        self.tab.wait_for_timeout(500)  # a person's pace
        condition = f"document.querySelectorAll('#history li').length === {steps_after}"
        self.until(title, lambda: self.tab.keys(key), condition)


def _round(watch, address, name, crack):
    tab = watch.tab
    watch.until("Loading the page with its list", lambda: tab.goto(address), "document.querySelector('#photos b')")
    tab.wait_for_selector("[data-shown]")
    listed = "document.querySelectorAll('#photos b').length"
    watch.until("A search", lambda: tab.fill("#search", name), f"{listed} === 1")
    watch.until(
        "Opening a full-size photo", lambda: tab.keys("Enter"), f"document.querySelector('[data-shown=\"{name}\"]')"
    )
    watch.until("Showing all again", tab.button("Show all").click, f"{listed} > 1")
    tab.evaluate("document.activeElement.blur()")
    watch.until("The width at a place", lambda: tab.keys("ArrowRight"), "document.querySelector('.plot svg')")
    watch.step("Rejecting a crack", "x", 1)
    tab.keys("f", "d")
    course = max(crack.segments, key=lambda segment: segment.length).points
    tab.click_at(*course[:: len(course) // 4])
    watch.step("Drawing it again", "Enter", 2)
    tab.keys("s")
    tab.click_at((200, 200), (1000, 200))
    tab.get_by_label("Length between").fill("90")
    watch.step("Setting the scale", "Enter", 3)
    for left in (2, 1, 0):
        watch.step("Undoing", "Control+z", left)


def answers(photos, small, work):
    survey = _survey(photos, small, work)
    rows = [row for row in survey.table("photos") if row["photo"].startswith(f"{photos.name}/") and row["cracks"]]
    with chromium() as browser, ExitStack() as stack:
        watch, start = Stopwatch(Tab(browser.new_page(viewport={"width": 1600, "height": 1000}))), time.perf_counter()
        address = stack.enter_context(review_app(survey.folder.root))
        print(f"{len(survey.record.photos):,} photos. The app starts in {time.perf_counter() - start:.1f} s")
        for row in itertools.islice(itertools.cycle(rows), ROUNDS):
            _round(watch, address, row["photo"], survey.result(row["photo"]).cracks[0])
    for title, seconds in watch.seconds.items():
        middle = np.median(seconds)
        print(f"{title:32}{middle:5.2f} s, at worst {max(seconds):.2f} s; {middle / AIM_S:.2f} x the aim of {AIM_S} s")


if __name__ == "__main__":
    run_parts(__doc__, ["PHOTOS", "SMALL", "WORK"], answers)
