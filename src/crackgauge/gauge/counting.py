"""The size formulas of the CIN and K-means paper, which count the mask's pixels and never look at the photo."""

import numpy as np
import scipy

from crackgauge.gauge.segments import PixelSegment, cut_segments
from crackgauge.gauge.widths import Gauged
from crackgauge.trace.lines import Lines


def count_segments(mask: np.ndarray, lines: Lines) -> list[list[PixelSegment]]:
    """Area is the pixels nearest to a segment, and width is area over length.

    Half the perimeter of a line one pixel wide is the sum of its steps, so the length is that of the raw skeleton.
    """
    nothing = np.zeros(len(lines.points))
    cracks = cut_segments(Gauged(lines, nothing, nothing, nothing)).values()
    segments = [segment for crack in cracks for segment in crack]
    if not segments:
        return []
    owner = np.repeat(np.arange(len(segments)), [len(segment.points) for segment in segments])
    reach = 2 * lines.radius.max() + 2  # specks that were not traced belong to no segment
    nearest = scipy.spatial.KDTree(np.vstack([segment.points for segment in segments])).query(
        np.argwhere(mask)[:, ::-1], distance_upper_bound=reach
    )[1]
    areas = iter(np.bincount(owner[nearest[nearest < len(owner)]], minlength=len(segments)))

    def counted(segment: PixelSegment) -> PixelSegment:
        width = next(areas) / np.hypot(*np.diff(segment.points, axis=0).T).sum()
        return PixelSegment.rounded(segment.points, np.full(len(segment.points), width), None, None)

    return [list(map(counted, crack)) for crack in cracks]
