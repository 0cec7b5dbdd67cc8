"""Whether the number that a report leads with can be trusted, at default settings.

    python benchmarks/widest.py SETS OUT [PART...]

SETS is the folder that the verifier's recipe trains on, with photos/, card_bars.csv, wall_and_card/ and videos/ too.
Sheets of crops, to be looked at, are written to OUT.
"""

import csv
import itertools
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from conditions import out_of_focus, reshot, shaken
from parts import run_parts
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.special import expit

import crackgauge
from crackgauge.datasets.layouts import open_dataset
from crackgauge.gauge import second_look
from crackgauge.photo.read import read_photo
from crackgauge.render.close_ups import draw_close_ups
from crackgauge.training.recipe import read_recipe
from crackgauge.training.splitting import open_source, split_sources

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import scenes

SCENES = "houses", "cmp_facades", "facades_street", "graffiti"


def structures(sets):
    for sample in open_dataset(sets / "structures").samples:
        photo, label = sample.load()
        yield sample.name, photo.pixels, label


def is_on_a_crack(crack, label):
    """The label is within 14 px or half the reading, and at least four fifths as thick there, less a pixel."""
    (x, y), reach = np.rint(crack.max_width_at).astype(int), max(14, crack.max_width / 2)
    top, left = max(y - 200, 0), max(x - 200, 0)
    near = label[top : y + 200, left : x + 200]
    rows, columns = np.indices(near.shape)
    within = near & (np.hypot(columns + left - x, rows + top - y) <= reach)
    thickness = 2 * cv2.distanceTransform(near.astype(np.uint8), cv2.DIST_L2, 5)[within].max(initial=0)
    return bool(within.any() and crack.max_width <= 1.25 * thickness + 1)


def widest(sets, out):
    others = ((path.stem, read_photo(path).pixels, None) for path in sorted((sets / "photos").iterdir()))
    rows, passed = [], []
    for name, pixels, label in itertools.chain(structures(sets), others):
        result, row = crackgauge.inspect(pixels), np.zeros((320, 960, 3), np.uint8)
        verdict = "" if label is None else bool(result.cracks) and is_on_a_crack(result.cracks[0], label)
        passed += [verdict] * (label is not None)
        print(
            f"  {name:18}{len(result.cracks):3} cracks:", *(f"{c.max_width:5.1f}" for c in result.cracks[:3]), verdict
        )
        if result.cracks:
            strip = draw_close_ups(pixels.__getitem__, result)
            row[:, : strip.shape[1]] = strip
        rows.append(cv2.putText(row, name, (4, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 0), 2))
    print(f"The widest reading is on a crack in {sum(passed)} of {len(passed)} structures")
    out.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(rows), 8):
        sheet = np.vstack([np.hstack(rows[row : row + 2]) for row in range(first, first + 8, 2)])
        cv2.imwrite(str(out / f"widest-{first // 8 + 1}.jpg"), sheet[..., ::-1])


def held_out_scenes(sets, out):
    for source in read_recipe("verifier").sources:
        if source.path in SCENES:
            samples = open_source(source.model_copy(update={"limit": None}), sets).split("test")
            flagged = sum(bool(crackgauge.inspect(sample.image).cracks) for sample in samples)
            print(f"{source.path:16}a crack in {flagged} of {len(samples)} ({flagged / len(samples):.1%})", flush=True)


def reshots(sets, out):
    """The main crack's maximum, in the original's pixels."""
    steady = []
    for name, pixels, _ in structures(sets):
        main = max(crackgauge.inspect(pixels).cracks, key=lambda crack: crack.length)
        line, maxima = np.vstack([segment.points for segment in main.segments]), []
        for seed in range(5):
            shot, matrix, zoom = reshot(pixels, seed)
            moved = cv2.transform(line[None], matrix)[0]
            same = [crack.max_width for crack in crackgauge.inspect(shot).cracks if runs_along(crack, moved)]
            maxima.append(max(same, default=0) / zoom)
        middle = np.median(maxima)
        steady.append(np.abs(np.array(maxima) - middle).max() <= max(0.25 * middle, 0.5))
        print(f"  {name}:", *(f"{each:5.1f}" for each in maxima), steady[-1], flush=True)
    print(f"Five re-shots agree within 25 % or 0.5 px for {sum(steady)} of {len(steady)} cracks")


def runs_along(crack, line):
    near = KDTree(line).query(np.vstack([segment.points for segment in crack.segments]))[0] < 10
    return near.mean() > 0.3


def trunks(sets, out):
    for how in ("masked", "detected"):
        errors = []
        for seed, (width, spacing) in enumerate(itertools.product((20, 30, 40, 60), (60, 80, 100, 150))):
            covered = scenes.trunk_with_twigs(width, spacing, seed)
            result = crackgauge.inspect(
                scenes.on_concrete(covered, seed), mask=covered > 0.5 if how == "masked" else None
            )
            errors.append(result.totals.max_width / width - 1)
        within = sum(abs(error) <= 0.1 for error in errors)
        print(f"Trunks, {how}: {within} of {len(errors)} within 10 %; from {min(errors):+.1%} to {max(errors):+.1%}")


