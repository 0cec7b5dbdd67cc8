"""What an inspection finds: Inspection > Crack > Segment, and the Scale. All of it round-trips through JSON.

Coordinates are x, y in pixels of the upright photo, with pixel centres on whole numbers. Sizes are in the
inspection's `unit`. Intervals hold the true width nine times in ten; the `pixel-count` gauge gives none.
"""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from crackgauge.version import __version__

Point = tuple[float, float]
Interval = tuple[float, float]
MatrixRow = tuple[float, float, float]
Origin = Literal["detected", "edited", "drawn"]
CrackType = Literal["horizontal", "vertical", "longitudinal", "transverse", "diagonal", "map"]
MM_PER_INCH = 25.4


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Scale(_Record):
    source: Literal["number", "two-points", "rectangle", "marker", "distance", "laser-range", "georeference", "overlap"]
    """It is "overlap" where it comes from another photo of the same surface."""
    mm_per_px: float
    """At the reference object, where the scale varies over the photo."""
    uncertainty: float
    """Half the 90 % interval, as a share of the scale."""
    homography: tuple[MatrixRow, MatrixRow, MatrixRow]
    """From pixels to millimetres on the surface."""
    corners: tuple[Point, Point, Point, Point] | None = None
    """Of the marker or rectangle that gave the mapping."""
    corner_error_px: float = 0
    """The standard error of each corner, which adds uncertainty with the distance from them."""


class Sizes(_Record):
    length: float
    area: float
    mean_width: float
    mean_width_interval: Interval | None
    max_width: float
    max_width_interval: Interval | None
    max_width_at: Point | None
    """None only in the totals of a photo without cracks."""
    occupancy: float
    """The share of the photo that is crack, from 0 to 1."""


class SeenIn(_Record):
    """Where a segment on the map of a surface was measured."""

    photo: str
    crack: int
    zoom: float
    """The size of that photo's pixels in those of the map. A segment's errors are in the photo's."""
    lengthening: float
    """Its length as measured there, over that of its line on the map."""
    scale_uncertainty: float


class Segment(Sizes):
    """A stretch of crack between ends, junctions and sharp turns."""

    id: int
    orientation: float
    """Degrees anticlockwise from the photo's horizontal, from 0 up to 180."""
    points: list[Point] = Field(repr=False)
    widths_px: list[float] = Field(repr=False)
    doubt_px: float | None
    """How much wider it would be, on average, if it were pale inside rather than blurred. Part of the intervals."""
    bias_px: float | None = None
    """Half the 90 % interval of the gauge's error that is the same all along it, and so does not average out."""
    scatter_px: float | None = None
    """The standard deviation of single readings about its widths. None where it is hidden, and so was not read."""
    seen_in: SeenIn | None = None


class Grade(_Record):
    """A suggestion from width alone."""

    standard: str
    name: str
    """The worst grade that the width's interval reaches."""
    rank: int
    """Of that grade in the standard, from 0 for the mildest."""
    between: tuple[str, str] | None
    """The mildest and the worst grade, where the interval spans a limit."""
    label: str


class Crack(Sizes):
    """A connected network of segments."""

    id: int
    """Its number in the photo. No correction changes it, nor does a new model that finds the crack again."""
    rank: int = Field(default_factory=lambda crack: crack.get("id", 0))
    """Its place in the photo by maximum width, from 1 for the widest."""
    orientation: float
    type: CrackType | None = None
    """That of most of its length. None in results of format 1."""
    max_width_px: float | None = None
    confidence: float | None
    """The chance that it is a crack. None where no verifier has judged it."""
    too_thin: bool
    """Its mean width is under two pixels, so it is read from its darkness alone."""
    resolving_mm_per_px: float | None
    """If it is too thin and there is a scale: the scale at which it would be two pixels wide."""
    grade: Grade | None = None
    origin: Origin = "detected"
    """A person cut or extended an "edited" crack, and drew the whole of a "drawn" one."""
    junctions: list[Point] = []
    """Where three or more of its segments meet."""
    segments: list[Segment]

    def widest_segment(self) -> Segment:
        return max(self.segments, key=lambda segment: segment.max_width)


class MapArea(_Record):
    """A patch in which cracks cut the surface into pieces."""

    area: float
    spacing: float
    """The side of a square as large as its typical piece."""
    outline: list[Point] = Field(repr=False)


class Quantity(_Record):
    """How much there is of one type of crack in one grade."""

    type: CrackType
    pattern: Literal["", "alligator", "block"] = ""
    """Of map cracking, where the standard tells these apart."""
    rank: int | None
    """Of the grade in the standard, from 0 for the mildest. None where nothing is graded."""
    length: float
    length_range: Interval
    """From the length that is in this grade whatever the widths' intervals allow, to all that may be in it."""
    area: float = 0
    """The cracked surface, of map cracking only."""
    area_range: Interval = (0, 0)
    spacing: float | None = None


