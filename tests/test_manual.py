"""Runs the commands and examples that the README and the docs show, page by page, on small stand-in files."""

import re
import shlex
import shutil
import textwrap
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import typer
from browser import review_app
from helpers import dask_cluster, geotiff, labelled_set, run, save
from moving_walls import crack, photo, speckled
from walls import write_video

from crackgauge.cli import app
from crackgauge.sizes.standard import STANDARDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STEP = re.compile(r"^    (?:.*\.venv/bin/)?crackgauge (?P<command>.*)|^```python\n(?P<code>(?s:.*?))^```", re.M)
FILE = re.compile(r"`(\w+\.csv)`:\n\n((?:    .*\n)+)")


def steps(page):
    return list(STEP.finditer(page.read_text("utf-8")))


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory, wall):
    root, pixels = tmp_path_factory.mktemp("manual"), wall[0][:300, 500:900]
    for name in ("pier.jpg", "photos/pier1/a.jpg", "new-photos/b.jpg"):
        save(root / name, pixels)
    geotiff(root / "deck.tif", pixels)
    write_video(root / "road.mp4", (wall[0][:300, left : left + 400, 1] for left in range(400, 600, 10)))
    for step, year in enumerate((2026, 2027, 2028)):
        save(root / f"{year}/a.jpg", photo(crack(opening=step), shot=step))
        save(root / f"beam/{step}.png", speckled(crack(width=0, opening=step), shot=step))
    for name in ("my-photos", "deepcrack"):
        labelled_set(root / name, 4)
    shutil.copytree(root / "deepcrack/masks", root / "theirs")
    (root / "run").mkdir()
    run("inspect", root / "photos", "-o", root / "survey", "--mm-per-px", 0.21)
    return root


@pytest.mark.parametrize("page", list(filter(steps, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, stand_ins, tmp_path, monkeypatch):
    from crackgauge.detect.detector import METHODS

    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "here"))
    for name, content in FILE.findall(page.read_text("utf-8")):
        Path(name).write_text(textwrap.dedent(content))
    if page.name == "evaluating.md":
        shutil.copy(METHODS["morph-unet"], "run/model.onnx")
    for step in steps(page):
        if step["code"]:
            exec(step["code"], {})
            continue
        words = shlex.split(step["command"], comments=True)
        if any(word.startswith("SETS") for word in words):  # other people's data; the call itself is checked
            typer.main.get_command(app).commands[words[0]].make_context(words[0], words[1:])
        elif words[0] == "review":
            with review_app(*words[1:]) as address:
                assert httpx.get(address, trust_env=False, timeout=60).status_code == 200
        else:
            if words[0] in ("train", "features"):
                pytest.importorskip("torch")
            with ExitStack() as stack:
                if "--scheduler" in words:
                    words[words.index("--scheduler") + 1] = stack.enter_context(dask_cluster(tmp_path))[0]
                done = run(*words, *["--minutes", 0.01] * (words[0] == "train"))
            assert done.exit_code == 0, (words, done.stderr)


def test_links_lead_somewhere():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    links = [
        (page, *link) for page in PAGES for link in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    ]
    targets = [(page.parent / file if file else page, anchor) for page, file, anchor in links]
    assert [
        (path, anchor) for path, anchor in targets if not path.exists() or (anchor and anchor not in anchors(path))
    ] == []


def test_every_option_and_standard_is_in_the_manual():
    manual = " ".join(page.read_text("utf-8") for page in PAGES)
    options = [each.opts for command in typer.main.get_command(app).commands.values() for each in command.params]
    names = [spellings for spellings in options if spellings[0].startswith("-")] + [[name] for name in STANDARDS]
    assert [spellings for spellings in names if not any(each in manual for each in spellings)] == []
