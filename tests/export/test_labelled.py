import json

import cv2
import numpy as np
import pytest
import shapely
from helpers import band, run, save
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as coco

import crackgauge
from crackgauge.render.polygons import polygons_of


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@given(st.integers(0, 10_000), st.floats(0.2, 0.9), st.integers(1, 3))
def test_cocos_own_tools_fill_exactly_the_pixels_of_any_mask(seed, density, grain):
    mask = np.kron(np.random.default_rng(seed).random((17, 23)) < density, np.ones((grain, grain))).astype(np.uint8)
    polygons = polygons_of(mask)
    filled = coco.decode(coco.frPyObjects([each.ravel().tolist() for each in polygons], *mask.shape))
    assert np.array_equal(filled.sum(axis=2), mask)
    assert len(polygons) == cv2.connectedComponents(mask)[0] - 1
    assert sum(shapely.Polygon(each).area for each in polygons) == mask.sum()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_ring_is_one_polygon_and_keeps_its_hole(tmp_path):
    ring = cv2.circle(np.zeros((200, 240), np.uint8), (130, 90), 60, 1, 6)
    save(tmp_path / "in/a.png", 170 - 120 * ring), save(tmp_path / "masks/a.png", ring)
    run("inspect", tmp_path / "in", "-o", tmp_path / "out", "--masks", tmp_path / "masks", "--export", "coco")
    (annotation,) = json.loads((tmp_path / "out/coco/annotations.coco.json").read_bytes())["annotations"]
    (polygon,), (runs,) = annotation["segmentation"], coco.frPyObjects(annotation["segmentation"], 200, 240)
    assert (annotation["iscrowd"], annotation["area"]) == (0, coco.area(runs))
    assert annotation["bbox"] == coco.toBbox(runs).tolist()
    as_yolo_fills_it = cv2.fillPoly(np.zeros_like(ring), [np.reshape(polygon, (-1, 2))], 1)
    assert as_yolo_fills_it[coco.decode(runs) > 0].all() and not as_yolo_fills_it[55:125, 95:165].any()


@pytest.mark.parametrize("export", ["coco", "labelme", "training-set"])
def test_a_survey_without_an_inspected_photo_has_no_export_of_photos(tmp_path, export):
    (tmp_path / "a.jpg").write_text("no picture")
    outcome = crackgauge.Survey(tmp_path / "out").add(tmp_path / "a.jpg", export=export)
    assert "none" in outcome.unwritten[export] and not (tmp_path / "out" / export).exists()


@pytest.mark.parametrize("export", ["coco", "labelme"])
def test_an_export_that_would_leave_out_every_photo_is_refused(tmp_path, export):
    survey = crackgauge.Survey(tmp_path / "out")
    survey.add(save(tmp_path / "a.png", band()[0]))
    save(tmp_path / "a.png", band(seed=1)[0])
    assert "a.png is left out: it has changed" in survey.export(export).unwritten[export]
    assert not (tmp_path / "out" / export).exists()
