import json

import numpy as np
import pytest
import torch
from helpers import run, save, textured
from torch import nn

from crackgauge.datasets.layouts import open_dataset
from crackgauge.training.cin import Cin, CinConfig


def tiles(root, seeds, cracked="cracked", sound="sound"):
    """The cracked ones are told by a dark line."""
    for seed in seeds:
        photo = textured(seed)[0]
        save(root / (cracked if seed % 2 else sound) / f"{seed}.png", photo if seed % 2 else np.maximum(photo, 130))
    return root


def test_the_layers_are_the_papers():
    network = Cin(CinConfig()).eval()
    kinds = [type(layer) for layer in network.modules()]
    assert [kinds.count(kind) for kind in (nn.Conv2d, nn.MaxPool2d, nn.BatchNorm2d, nn.Dropout)] == [6, 4, 6, 1]
    assert network.features(torch.zeros(1, 3, 227, 227)).shape == (1, 512, 1, 1)


@pytest.mark.parametrize("names", [("Positive", "Negative"), ("W/CW", "W/UW"), ("test/Cracked", "test/Non-cracked")])
def test_folder_names(tmp_path, names):
    dataset = open_dataset(tiles(tmp_path, (1, 2), *names))
    assert dataset.tiles and {sample.image.stem: sample.load()[1].all() for sample in dataset.samples} == {
        "1": True,
        "2": False,
    }


def test_cross_validation_scores_every_tile_once_and_gives_a_model(tmp_path):
    recipe = 'method = "cin-kmeans"\nstart_from = "cin-kmeans"\nsteps = 30\nminutes = 5\nbatch = 8\n'
    (tmp_path / "r.toml").write_text(recipe + "folds = 2\nvalidations = 1")
    done = run("train", tmp_path / "r.toml", "--data", tiles(tmp_path / "data", range(24)), "-o", tmp_path / "run")
    assert "Mean balanced accuracy of 2 folds" in done.stdout
    first, second = (json.loads((tmp_path / f"run/fold-{number}/run.json").read_bytes()) for number in (1, 2))
    assert (first["training"], len(first["validation"])) == (second["validation"], 12)
    others = tiles(tmp_path / "others", range(100, 120))
    scores = json.loads(
        run("evaluate", "--data", others, "--model", tmp_path / "run/fold-1/model.onnx", "--json").stdout
    )
    assert scores["accuracy"] >= 0.85 and scores["images"] == 20


def test_tiles_pick_the_classifier_and_never_train_a_segmenter(tmp_path):
    data = tiles(tmp_path / "data", range(8))
    assert "no masks" in run("train", "fine-tune", "--data", data, "-o", tmp_path / "run").stderr
    assert "balanced accuracy" in run("train", "--data", data, "-o", tmp_path / "run", "--minutes", 0.002).stdout
