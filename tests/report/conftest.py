import pytest
import scenes
from helpers import run, save

PHOTOS = {
    "Pier 1/a.png": [(16, (20, 50), (380, 50)), (2, (20, 200), (380, 200))],
    "Pier 1/b.png": [(7, (200, 20), (200, 380))],
    "Pier 2/c.png": [(7, (50, 50), (350, 350)), (7, (300, 40), (340, 40))],
    "loose/d.png": [(7, (20, 100), (380, 100))],
    "Deck/sound.png": [],
}


@pytest.fixture(scope="package")
def bridge(tmp_path_factory):
    """A survey at 0.1 mm a pixel, of drawn cracks that are each well within one grade."""
    root = tmp_path_factory.mktemp("bridge")
    for seed, (name, lines) in enumerate(PHOTOS.items()):
        covered = sum(
            (scenes.cover(scenes.polyline(*ends), width) for width, *ends in lines),
            0 * scenes.cover(scenes.straight(9, 0), 1),
        )
        save(root / "in" / name, scenes.photograph(covered, seed=seed))
        save(root / "masks" / name, scenes.loose(covered))
    (root / "elements.csv").write_text("Photo;Element\nb.png;Pier 1\nD.png;pier 1\n", "utf-8")
    options = "--masks", root / "masks", "--mm-per-px", 0.1, "--scales", root / "elements.csv"
    done = run(
        "inspect",
        root / "in",
        "-o",
        root / "out",
        *options,
        "--standard",
        "aashto-reinforced",
        "--export",
        "pdf,xlsx,dxf",
    )
    assert done.exit_code == 0
    return root / "out"
