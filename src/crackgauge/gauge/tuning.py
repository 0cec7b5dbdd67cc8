"""Every tuned number of the gauge, with its reason. Lengths are in pixels.

`CALIBRATION` is fitted to widths that were measured on site. The others were set on rendered bands of known size and
by looking at readings on real photos; `benchmarks/widths.py` and `benchmarks/widest.py` show what a change does.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Linear(NamedTuple):
    """A length that grows with a crack's radius or width."""

    pixels: float
    factor: float

    def of(self, size: np.ndarray) -> np.ndarray:
        return self.pixels + self.factor * size


class Ramp(NamedTuple):
    """A soft limit: 0 up to `start`, and 1 from `end` on."""

    start: float
    end: float

    def of(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.start) / (self.end - self.start)).clip(0, 1)


@dataclass(frozen=True)
class Calibration:
    area_gain: float = 1.02
    area_offset: float = 0.12
    error_px: float = 0.2
    """Nine in ten widths are within this, plus `error_share` of the width."""
    error_share: float = 0.23


CALIBRATION = Calibration()

# Taking profiles
SURFACE_FAR, SURFACE_NEAR = 9, 18  # samples at each end that are surface, before and after the span is known
FINEST_STEP = 0.5  # finer samples only interpolate
STEPS_IN_SPAN = 11  # leaves the rest of the 49 samples for the surface
FIRST_STEP, FINEST_FIRST_STEP = Linear(0.25, 1 / 8), 0.75  # of the radius: the mask may lie beside the crack
WIDEST_STEP = 16  # holds a crack 500 px wide
NORMAL_BASE = Linear(2, 1)  # of the radius: a shorter base follows the ragged edge
FIRST_SLACK, CLOSE_SLACK = Linear(2, 1), Linear(0.5, 1)  # of the radius: how far off the line the floor may lie
SPACING_SHARE, SPACING_RANGE = 1 / 3, (1.5, 4)  # of the radius, between profiles

# Finding the dip in a profile
OFF_CENTRE_PENALTY = 0.3  # of two equal dips, the one on the line wins
OWN_BACKGROUND = Linear(1.5, 0.15)  # of the span: an edge that a brighter side moves further is a shadow's
TAIL_SHARE, SHORTEST_TAIL = 0.25, 1.2  # of the span: the blur's tails count as area, a stain beyond them does not

# From a dip to a width. Spans are those of a sharp photo; in a blurred one, they grow with the blur.
SHARP_BLUR = 1.5  # sharp photos of concrete are estimated at up to this standard deviation
LENS_BLUR = 1.3  # what the limits below allow for
RESOLVED_PX = 2.0  # below this width a photo shows how dark a crack is, but not its edges
EDGE_OFFSET = 0.3  # stored levels are not linear in light, which draws the edges at half depth inward
OPEN_WEIGHT, OPEN_SPAN, OPEN_DEPTH = 0.4, Ramp(2.5, 3.2), Ramp(0.45, 0.7)  # a deep, narrow dip is partly resolved
FLOOR_SPAN, FLOOR_FLATNESS, FLOOR_DEPTH = Ramp(3.5, 5.5), Ramp(0.52, 0.66), Ramp(0.15, 0.35)  # it has a flat floor
WIDE_SPAN, WIDE_DEPTH = Ramp(7, 12), Ramp(0.05, 0.2)  # it is wider than a lens blurs
WIDE_FLATNESS = Ramp(0.42, 0.6)  # but a wide dip without edges is damp or dirt about a thinner crack
PALE_SPAN = Ramp(3.2, 5.5)  # from here on, a faint dip may be a pale crack rather than a blurred hairline
PALE_MOST = Linear(2, 1)  # of the width: a dip that is wider still is a stain, and must not set a grade
SHOULDER = Linear(2.5, 1.15)  # of the span at three quarters of the depth: what lies beyond is a chipped or damp lip
UNEVEN_CORE = Ramp(6, 10)  # unless that span is itself wider than a thin crack's
WIDE_ERROR = Linear(1.4, 0.06)  # of the width: holds printed bars of 7 to 16 px, and is assumed beyond
FILLED_DOUBT = 0.3  # how much wider than its dark band a filled crack may be; assumed, for want of references

