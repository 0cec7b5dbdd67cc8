"""The scout: a network small enough to look at every pixel, which tells the detector where a look is worth its time."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt
from torch import Tensor, nn

from crackgauge.training.network import MorphUNet

_STEM = (4, 4), (2, 2), (3, 2)  # size and stride
_COLOUR_FILTERS = 4


class ScoutConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    filters: tuple[PositiveInt, PositiveInt, PositiveInt] = (32, 32, 48)
    """At strides 4, 8 and 16."""
    dilations: tuple[PositiveInt, ...] = (1, 1, 2, 3, 1)
    """Of the layers that follow, in which a line stands out from the surface's grain."""
    stride: Literal[16] = 16


def _layer(inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = dilation * ((size - stride + 1) // 2)
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class Scout(nn.Module):
    """RGB from 0 to 255 in; for each cell of 16 px, the logit that a crack runs through it."""

    example = staticmethod(MorphUNet.example)

    def __init__(self, config: ScoutConfig) -> None:
        super().__init__()
        self.config, width = config, config.filters[-1]
        stem = zip((3, *config.filters), config.filters, _STEM, strict=False)
        self.stem = nn.Sequential(*(_layer(inputs, outputs, *shape) for inputs, outputs, shape in stem))
        self.context = nn.Sequential(*(_Residual(_layer(width, width, 3, dilation=each)) for each in config.dilations))
        self.decide = nn.Conv2d(width, 1, 1)

    def forward(self, image: Tensor) -> Tensor:
        if self.training:
            # A hairline is a few grey levels deep. Filters that also saw the wall's brightness would drown it.
            filters = self.stem.get_parameter("0.0.weight").data[_COLOUR_FILTERS:]
            filters -= filters.mean(dim=(2, 3), keepdim=True)
        return self.decide(self.context(self.stem((image - 128) / 64))).float()

    def probability(self, image: Tensor) -> Tensor:
        return self(image).sigmoid()
