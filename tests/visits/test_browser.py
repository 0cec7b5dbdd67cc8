"""The report's page, as a reader sees it."""

import io

import numpy as np
from browser import chromium
from helpers import save
from moving_walls import again, crack, photo
from PIL import Image

import crackgauge


def test_the_slider_goes_from_before_to_after_and_paper_shows_both(tmp_path):
    visits = save(tmp_path / "a.png", photo(crack())), save(tmp_path / "b.png", again(crack(opening=5)))
    crackgauge.compare(*visits, output=tmp_path / "out")
    with chromium() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "out/report.html").as_uri())

        def darkness(position):
            page.get_by_role("slider").fill(position)
            return np.mean(
                np.asarray(Image.open(io.BytesIO(page.locator(".slider img").first.screenshot())).convert("L"))[:-40]
                < 80
            )

        assert darkness("0") > 2 * darkness("100") > 0
        page.emulate_media(media="print")
        before, after = (each.bounding_box() for each in page.locator(".slider img").all())
        assert before["y"] == after["y"] and before["x"] + before["width"] <= after["x"]
