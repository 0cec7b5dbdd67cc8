"""How many cores the work on one photo may use. A survey's workers share them out."""

import cv2

_share: int | None = None


def available_cores() -> int:
    """OpenCV's count heeds a container's limits, which Python's does not."""
    return cv2.getNumberOfCPUs()


def share_of_cores() -> int:
    return _share or min(cv2.getNumThreads(), available_cores())


def set_share_of_cores(count: int) -> None:
    """It is kept here, since OpenCV on macOS reports every core whatever it was told."""
    global _share
    _share = count
    cv2.setNumThreads(count)