def poor_photos(sets, out):
    """One that is not flagged must keep its widest crack, with the sharp width inside the interval."""
    changes = {"blurred by 3": out_of_focus(3), "blurred by 6": out_of_focus(6), "shaken by 15": shaken(15)}
    counts = Counter()
    for _, pixels, _ in structures(sets):
        sharp = crackgauge.inspect(pixels)
        counts["sharp", "flagged" if sharp.photo.quality else "not flagged"] += 1
        for title, change in changes.items():
            poor = crackgauge.inspect(change(pixels))
            low, high = poor.totals.max_width_interval
            holds = "holds" if low <= sharp.totals.max_width <= high else "wrong and not flagged"
            counts[title, "flagged" if poor.photo.quality else holds] += 1
    for (title, outcome), count in sorted(counts.items()):
        print(f"{title:14}{count:3} {outcome}")


def card(sets, out):
    """Printed bars, each under a thin drawn line."""
    with (sets / "card_bars.csv").open(newline="") as file:
        bars = list(csv.DictReader(file))
    photo, rows = read_photo(sets / "wall_and_card" / "crackcard_064.jpg"), []
    for bar in bars:
        x, y, mask = round(float(bar["x"])), round(float(bar["y"])), np.zeros(photo.shape, bool)
        mask[y - 25 : y + 26, x - 1 : x + 2] = True
        (crack,) = crackgauge.inspect(photo.pixels, mask=mask).cracks
        rows.append((float(bar["nominal_px"]), crack.mean_width, *crack.mean_width_interval))
    for title, low, high in (("up to 7 px", 0, 7), ("above 7 px", 7, 99)):
        true, width, least, most = np.array([row for row in rows if low < row[0] <= high]).T
        held = ((least <= true) & (true <= most)).sum()
        print(
            f"{len(true)} bars {title}, the widest {true.max():.1f}: mean error {(width - true).mean():+.2f} px, mean"
            f" absolute {np.abs(width - true).mean():.2f} px; the interval holds {held}"
        )


def hard_pictures(sets, out):
    """Brickwork that was not trained on, and soft video frames that all show a crack."""
    recipe = read_recipe("verifier")
    ((split,),) = split_sources(
        recipe.model_copy(update={"sources": [s for s in recipe.sources if s.path == "masonry"]}), sets
    )
    found = [
        bool(crackgauge.inspect(photo.pixels).cracks)
        for photo, label in (s.load() for s in split.validation)
        if label.any()
    ]
    print(f"Masonry, validation: a crack in {sum(found)} of {len(found)} cracked tiles")
    for path in sorted((sets / "videos").glob("[hp]*.mp4")):
        video, results = cv2.VideoCapture(path), []
        for frame in np.linspace(0, video.get(cv2.CAP_PROP_FRAME_COUNT) - 2, 8):
            video.set(cv2.CAP_PROP_POS_FRAMES, int(frame))
            results.append(crackgauge.inspect(video.read()[1][..., ::-1]))
        lengths = np.median([result.totals.length for result in results])
        cracked = sum(bool(each.cracks) for each in results)
        print(f"{path.name}: a crack in {cracked} of 8 frames, {lengths:.0f} px in the median")


def candidates(sample, tolerance):
    """The features of each candidate in a picture, and whether most of it lies on the label."""
    (photo, label), rows, features = sample.load(), [], second_look.features
    near = cv2.distanceTransform((~label).view(np.uint8), cv2.DIST_L2, 5) <= tolerance

    def noting(readings, *arguments):
        lines = readings.lines
        crack, (x, y) = lines.crack[lines.owner], np.rint(lines.points).astype(int).T
        on_label = np.bincount(crack, near[y, x]) / np.bincount(crack) > 0.5
        rows.extend(
            np.column_stack([found := features(readings, *arguments), on_label])[np.bincount(crack, lines.steps) > 20]
        )
        return found

    with mock.patch.object(second_look, "features", noting):
        crackgauge.inspect(photo.pixels)
    return rows


def fitted(rows):
    def loss(factors):
        logits = rows[:, :-1] @ factors
        # The prior keeps a factor with few examples, as that of formwork lines, from overruling all else.
        return np.sum(np.logaddexp(0, logits) - rows[:, -1] * logits) + factors @ factors / 2 / 2**2

    return minimize(loss, np.zeros(rows.shape[1] - 1)).x


def chances(sets, out):
    """Fits `CHANCE` on the verifier's validation pictures, and checks it on pictures that were left out of a fit."""
    recipe = read_recipe("verifier")
    sources = [each for each in recipe.sources if each.validation_weight and each.masks in ("complete", "sound")]
    (splits,) = split_sources(recipe.model_copy(update={"sources": sources}), sets)
    pictures = [candidates(each, 2 * split.source.tolerance) for split in splits for each in split.validation]
    folds = [np.array([row for rows in pictures[fold::5] for row in rows]) for fold in range(5)]
    print(f"Fitted on all: {fitted(np.vstack(folds)).round(2)}; shipped: {second_look.CHANCE}")
    said = np.concatenate(
        [expit(own[:, :-1] @ fitted(np.vstack(folds[:n] + folds[n + 1 :]))) for n, own in enumerate(folds)]
    )
    true = np.vstack(folds)[:, -1]
    for low, high in itertools.pairwise((0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)):
        part = (low <= said) & (said < high)
        print(
            f"  {low} to {high}: {part.sum():4} candidates, said {said[part].mean():.2f}, true {true[part].mean():.2f}"
        )


if __name__ == "__main__":
    run_parts(
        __doc__, ["SETS", "OUT"], widest, held_out_scenes, reshots, trunks, poor_photos, card, hard_pictures, chances
    )
