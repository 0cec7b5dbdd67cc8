import cv2
import numpy as np
import pytest
import scenes
from helpers import run, save, table

import crackgauge
from crackgauge.photo.quality import assess
from crackgauge.photo.read import read_photo

CRACK = scenes.cover(scenes.wandering((-10, 150), (410, 260)), 4)


def fault(pixels):
    return assess(read_photo(pixels)).fault


def with_noise(pixels):
    return (pixels + np.random.default_rng(0).normal(0, 1.5, pixels.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("sigma", [3, 6])
def test_blur_is_flagged_and_measured(wall, sigma):
    found = assess(read_photo(with_noise(cv2.GaussianBlur(wall[0], (0, 0), sigma))))
    assert (found.fault, found.blur_px) == ("out of focus", pytest.approx(sigma, rel=0.3))


@pytest.mark.parametrize("kernel", [np.ones((1, 15)), np.ones((15, 1)), np.eye(11)])
def test_shake_is_flagged_in_any_direction(wall, kernel):
    assert fault(with_noise(cv2.filter2D(wall[0], -1, kernel / kernel.sum()))) == "shaken"


@pytest.mark.parametrize("width", [0, 1, 4, 12, 60])
def test_smooth_sharp_paint_is_not_blur(width):
    light = np.linspace(0.6, 1, 400)
    assert fault(with_noise(light * scenes.photograph(scenes.cover(scenes.straight(500, 20), width), noise=0))) == ""


def test_a_dim_photo_and_a_blurred_background_are_fit(wall):
    half_blurred = np.hstack([wall[0][:, :900], cv2.GaussianBlur(wall[0][:, 900:], (0, 0), 6)])
    assert fault(wall[0]) == fault(wall[0] // 4) == fault(half_blurred) == ""


@pytest.mark.parametrize("sigma", [2, 3, 4, 6])
def test_the_interval_allows_for_blur(sigma):
    photo = with_noise(cv2.GaussianBlur(scenes.on_concrete(CRACK), (0, 0), sigma))
    (crack,) = crackgauge.inspect(photo, mask=scenes.loose(CRACK)).cracks
    assert crack.max_width_interval[0] < 4 < crack.max_width_interval[1] and crack.max_width < 6


def test_a_photo_that_could_not_show_a_crack_is_not_counted_as_sound(tmp_path):
    for name, level in (("black", 2), ("white", 255), ("sound", 150)):
        save(tmp_path / f"in/{name}.png", with_noise(np.full((200, 200), level + 5 * (level == 255))))
    done = run("inspect", tmp_path / "in", "-o", tmp_path / "out")
    assert [row["quality"] for row in table(tmp_path / "out/photos.csv")] == ["too dark", "", "overexposed"]
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "1 of 3" in done.stdout and "No crack was found in 1 photo." in page and "measure: 2 photos" in page
