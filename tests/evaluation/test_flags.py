import pytest
from helpers import save, textured

from crackgauge.datasets.layouts import open_dataset
from crackgauge.evaluation.flags import score_flags


def test_the_scores_of_whole_pictures(tmp_path):
    for number in range(10):
        save(tmp_path / ("cracked" if number < 4 else "sound") / f"{number}.png", textured(0)[0])
    scores = score_flags(open_dataset(tmp_path).samples, lambda sample, photo: sample.image.stem in "01245")
    expected = {
        "accuracy": 0.7,
        "balanced_accuracy": (3 / 4 + 4 / 6) / 2,
        "precision": 0.6,
        "recall": 0.75,
        "f1": 2 / 3,
    }
    assert scores == pytest.approx({**expected, "images": 10})
