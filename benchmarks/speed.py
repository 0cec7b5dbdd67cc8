"""The whole `crackgauge inspect` command beside the bare forward pass of any ONNX network, on the same cores.

    python benchmarks/speed.py PHOTOS PEER.onnx [PEER.onnx ...] [--method NAME ...]

PHOTOS holds a dozen or more different full-size photos. A peer takes one float image, 1 x 3 x height x width; open
sides are set to 640. Run it on an idle Linux machine.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from timing import command, pictures

import crackgauge
from crackgauge.detect.detector import DEFAULT_METHOD, load_detector
from crackgauge.photo.read import read_photo

CORES = cv2.getNumberOfCPUs()


def peer_rate(path, threads, seconds=2):
    """Pixels a second, with `threads` cores on each image and as many images at once as then fit."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    (declared,) = session.get_inputs()
    sides = [side if isinstance(side, int) else 640 for side in declared.shape[2:]]
    feed = {declared.name: np.random.default_rng(0).random((1, 3, *sides), np.float32)}

    def rate(_):
        session.run(None, feed)
        start, runs = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            session.run(None, feed)
            runs += 1
        return runs * np.prod(sides) / (time.perf_counter() - start)

    with ThreadPoolExecutor(CORES) as pool:
        return sum(pool.map(rate, range(CORES // threads)))


def inspect(path, method, memory=False):
    with tempfile.TemporaryDirectory() as survey:
        return command("inspect", path, "-o", survey, "--method", method, memory=memory)


def python_rate(photos):
    start = time.perf_counter()
    return sum(crackgauge.inspect(photo.path).photo.surface_px for photo in photos) / (time.perf_counter() - start)


def detection_rate(photos):
    detector, start = load_detector(), time.perf_counter()
    return sum(detector.locate(photo.pixels)[0].size for photo in photos) / (time.perf_counter() - start)


def main(folder, peers, methods, rounds):
    photos = [read_photo(path) for path in pictures(folder)]
    pixels, rates = sum(photo.grey.size for photo in photos), {}
    for _ in range(rounds):  # interleaved, so that a slow minute slows all alike
        for peer in peers:
            rates.setdefault(f"{peer.stem}, all cores on one image", []).append(peer_rate(peer, CORES))
            rates.setdefault(f"{peer.stem}, an image on each core", []).append(peer_rate(peer, 1))
        rates.setdefault("detection alone", []).append(detection_rate(photos))
        rates.setdefault("crackgauge.inspect, one after another", []).append(python_rate(photos))
        for method in methods:
            rates.setdefault(f"whole command, {method}", []).append(pixels / inspect(folder, method).seconds)
    medians = {name: np.median(each) for name, each in rates.items()}
    fastest_peer = max(list(medians.values())[: 2 * len(peers)])
    print(f"{len(photos)} photos, {pixels / 1e6:.0f} MP, {CORES} cores, median of {rounds} rounds")
    for name, rate in medians.items():
        print(f"{name:44}{rate / 1e6:6.1f} MP/s {rate / fastest_peer:6.2f} x the fastest peer")
    largest = max(photos, key=lambda photo: photo.grey.size)
    alone, together = (inspect(path, methods[0], memory=True).gigabytes for path in (largest.path, folder))
    print(f"Peak memory: {alone:.2f} GB for the photo of {largest.grey.size / 1e6:.0f} MP, {together:.2f} GB for all")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("peers", type=Path, nargs="+")
    parser.add_argument("--method", nargs="+", default=[DEFAULT_METHOD])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    main(arguments.photos, arguments.peers, arguments.method, arguments.rounds)
