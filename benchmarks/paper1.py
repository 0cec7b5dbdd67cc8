"""The morphological U-Net paper's tables, from our own runs.

    python benchmarks/paper1.py SETS RUNS [PART...]

SETS holds crack500/, cfd/, cracktree/ and deepcrack/. A run that RUNS lacks is trained first.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from conditions import hard_shadows, low_light
from parts import run_parts
from torch.utils.flop_counter import FlopCounterMode

from crackgauge.datasets.layouts import open_dataset
from crackgauge.detect.detector import load_detector
from crackgauge.detect.model_file import ModelMetadata
from crackgauge.evaluation.counts import THRESHOLDS, f_score, overlap_counts
from crackgauge.evaluation.predictors import probabilities_of
from crackgauge.evaluation.run import evaluate
from crackgauge.training.losses import multiple_loss
from crackgauge.training.model_files import export, save_onnx
from crackgauge.training.network import MorphUNet
from crackgauge.training.recipe import read_recipe
from crackgauge.training.run import train
from crackgauge.training.targets import CRACK

FIGURES = "ods", "ois", "aiu", "sods", "sois", "f1"
VARIANTS = "unet", "multiple-loss", "morphology", "both"


def scored(recipe, data, runs, every=1):
    """Print the recipe's figures on the test split; return its detector and that split."""
    plan = read_recipe(recipe)
    model = runs / plan.name / "model.onnx"
    detector = load_detector(model=model if model.with_name("finished").exists() else train(plan, data, model.parent))
    samples = open_dataset(data).split("test")[::every]
    scores = evaluate(samples, probabilities_of(detector))
    print(f"{recipe:24}{len(samples):5} images ", *(f"{name} {scores[name]:.3f}" for name in FIGURES), flush=True)
    return detector, samples


def tables(sets, runs):
    for name in ("cfd", "cracktree", "deepcrack", "deepcrack-resnet", "crack500", "crack500-resnet"):
        scored(f"light/{name}", sets / name.removesuffix("-resnet"), runs)


def ablation(sets, runs):
    for variant in VARIANTS:
        detector, samples = scored(f"ablation/{variant}", sets / "crack500", runs, every=4)
        counts = dict.fromkeys((hard_shadows, low_light), 0)
        for photo, label in (sample.load() for sample in samples):
            for change in counts:
                counts[change] += overlap_counts(detector.probability(change(photo.pixels)), label, THRESHOLDS[1:])
        print(
            " " * 36,
            *(f"sods in {change.__name__} {f_score(each).max():.3f}" for change, each in counts.items()),
            flush=True,
        )


def overfit(sets, runs):
    """The full-width network on four crops of 64 px, each on a crack."""
    crops = []
    for photo, label in (sample.load() for sample in open_dataset(sets / "deepcrack").split("train")[::75]):
        points = np.argwhere(label[32:-32, 32:-32])
        top, left = points[len(points) // 2]
        crops.append([each[top : top + 64, left : left + 64] for each in (photo.pixels, label)])
    images, labels = (torch.tensor(np.array(each)) for each in zip(*crops, strict=True))
    torch.manual_seed(0)
    network = MorphUNet(read_recipe("paper").network)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    for step in range(41):
        logits = network(images.permute(0, 3, 1, 2).float())
        if step % 10 == 0:
            found = logits[:, 0] > 0
            print(
                f"full width, step {step}: F1 {2 * (found & labels).sum() / (found.sum() + labels.sum()):.3f}",
                flush=True,
            )
        optimiser.zero_grad()
        multiple_loss(logits, labels * CRACK).backward()
        optimiser.step()


def cost(sets, runs):
    """For one image of Crack500's size, at its own resolution; a multiply-add counts as two operations."""
    pixels = np.zeros((368, 640, 3), np.uint8)
    for recipe in ("paper", *(f"ablation/{variant}" for variant in VARIANTS), "morph-unet-start"):
        network = MorphUNet(read_recipe(recipe).network).eval()
        with torch.no_grad(), FlopCounterMode(display=False) as counter:
            network(torch.zeros(1, 3, *pixels.shape[:2]))
        with tempfile.TemporaryDirectory() as folder:
            save_onnx(
                export(network),
                ModelMetadata(name=recipe, threshold=0.5, stride=network.config.stride),
                Path(folder, "model.onnx"),
            )
            detector = load_detector(model=Path(folder, "model.onnx"))
        seconds = []
        while len(seconds) < 2 or sum(seconds) < 1:
            start = time.perf_counter()
            detector.probability(pixels)
            seconds.append(time.perf_counter() - start)
        parameters = sum(parameter.numel() for parameter in network.parameters())
        print(
            f"{recipe:24}{parameters / 1e6:7.3f} M parameters {counter.get_total_flops() / 1e9:6.1f} GFLOP"
            f" {1 / min(seconds):6.1f} images/s on one core"
        )


if __name__ == "__main__":
    run_parts(__doc__, ["SETS", "RUNS"], tables, ablation, overfit, cost)
