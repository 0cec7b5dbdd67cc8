"""A result's centre lines as many short stretches on the surface, each with its own width."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crackgauge.gauge.segments import PixelSegment
from crackgauge.results import Inspection
from crackgauge.scale.mapping import Mapping, along_and_across, to_surface
from crackgauge.sizes.sizing import width_bounds


@dataclass(frozen=True)
class Stretches:
    """One row for each point of each segment, in the result's order and unit."""

    pixels: np.ndarray
    places: np.ndarray
    """On the surface."""
    lengths: np.ndarray
    widths_px: np.ndarray
    widths: np.ndarray
    """Three columns: as measured, and the ends of the interval. Where there is none, all are the same."""
    segments: list[slice]
    """The rows of each segment."""
    cracks: np.ndarray
    """For each segment, the index of its crack."""

    @classmethod
    def of(cls, result: Inspection) -> Self:
        """The result has one crack at least."""
        parts = [PixelSegment.of(segment) for crack in result.cracks for segment in crack.segments]
        mapping, counts = Mapping(result.scale), [len(part.points) for part in parts]
        pixels = np.vstack([part.points for part in parts])
        lengths, across = np.hstack([along_and_across(mapping.homography, part.points) for part in parts])
        widths_px = np.concatenate([part.widths_px for part in parts])
        doubts = np.repeat(np.array([part.doubt_px for part in parts], float), counts)
        widths, zooms, unsure = widths_px * across, np.ones(1), mapping.uncertainty(pixels)
        if seen := [(each.zoom, each.lengthening, each.scale_uncertainty) for part in parts if (each := part.seen_in)]:
            zooms, lengthening, unsure = np.repeat(seen, counts, axis=0).T
            lengths *= lengthening
        bounds = width_bounds(widths, widths_px / zooms, doubts, across * zooms, unsure)
        stops = np.cumsum(counts).tolist()
        return cls(
            pixels,
            to_surface(mapping.homography, pixels),
            lengths,
            widths_px,
            np.column_stack([widths, *np.where(np.isnan(doubts), widths, bounds)]),
            [slice(stop - count, stop) for stop, count in zip(stops, counts, strict=True)],
            np.repeat(np.arange(len(result.cracks)), [len(crack.segments) for crack in result.cracks]),
        )

    @property
    def segment_of_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.segments)), [rows.stop - rows.start for rows in self.segments])

    @property
    def end_rows(self) -> np.ndarray:
        """The first and the last row of each segment."""
        return np.array([(rows.start, rows.stop - 1) for rows in self.segments])
