"""The choices that turn a photo's cracks into types, grades and quantities."""

from pydantic import BaseModel, field_validator

from crackgauge.results import Crack
from crackgauge.sizes.standard import Standard


class Rules(BaseModel):
    standard: Standard | None = None
    axis: float | None = None
    """The direction of the road or member, in degrees anticlockwise from the photos' horizontal."""
    min_width: float = 0.0
    min_length: float = 0.0
    """Both in millimetres, or in pixels for a photo without a scale."""

    @field_validator("standard")
    @classmethod
    def _renewed(cls, standard: Standard | None) -> Standard | None:
        return standard and standard.renewed()

    def counts(self, crack: Crack) -> bool:
        """Whether it is large enough for the tables."""
        return crack.max_width >= self.min_width and crack.length >= self.min_length
