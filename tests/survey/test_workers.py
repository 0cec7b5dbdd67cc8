import subprocess
import sys

import cv2
import psutil
import pytest
from distributed import Client
from helpers import background, dask_cluster, run, save, table, until

from crackgauge import cores
from crackgauge.detect.detector import METHODS
from crackgauge.detect.model_file import ModelFile
from crackgauge.survey import workers

IMPATIENT = (
    "from crackgauge.survey import workers; workers._CLUSTER_WAIT_S = 3; from crackgauge.cli import main; main()"
)


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert workers.Local(128).count == 60


def test_a_worker_keeps_to_its_share_where_opencv_ignores_it(monkeypatch):
    monkeypatch.setattr(cores, "_share", None)
    for name, answer in {"setNumThreads": None, "getNumThreads": 10, "getNumberOfCPUs": 10}.items():  # as on macOS
        monkeypatch.setattr(cv2, name, lambda *_, answer=answer: answer)
    model = ModelFile(METHODS["morph-unet"])
    assert model.threads == 10
    cores.set_share_of_cores(2)
    assert model.threads == 2


def scheduler_in(folder):
    """The one that `dask_cluster` started there."""
    return next(each for each in psutil.Process().children() if str(folder / "scheduler.json") in each.cmdline())


@pytest.mark.parametrize("lost", ["has no workers left", "no longer answers"])
def test_a_lost_cluster_stops_the_run_with_one_line_and_it_resumes(tmp_path, wall, lost):
    for number in range(24):
        save(tmp_path / f"in/{number}.jpg", wall[0][10 * number :][:500, 300:900])
    (tmp_path / "impatient.py").write_text(IMPATIENT)
    command = "inspect", tmp_path / "in", "-o", tmp_path / "out", "--no-join"

    def detected():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "out/record").glob("?" * 24 + ".json")}

    with (
        dask_cluster(tmp_path) as (address, team),
        Client(address, set_as_default=False) as client,
        background("impatient", *command, "--scheduler", address, cwd=tmp_path, stderr=subprocess.PIPE) as process,
    ):
        victims = team if "workers" in lost else [scheduler_in(tmp_path)]
        until(detected)
        assert 1 in client.run(cores.share_of_cores).values()
        client.close()
        for victim in victims:
            victim.kill()
        printed = process.communicate(timeout=60)[1]
    lines = [line for line in printed.splitlines() if "DXGI" not in line]  # ONNX Runtime, where there is no display
    assert (process.returncode, len(lines), lost in printed) == (1, 1, True), printed
    kept = detected()
    assert run(*command).exit_code == 0 and len(kept) < 24 and kept.items() <= detected().items()
    assert {row["status"] for row in table(tmp_path / "out/photos.csv")} == {"ok"}
