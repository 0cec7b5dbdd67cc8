"""Running the photos' jobs: in local processes, or on a Dask cluster. A worker that dies fails one photo at most."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from typing import Protocol

import cv2

from crackgauge.errors import PhotoError, UsageError, needing
from crackgauge.summary.entries import Entry
from crackgauge.survey.job import Job
from crackgauge.survey.processes import process_pool

MOST_WORKERS = 8  # by default; each holds a photo, and further cores go to its tiles
_CLUSTER_WAIT_S, _CLUSTER_BACKLOG = 20, 2000
_MOSAIC_BYTES = 10**8
_FEW_JOBS, _FEW_BYTES = 5, 10**6  # done sooner than workers start
_DIED = PhotoError("its worker died, perhaps for lack of memory")


class Workers(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[Entry]:
        """One entry for each job, in any order."""


class Local:
    def __init__(self, count: int | None = None) -> None:
        self.count = count or min(cv2.getNumberOfCPUs(), MOST_WORKERS)

    def run(self, jobs: Sequence[Job]) -> Iterator[Entry]:
        if len(jobs) < 2 or (sum(map(_size, jobs)) < _FEW_BYTES and len(jobs) <= _FEW_JOBS):
            yield from map(Job.run, jobs)
            return
        # The largest first, so that no core waits at the end for one long job.
        waiting, count = deque(sorted(jobs, key=_size, reverse=True)), min(self.count, len(jobs))
        while waiting:
            # One death ends a whole pool, so each job that was in it is tried again alone.
            for suspect in (yield from _in_pool(waiting, count)):
                if (yield from _in_pool(deque([suspect]), 1)):
                    yield suspect.failed(_DIED)


class Cluster:
    """The workers need crackgauge, and must see the photos and the survey folder under the same paths."""

    def __init__(self, address: str) -> None:
        with needing("cluster"):
            from distributed import Client
        try:
            self._client = Client(address, timeout=_CLUSTER_WAIT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"no Dask scheduler answers at {address}") from error
        try:
            self._client.wait_for_workers(1, timeout=_CLUSTER_WAIT_S)
        except TimeoutError as error:
            self.close()
            raise UsageError(f"the scheduler at {address} has no workers") from error

    def close(self) -> None:
        self._client.close()

    def run(self, jobs: Sequence[Job]) -> Iterator[Entry]:
        """The scheduler gives the jobs of a worker that died to another, and fails one that has killed several."""
        submit = partial(self._client.get_executor(pure=False).submit, Job.run)
        for job, future in _completed(submit, deque(jobs), _CLUSTER_BACKLOG):
            try:
                yield future.result()
            except Exception as error:
                yield job.failed(error)


def _size(job: Job) -> int:
    return path.stat().st_size if (path := job.path) else 0


def _run_with(job: Job, threads: int) -> Entry:
    cv2.setNumThreads(threads)
    return job.run()


def _completed(
    submit: Callable[[Job], Future[Entry]], waiting: deque[Job], at_once: int
) -> Iterator[tuple[Job, Future[Entry]]]:
    """Ends early, with jobs still waiting, where a pool breaks."""
    running: dict[Future[Entry], Job] = {}
    while True:
        with suppress(BrokenProcessPool):
            while waiting and len(running) < at_once:
                future = submit(waiting[0])
                running[future] = waiting.popleft()
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future


def _in_pool(waiting: deque[Job], count: int) -> Generator[Entry, None, list[Job]]:
    """Returns the jobs that were lost when a worker died."""
    lost, cores = [], cv2.getNumberOfCPUs()
    with process_pool(count) as pool:

        def submit(job: Job) -> Future[Entry]:
            """A worker has its share of the cores. The last job takes all, as does a mosaic, which outlasts many."""
            alone = len(waiting) == 1 or _size(job) > _MOSAIC_BYTES
            return pool.submit(_run_with, job, cores if alone else math.ceil(cores / count))

        for job, future in _completed(submit, waiting, 2 * count):
            try:
                yield future.result()
            except BrokenProcessPool:
                lost.append(job)
    return lost
