"""The paper's multiple loss (equations 9 to 11), with optional cross-entropy and ignored pixels."""

from torch import Tensor
from torch.nn import functional

from crackgauge.training.targets import CRACK, IGNORED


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
