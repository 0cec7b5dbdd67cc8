"""A pool of worker processes that end with their parent."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from multiprocessing.connection import Connection, Pipe

from crackgauge.garbage import collect_garbage_seldom

_MOST_ON_WINDOWS = 60  # it waits on 63 things at most, and a pool has three of its own
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}  # for NumPy; the second is for macOS
# glibc would hand each photo's arrays back to the system; fetching them again takes a tenth of a worker's time.
_KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**28)}


def pool_size(wanted: int) -> int:
    return min(wanted, _MOST_ON_WINDOWS) if sys.platform == "win32" else wanted


@contextmanager
def process_pool(count: int) -> Iterator[Executor]:
    """Each worker is a new interpreter: a fork would inherit the locks of other threads, and `multiprocessing`'s spawn
    would run the user's script again."""
    from loky import ProcessPoolExecutor

    # loky replaces a worker that has grown, as after a large photo, and loses no job over it.
    warnings.filterwarnings("ignore", "A worker was restarted", UserWarning, "loky")
    watched, held = Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        pool_size(count), initializer=_start_worker, initargs=(watched,), env=_ONE_THREAD | _KEEP_MEMORY
    )
    with watched, held:
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _start_worker(parent: Connection) -> None:
    def end_with_parent() -> None:
        try:
            parent.poll(None)  # returns, or raises, once the other end is closed
        finally:
            os._exit(1)

    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=end_with_parent, daemon=True).start()
