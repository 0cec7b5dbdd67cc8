import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from helpers import background, band, dask_cluster, run, save, table, until

import crackgauge
from crackgauge.storage import files
from crackgauge.summary.entries import Presentation
from crackgauge.survey.folder import SurveyFolder
from crackgauge.survey.job import Job
from crackgauge.survey.workers import Local

TABLES = "photos.csv", "cracks.csv", "segments.csv"


@pytest.fixture(scope="module")
def reference(tmp_path_factory, wall):
    """Photos, and their survey from an undisturbed run."""
    root = tmp_path_factory.mktemp("surviving")
    for number in range(16):
        save(root / f"in/{number:02}.jpg", wall[0][20 * number :][:800, 300:1300])
    assert run("inspect", root / "in", "-o", root / "out", "--workers", 1).exit_code == 0
    return root


def same_tables(survey, reference):
    return all((survey / name).read_bytes() == (reference / "out" / name).read_bytes() for name in TABLES)


def results(survey):
    return {path.name: path.stat().st_mtime_ns for path in (survey / "photos").glob("*.json")}


def detected(survey):
    return {path.name: path.stat().st_mtime_ns for path in (survey / "record").glob("?" * 24 + ".json")}


def test_a_killed_run_loses_nothing_and_leaves_no_worker(reference, tmp_path):
    with background("crackgauge", "inspect", reference / "in", "-o", tmp_path, "--workers", 2) as process:
        until(lambda: len(results(tmp_path)) >= 2)
        workers = psutil.Process(process.pid).children(recursive=True)
    until(lambda: not any(map(is_alive, workers)))
    finished = detected(tmp_path)
    assert workers and len(finished) < 16
    assert run("export", tmp_path).exit_code == 1  # the others are not passed off as free of cracks
    assert sum(row["status"] == "ok" for row in table(tmp_path / "photos.csv")) == len(finished)
    assert run("inspect", reference / "in", "-o", tmp_path, "--workers", 3).exit_code == 0
    assert same_tables(tmp_path, reference) and finished.items() <= detected(tmp_path).items()
    assert not list(tmp_path.rglob("*.part"))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Fatal:
    """An order that ends the process which looks at it."""

    def __bool__(self):
        os._exit(9)


def test_a_worker_that_dies_fails_its_photo_alone(reference):
    survey = crackgauge.Survey(reference / "out")
    orders = [Fatal() if number == 2 else None for number in range(6)]
    jobs = [
        Job(survey.folder, photo, Presentation(), order)
        for photo, order in zip(survey.record.photos, orders, strict=False)
    ]
    entries = sorted(Local(2).run(jobs), key=lambda entry: entry.name)
    assert [entry.name for entry in entries if not entry.result] == ["02.jpg"]
    assert len(entries) == 6 and "died" in entries[2].message


def test_a_script_needs_no_main_guard(reference, tmp_path):
    script = f"import crackgauge\nprint(len(crackgauge.Survey('out').add({str(reference / 'in')!r}).concerned))"
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True) == "16\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("ab", 5):
        for folder, pixels in zip(("in", "masks"), band(seed=seed), strict=True):
            save(tmp_path / folder / f"{name}.png", pixels)
    assert inspect().exit_code == 0
    return tmp_path


def inspect(*options, path="in"):
    return run("inspect", path, "-o", "out", "--masks", "masks", *options)


def redone(*options):
    before = results(Path("out"))
    inspect(*options)
    return sorted(name[0] for name, time in results(Path("out")).items() if before.get(name) != time)


def test_only_what_changed_is_done_again(site):
    assert redone() == redone("--units", "in", "--title", "x") == []
    save(site / "in/c.png", band(seed=1)[0]), save(site / "masks/c.png", band()[1])
    assert redone() == ["c"]
    save(site / "masks/b.png", band(width=20)[1])
    assert redone() == ["b"]
    assert redone("--mm-per-px", 1) == redone("--mm-per-px", 2) == ["a", "b", "c"]
    (site / "out/photos/a.png.overlay.jpg").unlink()
    assert redone("--mm-per-px", 2) == [] and (site / "out/photos/a.png.overlay.jpg").exists()


def test_another_model_or_sensitivity_is_a_change(site):
    times = []
    for options in ([], [], ["--sensitivity", 0.7], ["--method", "cin-kmeans"]):
        run("inspect", "in/a.png", "-o", "single", *options)
        times.append(results(site / "single")["a.png.json"])
    assert times[0] == times[1] and len(set(times)) == 3


@pytest.mark.parametrize("room", [1, 3, 6, 9, 13])
def test_a_full_disk_loses_no_result(site, monkeypatch, room):
    before, replace, written = (site / "out/cracks.csv").read_bytes(), Path.replace, []

    def filling(self, target):
        written.append(target)
        if len(written) > room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(files.Path, "replace", filling)
        done = inspect("--mm-per-px", 1, path="in/a.png")
    assert done.exit_code and "No space left" in done.stderr
    assert inspect("--no-scale").exit_code == 0 and (site / "out/cracks.csv").read_bytes() == before


def test_a_second_run_on_the_folder_is_refused(site):
    with SurveyFolder(site / "out").locked():
        command = "crackgauge", "inspect", "in", "-o", "out", "--mm-per-px", 1
        with background(*command, stderr=subprocess.PIPE) as second:
            assert "another run" in second.stderr.read() and second.wait() == 2
    assert redone() == []


def test_a_survey_moves_with_its_photos(site, tmp_path_factory):
    moved = tmp_path_factory.mktemp("moved")
    for folder in ("in", "out"):
        shutil.move(site / folder, moved / folder)
    done = run("export", moved / "out", "--units", "in", "--to", "coco")
    assert (done.exit_code, done.stderr, len(list((moved / "out/coco/images").iterdir()))) == (0, "", 2)


def test_a_survey_without_its_list_or_with_a_crafted_one_lists_its_results(site):
    record = json.loads((site / "out/survey.json").read_bytes())
    record["photos"][0]["name"] = "../../escaped"
    for text in (json.dumps(record), ""):
        (site / "out/survey.json").write_text(text)
        assert run("export", "out").exit_code == 0
        assert [row["photo"] for row in table(site / "out/photos.csv")] == ["a.png", "b.png"]


def test_a_failed_photo_keeps_its_row_when_others_are_added(site):
    (site / "in/c.png").write_text("broken")
    inspect()
    assert inspect(path="in/b.png").exit_code == 0
    assert [row["status"] for row in table(site / "out/photos.csv")] == ["ok", "ok", "failed"]


def test_an_output_that_cannot_be_written_is_one_line(site):
    done = run("inspect", "in", "-o", "in/a.png/out")
    assert done.exit_code == 2 and "cannot write" in done.stderr and len(done.stderr.splitlines()) == 1


def test_two_dask_workers_write_the_same_tables_when_one_is_killed(reference, tmp_path):
    survey = tmp_path / "out"
    with dask_cluster(tmp_path) as (address, workers):  # noqa: SIM117
        with background("crackgauge", "inspect", reference / "in", "-o", survey, "--scheduler", address) as process:
            until(lambda: len(results(survey)) >= 4)
            workers[0].kill()
            assert len(results(survey)) < 16 and process.wait(120) == 0
    assert same_tables(survey, reference)
