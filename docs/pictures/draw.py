"""Draws the manual's pictures from the demo wall: python docs/pictures/draw.py"""

import tempfile
from contextlib import chdir
from pathlib import Path

import pypdfium2
from PIL import Image

import crackgauge
from crackgauge.datasets.demo_wall import MM_PER_PX, render_second_visit, render_wall

HERE = Path(__file__).absolute().parent


def save_first_page(pdf, name):
    """Down to the end of what is printed on it, without the footer."""
    page = pypdfium2.PdfDocument(pdf.read_bytes())[0].render(scale=1.3).to_pil().convert("RGB")
    body = page.crop((0, 0, page.width, round(0.93 * page.height)))
    bottom = body.convert("L").point(lambda level: level < 240).getbbox()[3]
    page.crop((0, 0, page.width, bottom + 30)).save(HERE / name, quality=85)


def main(work):
    (work / "photos/Pier 1").mkdir(parents=True)
    Image.fromarray(render_wall()[0]).save(work / "photos/Pier 1/north.jpg", quality=92)
    Image.fromarray(render_second_visit()).save(work / "a-year-later.jpg", quality=92)
    survey = crackgauge.Survey(work / "survey")
    shown = crackgauge.ReportOptions("aashto-reinforced", title="A rendered wall", date="1 April 2025")
    survey.add(work / "photos", mm_per_px=MM_PER_PX, report=shown, export=["pdf"])
    overlay = survey.result("Pier 1/north.jpg").overlay(longest_side=1000)
    Image.fromarray(overlay).save(HERE / "overlay.jpg", quality=80)
    save_first_page(work / "survey/report.pdf", "report.jpg")
    dates = ["2025-04-01", "2026-04-01"]
    crackgauge.compare(work / "survey", work / "a-year-later.jpg", output=work / "changes", dates=dates)
    save_first_page(work / "changes/report.pdf", "changes.jpg")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(Path("Bridge 14"))
