import cv2
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crackgauge
from crackgauge.datasets.demo_wall import concrete
from crackgauge.datasets.layouts import open_dataset
from crackgauge.datasets.rendered_cracks import draw_crack, grow_crack
from crackgauge.detect.detector import METHODS, load_detector
from crackgauge.detect.model_file import providers
from crackgauge.detect.morph_unet import tiled
from crackgauge.detect.morph_unet.merging import merge_views
from crackgauge.errors import ModelError, UsageError
from crackgauge.evaluation.counts import centre_line_counts, iou, recall
from crackgauge.photo.tiling import tiles
from crackgauge.results import ModelInfo
from crackgauge.trace.centre_lines import trace
from crackgauge.trace.evidence import convincing
from crackgauge.trace.skeleton_pixels import SkeletonPixels

every_method = pytest.mark.parametrize("method", METHODS)


@every_method
@pytest.mark.parametrize("shape", [(1, 1), (31, 4000), (100, 7), (530, 517)])
def test_any_size_works_and_a_blank_photo_has_no_crack(method, shape):
    blank = np.full((*shape, 3), 150, np.uint8)
    probability = load_detector(method).probability(blank)
    assert (probability.shape, probability.dtype) == (shape, np.uint8)
    result = crackgauge.inspect(blank, method=method)
    assert (result.cracks, result.totals.length, result.model.name) == ([], 0, method)


@every_method
def test_the_rendered_cracks_are_found_the_same_each_time(method, wall):
    photo, lines = (each[:700, 500:1150] for each in wall)
    result = crackgauge.inspect(photo, method=method)
    assert iou(centre_line_counts(result.mask(), lines, 4)) > 0.7
    assert crackgauge.inspect(photo, method=method) == result


@every_method
def test_a_model_is_loaded_once(method):
    assert load_detector(method).model is load_detector(method, sensitivity=1).model


def test_shipped_weights_are_small():
    assert METHODS["morph-unet"].stat().st_size < 8e6
    assert sum(path.stat().st_size for path in METHODS["morph-unet"].parent.iterdir()) < 40e6


def test_the_joint_and_the_tie_holes_are_left_alone(wall):
    found = crackgauge.inspect(wall[0]).mask()
    assert iou(centre_line_counts(found, wall[1], 4)) > 0.85
    assert not found[:, 1400:].any()


def test_a_crack_across_tiles_is_one_crack_wherever_they_fall(wall, monkeypatch):
    lengths = []
    for size in (2000, 500, 304):
        monkeypatch.setattr(tiled, "TILE", size)
        lengths.append(crackgauge.inspect(wall[0]).cracks[0].length)
    assert lengths == pytest.approx([lengths[0]] * 3, rel=0.02)


@pytest.mark.parametrize("zoom", [1, 6, 20])
def test_cracks_up_to_200_px_wide(zoom):
    rng = np.random.default_rng(2)
    picture = concrete(rng, (160, 160))
    branches = grow_crack(rng, np.array([-10.0, 60.0]), 0.2, 600, 9, 0)
    covered = draw_crack(rng, picture, branches, 0.9)
    photo, covered = (cv2.resize(each, None, fx=zoom, fy=zoom) for each in (cv2.convertScaleAbs(picture), covered))
    result = crackgauge.inspect(photo)
    assert recall(centre_line_counts(result.mask(), covered > 0.5, 4 * zoom)) > 0.85
    assert result.totals.area == pytest.approx(covered.sum(), rel=0.15)


@given(st.integers(1, 3000), st.integers(1, 3000))
def test_the_cores_of_the_tiles_cover_the_picture_once(height, width):
    covered = np.zeros((height, width), np.uint8)
    for tile in tiles(covered.shape, 400, 32, 16):
        covered[tile.window][tile.core_in_window] += 1
        assert all(side.start % 16 == 0 and side.stop - side.start <= 400 + 16 + 64 for side in tile.window)
    assert (covered == 1).all()


def test_a_coarse_view_continues_a_fine_one_without_fattening_it():
    fine, coarse = np.zeros((90, 300), np.uint8), np.zeros((30, 100), np.uint8)
    fine[43:47, :150], coarse[12:18] = 255, 255
    merged = merge_views([fine, coarse], 127) > 127
    assert (merged[:, 50].sum(), merged[:, 250].sum()) == (4, 18)
    assert merged[45].all()


def test_a_wrong_model_is_refused(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(METHODS["morph-unet"].read_bytes()[:99_999])
    foreign = onnx.load(METHODS["morph-unet"])
    del foreign.metadata_props[:]
    onnx.save(foreign, tmp_path / "foreign.onnx")
    for name, cause in (("cut", "damaged"), ("foreign", "not made by"), ("absent", "not a file")):
        with pytest.raises(ModelError, match=cause):
            load_detector(model=tmp_path / f"{name}.onnx")
    with pytest.raises(ModelError, match="one for --method morph-unet"):
        load_detector("cin-kmeans", METHODS["morph-unet"])


def test_accuracy_on_real_walls(reference_data):
    walls = [
        sample.load() for sample in open_dataset(reference_data / "sample").samples if sample.name.startswith("wall")
    ]
    assert (
        iou(sum(centre_line_counts(crackgauge.inspect(photo.pixels).mask(), label, 4) for photo, label in walls)) > 0.68
    )


def test_sensitivity_trades_misses_for_false_alarms(wall):
    faint = cv2.addWeighted(wall[0], 0.07, concrete(np.random.default_rng(1), wall[1].shape).astype(np.uint8), 0.93, 0)
    low, usual, high = (crackgauge.inspect(faint, sensitivity=each) for each in (0, 0.5, 1))
    assert low.totals.length < usual.totals.length < high.totals.length
    assert low.model.threshold > usual.model.threshold > high.model.threshold


def test_a_weak_speck_falls_and_a_confident_crack_keeps_its_faint_end():
    probability = np.zeros((100, 400), np.uint8)
    probability[20:25, 10:200], probability[20:25, 200:390], probability[70:75, 10:90] = 255, 140, 140
    skeleton_pixels = SkeletonPixels.of(probability > 127, probability, 0.5)
    lines = convincing(trace(skeleton_pixels), ModelInfo(name="x", sha256="", threshold=0.5), probability.size)
    assert lines.lengths == pytest.approx([376], abs=2)


def test_a_gpu_is_asked_first_and_a_remote_provider_never(monkeypatch):
    installed = ["AzureExecutionProvider", "CPUExecutionProvider", "CUDAExecutionProvider"]
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: installed)
    assert providers() == ["CUDAExecutionProvider", "CPUExecutionProvider"]


@pytest.mark.parametrize(("step_aside", "kept"), [(0, 1), (40, 0)])
def test_short_pieces_are_one_crack_if_they_are_in_line(step_aside, kept):
    probability = np.zeros((300, 400), np.uint8)
    for piece in range(3):
        probability[20 + step_aside * piece :, 20 + 80 * piece :][:7, :40] = 255
    skeleton_pixels = SkeletonPixels.of(probability > 127, probability, 0.5)
    assert (
        len(
            convincing(
                trace(skeleton_pixels, detected=True),
                ModelInfo(name="x", sha256="", threshold=0.5),
                probability.size,
            )
        )
        == kept
    )


@pytest.mark.parametrize("option", [{"method": "cin-kmeans"}, {"model": "own.onnx"}, {"verifier": "own.onnx"}])
def test_a_detector_beside_a_mask_is_refused_rather_than_ignored(option, wall):
    with pytest.raises(UsageError, match="take the place of detection"):
        crackgauge.inspect(wall[0], mask=wall[1], **option)
