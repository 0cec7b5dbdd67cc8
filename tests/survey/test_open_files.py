"""Windows lets no file be replaced, moved or deleted while a program has it open."""

import os
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import pytest
from helpers import run, save, table, two_cracks

from crackgauge.storage import files
from crackgauge.survey.outputs import OUT_OF_DATE

OUT = Path("out")


@contextmanager
def refusing(method, held):
    def call(path, *arguments, **options):
        if {Path(each).resolve() for each in (path, *arguments[: method != "open"])} & held:
            raise PermissionError(13, "Access is denied", str(path))
        return original(path, *arguments, **options)

    original = getattr(Path, method)
    with mock.patch.object(Path, method, call):
        yield


@contextmanager
def held_open(*paths, readable=True):
    """For real on Windows, and as Windows would answer elsewhere."""
    methods = ["replace", "rename", "unlink"] * (os.name != "nt") + ["open"] * (not readable)
    with ExitStack() as stack:
        for path in paths:
            stack.enter_context(path.open("rb"))
        for method in methods:
            stack.enter_context(refusing(method, {path.resolve() for path in paths}))
        yield


def inspect(mm_per_px, *options):
    return run("inspect", "in", "-o", OUT, "--masks", "masks", "--mm-per-px", mm_per_px, *options)


def units(name):
    return {row["unit"] for row in table(OUT / name)}


@pytest.fixture(autouse=True)
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "_PAUSES_S", [0])
    for seed, name in enumerate("bc"):
        for folder, pixels in zip(("in", "masks"), two_cracks(seed), strict=True):
            save(Path(folder, f"{name}.png"), pixels)
    assert run("inspect", "in", "-o", OUT, "--masks", "masks", "--export", "labelme").exit_code == 0


@pytest.mark.parametrize("readable", [True, False])
def test_an_open_table_is_named_and_all_else_is_written(readable):
    with held_open(OUT / "cracks.csv", readable=readable):
        done = inspect(1, "--export", "xlsx,dxf")
    assert done.exit_code == 1 and "cracks.csv is open in another program" in done.stderr and ".part" not in done.stderr
    assert (units("photos.csv"), units("cracks.csv"), units("segments.csv")) == ({"mm"}, {"px"}, {"mm"})
    assert all((OUT / name).exists() for name in ("cracks.xlsx", "cracks.dxf", OUT_OF_DATE))
    assert run("export", OUT).exit_code == 0 and units("cracks.csv") == {"mm"}
    assert not [*OUT.glob("*edited*"), *OUT.glob(OUT_OF_DATE), *OUT.rglob("*.part")]


def test_every_open_file_is_named_at_once():
    with held_open(OUT / "photos.csv", OUT / "segments.csv", OUT / "report.html"):
        done = inspect(1)
    assert all(name in done.stderr for name in ("photos.csv", "segments.csv", "report.html"))


def test_an_open_file_that_stays_the_same_is_no_fault():
    with held_open(OUT / "cracks.csv", OUT / "labelme/0001-b.jpg"):
        assert run("export", OUT, "--to", "labelme").exit_code == 0


def test_a_table_that_was_edited_and_is_still_open_is_kept():
    (OUT / "cracks.csv").write_text("mine")
    (OUT / "photos.csv").write_text("mine too")
    with held_open(OUT / "cracks.csv"):
        told = inspect(1).stderr
    assert "cracks.csv is open" in told and "kept as photos (edited).csv" in told
    assert inspect(1).exit_code == 0 and (OUT / "cracks (edited).csv").read_text() == "mine"


def test_an_open_picture_does_not_wreck_an_exported_folder():
    for folder, pixels in zip(("in", "masks"), two_cracks(9), strict=True):
        save(Path(folder, "a.png"), pixels)  # it moves the others' numbers on
    with held_open(OUT / "labelme/0001-b.jpg"):
        assert "0001-b.jpg is open" in inspect(1, "--export", "labelme").stderr
    assert (OUT / "labelme/0003-c.json").exists() and (OUT / "labelme" / OUT_OF_DATE).exists()
    assert run("export", OUT, "--to", "labelme").exit_code == 0
    assert sorted(path.name for path in (OUT / "labelme").glob("*.jpg")) == ["0001-a.jpg", "0002-b.jpg", "0003-c.jpg"]


def test_an_open_overlay_does_not_cost_its_photo_the_result():
    before = (overlay := OUT / "photos/b.png.overlay.jpg").read_bytes()
    with held_open(overlay):
        assert "b.png.overlay.jpg is out of date" in inspect(1).stderr
    assert [(row["photo"], row["unit"]) for row in table(OUT / "cracks.csv")].count(("b.png", "mm")) == 2
    assert run("export", OUT).stderr == "" and overlay.read_bytes() != before


def test_a_file_that_is_held_only_for_a_moment_is_waited_for(monkeypatch):
    with ExitStack() as scanner:
        scanner.enter_context(held_open(OUT / "cracks.csv"))
        monkeypatch.setattr(files.time, "sleep", lambda seconds: scanner.close())
        files.write_file(OUT / "cracks.csv", b"new")
    assert (OUT / "cracks.csv").read_bytes() == b"new"


def test_a_folder_without_write_permission_is_refused_at_once():
    with mock.patch("os.open", side_effect=PermissionError(13, "Access is denied")) as attempt:
        done = inspect(1)
    assert (done.exit_code, attempt.call_count) == (2, 1) and "cannot write to" in done.stderr
