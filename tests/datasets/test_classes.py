import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import run, save, textured
from PIL import Image

from crackgauge.datasets.classes import crack_classes
from crackgauge.datasets.layouts import open_dataset
from crackgauge.errors import DatasetError, PhotoError

PHOTO, CRACK = textured(0)
SPALL = np.zeros_like(CRACK)
SPALL[:4, :30] = True
BORDER = np.roll(CRACK, 1, axis=0) & ~CRACK
VOC_COLOURS = {0: (0, 0, 0), 1: (128, 0, 0), 2: (0, 128, 0), 255: (224, 224, 192)}


@pytest.mark.parametrize(
    ("names", "chosen", "expected"),
    [
        ("Crack,hairline crack,no-crack,crack-free,uncracked,spall", "", "Crack,hairline crack"),
        ("Riss,Netzrisse,kein Riss,rissfrei,Abriss,Abplatzung", "", "Netzrisse,Riss"),
        ("fissure,sans fissure,épaufrure", "", "fissure"),
        ("裂缝,无裂缝,剥落", "", "裂缝"),
        ("Трещина,скол", "", "Трещина"),
        ("_background_,ufa", "", "ufa"),
        ("crack,D00,D10,D40", "d00,D10", "D00,D10"),
    ],
)
def test_which_classes_are_cracks(names, chosen, expected):
    assert crack_classes(names.split(","), list(filter(None, chosen.split(","))), Path()) == expected.split(",")


@pytest.mark.parametrize(
    ("names", "chosen", "cause"),
    [
        (["D00", "D40"], [], "D00, D40.*--crack-class"),
        (["no crack"], [], "none of"),
        (["D00"], ["D0"], "no class 'D0'"),
    ],
)
def test_classes_that_do_not_tell_are_refused(names, chosen, cause):
    with pytest.raises(DatasetError, match=cause):
        crack_classes(names, chosen, Path())


def labelme(root, name, **shapes):
    """Each class is painted, and stored as LabelMe does: a PNG of 0 and 1 within its box."""

    def shape(label, mask):
        image, png = Image.fromarray(mask.astype(np.uint8)), io.BytesIO()
        left, top, right, bottom = image.getbbox()
        image.crop(image.getbbox()).save(png, "PNG")
        painted = {"shape_type": "mask", "mask": base64.b64encode(png.getvalue()).decode()}
        return painted | {"label": label, "points": [[left, top], [right - 1.0, bottom - 1.0]]}

    save(root / f"{name}.jpg", PHOTO)
    (root / f"{name}.json").write_text(json.dumps({"shapes": [shape(*each) for each in shapes.items()]}))


def labels(root, *classes):
    return [sample.load()[1] for sample in open_dataset(root, classes).samples]


def test_a_labelme_photo_with_only_other_classes_is_free_of_cracks(tmp_path):
    labelme(tmp_path, "a", crack=CRACK, spalling=SPALL)
    labelme(tmp_path, "b", spalling=SPALL)
    assert np.array_equal(labels(tmp_path), [CRACK, CRACK & False])
    assert np.array_equal(labels(tmp_path, "spalling"), [SPALL, SPALL])


def test_the_command_takes_the_class_and_says_which_it_took(tmp_path):
    labelme(tmp_path / "set", "a", D00=CRACK, D40=SPALL)
    save(tmp_path / "guess/a.png", CRACK)
    command = "evaluate", "--data", tmp_path / "set", "--predictions", tmp_path / "guess"
    assert "--crack-class" in run(*command).stderr
    printed = run(*command, "--crack-class", "D00").stdout
    assert "taken as cracks: D00" in printed and "F1        1.0000" in printed


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_roboflow_masks(tmp_path, suffix):
    for split, numbers in (("train", SPALL + 2 * CRACK), ("valid", SPALL)):
        save(tmp_path / split / f"a_jpg.rf.1f{suffix}", PHOTO)
        save(tmp_path / split / "a_jpg.rf.1f_mask.png", numbers.astype(np.uint8))
        (tmp_path / split / "_classes.csv").write_text("Pixel Value, Class\n0, background\n1, spall\n2, crack")
    dataset = open_dataset(tmp_path)
    assert (dataset.splits, dataset.unlabelled, dataset.classes) == (["train", "val"], [], ["crack"])
    assert np.array_equal(labels(tmp_path), [CRACK, CRACK & False])
    save(tmp_path / "train/a_jpg.rf.1f_mask.png", CRACK * np.uint8(255))
    with pytest.raises(PhotoError, match="list of classes lacks"):
        labels(tmp_path)


