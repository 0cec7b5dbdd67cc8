import json

import numpy as np
import pytest
from helpers import labelled_set, save, textured
from PIL import Image
from scipy.io import savemat

from crackgauge.datasets.audit import audit
from crackgauge.datasets.layouts import open_dataset
from crackgauge.errors import DatasetError, PhotoError

PHOTO, LABEL = textured(0)
BOX = np.zeros((96, 96), bool)
BOX[10:30, 20:70] = True
CORNERS = [(20, 10), (70, 10), (70, 30), (20, 30)]


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize(
    ("layout", "image", "label", "split"),
    [
        ("Crack500", "valcrop/20160222_080850_1_361.jpg", "valcrop/20160222_080850_1_361.png", "val"),
        ("CFD", "image/001.jpg", "groundTruth/001.mat", "train"),
        ("CrackTree", "cracktree200rgb/6192.jpg", "cracktree200_gt/6192.png", "train"),
        ("CrackTree", "CrackTree260/6192.jpg", "CrackTree260_gt/6192.bmp", None),
        ("GAPs384", "croppedimg/train_0001_1_1.jpg", "croppedgt/train_0001_1_1.png", "train"),
        ("AEL", "img/AIGLE_RN/Im_GT_AIGLE_RN_C18aor.jpg", "gt/AIGLE_RN/GT_AIGLE_RN_C18a.png", "train"),
        ("AEL", "IMAGES/ESAR/Im_GT_ESAR_34a.jpg", "GROUNDTRUTH/ESAR/GT_ESAR_34a.png", "train"),
        ("DeepCrack", "test_img/1-1.jpg", "test_lab/1-1.png", "test"),
        ("images and masks", "Images/pier 1/A.JPG", "Masks/pier 1/a_mask.png", None),
        ("images and masks", "valid/images/a.jpg", "valid/masks/a.png", "val"),
        ("images and masks", "images/test/a.jpg", "masks/test/a.png", "test"),
    ],
)
def test_published_layouts(tmp_path, layout, image, label, split):
    save(tmp_path / image, PHOTO)
    if label.endswith(".mat"):
        (tmp_path / label).parent.mkdir()
        savemat(tmp_path / label, {"groundTruth": {"Segmentation": LABEL + 1, "Boundaries": LABEL * 0}})
    else:
        save(tmp_path / label, ~LABEL if layout == "AEL" else LABEL)
    dataset = open_dataset(tmp_path)
    (sample,) = dataset.samples
    assert (dataset.layout, sample.split, dataset.unlabelled, dataset.orphans) == (layout, split, [], [])
    assert np.array_equal(sample.load()[1], LABEL)


def test_uav75s_formwork_lines_are_not_cracks(tmp_path):
    save(tmp_path / "train_img/DSC00550b.jpg", PHOTO)
    save(tmp_path / "train_lab/DSC00550b.png", np.where(LABEL, 255, BOX * 204).astype(np.uint8))
    assert np.array_equal(open_dataset(tmp_path).samples[0].load()[1], LABEL)


def test_an_unpublished_split_has_the_papers_sizes(tmp_path):
    dataset = open_dataset(labelled_set(tmp_path, 118, "cfd_image", "seg_gt"))
    assert (len(dataset.split("train")), len(dataset.split("test"))) == (95, 23)


def labelme(root, *shapes):
    save(root / "a.jpg", PHOTO)
    (root / "a.json").write_text(
        json.dumps({"shapes": shapes, "imagePath": "..\\old\\a.jpg", "imageHeight": 96, "imageWidth": 96})
    )


def coco(root, segmentation):
    save(root / "train2017/a.jpg", PHOTO)
    save(root / "val2017/a.jpg", PHOTO)
    content = {
        "images": [{"id": 7, "file_name": "a.jpg", "width": 96, "height": 96}],
        "categories": [{"id": 1, "name": "spall"}, {"id": 2, "name": "Crack"}],
        "annotations": [
            {"image_id": 7, "category_id": 2, "segmentation": segmentation},
            {"image_id": 7, "category_id": 1, "segmentation": [[0, 50, 90, 50, 90, 90]]},
        ],
    }
    (root / "annotations").mkdir()
    (root / "annotations/instances_val2017.json").write_text(json.dumps(content))


def yolo(root, line):
    save(root / "train/images/a.jpg", PHOTO)
    (root / "train/labels").mkdir()
    (root / "train/labels/a.txt").write_text(f"{line}\n\n0 0 0.6 0.9 0.6 0.9 0.9\n")
    (root / "data.yaml").write_text("names:\n  0: no-crack\n  1: crack\n")


RUNS = np.diff([0, *np.flatnonzero(np.diff(BOX.T.ravel())) + 1, BOX.size]).tolist()


@pytest.mark.parametrize(
    ("write", "content"),
    [
        (labelme, {"label": "Crack", "points": CORNERS, "shape_type": "polygon"}),
        (coco, [np.ravel(CORNERS).tolist()]),
        (coco, {"size": [96, 96], "counts": RUNS}),
        (yolo, "1 " + " ".join(str(number / 96) for number in np.ravel(CORNERS))),
    ],
)
def test_annotation_formats(tmp_path, write, content):
    write(tmp_path, content)
    (sample,) = open_dataset(tmp_path).samples
    assert overlap(sample.load()[1], BOX) > 0.92
    assert write is not coco or (sample.split, sample.image.parent.name) == ("val", "val2017")


@pytest.mark.parametrize(
    ("write", "content", "cause"),
    [
        (labelme, {"label": "crack", "points": CORNERS[::2], "shape_type": "rectangle"}, "rectangle"),
        (coco, [], "boxes"),
        (yolo, "1 0.5 0.5 0.2 0.2", "boxes"),
    ],
)
def test_labels_that_are_no_crack_outlines_are_refused(tmp_path, write, content, cause):
    write(tmp_path, content)
    with pytest.raises(PhotoError, match=cause):
        open_dataset(tmp_path).samples[0].load()


def test_a_folder_without_labels_is_refused(tmp_path):
    save(tmp_path / "a.jpg", PHOTO)
    with pytest.raises(DatasetError, match="no labelled pictures"):
        open_dataset(tmp_path)


def test_the_audit(tmp_path):
    labelled_set(tmp_path, 8, "train_img", "train_lab")
    (tmp_path / "train_lab/1.png").unlink()
    (tmp_path / "train_img/2.jpg").unlink()
    save(tmp_path / "train_lab/3.png", LABEL & False)
    save(tmp_path / "train_lab/4.png", LABEL[:50])
    save(tmp_path / "train_lab/5.png", LABEL[::2, ::2])
    save(tmp_path / "test_img/copy.jpg", Image.fromarray(PHOTO.T).resize((144, 144)), quality=60)
    save(tmp_path / "test_lab/copy.png", np.zeros((144, 144), bool) | np.eye(144, dtype=bool))
    found = audit(open_dataset(tmp_path))
    expected = {
        "without a mask": "1.jpg",
        "without a picture": "2.png",
        "empty": "3.jpg",
        "unusable": "4.jpg",
        "another size": "5.jpg",
        "two splits": "0.jpg",
    }
    assert len(found.findings) == len(expected)
    for words, name in expected.items():
        ((case,),) = (cases for kind, cases in found.findings.items() if words in kind)
        assert name in case
