"""The morphological U-Net. The paper's full-size form and the shipped light form are two configurations of it."""

import math
from typing import Literal

import timm
import torch
from pydantic import BaseModel, ConfigDict, Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from crackgauge.training.morphology import MorphologicalBlock

DEEPEST_STRIDE = 32  # of every timm encoder's last stage
SIDES = 3
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class NetworkConfig(BaseModel):
    """The switches of the network. The defaults are the light form."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    encoder: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    """A timm model, or "plain" for the paper's pairs of 3 x 3 convolutions."""
    channels: tuple[PositiveInt, ...] = Field((32, 48, 64), min_length=SIDES, max_length=5)
    """Of each decoder level, finest first. Each has twice the resolution of the next."""
    stride: Literal[16, 32] = 16
    """Of the last level. An input's sides are multiples of it."""
    morphology: bool = True
    morphology_size: Literal[3, 5, 7, 9] = 3
    morphology_filters: PositiveInt | None = None
    """How many mixtures of the channels are dilated and eroded; by default every channel is."""
    multiple_loss: bool = True
    """Three side outputs, each with its own loss, and their fusion; otherwise only the finest output."""
    train_large_filters: bool = True
    """The encoder's depthwise filters of 5 x 5 and more. On a CPU, their gradients are a third of a ConvNeXt's step."""

    @property
    def strides(self) -> list[int]:
        return [self.stride >> level for level in reversed(range(len(self.channels)))]


