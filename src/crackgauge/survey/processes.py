"""A pool of worker processes that start quickly, and end with their parent."""

import ctypes
import multiprocessing
import os
import platform
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

import cv2

from crackgauge.detect.model_file import CPU_PROVIDER, providers

_MMAP_THRESHOLD, _TRIM_THRESHOLD, _KEPT_BYTES = -3, -1, 2**29


@contextmanager
def process_pool(count: int, may_fork: bool = True) -> Iterator[Executor]:
    # Forking spares each worker the imports, but is safe only without other threads; OpenCV's are stopped for it.
    # Nor does a GPU's context survive it.
    method = None if may_fork and threading.active_count() == 1 and providers() == [CPU_PROVIDER] else "spawn"
    own_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _start_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(own_threads)


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=end_with_parent, daemon=True).start()
    if platform.libc_ver()[0] == "glibc":
        # Keep freed pictures for the next photo. Having the system clear new ones takes a tenth of the time.
        for option in (_MMAP_THRESHOLD, _TRIM_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, _KEPT_BYTES)
