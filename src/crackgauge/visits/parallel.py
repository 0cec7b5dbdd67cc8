"""Working through many photos on all cores, a few at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from crackgauge.survey.processes import process_pool
from crackgauge.survey.workers import Local

Done = TypeVar("Done")
Progress = Callable[[str, int, int], None]
"""Is told what is being done, how many are done, and of how many."""
_FEW_PHOTOS = 8  # done sooner by threads, since each process must first start


@dataclass(frozen=True)
class Team:
    executor: Executor
    size: int
    progress: Progress

    def run(self, doing: str, jobs: Iterable[Callable[[], Done]], count: int) -> Iterator[Future[Done]]:
        """In the order of the jobs, which are taken from `jobs` only as they are needed."""
        running: deque[Future[Done]] = deque()
        for started, job in enumerate(jobs, 1):
            running.append(self.executor.submit(job))
            if len(running) > 2 * self.size:
                yield running.popleft()
                self.progress(doing, started - len(running), count)
        while running:
            yield running.popleft()
            self.progress(doing, count - len(running), count)


@contextmanager
def team_for(photos: int, workers: int | None, progress: Progress) -> Iterator[Team]:
    size = Local(workers).count
    with process_pool(size) if size > 1 and photos > _FEW_PHOTOS else ThreadPoolExecutor(size) as executor:
        yield Team(executor, size, progress)