def _convolution(inputs: int, outputs: int, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


def _pair(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_convolution(inputs, outputs), _convolution(outputs, outputs))


class _Float32Convolution(nn.Conv2d):
    """Large depthwise filters have no bfloat16 gradient kernel on a CPU; the fallback takes two fifths of a step."""

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(features.float())


class PlainUNet(nn.Module):
    """The paper's Table 1. Gives the decoder's features, finest first, the finest reduced to one channel."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        widths = config.channels
        self.down = nn.ModuleList(map(_pair, (3, *widths), widths))
        self.up = nn.ModuleList(nn.ConvTranspose2d(a, b, 2, 2) for a, b in zip(widths[1:], widths, strict=False))
        self.join = nn.ModuleList(_pair(2 * width, width) for width in widths[:-1])
        self.last = nn.Conv2d(widths[0], 1, 1)
        self.channels = (1, *widths[1:])

    def forward(self, image: Tensor) -> list[Tensor]:
        features = [self.down[0](image)]
        for level in range(1, len(self.down)):
            features.append(self.down[level](functional.max_pool2d(features[-1], 2)))
        for level in reversed(range(len(self.up))):
            features[level] = self.join[level](torch.cat([features[level], self.up[level](features[level + 1])], 1))
        return [self.last(features[0]), *features[1:]]


class LightUNet(nn.Module):
    """A timm encoder cut at the last level and a thin decoder that adds its skips. Gives features, finest first."""

    def __init__(self, config: NetworkConfig, pretrained: bool) -> None:
        super().__init__()
        widths = self.channels = config.channels
        indices = [int(math.log2(stride / DEEPEST_STRIDE)) - 1 for stride in config.strides]  # from the end
        self.encoder = timm.create_model(config.encoder, pretrained=pretrained, features_only=True, out_indices=indices)
        if hasattr(self.encoder, "blocks"):  # MobileNets would still run the stages past the last one asked for
            self.encoder.blocks = self.encoder.blocks[: self.encoder.feature_info.get("stage")[-1]]
        for layer in self.encoder.modules():
            if type(layer) is nn.Conv2d and layer.groups > 1 and layer.kernel_size[0] > 3:
                layer.__class__ = _Float32Convolution
                layer.requires_grad_(config.train_large_filters)
        skips = self.encoder.feature_info.channels()
        self.skip = nn.ModuleList(_convolution(a, b, 1) for a, b in zip(skips, widths, strict=True))
        self.up = nn.ModuleList(_convolution(a, b, 1) for a, b in zip(widths[1:], widths, strict=False))
        self.join = nn.ModuleList(_convolution(width, width) for width in widths)

    def forward(self, image: Tensor) -> list[Tensor]:
        features = [skip(feature) for skip, feature in zip(self.skip, self.encoder(image), strict=True)]
        features[-1] = self.join[-1](features[-1])
        for level in reversed(range(len(self.up))):
            coarse = functional.interpolate(self.up[level](features[level + 1]), scale_factor=2.0)
            features[level] = self.join[level](features[level] + coarse)
        return features


def _paper_side(channels: int, factor: int) -> nn.Module:
    """A 1 x 1 convolution to one channel, then 2 x 2 up-convolutions; the finest scale needs neither."""
    if factor == 1:
        return nn.Identity()
    doublings = [nn.ConvTranspose2d(1, 1, 2, 2, bias=False) for _ in range(int(math.log2(factor)))]
    for doubling in doublings:
        nn.init.ones_(doubling.weight)
    return nn.Sequential(nn.Conv2d(channels, 1, 1), *doublings)


def _light_side(channels: int, factor: int) -> nn.Module:
    convolution = nn.Conv2d(channels, factor**2, 1)
    nn.init.normal_(convolution.weight, std=0.01)
    convolution.bias = nn.Parameter(torch.full([factor**2], -3.0))  # cracks are rare: start from that prior
    return nn.Sequential(convolution, nn.PixelShuffle(factor))


class MorphUNet(nn.Module):
    """RGB from 0 to 255 in; logits out, as channels: the fused output first, then the sides, finest first.

    The logits are at `output_stride`: full size for the plain encoder, else twice the finest features' size.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, config: NetworkConfig, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config
        plain = config.encoder == "plain"
        self.unet = PlainUNet(config) if plain else LightUNet(config, pretrained)
        self.output_stride = max(config.strides[0] // 2, 1)
        scales = list(zip(self.unet.channels, config.strides, strict=True))[: SIDES if config.multiple_loss else 1]
        self.morphology = nn.ModuleList(
            MorphologicalBlock(channels, config.morphology_size, config.morphology_filters)
            if config.morphology
            else nn.Identity()
            for channels, _ in scales
        )
        side = _paper_side if plain else _light_side
        self.sides = nn.ModuleList(side(channels, stride // self.output_stride) for channels, stride in scales)
        if config.multiple_loss:
            self.fuse = nn.Conv2d(SIDES, 1, 1)
            self.fuse.weight = nn.Parameter(torch.tensor([0.6, 0.3, 0.1]).view(1, SIDES, 1, 1))
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_MEAN).view(3, 1, 1), persistent=False)
        self.register_buffer("std", 255 * torch.tensor(IMAGENET_STD).view(3, 1, 1), persistent=False)

    def features(self, image: Tensor) -> list[Tensor]:
        """What the morphological blocks are given, finest first."""
        return self.unet((image - self.mean) / self.std)[: len(self.sides)]

    def outputs(self, image: Tensor) -> list[Tensor]:
        scales = zip(self.sides, self.morphology, self.features(image), strict=True)
        sides = [side(morphology(feature)).float() for side, morphology, feature in scales]
        if not self.config.multiple_loss:
            return sides
        # The 1 x 1 convolution written out: runtimes would pad its three channels to sixteen.
        weighted = [weight * side for weight, side in zip(self.fuse.weight.flatten(), sides, strict=True)]
        return [weighted[0] + weighted[1] + weighted[2] + self.fuse.bias, *sides]

    def forward(self, image: Tensor) -> Tensor:
        return torch.cat(self.outputs(image), dim=1)

    def probability(self, image: Tensor) -> Tensor:
        return self.outputs(image)[0].sigmoid()

    @staticmethod
    def example() -> tuple[Tensor, dict[str, dict[int, str]]]:
        """An input to export with, and the axes that may have other sizes."""
        picture = torch.zeros(1, 4 * DEEPEST_STRIDE, 4 * DEEPEST_STRIDE, 3, dtype=torch.uint8)
        return picture, {"image": {1: "height", 2: "width"}, "probability": {2: "rows", 3: "columns"}}
