import csv
import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import scenes
from PIL import Image
from typer.testing import CliRunner

from crackgauge.cli import app


def run(*arguments):
    """Call the command line."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(path, **options)
    return path


def table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def exif(orientation=None, make=None, **camera):
    """EXIF with tags named as in the standard."""
    from PIL.ExifTags import IFD, Base

    tags = Image.Exif()
    tags.update({tag: value for tag, value in ((Base.Orientation, orientation), (Base.Make, make)) if value})
    tags.get_ifd(IFD.Exif).update({Base[name]: value for name, value in camera.items()})
    return tags


def band(length=300, width=8, degrees=20, seed=0):
    """A photo of one straight band, and a loose mask of it."""
    covered = scenes.cover(scenes.straight(length, degrees), width)
    return scenes.photograph(covered, seed=seed), scenes.loose(covered)


def textured(seed, side=96):
    """A picture unlike that of any other seed, with a line across it, and the line's mask."""
    rng = np.random.default_rng(seed)
    covered = scenes.cover(
        scenes.polyline((0, rng.uniform(9, side - 9)), (side, rng.uniform(9, side - 9))), 4, (side, side)
    )
    patches = np.kron(rng.normal(0, 20, (side // 8, side // 8)), np.ones((8, 8)))
    return (scenes.photograph(covered) + patches * (1 - covered)).clip(0, 255).astype(np.uint8), covered > 0.5


def labelled_set(root, count, images="images", masks="masks", first=0):
    for seed in range(first, first + count):
        photo, mask = textured(seed)
        save(root / images / f"{seed}.jpg", photo, quality=95)
        save(root / masks / f"{seed}.png", mask)
    return root


def stored(survey, name):
    return json.loads((survey / "photos" / f"{name}.json").read_bytes())


def geotiff(path, pixels, crs="EPSG:32632", transform=(0.0005, 0, 500_000, 0, -0.0005, 5_000_000), **options):
    """A tiled GeoTIFF; by default at 0.5 mm a pixel on the central meridian of UTM zone 32."""
    import rasterio

    bands = np.atleast_3d(pixels).transpose(2, 0, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    options |= {"crs": crs, "transform": rasterio.Affine(*transform), "dtype": bands.dtype, "tiled": True}
    with rasterio.open(path, "w", "GTiff", *bands.shape[:0:-1], len(bands), **options) as file:
        file.write(bands)
    return path


def geotagged(north=(48, 30, 0), west=(9, 15, 0), **tags):
    from PIL.ExifTags import IFD

    tagged = exif(**tags)
    tagged.get_ifd(IFD.GPSInfo).update({1: "N", 2: north, 3: "W", 4: west})
    return tagged


@contextmanager
def background(*arguments, **options):
    """A Python module as a process of its own, which is killed at the end."""
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], text=True, **options)
    with process:
        try:
            yield process
        finally:
            process.kill()


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return answer


@contextmanager
def dask_cluster(folder):
    """A scheduler and two workers on loopback, started as the manual says. Yields the address and the workers."""
    from distributed import Client

    file, quiet = folder / "scheduler.json", {"stderr": subprocess.DEVNULL}
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    file.unlink(missing_ok=True)
    with ExitStack() as stack:
        stack.enter_context(background("dask", "scheduler", *local, "--port", 0, "--scheduler-file", file, **quiet))
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        worker = "dask", "worker", address, *local, "--nthreads", 1, "--no-nanny"
        workers = [stack.enter_context(background(*worker, **quiet)) for _ in range(2)]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


class KilledError(BaseException):
    """No handler of ordinary errors sees it."""


@contextmanager
def killed_after(steps):
    """As if the process were killed once it has replaced, renamed or deleted so many files."""
    left = [steps]

    def dying(original):
        def call(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                raise KilledError
            return original(*arguments, **options)

        return call

    with mock.patch.multiple(Path, **{name: dying(getattr(Path, name)) for name in ("replace", "rename", "unlink")}):
        yield


def two_cracks(seed=0):
    """A small photo of a wide and a thin crack, unlike that of any other seed, and its mask."""
    covered = sum(scenes.cover(scenes.straight(130, 0, (80, y)), width, (120, 160)) for y, width in ((30, 8), (90, 3)))
    return scenes.photograph(covered, seed=seed), scenes.loose(covered)
