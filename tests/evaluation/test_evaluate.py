import json

import cv2
import numpy as np
import pytest
from helpers import labelled_set, run, save, table, textured
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation
from skimage.morphology import disk, thin

from crackgauge.evaluation.counts import THRESHOLDS, centre_line_counts, f_score, overlap_counts
from crackgauge.evaluation.edges import EDGE_THRESHOLDS, edge_counts, suppress


def prediction_and_label(seed, side=96):
    label = textured(seed, side)[1]
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=label.shape), (0, 0), 3)
    soft = cv2.GaussianBlur(np.roll(label, 1, axis=0).astype(float), (0, 0), 1.5) + 2 * noise
    return (255 * soft.clip(0, 1)).astype(np.uint8), label


@given(st.integers(0, 1000))
def test_counts_equal_their_definitions(seed):
    probability, label = prediction_and_label(seed)
    for threshold, counts in zip(THRESHOLDS[::9], overlap_counts(probability, label, THRESHOLDS[::9]), strict=True):
        found = probability / 255 > threshold
        assert counts.tolist() == [(found & label).sum(), (found & ~label).sum(), (~found & label).sum()]
    line, true = thin(probability > 70), thin(label)
    near_line, near_true = (binary_dilation(each, disk(4)) for each in (line, true))
    expected = [(true & near_line).sum(), (line & ~near_true).sum(), (true & ~near_line).sum()]
    assert centre_line_counts(probability > 70, label, 4).tolist() == expected


@pytest.mark.parametrize("seed", range(2))
def test_the_edge_protocol_agrees_with_pyedgeeval(seed):
    pytest.importorskip("pyEdgeEval")
    from pyEdgeEval.common.binary_label import evaluate_boundaries_threshold
    from pyEdgeEval.preprocess import fast_nms

    probability, label = prediction_and_label(seed, 320)
    suppressed = fast_nms(probability, r=2)
    assert (np.abs(suppress(probability) - suppressed) > 1e-5).mean() < 0.002
    # Its matching is randomised by the clock, and now and then falls a few pairs short of the best.
    runs = [evaluate_boundaries_threshold(EDGE_THRESHOLDS[20::12], suppressed, thin(label)) for _ in range(3)]
    theirs = np.max([2 * hits / (true + predicted) for hits, true, _, predicted in runs], axis=0)
    assert f_score(edge_counts(probability, label)[20::12]) == pytest.approx(theirs, abs=0.02)


@pytest.fixture
def predicted_set(tmp_path):
    labelled_set(tmp_path, 4)
    for seed in range(4):
        save(tmp_path / "guess" / f"{seed}_pre.png", prediction_and_label(seed)[0])
    return tmp_path


def test_the_summary_follows_from_the_definitions_and_from_the_table(predicted_set):
    done = run(
        "evaluate",
        "--data",
        predicted_set,
        "--predictions",
        predicted_set / "guess",
        "--json",
        "-o",
        predicted_set / "out",
    )
    scores, rows = json.loads(done.stdout), table(predicted_set / "out/images.csv")
    assert list(scores) == ["ods", "ois", "aiu", "sods", "sois", "cliou", "f1", "iou", "miou", "images"]
    probability, label = map(np.array, zip(*map(prediction_and_label, range(4)), strict=True))
    found = probability / 255 > THRESHOLDS[:, None, None, None]
    both, either = ((combine(found, label)).sum(axis=(2, 3)) for combine in (np.logical_and, np.logical_or))
    background = (96**2 - either) / (96**2 - both)
    assert scores["aiu"] == pytest.approx((both / either)[1:].mean())
    assert scores["sods"] == pytest.approx((2 * both.sum(1) / (both + either).sum(1))[1:].max())
    assert scores["sois"] == pytest.approx((2 * both / (both + either))[1:].max(0).mean())
    assert scores["miou"] == pytest.approx(((both / either + background) / 2).mean(1).max())
    assert scores["iou"] == pytest.approx(both[50].sum() / either[50].sum())
    for kind, key, weight in (("pixel", "f1", 2), ("line", "cliou", 1), ("ois", "ois", 2)):
        hits, *errors = (sum(int(row[f"{kind}_{count}"]) for row in rows) for count in ("tp", "fp", "fn"))
        assert scores[key] == pytest.approx(weight * hits / (weight * hits + sum(errors)))
    assert all(
        cv2.imread(str(predicted_set / "out" / name)).std() > 5 for name in ("precision-recall.png", "worst.png")
    )


@pytest.mark.parametrize("levels", [np.uint8(255), np.uint8(1), np.uint16(65535)])
def test_the_labels_themselves_score_one(predicted_set, levels):
    for seed in range(4):
        save(predicted_set / "guess" / f"{seed}_pre.png", textured(seed)[1] * levels)
    scores = json.loads(
        run("evaluate", "--data", predicted_set, "--predictions", predicted_set / "guess", "--json").stdout
    )
    assert [scores[key] for key in ("f1", "iou", "cliou", "aiu", "sods", "miou")] == [1] * 6


def test_a_survey_scores_as_what_inspect_reports(tmp_path, wall):
    save(tmp_path / "images/a.png", wall[0][:500, 500:1000])
    save(tmp_path / "masks/a.png", wall[1][:500, 500:1000])
    run("inspect", tmp_path / "images", "-o", tmp_path / "survey")
    direct, stored = (
        run("evaluate", "--data", tmp_path, "--json", *how).stdout
        for how in (["--reported"], ["--predictions", tmp_path / "survey"])
    )
    assert direct == stored and json.loads(direct)["cliou"] > 0.7


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "no prediction"), (["--split", "test"], "no split"), (["--threshold", "128"], "threshold")],
)
def test_wrong_calls(predicted_set, options, cause):
    (predicted_set / "guess/2_pre.png").unlink()
    done = run("evaluate", "--data", predicted_set, "--predictions", predicted_set / "guess", *options)
    assert done.exit_code == 2 and cause in done.stderr


@pytest.mark.parametrize("export", ["coco", "labelme"])
def test_a_survey_is_scored_by_its_masks_and_never_by_its_exported_photos(tmp_path, export):
    labelled_set(tmp_path, 2)
    survey = tmp_path / "survey"
    run("inspect", tmp_path / "images", "-o", survey, "--masks", tmp_path / "masks", "--export", "coco,labelme")
    assert json.loads(run("evaluate", "--data", survey / export, "--predictions", survey, "--json").stdout)["f1"] == 1


@pytest.mark.parametrize("side", [96, 48])
def test_copies_of_the_photos_are_no_predictions(predicted_set, side):
    for seed in range(4):
        save(predicted_set / "copies" / f"{seed}.jpg", cv2.resize(textured(seed)[0], (side, side)))
    done = run("evaluate", "--data", predicted_set, "--predictions", predicted_set / "copies")
    assert done.exit_code == 2 and "the photo itself" in done.stderr
