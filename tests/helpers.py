import csv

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
