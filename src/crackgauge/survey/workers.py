"""Running the photos' jobs: in local processes, or on a Dask cluster. A worker that dies fails one photo at most."""

import logging
import math
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Protocol

from crackgauge.cores import available_cores, set_share_of_cores
from crackgauge.errors import ClusterLostError, PhotoError, UsageError, needing
from crackgauge.summary.entries import Entry
from crackgauge.survey.job import Job
from crackgauge.survey.processes import pool_size, process_pool

MOST_WORKERS = 8  # by default; each holds a photo, and further cores go to its tiles
_CLUSTER_WAIT_S, _CLUSTER_BACKLOG = 20, 2000
_QUIET_S = 2  # without a finished job, after which a cluster is asked whether it is still there
_MOSAIC_BYTES = 10**8
_FEW_JOBS, _FEW_BYTES = 5, 10**6  # done sooner than workers start
_DASK_LOGGERS = "distributed", "distributed.client", "tornado.application"
_GONE = "no longer answers"
_DIED = PhotoError("its worker died, perhaps for lack of memory")


class Workers(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[Entry]:
        """One entry for each job, in any order."""


class Local:
    def __init__(self, count: int | None = None) -> None:
        self.count = pool_size(count or min(available_cores(), MOST_WORKERS))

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
        for name in _DASK_LOGGERS:  # they print a traceback for each job of a lost cluster, which gets one line, ours
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CLUSTER_WAIT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"no Dask scheduler answers at {address}") from error
        self._address = address
        if not self._gets_a_worker():
            self.close()
            raise UsageError(f"the scheduler at {address} has no workers")

    def close(self) -> None:
        self._client.close()

    def run(self, jobs: Sequence[Job]) -> Iterator[Entry]:
        """The scheduler gives the jobs of a worker that died to another, and fails one that has killed several."""
        for job, future in _completed(self._submit, deque(jobs), _CLUSTER_BACKLOG, self._require_alive):
            try:
                yield future.result()
            except CancelledError as error:  # Dask cancels all that a scheduler held when the line to it breaks
                raise self._lost(_GONE) from error
            except Exception as error:
                self._require_alive()
                yield job.failed(error)

    def _submit(self, job: Job) -> Future[Entry]:
        """Dask counts a job as one core. Only a mosaic takes all that its machine has."""
        self._require_connection()
        return self._client.get_executor(pure=False).submit(_run_with, job, None if _is_mosaic(job) else 1)

    def _gets_a_worker(self) -> bool:
        """Waits for one, since a worker that died is often started again."""
        with suppress(TimeoutError):
            self._client.wait_for_workers(1, timeout=_CLUSTER_WAIT_S)
            return True
        return False

    def _require_connection(self) -> None:
        if self._client.status != "running":
            raise self._lost(_GONE)

    def _require_alive(self) -> None:
        self._require_connection()
        try:
            if not (self._client.nthreads() or self._gets_a_worker()):
                raise self._lost("has no workers left")
        except OSError as error:
            raise self._lost(_GONE) from error

    def _lost(self, cause: str) -> ClusterLostError:
        return ClusterLostError(
            f"the Dask scheduler at {self._address} {cause}; the photos that are done are kept,"
            " and the same command does the rest"
        )


def _size(job: Job) -> int:
    return path.stat().st_size if (path := job.path) else 0


def _is_mosaic(job: Job) -> bool:
    return _size(job) > _MOSAIC_BYTES


def _run_with(job: Job, threads: int | None) -> Entry:
    """None for every core of the machine that runs it."""
    set_share_of_cores(threads or available_cores())
    return job.run()


def _completed(
    submit: Callable[[Job], Future[Entry]],
    waiting: deque[Job],
    at_once: int,
    when_quiet: Callable[[], None] = lambda: None,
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
        if not (done := wait(running, _QUIET_S, FIRST_COMPLETED).done):
            when_quiet()
        for future in done:
            yield running.pop(future), future


def _in_pool(waiting: deque[Job], count: int) -> Generator[Entry, None, list[Job]]:
    """Returns the jobs that were lost when a worker died."""
    lost, share = [], math.ceil(available_cores() / count)
    with process_pool(count) as pool:

        def submit(job: Job) -> Future[Entry]:
            """A worker has its share of the cores. The last job takes all, as does a mosaic, which outlasts many."""
            return pool.submit(_run_with, job, None if len(waiting) == 1 or _is_mosaic(job) else share)

        for job, future in _completed(submit, waiting, 2 * count):
            try:
                yield future.result()
            except BrokenProcessPool:
                lost.append(job)
    return lost
