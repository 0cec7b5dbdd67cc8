"""A series from a fixed camera."""

import numpy as np
import pytest
from helpers import run, save, table
from moving_walls import crack, photo, speckled, stand
from walls import write_video

import crackgauge

STEPS = (0, 0), (0, 0), (0.8, 0), (2, 0.6), (3.5, 1.5), (0.3, 0)
"""The openings of two cracks in each frame. In the last, the load is taken off."""


def test_cracks_on_speckle_paint_are_found_by_their_motion_and_followed(tmp_path):
    for number, (first, second) in enumerate(STEPS):
        stretched = stand(zoom=1 + 0.001 * number, shift=(0, 0.7 * number))
        frame = speckled(crack(200, 0, first), crack(420, 0, second), view=stretched, shot=number)
        save(tmp_path / f"frames/load {5 * number}.png", frame)
    (tmp_path / "frames/load 7.png").write_bytes(b"cut short")
    done = run(
        "compare",
        "--series",
        tmp_path / "frames",
        "-o",
        tmp_path / "out",
        "--line",
        "20,240,620,240",
        "--mm-per-px",
        0.1,
    )
    assert done.exit_code == 1 and "load 7.png" in done.stderr
    rows = table(tmp_path / "out/changes.csv")
    assert [(row["photo"][5:-4], row["crack"], row["status"]) for row in rows] == [
        ("10", "1", "new"),
        ("15", "1", "grown"),
        ("15", "2", "new"),
        ("20", "1", "grown"),
        ("20", "2", "grown"),
        ("25", "1", "new"),
        ("25", "2", "new"),
    ]
    true = [0.08, 0.2, 0.06, 0.35, 0.15, 0.03, 0]
    assert [float(row["width"]) for row in rows] == pytest.approx(true, abs=0.012, rel=0.05)
    crossings = table(tmp_path / "out/crossings.csv")
    assert [float(row["opening"]) for row in crossings] == pytest.approx(true, abs=0.012, rel=0.08)
    assert [float(row["spacing"]) for row in crossings if row["spacing"]] == pytest.approx([22] * 3, abs=2)


def test_a_video_of_a_crack_that_was_there_gives_its_width_against_time(tmp_path):
    clip = write_video(
        tmp_path / "test.mp4", (photo(crack(opening=0.25 * step), shot=step) for step in range(9)), fps=2
    )
    comparison = crackgauge.compare(clip, series=True, every=4, output=tmp_path / "out")
    assert [(each.crack, each.status, each.time_s) for each in comparison.changes] == [(1, "grown", 2), (1, "grown", 4)]
    assert [each.opening for each in comparison.changes] == pytest.approx([1, 2], abs=0.15)
    assert comparison.changes[-1].width == pytest.approx(4.5, abs=0.7)
    assert "Seconds" in (tmp_path / "out/report.html").read_text("utf-8")


def test_even_strain_is_no_crack(tmp_path):
    for step in range(3):
        save(tmp_path / f"{step}.png", speckled(view=np.diag([1 + 0.01 * step, 1, 1]), shot=step))
    comparison = crackgauge.compare(tmp_path, series=True)
    assert not comparison.changes and not comparison.notes


def test_frames_that_cannot_be_followed_are_not_taken_for_a_sound_specimen(tmp_path):
    for step in range(2):
        save(tmp_path / f"{step}.png", speckled(seed=step))
    assert "could be followed" in crackgauge.compare(tmp_path, series=True).notes[0]
