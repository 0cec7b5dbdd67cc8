"""The morphological U-Net's multiple loss (equations 9 to 11), and the classifier's loss."""

from torch import Tensor
from torch.nn import functional

from crackgauge.training.targets import CRACK, IGNORED

LEAST_CRACK = 60  # pixels of target in a crop that counts as cracked


def multiple_loss(logits: Tensor, target: Tensor, cross_entropy: float = 0) -> Tensor:
    """The sum over the outputs (channels) of the Dice loss, pooled over the batch.

    Where the logits are coarser than the target, each is taught the share of its pixels that are crack.
    """
    factor = target.shape[-1] // logits.shape[-1]
    crack, counted = (functional.avg_pool2d(m[:, None].float(), factor) for m in (target == CRACK, target != IGNORED))
    probability, pixels = logits.sigmoid(), (0, 2, 3)
    hits = (probability * crack).sum(pixels)
    loss = 1 - (2 * hits + 1) / ((probability * counted).sum(pixels) + crack.sum() + 1)
    if cross_entropy:
        entropy = counted * functional.softplus(logits) - crack * logits
        loss = loss + cross_entropy * entropy.sum(pixels) / counted.sum().clamp(min=1)
    return loss.sum()


def tile_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy of cracked against sound. A crop that shows only a crack's tip, or doubt, teaches nothing."""
    cracked = (target == CRACK).sum(dim=(1, 2)) >= LEAST_CRACK
    counted = cracked | ~target.flatten(1).any(dim=1).bool()
    return (functional.cross_entropy(logits, cracked.long(), reduction="none", label_smoothing=0.02) * counted).mean()
