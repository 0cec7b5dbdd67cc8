"""From one small photo to a gigapixel, 5,000 photos and a cluster; the exports and the other commands.

    python benchmarks/scaling.py PHOTOS SET WORK [PART...]

PHOTOS holds full-size photos. SET is a labelled set of small ones, with images/ and masks/. WORK is an empty folder
with 12 GB of room; what one part makes there, the next uses. Run it on an idle Linux machine.
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import rasterio
from parts import run_parts
from rasterio.windows import Window
from timing import command, fresh_inspect, megapixels, pictures, repeated

import crackgauge
from crackgauge.photo.read import read_photo
from crackgauge.render.overlay import PREVIEW_SIDE

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import chromium
from helpers import dask_cluster

SCALED = "--standard", "aashto-reinforced", "--scales"


def median(measure, rounds=5):
    return float(np.median([measure() for _ in range(rounds)]))


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def start_up(photos, small, work):
    one = pictures(small / "images")[0]
    print(f"--help: {median(lambda: command('--help').seconds):.2f} s")
    print(f"One small photo: {median(lambda: fresh_inspect(one, work / 'one').seconds):.2f} s")
    first, second = (seconds(lambda: crackgauge.inspect(one)) for _ in range(2))
    print(f"crackgauge.inspect: {first:.3f} s, then {second:.3f} s")


def small_photos(photos, small, work):
    folders = repeated(photos, 12, work / "12"), repeated(small / "images", 1000, work / "1000")
    full, little = (
        megapixels(each) / median(lambda f=each: fresh_inspect(f, work / "out").seconds, 3) for each in folders
    )
    print(f"1,000 small photos: {little:.1f} MP/s, {little / full:.2f} x the rate of a dozen full-size ones")
    print(f"The same again, with nothing changed: {command('inspect', folders[1], '-o', work / 'out').seconds:.1f} s")


def many_photos(photos, small, work):
    for count in (500, 5000):
        cost = fresh_inspect(repeated(small / "images", count, work / f"small-{count}"), work / "out", memory=True)
        rows = sum(
            len((work / "out" / f"{name}.csv").read_bytes().splitlines()) for name in ("photos", "cracks", "segments")
        )
        print(f"{count} small photos: {cost.seconds:.0f} s, {cost.gigabytes:.3f} GB, {rows:,} table rows")


def _mosaic(photo, side, path):
    """The photo mirrored again and again, so that its cracks run on across the whole mosaic."""
    pixels = read_photo(photo).pixels[:3072, :3072].transpose(2, 0, 1)
    place = {"crs": "EPSG:32632", "transform": rasterio.Affine(0.0005, 0, 5e5, 0, -0.0005, 5e6)}
    layout = {"tiled": True, "compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 90, "bigtiff": "yes"}
    with rasterio.open(path, "w", "GTiff", side, side, 3, dtype="uint8", **place, **layout) as file:
        for row, column in np.ndindex((-(-side // 3072),) * 2):
            piece = pixels[:, :: (-1) ** row, :: (-1) ** column][:, : side - 3072 * row, : side - 3072 * column]
            file.write(piece, window=Window(3072 * column, 3072 * row, *piece.shape[:0:-1]))


def gigapixel(photos, small, work):
    photo, rates = max(pictures(photos), key=lambda path: min(read_photo(path).shape)), []
    for side in (10_000, 31_623):
        if not (path := work / f"mosaic-{side}.tif").exists():
            _mosaic(photo, side, path)
        cost = fresh_inspect(path, work / f"mosaic-{side}", memory=True)
        metres = json.loads((work / f"mosaic-{side}/photos/{path.name}.json").read_bytes())["totals"]["length"] / 1000
        rates.append(side**2 / 1e6 / cost.seconds)
        print(f"{side**2 / 1e6:.0f} MP: {rates[-1]:.1f} MP/s, {cost.gigabytes:.2f} GB, {metres:.0f} m of crack")
    print(f"Time for a pixel: {rates[0] / rates[1]:.2f} x that of the smaller")


def cluster(photos, small, work):
    with dask_cluster(work) as (address, _):
        fresh_inspect(repeated(photos, 12, work / "12"), work / "out", "--scheduler", address)  # their imports
        for count, source in ((12, photos), (1000, small / "images")):
            folder = repeated(source, count, work / str(count))
            here, there = (fresh_inspect(folder, work / "out", *how).seconds for how in ([], ["--scheduler", address]))
            print(f"{count} photos: {here:.1f} s locally, {there:.1f} s on two Dask workers")
        print(f"Overhead: {1000 * (there - here) / count:.1f} ms a photo")


def _survey_of_500(photos, work):
    folder = repeated(photos, 500, work / "500")
    (work / "scales.csv").write_text("photo,mm_per_px\n" + "".join(f"{path.name},0.1\n" for path in pictures(folder)))
    return fresh_inspect(folder, work / "survey-500", *SCALED, work / "scales.csv").seconds


def rescaling(photos, small, work):
    folder = repeated(photos, 100, work / "100")
    first = fresh_inspect(folder, work / "out", "--mm-per-px", 0.1).seconds
    os.sync()
    again = command("inspect", folder, "-o", work / "out", "--mm-per-px", 0.2).seconds
    print(f"100 photos: inspected in {first:.1f} s; given another scale in {again:.1f} s, {again / first:.2f} x that")


def exports(photos, small, work):
    inspection, formats = _survey_of_500(photos, work), ["pdf", "xlsx", "dxf", "coco", "labelme"]
    print(f"500 photos, {megapixels(work / '500'):.0f} MP: inspected in {inspection:.0f} s")
    os.sync()  # or the disk would still be writing the inspection
    together = command("export", work / "survey-500", "--to", ",".join(formats)).seconds
    print(f"All exports: {together:.1f} s, {together / inspection:.2f} x the inspection")
    with chromium() as browser:
        page = browser.new_page()
        address = (work / "survey-500/report.html").absolute().as_uri()
        print(f"report.html opens in {seconds(lambda: page.goto(address)):.2f} s")


def long_report(photos, small, work):
    """The photos are only as large as the pictures from which a report is made."""
    folder, survey = repeated(photos, 1000, work / "1000-previews", PREVIEW_SIDE), work / "survey-1000"
    fresh_inspect(folder, survey, "--mm-per-px", 0.3, "--standard", "aashto-reinforced", "--no-join")
    cost = command("export", survey, "--to", "pdf", memory=True)
    page, pdf = ((survey / name).stat().st_size / 1e6 for name in ("report.html", "report.pdf"))
    print(
        f"1,000 photos: PDF of {pdf:.0f} MB in {cost.seconds:.0f} s and {cost.gigabytes:.2f} GB; page of {page:.0f} MB"
    )
    with chromium() as browser:
        tab = browser.new_page()
        print(f"The page opens in {seconds(lambda: tab.goto((survey / 'report.html').absolute().as_uri())):.2f} s")


def commands(photos, small, work):
    few, one, large = work / "few", pictures(small / "images")[0], pictures(photos)[0]
    for path in pictures(small / "images")[:8]:
        for kind in ("images", "masks"):
            (few / kind).mkdir(parents=True, exist_ok=True)
            shutil.copy(next((small / kind).glob(f"{path.stem}.*")), few / kind)
    fresh_inspect(one, work / "one")
    calls = {
        "demo": ["demo", "-o", work / "demo"],
        "target": ["target", "-o", work / "target.pdf"],
        "export, one photo": ["export", work / "one", "--to", "pdf,xlsx,dxf,coco,labelme"],
        "evaluate, 8 pictures": ["evaluate", "--data", few],
        "evaluate, the whole set": ["evaluate", "--data", small],
        "features, a small photo": ["features", one, "-o", work / "features.png"],
        "features, a full-size photo": ["features", large, "-o", work / "features.png"],
        "train for 3 s, 8 pictures": ["train", "--data", few, "-o", work / "run", "--minutes", 0.05],
        "train for 3 s, the whole set": ["train", "--data", small, "-o", work / "run", "--minutes", 0.05],
    }
    for title, arguments in calls.items():
        for name in ("demo", "run"):
            shutil.rmtree(work / name, ignore_errors=True)
        cost = command(*arguments, memory=True)
        print(f"{title:32}{cost.seconds:6.1f} s {cost.gigabytes:5.2f} GB", flush=True)


if __name__ == "__main__":
    parts = start_up, small_photos, many_photos, gigapixel, cluster, rescaling, exports, long_report, commands
    run_parts(__doc__, ["PHOTOS", "SET", "WORK"], *parts)
