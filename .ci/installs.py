"""Installs crackgauge in new environments outside the checkout: plain, and then with one extra after another.

Run it in the development environment, which makes the test files.
"""

import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import chdir
from pathlib import Path

import pillow_heif
import tifffile

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.append(str(CHECKOUT / "tests"))
from helpers import dask_cluster, geotiff, labelled_set, save, textured  # noqa: E402


def environment(name, requirement):
    subprocess.run([sys.executable, "-m", "venv", name], check=True)
    programs = Path(name, "Scripts" if os.name == "nt" else "bin").absolute()
    install(programs, requirement)
    subprocess.run([programs / "crackgauge", "demo", "-o", f"{name}-demo"], check=True)
    subprocess.run([programs / "crackgauge", "export", f"{name}-demo", "--to", "pdf,xlsx,dxf,coco,labelme"], check=True)
    subprocess.run([programs / "crackgauge", "target", "-o", "target.pdf"], check=True)
    return programs


def install(programs, requirement):
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", requirement], check=True)


def serves_its_page(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            home, token = app.stdout.readline().split()[1].split("?token=")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            page = direct.open(f"{home}?token={token}").read().decode()
            leaflet, own = re.findall(r'<script[^>]* src="([^"]+)"', page)
            for script in (leaflet, own, own.replace("app.js", "preact/standalone.module.js")):
                direct.open(f"{home}{token}/{script}").close()
        finally:
            app.kill()


def main():
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", CHECKOUT], check=True)
    environment("from-git", f"git+{CHECKOUT.as_uri()}")
    programs = environment("from-wheel", next(Path().glob("*.whl")))
    pillow_heif.register_heif_opener()
    photo = textured(0)[0]
    tifffile.imwrite("deep.tif", photo.astype("uint16") * 257, compression="zstd")
    with dask_cluster(Path()) as (address, _):
        features = {
            "heic": ["inspect", save(Path("a.heic"), photo), "-o", "heic"],
            "tiff": ["inspect", "deep.tif", "-o", "tiff"],
            "geo": ["inspect", geotiff(Path("a.tif"), photo), "-o", "geo", "--export", "geojson"],
            "cluster": ["inspect", "a.tif", "-o", "cluster", "--scheduler", address],
            "review": ["review", "geo", "--no-browser"],
            "train": ["train", "--data", labelled_set(Path("data"), 4), "-o", "run", "--minutes", "0.01"],
        }
        for extra, arguments in features.items():
            command = [programs / "crackgauge", *arguments]
            without = subprocess.run(command, capture_output=True, text=True, timeout=120)
            if not without.returncode or f'pip install "crackgauge[{extra}]"' not in without.stderr:
                sys.exit(f"Without the extra {extra}, the error should name it:\n{without.stderr}")
            install(programs, f"{next(Path().glob('*.whl'))}[{extra}]")
            serves_its_page(command) if extra == "review" else subprocess.run(command, check=True)
            print(f"The extra {extra} adds its feature.", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as outside, chdir(outside):
        main()