def voc(root, numbers, mode, colours=VOC_COLOURS):
    mask = Image.fromarray(numbers.astype(np.uint8))
    if mode != "L":
        mask.putpalette([level for number in range(256) for level in colours.get(number, (9, 9, 9))])
    save(root / "JPEGImages/a.jpg", PHOTO)
    save(root / "SegmentationClass/a.png", mask.convert(mode))


@pytest.mark.parametrize("mode", ["P", "L", "RGB"])
@pytest.mark.parametrize("numbers", [CRACK, CRACK + 255 * BORDER, 255 * CRACK], ids=["plain", "void", "white"])
def test_voc_with_one_class(tmp_path, mode, numbers):
    voc(root := tmp_path / "VOCdevkit/VOC2012", numbers, mode)
    (root / "ImageSets/Segmentation").mkdir(parents=True)
    for name in ("val", "trainval"):
        (root / f"ImageSets/Segmentation/{name}.txt").write_text("a\n")
    assert np.array_equal(labels(tmp_path), [CRACK]) and open_dataset(tmp_path).splits == ["val"]


@pytest.mark.parametrize("mode", ["P", "RGB"])
@pytest.mark.parametrize(
    ("file", "text", "colours"),
    [
        ("class_names.txt", "_background_\nspall\ncrack\n", {}),
        (
            "labelmap.txt",
            "# label\nbackground:0,0,0::\nspall:5,6,7::\ncrack:250,0,9::\n",
            {1: (5, 6, 7), 2: (250, 0, 9)},
        ),
    ],
)
def test_voc_with_named_classes(tmp_path, mode, file, text, colours):
    voc(tmp_path, SPALL + 2 * CRACK + 255 * BORDER, mode, VOC_COLOURS | colours)
    (tmp_path / file).write_text(text)
    assert np.array_equal(labels(tmp_path), [CRACK])


@pytest.mark.parametrize("mode", ["P", "RGB"])
def test_voc_with_unnamed_classes_needs_the_number(tmp_path, mode):
    voc(tmp_path, SPALL + 2 * CRACK, mode)
    with pytest.raises(PhotoError, match="which of them is crack"):
        labels(tmp_path)
    assert np.array_equal(labels(tmp_path, "2"), [CRACK])


def test_the_heading_of_roboflows_coco_is_no_class(tmp_path):
    save(tmp_path / "a.jpg", PHOTO)
    content = {
        "images": [{"id": 0, "file_name": "a.jpg", "width": 96, "height": 96}],
        "categories": [{"id": 0, "name": "cracks-v2"}, {"id": 1, "name": "ufa", "supercategory": "cracks-v2"}],
        "annotations": [{"image_id": 0, "category_id": 1, "segmentation": [[0, 0, 30, 0, 30, 4, 0, 4]]}],
    }
    (tmp_path / "_annotations.coco.json").write_text(json.dumps(content))
    assert np.array_equal(labels(tmp_path), [SPALL])


def test_a_class_is_refused_for_labels_that_have_none(tmp_path):
    save(tmp_path / "images/a.jpg", PHOTO), save(tmp_path / "masks/a.png", CRACK)
    with pytest.raises(DatasetError, match="no classes"):
        labels(tmp_path, "crack")
