"""Timing a command as a user runs it, and the folders of photos that it is timed on."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import cv2
import psutil
from PIL import Image

from crackgauge.photo.read import is_picture, read_photo
from crackgauge.render.overlay import encode_jpeg
from crackgauge.storage.files import write_file


@dataclass
class Cost:
    seconds: float
    gigabytes: float


def command(*arguments, memory=False):
    """From the start of the process to its end. Memory is the peak of it and its workers together (Linux's PSS)."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen([sys.executable, "-m", "crackgauge", *map(str, arguments)], stdout=subprocess.DEVNULL)
    while memory and process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            peak = max(peak, sum(each.memory_full_info().pss for each in (parent, *parent.children(recursive=True))))
        time.sleep(0.2)
    if process.wait():
        raise RuntimeError(f"{arguments} failed")
    return Cost(time.perf_counter() - start, peak / 1e9)


def fresh_inspect(photos, survey, *options, memory=False):
    shutil.rmtree(survey, ignore_errors=True)
    return command("inspect", photos, "-o", survey, *options, memory=memory)


def pictures(folder):
    return sorted(filter(is_picture, folder.rglob("*")))


def megapixels(folder):
    def pixels(path):
        with Image.open(path) as image:
            return image.width * image.height

    return sum(map(pixels, pictures(folder))) / 1e6


def repeated(folder, count, into, longest_side=None):
    """So many photos: those of `folder`, each time less another row, since a copy would count once.

    Each round is an element of its own, or all would be joined.
    """
    if not into.exists():
        paths = pictures(folder)[:count]
        for first, path in enumerate(paths):
            pixels = read_photo(path).pixels
            if longest_side:
                pixels = cv2.resize(pixels, None, None, *[longest_side / max(pixels.shape)] * 2, cv2.INTER_AREA)
            for rows, number in enumerate(range(first, count, len(paths))):
                write_file(into / f"round {rows}/{number:04}.jpg", encode_jpeg(pixels[rows:], quality=90))
    return into