# Whether a line is dark, bright or filled, and how wide a look it needs
APPEARANCE_SPACING = 8.0
BRIGHT_MARGIN = 1.8  # bright contrast must be so many times the dark one: a lip in the sun is not the crack
BRIGHT_WHITE = 1.6  # of the surface: white is taken as no less, or any glint on a pale wall would read as wide
CLEAR_CONTRAST = 0.25  # of the surface's level, and of the best contrast at any size
OFF_CENTRE = 0.3  # of the span: a line further out than this lies on a beam or a shadow, not along it
SHORTEST_BAND = 2  # in spans
ROUGH = 0.07  # a surface whose levels vary by this share shows its stones
FILLED_COARSENESS = 1.8  # a filled band is wider than the mask, which follows its gaps
FILLED_DEPTH, FILLED_SPAN, FILLED_AREA = 0.15, Linear(4, 1.5), 1.5  # the band against its darkest gap
FILLED_SHARE = 0.25  # of a line's profiles
STONE_REACH, STONE_BLUR = Linear(8, 1.5), 1.5  # along (of the radius) and across (in steps): single stones vanish

# Moving a line onto its crack; each of the radius
MASK_RADIUS_REACH, MASK_SMOOTHING = Linear(4, 2), Linear(1.5, 1 / 2)  # a skeleton zigzags by about its radius
STAIN_SPAN, STAIN_STEPS = Linear(6, 4), 64  # a wider dip, beside a detected or a drawn line, has run into a stain
RADIUS_REACH, SHIFT_REACH = Linear(6, 1), Linear(3, 1 / 2)  # medians over these pass over grains and pores
LINE_SMOOTHING = Linear(1.5, 1 / 3)  # keeps lengths within a percent on rendered curves

# Ends; each of the radius
END_SEARCH = Linear(20, 1 / 2)  # how far beyond the mask a crack's end is looked for
END_RADIUS_REACH, END_DIRECTION = Linear(6, 3), Linear(5, 1.5)
HOOK = 1.5  # a skeleton's last stretch veers into a corner of the mask
END_AREA_REACH, END_AREA, END_DEPTH = Linear(10, 2), 0.5, 0.2  # a crack ends where it has faded to half
BLUNT_REACH, BLUNT_SPAN = Linear(6, 2), Linear(-1.5, 0.9)  # a profile through a blunt end is short of the span
TIP = Linear(5.5, 1 / 4)  # a line is least sure of its course here

# Which readings are the crack's own
FAINTEST = 0.01  # of the surface's level: less is noise
GAP_REACH, GAP_DEPTH = Linear(50, 2), 0.35  # of the radius; a dip this shallow against its neighbours is a gap
FORK_CLEARANCE = Linear(2, 1.5)  # of the other line's radius: nearer to a fork, a profile runs into that line
FORK_RADIUS_REACH = Linear(6, 2.5)  # of the radius: a branch shows its own only outside the trunk
VOID_SIZE_REACH = Linear(4, 1)  # of the radius
VOID_REACH, VOID = Linear(15, 2.5), Linear(1, 1.5)  # of the width: a shorter and wider bulge is a pore or a spall
NEAR_FORK = Linear(10, 4)  # of the width: two branches at a narrow angle run as one for so long
FORK_VOID_REACH, FORK_VOID = Linear(15, 8), Linear(0.5, 1.15)  # so there even a slight bulge is no width
STRAY_REACH, STRAY_SUPPORT = 16, 19  # a wide reading needs so much readable line within so far to either side
STRAY_GAP_REACH, STRAY_USUAL_REACH = Linear(11, 1), Linear(40, 10)  # of the width
STRAY = Linear(1, 2)  # of the usual width: wider readings among unreadable ones are a clamp or a cable
STAIN_REACH, WIDENED = Linear(80, 25), Linear(0.5, 1.25)  # of the width: where it is this much over the usual one,
MUCH_WIDENED = Linear(1, 2)  # or this much over that of the whole crack,
STAIN_DEPTH = 0.9  # a crack is no paler than usual, since less light leaves a wider gap
STAIN_EDGE = Linear(1.5, 1.5)  # and its edges are no softer than this, of the usual
RAGGED_EDGE = 0.2  # or than this share of its width
DARKEST_STAIN = 0.65  # of the surface's level: a darker dip is an open gap, whatever its edges
SHOULDER_REACH = Linear(4, 1)  # of the radius: the readings beside a void or a stain are part of it
UNREAD = 0.995  # of a width that is taken from elsewhere, so that the maximum is marked where it was read
SUSTAINED = Linear(11, 1.2)  # of the radius: a width is the median over this far to either side