class Candidate(_Record):
    """Something that was found and is not counted. A person can still draw it in."""

    reason: str
    confidence: float | None
    max_width_px: float
    lines: list[list[Point]] = Field(repr=False)


class Georeference(_Record):
    crs: str
    """As WKT."""
    transform: tuple[float, float, float, float, float, float]
    """a, b, c, d, e, f: the map's x is a * column + b * row + c, counted from the picture's corner, and y alike."""


class PhotoInfo(_Record):
    width: int
    height: int
    path: str | None = None
    """The file's name; in a survey, the photo's name there."""
    sha256: str | None = None
    content: str | None = None
    """A fingerprint of the pixels, which an edit of the metadata leaves as it is."""
    blank_px: int = 0
    """How many pixels are transparent or no-data. Occupancy is a share of the others."""
    position: Point | None = None
    """The camera's longitude and latitude."""
    georeference: Georeference | None = None
    taken: str | None = None
    """When, by the camera's clock, in ISO 8601."""
    element: str = ""
    """The part of the structure that it shows."""
    quality: str = ""
    """Why it is not fit to measure; empty if it is."""
    blur_px: float | None = None
    """The standard deviation of its blur; 0 where it has no edge to tell."""

    outline: list[Point] | None = Field(None, repr=False)
    """Of the part that photos show, if it is the map of a surface."""

    @property
    def surface_px(self) -> int:
        return self.width * self.height - self.blank_px

    def shows(self, sha256: str | None, content: str | None) -> bool:
        """Whether it is the file, or else the pixels, with these fingerprints."""
        if not (content and self.content) or self.sha256 == sha256:
            return self.sha256 == sha256
        # A fingerprint of format 1 is the start of today's.
        return content.startswith(self.content) or self.content.startswith(content)


class SiteNote(_Record):
    """What a person wrote down at one place on a crack."""

    at: Point
    text: str = ""
    reading_mm: float | None = None
    """The width that they read on site, with a crack card."""
    crack: int | None = None
    """The number of the crack that runs there now, if one does."""
    width: float | None = None
    """As measured there, in the inspection's unit."""
    width_interval: Interval | None = None


class Review(_Record):
    """What a person did to the detections."""

    reviewed: Literal["no", "yes", "outdated"] = "no"
    """It is "outdated" where the detections have changed since."""
    rejected: int = 0
    drawn: int = 0
    reshaped: int = 0
    """How often a crack was split, or cracks were joined."""
    widths_set_aside: int = 0
    excluded: list[list[Point]] = []
    scale_by_hand: bool = False
    notes: list[str] = []
    site_notes: list[SiteNote] = []

    def corrections(self) -> str:
        counts = {"rejected": self.rejected, "drawn": self.drawn, "excluded areas": len(self.excluded)}
        counts |= {"split or joined": self.reshaped, "widths set aside": self.widths_set_aside}
        parts = [f"{kind}: {count}" for kind, count in counts.items() if count]
        return "; ".join(parts + ["scale set by hand"] * self.scale_by_hand)


class ModelInfo(_Record):
    name: str
    sha256: str
    threshold: float
    sensitivity: float = 0.5
    verifier: str | None = None
    """The SHA-256 of the network that took the second look."""


class Inspection(_Record):
    """The cracks of one photo, widest first."""

    format: Literal[1, 2] = 2
    version: str = __version__
    photo: PhotoInfo
    model: ModelInfo | None
    """None where a mask was given."""
    settings: dict[str, str | float | None] = {}
    unit: Literal["mm", "px"]
    scale: Scale | None
    unscaled_reason: str | None = None
    """Why a source of scale that was asked for did not apply."""
    totals: Sizes
    cracks: list[Crack]
    map_areas: list[MapArea] = []
    quantities: list[Quantity] = []
    """Every stretch of crack once, under the grade of its own width."""
    too_small: int = 0
    """How many cracks a survey's least width and length have left out."""
    set_aside: list[Candidate] = Field([], repr=False)
    review: Review = Review()

    def worst_grade(self) -> Grade | None:
        """Of two that may reach the same grade, the one that is surely in it."""
        grades = (crack.grade for crack in self.cracks if crack.grade)
        return max(grades, key=lambda grade: (grade.rank, not grade.between), default=None)

    def without_lines(self) -> Self:
        """A light copy for tables, without the points and their widths."""
        bare: dict[str, list[float]] = {"points": [], "widths_px": []}
        cracks = [
            crack.model_copy(update={"segments": [segment.model_copy(update=bare) for segment in crack.segments]})
            for crack in self.cracks
        ]
        set_aside = [candidate.model_copy(update={"lines": []}) for candidate in self.set_aside]
        areas = [area.model_copy(update={"outline": []}) for area in self.map_areas]
        return self.model_copy(update={"cracks": cracks, "set_aside": set_aside, "map_areas": areas})
