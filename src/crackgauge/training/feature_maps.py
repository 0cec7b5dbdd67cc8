"""The paper's Figures 6 and 8 for one photo: features before and after morphology, and the side outputs."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from crackgauge.errors import UsageError
from crackgauge.render.figures import write_sheet
from crackgauge.training.model_files import TrainableNetwork
from crackgauge.training.network import MorphUNet

LONGEST_SIDE = 1024


def draw_feature_maps(network: TrainableNetwork, pixels: np.ndarray, path: Path) -> None:
    """A larger photo is cut to its middle, since the network sees pixels at their own size."""
    if not isinstance(network, MorphUNet):
        raise UsageError("only a morph-unet has morphology and side outputs")
    grid = network.config.stride
    if min(pixels.shape[:2]) < 2 * grid:
        raise UsageError(f"the photo must be {2 * grid} px on each side at least")
    height, width = (min(side, LONGEST_SIDE) // grid * grid for side in pixels.shape[:2])
    top, left = (pixels.shape[0] - height) // 2, (pixels.shape[1] - width) // 2
    pixels = pixels[top : top + height, left : left + width]
    image = torch.tensor(pixels).permute(2, 0, 1)[None].float()
    with torch.no_grad():
        features = network.eval().features(image)
        enhanced = [block(feature) for block, feature in zip(network.morphology, features, strict=True)]
        # Both go through the side's own weights, so that any difference is the morphology's.
        before, after = (
            [_probability(side(feature)) for side, feature in zip(network.sides, each, strict=True)]
            for each in (features, enhanced)
        )
        fused = _probability(network(image))
    scales = [f"Stride {stride}" for stride in network.config.strides[: len(features)]]
    panels: list[tuple[str, np.ndarray] | None] = [("Photo", pixels)]
    panels += [(f"{scale}: features (mean size)", _size(each)) for scale, each in zip(scales, features, strict=True)]
    panels += [
        None,
        *((f"{scale}: after morphology", _size(each)) for scale, each in zip(scales, enhanced, strict=True)),
    ]
    panels += [
        None,
        *((f"{scale}: side output without morphology", each) for scale, each in zip(scales, before, strict=True)),
    ]
    panels += [
        ("Fused output", fused),
        *((f"{scale}: side output", each) for scale, each in zip(scales, after, strict=True)),
    ]
    write_sheet(panels, "Inside the network, finest scale first", path, columns=1 + len(scales))


def _probability(logits: Tensor) -> np.ndarray:
    return logits[0, 0].sigmoid().numpy()


def _size(features: Tensor) -> np.ndarray:
    """Over the channels, how far each is from its usual value; from 0 to 1."""
    size = (features[0] - features[0].flatten(1).median(dim=1).values[:, None, None]).abs().mean(dim=0)
    return (size / size.max().clamp(min=1e-9)).numpy()
