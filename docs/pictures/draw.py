"""Draws the manual's pictures from rendered scenes: python docs/pictures/draw.py"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from PIL import Image

import crackgauge
from crackgauge.datasets.demo_wall import MM_PER_PX, concrete, render_second_visit, render_wall
from crackgauge.datasets.rendered_cracks import draw_crack, grow_crack
from crackgauge.datasets.strokes import clouds, shade

HERE = Path(__file__).absolute().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from moving_walls import SHAPE, crack, speckled  # noqa: E402
from walls import shot, stand, write_video  # noqa: E402


def film_road(path):
    """Six metres of road at 2 mm a pixel, filmed from left to right, with a marker of 140 mm at the start."""
    rng, shape, frame = np.random.default_rng(2), (800, 3100), (720, 1280)
    road = concrete(rng, shape)
    shade(road, 0.72 + 0.05 * clouds(rng, shape, 3))
    cracks = ((420, 330), 0.17, 1700, 7), ((2450, 0), 1.5, 900, 9), ((1250, 800), -1.5, 330, 4)
    for start, heading, length, width in cracks:
        draw_crack(rng, road, grow_crack(rng, np.array(start, float), heading, length, width, 0), depth=0.88)
    road = road.mean(axis=2)
    road[430:578, 300:405] = 235
    marker = cv2.aruco.generateImageMarker(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50), 0, 420)
    road[460:530, 317:387] = 25 + 0.82 * cv2.resize(marker, (70, 70), interpolation=cv2.INTER_AREA)
    stands = (stand((x, 400 + 20 * np.sin(x / 300)), frame, turn=np.sin(x / 400)) for x in range(660, 2440, 20))
    write_video(path, (shot(road, each, frame) for each in stands), fps=12)


def photograph_beam(folder):
    """Ten load steps of a speckled beam. Three cracks start at its lower edge, one after another, and run upwards."""
    folder.mkdir()
    for step in range(10):
        loads = {x: max(step - since, 0) for x, since in ((320, 0), (140, 2), (500, 4))}
        cracks = (crack(x, width=0, opening=wedge(0.6 * load, 200 + 28 * load)) for x, load in loads.items())
        Image.fromarray(speckled(*cracks, shot=step)).save(folder / f"{step + 1:02}.png")


def wedge(mouth, height):
    return lambda y: mouth * (1 - (SHAPE[0] - y) / height).clip(0)


def save_first_page(pdf, name):
    """Down to the end of what is printed on it, without the footer."""
    page = pypdfium2.PdfDocument(pdf.read_bytes())[0].render(scale=1.3).to_pil().convert("RGB")
    body = page.crop((0, 0, page.width, round(0.93 * page.height)))
    bottom = body.convert("L").point(lambda level: level < 240).getbbox()[3]
    page.crop((0, 0, page.width, bottom + 30)).save(HERE / name, quality=85)


def save_sections(pdf, heading, next_heading, name):
    """From one heading to just above another on the same page."""
    for page in pypdfium2.PdfDocument(pdf.read_bytes()):
        text = page.get_textpage()
        if all(found := [text.search(each, match_case=True).get_next() for each in (heading, next_heading)]):
            top, bottom = (text.get_charbox(index)[3] + 6 for index, _ in found)
            part = page.render(scale=1.3, crop=(0, bottom, 0, page.get_height() - top))
            return part.to_pil().convert("RGB").save(HERE / name, quality=85)
    raise LookupError(f"no page of {pdf} has both {heading!r} and {next_heading!r}")


def first_survey(work):
    (work / "photos/Pier 1").mkdir(parents=True)
    Image.fromarray(render_wall()[0]).save(work / "photos/Pier 1/north.jpg", quality=92)
    survey = crackgauge.Survey(work / "survey-2026")
    shown = crackgauge.ReportOptions("aashto-reinforced", title="A rendered wall", date="2 March 2026")
    survey.add(work / "photos", mm_per_px=MM_PER_PX, report=shown, export=["pdf"])
    overlay = survey.result("Pier 1/north.jpg").overlay(longest_side=1000)
    Image.fromarray(overlay).save(HERE / "overlay.jpg", quality=80)
    save_first_page(work / "survey-2026/report.pdf", "report.jpg")


def monitoring(work):
    """Goes on from the first survey."""
    Image.fromarray(render_second_visit()).save(work / "north.jpg", quality=92)
    crackgauge.Survey(work / "survey-2027").add(work / "north.jpg")
    visits, dates = (work / "survey-2026", work / "survey-2027"), ["2026-03-02", "2027-03-08"]
    shown = crackgauge.ReportOptions(date="8 March 2027")
    crackgauge.compare(*visits, output=work / "changes", dates=dates, report=shown)
    save_first_page(work / "changes/report.pdf", "changes.jpg")
    save_sections(work / "changes/report.pdf", "Where the cracks are", "All cracks", "changes-where.jpg")


def road_video(work):
    film_road(work / "road.mp4")
    shown = crackgauge.ReportOptions("astm-d6433-asphalt", title="A rendered road", date="2 March 2026", axis=0)
    crackgauge.Survey(work / "road").add(work / "road.mp4", marker_mm=140, report=shown, export=["pdf"])
    with Image.open(next((work / "road").rglob("*.map.overlay.jpg"))) as crack_map:
        crack_map.thumbnail((1400, 1400))
        crack_map.save(HERE / "road-map.jpg", quality=80)
    save_first_page(work / "road/report.pdf", "road-report.jpg")


def lab_series(work):
    photograph_beam(work / "beam")
    output, shown = work / "beam-cracks", crackgauge.ReportOptions(date="2 March 2026")
    crackgauge.compare(
        work / "beam", series=True, output=output, mm_per_px=0.08, line=(20, 400, 620, 400), report=shown
    )
    save_first_page(output / "report.pdf", "series.jpg")
    save_sections(output / "report.pdf", "Where the cracks are", "All cracks", "series-line.jpg")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for draw in (first_survey, monitoring, road_video, lab_series):
            draw(Path())
