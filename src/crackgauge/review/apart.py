"""Slow work in a process of its own. So it does not slow the page's requests, and can be ended at once."""

import sys
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from crackgauge.errors import CrackgaugeError
from crackgauge.survey.processes import process_pool

_GLANCE_S = 0.02
Result = TypeVar("Result")

# loky's tracker removes the semaphores of killed work, and would say so. It inherits these options.
sys.warnoptions.append("ignore:resource_tracker:UserWarning")


class StoppedError(CrackgaugeError):
    def __init__(self) -> None:
        super().__init__("it was stopped")


def run_apart(work: Callable[[], Result], must_stop: Callable[[], bool]) -> Result:
    """The work must be picklable, and lose nothing if it is killed."""
    with process_pool(1) as pool:
        future = pool.submit(work)
        while not wait([future], _GLANCE_S).done:
            if must_stop():
                raise StoppedError
        return future.result()
