"""Photos of concrete and pavement in, measured cracks out.

import crackgauge
result = crackgauge.inspect("pier.jpg", mm_per_px=0.21)
result.cracks[0].max_width
"""

from importlib import import_module
from typing import TYPE_CHECKING

from crackgauge.errors import CrackgaugeError, PhotoError, UsageError
from crackgauge.version import __version__

if TYPE_CHECKING:
    from crackgauge.api.compare import compare
    from crackgauge.api.photo import Result, inspect
    from crackgauge.api.survey import Survey
    from crackgauge.results import Crack, Inspection, Scale, Segment
    from crackgauge.scale.sources import Distance, LaserRange, Marker, PixelSize, Rectangle, TwoPoints
    from crackgauge.summary.entries import ReportOptions
    from crackgauge.visits.comparison import Comparison

__all__ = [
    "Comparison",
    "Crack",
    "CrackgaugeError",
    "Distance",
    "Inspection",
    "LaserRange",
    "Marker",
    "PhotoError",
    "PixelSize",
    "Rectangle",
    "ReportOptions",
    "Result",
    "Scale",
    "Segment",
    "Survey",
    "TwoPoints",
    "UsageError",
    "__version__",
    "compare",
    "inspect",
]


def __getattr__(name: str) -> object:
    """The library is imported at first use, so that `crackgauge --help` is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'crackgauge' has no attribute {name!r}")
    modules = (
        import_module(f"crackgauge.{module}")
        for module in ("results", "scale.sources", "api.photo", "api.survey", "api.compare")
    )
    return next(getattr(module, name) for module in modules if hasattr(module, name))