# A frame's gap, a joint or a ledge: straight, with another surface on either side
BORDER_SIDES = Linear(8, 1.5)  # of the width: the surface is sampled at one to three times this from the line
BORDER_LENGTH = Linear(250, 15)  # of the width: over this much of the line
BORDER_SEEN = Ramp(0.4, 0.9)  # the share of that length which a shorter line must have
BORDER_REACH = 3  # in such lengths, it is continued straight on
BORDER_WIDTH = Ramp(2, 3.5)  # a hairline often runs along the edge of a stain that it has caused
BORDER_CONTRAST = Ramp(0.06, 0.16)  # the logarithm of the two sides' ratio; beside cracks it stays under 0.05
BORDER_BEND = Ramp(0.05, 0.025)  # the greatest distance from the chord, as a share of its length

# A formwork line
FORMWORK_BREADTH = Ramp(0.026, 0.012)  # the deviation of its points across it, over that along it
FORMWORK_WIDTH, FORMWORK_LENGTH = Ramp(4, 2.5), 300  # a straight line that is wide and dark is a crack or a joint

# Segments
SHARP_TURN, TURN_ARM = np.radians(60), Linear(24, 4)  # of the radius: the chords before and after a point
SHORTEST_CRACK = 8  # in widths: a stubbier detection is a hole or a stain
SURE, SHORTEST_UNSURE_CRACK = 0.9, 20  # below this chance it must be longer, since wide stubs lead reports
CLOSE_UP_CRACK, CLOSE_UP_SHARE = 3, 0.4  # less is enough if it crosses this share of the photo's shorter side

# Joining pieces into one crack. A piece's extent is the diagonal of its box.
TIPS_TRIED, LONGEST_HIDDEN = 8, 1000  # the nearest tips, and the longest gap; both keep the work in bounds
HIDDEN_OF_LONGER, HIDDEN_OF_SHORTER = 0.6, 3  # of their extents: specks must not be strung together
HEADING_BASE = Linear(40, 1)  # of the gap: a crack holds its course only over about the length that was seen
LINK_TURN, LINK_ANGLE = np.radians(60), np.radians(25)  # between the two headings; between them and the gap
NEAR_TURN = np.radians(100)  # between the headings of tips that all but touch
SIDESTEP, SIDESTEP_OF_SHORTER, OVERLAP_OF_SHORTER = Linear(45, 4), 0.25, 0.5  # tips that pass each other
FADED, FADED_OF_LONGER, FADED_OF_SHORTER = 180, 0.3, 0.7  # a gap with nothing in it, where a detector lost the crack
COVER_REACH = Linear(10, 3)  # of the width: the surface to either side
COVER_CONTRAST = 1.15  # a cover differs from the surface by this factor
BESIDE_COVER, BESIDE_COVER_MOST = Linear(0, 4), 150  # of the cover's length: beside it, a crack is lost in its shadow
