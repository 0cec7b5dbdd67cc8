"""How true the sizes are: real profiles, rendered bands, a shrunk photo and a tilted marker; and the gauge's time.

    python benchmarks/widths.py DATA [PART...]

DATA holds width_profiles.csv, phantoms/ and photos/. All sizes come from `crackgauge.inspect` or the command.
"""

import csv
import itertools
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple, replace
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from parts import run_parts
from scipy.optimize import minimize
from scipy.spatial import KDTree

import crackgauge
from crackgauge import pipeline
from crackgauge.cli import app
from crackgauge.datasets.layouts import open_dataset
from crackgauge.gauge import tuning
from crackgauge.gauge.widths import Readings
from crackgauge.trace.centre_lines import trace
from crackgauge.trace.skeleton_pixels import SkeletonPixels

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import scenes

FOLDS = 5
THIN_COVERAGE, WIDE_COVERAGE = 0.96, 0.94  # over 90 %, so that it still holds on other groups


def read_table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def tightened(photo, mask):
    relative = photo / np.maximum(cv2.medianBlur(photo, 151), 1)
    return mask & (relative <= (1 + np.quantile(relative[mask], 0.05)) / 2)


def measure_profiles(rows, calibration, gauge="profile", tight=False):
    """Mean width, low and high of each profile, repeated down an image under a band of 11 px."""
    sizes = []
    for row in rows:
        levels = np.array(row["grey_levels"].split(), float)
        padded = np.pad(levels, 48, constant_values=np.median(levels))
        photo = np.tile(padded.round().astype(np.uint8), (128, 1))
        mask = np.zeros(photo.shape, bool)
        mask[:, len(padded) // 2 - 5 : len(padded) // 2 + 6] = True
        with mock.patch.object(tuning, "CALIBRATION", calibration):
            (crack,) = crackgauge.inspect(photo, mask=tightened(photo, mask) if tight else mask, gauge=gauge).cracks[:1]
        sizes.append((crack.mean_width, *(crack.mean_width_interval or (0, 0))))
    return np.array(sizes)


def fit(terms, truth):
    """The gain and offset of least absolute error, then the narrowest interval that covers thin and wide alike."""
    gain, offset = minimize(lambda x: np.abs(terms @ (1, *x) - truth).mean(), (1, 0.1), method="Nelder-Mead").x
    widths, thin = terms @ (1, gain, offset), truth <= 2
    for error, share in sorted(
        itertools.product(np.arange(0, 1, 0.01), np.arange(0, 0.4, 0.01)), key=lambda x: x[0] + 3 * x[1]
    ):
        held = np.abs(widths - truth) <= error + share * widths
        if held[thin].mean() >= THIN_COVERAGE and held[~thin].mean() >= WIDE_COVERAGE:
            return tuning.Calibration(gain, offset, error, share)
    raise RuntimeError("no interval covers the references")


def real_profiles(data):
    rows, shipped = read_table(data / "width_profiles.csv"), tuning.CALIBRATION
    truth = np.array([float(row["width_px"]) for row in rows])
    # Near the shipped constants a width is linear in them, so three runs give its terms.
    gain, offset = shipped.area_gain, shipped.area_offset
    base, with_gain, with_offset = (
        measure_profiles(rows, replace(shipped, area_gain=gain + more[0], area_offset=offset + more[1]))[:, 0]
        for more in ((0, 0), (0.05, 0), (0, 0.05))
    )
    slopes = np.column_stack([with_gain - base, with_offset - base]) / 0.05
    terms = np.column_stack([base - slopes @ (gain, offset), slopes])
    print(f"Constants on all rows: {np.round(astuple(fit(terms, truth)), 2)}; shipped: {astuple(shipped)}")
    groups = np.unique([int(row["group"]) for row in rows], return_inverse=True)[1]
    for title, folds in (("group", groups % FOLDS), ("site", np.array([row["site"] for row in rows]))):
        sizes = np.zeros((len(rows), 3))
        for fold in np.unique(folds):
            scored = folds == fold
            sizes[scored] = measure_profiles(itertools.compress(rows, scored), fit(terms[~scored], truth[~scored]))
        print(f"Real profiles, each {title} scored with constants fitted on the others")
        for name, part in (("all", truth > 0), ("up to 2 px", truth <= 2), ("above 2 px", truth > 2)):
            (width, low, high), true = sizes[part].T, truth[part]
            print(
                f"  {name:11} {part.sum():3} rows: mean absolute error {np.abs(width - true).mean():.3f} px,"
                f" interval holds {((low <= true) & (true <= high)).mean():.1%},"
                f" median span {np.median(high - low):.2f} px against {0.9 + np.median(true) / 4:.2f} allowed"
            )


def phantoms(data):
    folder = data / "phantoms"
    with tempfile.TemporaryDirectory() as survey:
        command = [
            sys.executable,
            "-m",
            "crackgauge",
            "inspect",
            folder / "photos",
            "--masks",
            folder / "masks",
            "-o",
            survey,
        ]
        subprocess.run(command, check=True, capture_output=True)
        found = {Path(row["photo"]).stem: row for row in read_table(Path(survey, "photos.csv"))}
    print("Rendered bands: the worst error of four at each width")
    for width, rows in itertools.groupby(read_table(folder / "truth.csv"), lambda row: float(row["mean_width_px"])):
        errors, passed = [], 0
        for true in rows:
            length, area, mean, widest = (
                float(found[true["name"]][key]) for key in ("length", "area", "mean_width", "max_width")
            )
            true_length, true_widest = float(true["length_px"]), float(true["max_width_px"])
            errors.append(
                (
                    100 * (length / true_length - 1),
                    mean - width,
                    area / length - float(true["area_px2"]) / true_length,
                    widest - true_widest,
                )
            )
            limits = 1.1, max(1.2, 0.027 * width), max(1.2, 0.027 * width), max(1.5, 0.06 * true_widest)
            passed += bool((np.abs(errors[-1]) <= limits).all())
        worst = [max(column, key=abs) for column in zip(*errors, strict=True)]
        print(
            "  {:2.0f} px: length {:+.2f} %, mean {:+.2f} px, area over length {:+.2f} px, maximum {:+.2f} px;".format(
                width, *worst
            ),
            passed,
            "of 4 within limits",
        )


def both_gauges(data):
    """Mean absolute errors, on the same loose masks; and with masks cut from the photo at half the crack's depth."""
    rows, bands = read_table(data / "width_profiles.csv"), read_table(data / "phantoms" / "truth.csv")
    for gauge, tight in (("profile", False), ("pixel-count", False), ("pixel-count", True)):
        widths = measure_profiles(rows, tuning.CALIBRATION, gauge, tight)[:, 0]
        errors = []
        for true in bands:
            photo, mask = (
                cv2.imread(str(next(data.glob(f"phantoms/{kind}/{true['name']}.*"))), 0) for kind in ("photos", "masks")
            )
            totals = crackgauge.inspect(photo, mask=tightened(photo, mask > 0) if tight else mask, gauge=gauge).totals
            errors.append(
                (totals.length / float(true["length_px"]) - 1, totals.mean_width - float(true["mean_width_px"]))
            )
        length, width = np.abs(errors).mean(axis=0)
        print(
            f"{gauge:12}{'tight' if tight else 'loose'} masks: bands' length {length:.1%}, bands' width {width:.2f} px,"
            f" real profiles {np.abs(widths - [float(row['width_px']) for row in rows]).mean():.2f} px"
        )


def shrunk_slab(data):
    photo = cv2.imread(str(data / "photos" / "slab_12mp.jpg"))[..., ::-1]
    small = cv2.resize(photo, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    turn = cv2.getRotationMatrix2D((small.shape[1] / 2, small.shape[0] / 2), 30, 1)
    turn[:, 2] += 650 - np.array(small.shape[1::-1]) / 2
    turned = cv2.warpAffine(small, turn, (1300, 1300), flags=cv2.INTER_CUBIC, borderValue=small[0, 0].tolist())
    original = crackgauge.inspect(photo)
    small_mask = cv2.resize(original.mask() * np.uint8(255), small.shape[1::-1], interpolation=cv2.INTER_AREA)
    copies = {
        "detected anew": crackgauge.inspect(turned),
        "with the original's mask": crackgauge.inspect(
            turned, mask=cv2.warpAffine(small_mask, turn, (1300, 1300)) > 40
        ),
    }

    def samples(cracks):
        """Points, widths, and the length that each stands for."""
        segments = [segment for crack in cracks for segment in crack.segments]
        steps = [np.hypot(*np.gradient(segment.points, axis=0).T) for segment in segments]
        return map(np.concatenate, ([each.points for each in segments], [each.widths_px for each in segments], steps))

    print("The slab's three longest cracks, shrunk to a quarter and turned by 30 degrees; in the original's pixels")
    for title, copy in copies.items():
        copy_points, copy_widths, _ = samples(copy.cracks)
        for crack in sorted(original.cracks, key=lambda crack: -crack.length)[:3]:
            points, widths, steps = samples([crack])
            distance, nearest = KDTree(copy_points).query(((points + 0.5) / 4 - 0.5) @ turn[:, :2].T + turn[:, 2])
            shared = steps * (distance < 4) + 1e-9
            before, after = (np.average(each, weights=shared) for each in (widths, 4 * copy_widths[nearest]))
            if shared.sum() < 1:
                print(f"  {title}: the crack of {crack.length:.0f} px, {before:.1f} px wide, is not found in the copy")
                continue
            print(
                f"  {title}: {shared.sum() / steps.sum():.0%} of {crack.length:.0f} px is in both,"
                f" {before:.1f} and {after:.1f} px wide, against {max(4, 0.05 * before):.1f} allowed"
            )
        longest = [sorted(each.cracks, key=lambda crack: -crack.length)[:3] for each in (original, copy)]
        pairs = zip(*longest, strict=False)
        print(
            f"  {title}, paired by rank alone:", *(f"{a.mean_width:.1f} and {4 * b.mean_width:.1f};" for a, b in pairs)
        )


def pavement(data):
    """No widths were measured on these; the labels are generous, and show only whether a band is read whole."""
    ratios = []
    for sample in open_dataset(data / "sample").samples:
        photo, label = sample.load()
        if sample.name.startswith("pavement") and (result := crackgauge.inspect(photo.pixels)).cracks:
            ratios.append(result.totals.mean_width * trace(SkeletonPixels.of(label)).lengths.sum() / label.sum())
    print(f"Pavement, mean width over the label's, in {len(ratios)} pictures: at 10, 50 and 90 %:", end=" ")
    print(*np.quantile(ratios, [0.1, 0.5, 0.9]).round(2))


def tilted_marker(data):
    print("A marker scene tilted by 30 degrees about each of four axes: a band 225 mm long and 5 mm (20 px) wide")
    for turn in (0, 45, 90, 200):
        photo, mask, _ = scenes.marker_scene(30, turn)
        (crack,) = crackgauge.inspect(photo, mask=mask, marker_mm=60).cracks
        print(f"  length {crack.length / 225 - 1:+.2%}, width {crack.mean_width / 5 - 1:+.2%}")


def gauging_time(data):
    spent = [0.0]

    def timed(function):
        def call(*arguments, **options):
            start = time.thread_time()
            result = function(*arguments, **options)
            spent[0] += time.thread_time() - start
            return result

        return call

    steps = {name: timed(getattr(pipeline, name)) for name in ("trace", "read_along", "cut_segments", "linked")}
    with (
        mock.patch.multiple(pipeline, **steps),
        mock.patch.object(Readings, "gauged", timed(Readings.gauged)),
        tempfile.TemporaryDirectory() as survey,
    ):
        start = time.perf_counter()
        for photo in (data / "photos").iterdir():  # one at a time, which keeps the work in this process
            app(["inspect", str(photo), "-o", f"{survey}/{photo.stem}"], standalone_mode=False)
        print(f"Tracing and gauging: {spent[0] / (time.perf_counter() - start):.0%} of a run on the real photos")
        for cells in (10, 20, 40, 80):
            covered, spent[0] = scenes.map_cracking(cells), 0
            length = crackgauge.inspect(scenes.photograph(covered), mask=covered).totals.length
            print(f"  map cracking of {length:9,.0f} px: {1e6 * spent[0] / length:.1f} microseconds a pixel of crack")


if __name__ == "__main__":
    run_parts(
        __doc__, ["DATA"], real_profiles, phantoms, both_gauges, shrunk_slab, pavement, tilted_marker, gauging_time
    )
