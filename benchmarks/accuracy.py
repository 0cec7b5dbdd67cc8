"""The shipped default model, scored on the cracks that `inspect` reports.

    python benchmarks/accuracy.py SETS [PART...]

SETS is the folder that the model's recipe trains on, with deepcrack/, cfd/ and sample/ in it too.
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from conditions import as_taken, hard_shadows, low_light
from parts import run_parts
from PIL import Image

import crackgauge
from crackgauge.datasets.audit import audit
from crackgauge.datasets.layouts import open_dataset
from crackgauge.datasets.samples import Dataset, shuffled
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


def sensitivity(sets):
    for value in (0, 0.25, 0.5, 0.75, 1):
        lines(
            f"DeepCrack train, sensitivity {value}",
            open_dataset(sets / "deepcrack").split("train")[::3],
            sensitivity=value,
        )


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


if __name__ == "__main__":
    run_parts(__doc__, ["SETS"], scores, robustness, sensitivity, fine_tuning, leaks)
