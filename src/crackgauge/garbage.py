"""Python's garbage collector, in the processes that are crackgauge's own."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Tracing makes a list for each pixel of a crack, and by default each 700 of them start a search for cycles."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # the system takes all memory back anyway
