"""The shipped default model, scored on the cracks that `inspect` reports.

    python benchmarks/accuracy.py SETS [PART...]

SETS is the folder that the model's recipe trains on, with deepcrack/, cfd/ and sample/ in it too.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from conditions import as_taken, hard_shadows, low_light
from parts import run_parts
from PIL import Image

import crackgauge
from crackgauge.datasets.audit import audit
from crackgauge.datasets.layouts import open_dataset
from crackgauge.datasets.samples import Dataset, shuffled
from crackgauge.detect.detector import METHODS, load_detector
from crackgauge.detect.morph_unet import tiled
from crackgauge.evaluation.counts import centre_line_counts, iou, precision, recall


def lines(title, samples, tolerance=4, change=as_taken, zoom=1, **options):
    counts = 0
    for photo, label in (sample.load() for sample in samples):
        pixels = cv2.resize(change(photo.pixels), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        label = cv2.resize(label * np.uint8(255), None, fx=zoom, fy=zoom) > 127
        counts += centre_line_counts(crackgauge.inspect(pixels, **options).mask(), label, tolerance * zoom)
    print(
        f"{title:36}{len(samples):4} images",
        *(f"{f.__name__} {f(counts):.3f}" for f in (iou, precision, recall)),
        flush=True,
    )


def flagged(title, samples):
    count = sum(bool(crackgauge.inspect(sample.image).cracks) for sample in samples)
    print(f"{title:36}{count} of {len(samples)} flagged ({count / len(samples):.1%})", flush=True)


def named(sets, folder, start):
    return [sample for sample in open_dataset(sets / folder).samples if sample.name.startswith(start)]


def scores(sets):
    lines("structures (validation), at 12 px", open_dataset(sets / "structures").samples, 12)
    lines("DeepCrack test", open_dataset(sets / "deepcrack").split("test"))
    lines("CFD", open_dataset(sets / "cfd").samples)
    lines("sample walls", named(sets, "sample", "wall"))
    lines("sample pavement (validation)", named(sets, "sample", "pavement"))
    lines("UAV75 test", open_dataset(sets / "uav75").split("test"))
    held = {line for name in ("walls", "sdnet") for line in (sets / f"{name}_test.txt").read_text().split()}
    flagged("crack-free test walls", [s for s in named(sets, "walls", "noncrack") if s.image.name in held])
    flagged("sound SDNET test tiles", [s for s in named(sets, "sdnet_tiles", "W/UW") if s.source in held])


def robustness(sets):
    samples = open_dataset(sets / "deepcrack").split("test")
    for change in (hard_shadows, low_light):
        lines(f"DeepCrack test, {change.__name__}", samples, change=change)
    lines("DeepCrack test, enlarged by 4", samples, zoom=4)


def scouting(sets):
    """What it costs that the detector looks only where it is led. Here even small pictures are searched."""
    structures, hairlines = open_dataset(sets / "structures").samples, open_dataset(sets / "uav75").split("test")
    for how, most_pixels in (("everywhere", math.inf), ("led", 0)):
        with mock.patch.object(tiled, "SEARCHED_WHOLE", most_pixels):
            lines(f"{how}: structures", structures, 12)
            lines(f"{how}: structures, low light", structures, 12, low_light)
            lines(f"{how}: UAV75 test", hairlines)
            lines(f"{how}: DeepCrack test", open_dataset(sets / "deepcrack").split("test"))


def in_floats(sets):
    """The same weights without their 8 bits: what the speed costs."""
    from crackgauge.training.model_files import export, load_weights, save_onnx

    with tempfile.TemporaryDirectory() as scratch:
        save_onnx(export(load_weights("morph-unet")), load_detector().metadata, path := Path(scratch, "floats.onnx"))
        with mock.patch.dict(METHODS, {"morph-unet": path}):
            scores(sets)
            robustness(sets)


def sensitivity(sets):
    for value in (0, 0.25, 0.5, 0.75, 1):
        lines(
            f"DeepCrack train, sensitivity {value}",
            open_dataset(sets / "deepcrack").split("train")[::3],
            sensitivity=value,
        )


def ceiling(sets):
    """What a perfect detector would score: ragged labels thin into side branches, which `inspect` prunes."""
    counts = 0
    for photo, label in (sample.load() for sample in open_dataset(sets / "deepcrack").split("test")):
        counts += centre_line_counts(crackgauge.inspect(photo.pixels, mask=label).mask(), label, 4)
    print(f"DeepCrack test, given its own labels as masks: iou {iou(counts):.3f}")


def fine_tuning(sets):
    """The default `crackgauge train` on 30 photos of a set, scored on its other photos."""
    fine_tuned(open_dataset(sets / "cfd").samples)
    fine_tuned(open_dataset(sets / "cracktree").split("train"))


def fine_tuned(samples):
    command = [sys.executable, "-m", "crackgauge"]
    taught = shuffled(sample.name for sample in samples)[:30]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for sample in samples:
            photo, label = sample.load()
            for kind, pixels in (("images", photo.pixels), ("masks", label)):
                folder = root / ("taught" if sample.name in taught else "others") / kind
                folder.mkdir(parents=True, exist_ok=True)
                Image.fromarray(pixels).save(folder / f"{sample.name}.png")
        start = time.perf_counter()
        subprocess.run([*command, "train", "--data", root / "taught", "-o", root / "run"], check=True)
        print(f"Trained in {(time.perf_counter() - start) / 60:.1f} minutes")
        for title, model in (("shipped", []), ("fine-tuned", ["--model", root / "run" / "model.onnx"])):
            found = json.loads(
                subprocess.check_output([*command, "evaluate", "--data", root / "others", "--json", *model])
            )
            print(title, *(f"{name} {found[name]:.3f}" for name in ("cliou", "ods", "f1")), flush=True)


def leaks(sets):
    """Pictures of the training sets that are also in a set that is said to be unseen."""
    roles = dict.fromkeys(("walls", "crack500", "cracksc", "uav75", "masonry", "sdnet_polygons"), "train")
    roles |= dict.fromkeys(("deepcrack", "cfd", "structures"), "test")
    samples = [
        replace(sample, split=role) for name, role in roles.items() for sample in open_dataset(sets / name).samples
    ]
    print("Pictures on both sides:", audit(Dataset("all", samples)).findings.get("pictures in two splits", "none"))


def _features(pixels):
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    zoom = 320 / max(grey.shape)
    small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    points, descriptors = cv2.SIFT_create(150, contrastThreshold=0.02).detectAndCompute(small, None)
    return np.reshape([point.pt for point in points], (-1, 2)), np.zeros(
        (0, 128), np.float32
    ) if descriptors is None else descriptors


def turned_copies(sets):
    """Roboflow's pictures are turned by any angle, which the audit cannot see through; matched keypoints can."""
    held = set((sets / "walls_test.txt").read_text().split())
    tested = [sample for sample in open_dataset(sets / "walls").samples if sample.image.name in held]
    tested = [sample.load()[0].pixels for sample in tested + open_dataset(sets / "deepcrack").samples]
    places, descriptors = zip(*map(_features, tested), strict=True)
    owner, places = np.repeat(np.arange(len(tested)), list(map(len, places))), np.vstack(places)
    index = cv2.flann_Index(np.vstack(descriptors), {"algorithm": 1, "trees": 4})

    def is_copy(pixels):
        points, own = _features(pixels)
        if len(points) < 7:
            return False
        nearest, distances = index.knnSearch(own, 2, params={"checks": 32})
        clear = distances[:, 0] < 0.7 * distances[:, 1]
        matched = clear & (owner[nearest[:, 0]] == np.bincount(owner[nearest[clear, 0]], minlength=1).argmax())
        if matched.sum() < 7:
            return False
        fitting = cv2.estimateAffine2D(points[matched], places[nearest[matched, 0]], ransacReprojThreshold=3)[1]
        return len(np.unique(points[matched][fitting[:, 0] > 0].round(), axis=0)) >= 7

    controls = [
        np.asarray(Image.fromarray(pixels).resize((416, 416)).rotate(12, Image.BILINEAR)) for pixels in tested[:175:2]
    ]
    photos = {sample.source: sample for sample in open_dataset(sets / "roboflow").samples}.values()
    print(f"Turned test walls that are recognised: {sum(map(is_copy, controls))} of {len(controls)}")
    copies = sum(is_copy(sample.load()[0].pixels) for sample in photos)
    print(f"Roboflow photos that show a test wall or DeepCrack: {copies} of {len(photos)}")


if __name__ == "__main__":
    parts = scores, robustness, scouting, in_floats, sensitivity, ceiling, fine_tuning, leaks, turned_copies
    run_parts(__doc__, ["SETS"], *parts)
