"""Learned grey-scale dilation and erosion, equations 1 to 6 of the morphological U-Net paper."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def _candidates(features: Tensor, element: Tensor) -> Iterator[Tensor]:
    """The shifted features plus the structuring element's height, one offset at a time."""
    size = element.shape[-1]
    padded = functional.pad(features, [size // 2] * 4, value=-torch.inf)
    for row, column in itertools.product(range(size), repeat=2):
        # Ends counted from the back keep the exported graph free of shape arithmetic.
        shifted = padded[:, :, row : row - size + 1 or None, column : column - size + 1 or None]
        yield shifted + element[:, row, column, None, None]


class _Dilation(torch.autograd.Function):
    """Keeps one byte an element for the backward pass, where unfolding keeps a float for every offset."""

    @staticmethod
    def forward(context: Any, features: Tensor, element: Tensor) -> Tensor:
        candidates = _candidates(features, element)
        best = next(candidates)
        winner = torch.zeros_like(best, dtype=torch.uint8)
        for offset, candidate in enumerate(candidates, start=1):
            torch.maximum(winner, (candidate > best).view(torch.uint8).mul_(offset), out=winner)
            torch.maximum(best, candidate, out=best)
        context.save_for_backward(winner)
        context.size = element.shape[-1]
        return best

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        (winner,) = context.saved_tensors
        size, (batch, channels, height, width) = context.size, gradient.shape
        offsets = torch.arange(size * size, device=gradient.device)
        steps = (offsets // size - size // 2) * width + offsets % size - size // 2
        winner, gradient = winner.flatten(2).long(), gradient.flatten(2)
        to_element = gradient.new_zeros(batch, channels, size * size).scatter_add_(2, winner, gradient)
        source = steps[winner].add_(torch.arange(height * width, device=gradient.device))
        to_features = torch.zeros_like(gradient).scatter_add_(2, source.clamp_(0, height * width - 1), gradient)
        return to_features.view(batch, channels, height, width), to_element.sum(0).view(channels, size, size)


def dilate(features: Tensor, element: Tensor) -> Tensor:
    """max over i, j of features[y + i, x + j] + element[i, j], for each channel; the outside never wins."""
    if torch.is_grad_enabled():
        return _Dilation.apply(features.to(element.dtype).contiguous(), element)
    return functools.reduce(torch.maximum, _candidates(features, element))


def erode(features: Tensor, element: Tensor) -> Tensor:
    """min over i, j of features[y + i, x + j] - element[i, j], for each channel."""
    return -dilate(-features, element)


class MorphologicalBlock(nn.Module):
    """Adds to the features a 1 x 1 mix of their dilation, their erosion and the two half gradients.

    With `filters`, the morphology works on that many mixtures of the channels, since its cost is memory traffic.
    """

    def __init__(self, channels: int, size: int, filters: int | None = None) -> None:
        super().__init__()
        self.reduce = nn.Conv2d(channels, filters, 1) if filters else nn.Identity()
        filters = filters or channels
        self.dilation = nn.Parameter(torch.randn(filters, size, size) * 0.05)
        self.erosion = nn.Parameter(torch.randn(filters, size, size) * 0.05)
        self.mix = nn.Conv2d(4 * filters, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        reduced = self.reduce(features)
        dilated, eroded = dilate(reduced, self.dilation), erode(reduced, self.erosion)
        return features + self.mix(torch.cat([dilated, eroded, reduced - eroded, dilated - reduced], dim=1))
