import shutil

import pypdfium2
from browser import chromium
from helpers import table


def test_the_page_stands_alone_fits_a_phone_sorts_and_prints_whole(bridge, tmp_path):
    with chromium() as browser:
        page, asked = browser.new_page(viewport={"width": 360, "height": 600}), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(shutil.copyfile(bridge / "report.html", tmp_path / "mailed.html").as_uri())
        page.wait_for_function("document.images.length > 10 && [...document.images].every(each => each.naturalWidth)")
        assert len(asked) == 1 and page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("[...document.links].every(link => document.getElementById(link.hash.slice(1)))")
        page.click(".sortable button:text('Length')")
        assert "Pier 2/c.png" in page.locator(".sortable tbody tr").first.inner_text()
        printed = [each.get_textpage().get_text_range() for each in pypdfium2.PdfDocument(page.pdf())]
    assert "Signature" in printed[0]
    last = " ".join(printed).partition("Cracks, worst first")[2]
    assert last.count(".png") == len(table(bridge / "cracks.csv"))
