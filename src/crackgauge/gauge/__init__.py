"""Centre lines, segments and widths, all in pixels."""

from enum import StrEnum


class Gauge(StrEnum):
    """Where widths come from: the photo's grey levels, or the mask's pixels."""

    PROFILE = "profile"
    PIXEL_COUNT = "pixel-count"
