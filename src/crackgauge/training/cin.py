"""CIN, the crack identification network: one tile in, cracked or sound out."""

import torch
from pydantic import BaseModel, ConfigDict, Field, PositiveInt
from torch import Tensor, nn

from crackgauge.detect.cin_kmeans.classifier import INPUT_SIDE

FEATURES = 512
# Convolution and pooling sizes. Without padding, this is the one order that takes 227 px down to one.
LAYERS = (3, 2), (3, 4), (3, 4), (3, 6), (5, None), (5, None)


class CinConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    channels: tuple[PositiveInt, ...] = Field((8, 16, 32, 64, 64), min_length=5, max_length=5)
    """Of the first five convolutions; the sixth has 512."""
    dropout: float = Field(0.3, ge=0, lt=1)


class Cin(nn.Module):
    """RGB from 0 to 255 in; the logits of sound and cracked out."""

    def __init__(self, config: CinConfig) -> None:
        super().__init__()
        self.config, self.features = config, nn.Sequential()
        for inputs, outputs, (size, pool) in zip(
            (3, *config.channels), (*config.channels, FEATURES), LAYERS, strict=True
        ):
            # Pooling before the batch norm leaves that a quarter of the work.
            pooling = nn.MaxPool2d(pool, 2) if pool else nn.Identity()
            self.features.extend(
                [nn.Conv2d(inputs, outputs, size, bias=False), pooling, nn.BatchNorm2d(outputs), nn.ReLU()]
            )
        self.decide = nn.Sequential(nn.Flatten(), nn.Dropout(config.dropout), nn.Linear(FEATURES, 2))

    def forward(self, image: Tensor) -> Tensor:
        # Relative to the tile's own brightness, so that exposure does not matter.
        brightness = image[:, :, ::8, ::8].mean(dim=(1, 2, 3), keepdim=True) + 8
        return self.decide(self.features(image * (4 / brightness) - 4)).float()

    def probability(self, image: Tensor) -> Tensor:
        return self(image).softmax(dim=1)[:, 1]

    @staticmethod
    def example() -> tuple[Tensor, dict[str, dict[int, str]]]:
        """An input to export with, and the axes that may have other sizes."""
        tiles = torch.zeros(2, INPUT_SIDE, INPUT_SIDE, 3, dtype=torch.uint8)
        return tiles, {"image": {0: "tiles"}, "probability": {0: "tiles"}}
