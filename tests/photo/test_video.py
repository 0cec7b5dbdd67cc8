import numpy as np
import pytest
from walls import write_video

from crackgauge.errors import PhotoError
from crackgauge.photo.video import open_video


def counting(count=10):
    """Each frame is brighter than the last, and has a white corner at the top left."""
    for number in range(count):
        frame = np.full((48, 64), 20 + 10 * number, np.uint8)
        frame[:16, :16] = 255
        yield frame


def test_frames_come_with_their_numbers_and_times(tmp_path):
    path = write_video(tmp_path / "a.mp4", counting(), fps=20).rename(tmp_path / "Brücke 橋 100%d.MOV")
    with open_video(path) as video:
        frames = list(video.frames(step=3))
        assert (video.fps, video.frame_count, video.taken) == (20, 10, None)
    assert [frame.number for frame in frames] == [0, 3, 6, 9]
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.15, 0.3, 0.45])
    assert [frame.pixels[30, 40, 1] for frame in frames] == pytest.approx([20, 50, 80, 110], abs=5)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_frames_are_upright(tmp_path, quarter_turns):
    with open_video(write_video(tmp_path / "a.mp4", counting(), quarter_turns=quarter_turns)) as video:
        first = next(video.frames()).pixels[..., 1]
    assert np.array_equal(first > 128, np.rot90(next(counting()) > 128, -quarter_turns))


def test_the_date_is_the_recordings(tmp_path):
    with open_video(write_video(tmp_path / "a.mp4", counting(), recorded=2_082_844_800 + 1_700_000_000)) as video:
        assert video.taken == "2023-11-14T22:13:20+00:00"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: b"", "empty"),
        (lambda whole: b"a list of files", "not an MP4"),
        (lambda whole: whole[:400], "cut"),
    ],
)
def test_a_damaged_file_names_its_cause(tmp_path, damage, cause):
    path = write_video(tmp_path / "a.mp4", counting())
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(PhotoError, match=cause), open_video(path) as video:
        list(video.frames())
