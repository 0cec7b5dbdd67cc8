"""The morphological U-Net's multiple loss (equations 9 to 11), and those of the other networks."""

from torch import Tensor
from torch.nn import functional

from crackgauge.training.targets import BACKGROUND, CRACK, IGNORED, LOOK_ALIKE

LEAST_CRACK = 60  # pixels of target in a crop that counts as cracked
NOISE_TOLERANCE = 0.2
PLAIN_WEIGHT = 0.3
FULL_WEIGHT_SHARE = 0.02  # of a crop; a smaller speck counts by its size


def multiple_loss(logits: Tensor, target: Tensor, cross_entropy: float = 0, squared: bool = False) -> Tensor:
    """The sum over the outputs (channels) of the Dice loss, pooled over the batch.

    Where the logits are coarser than the target, each is taught the share of its pixels that are crack.
    """
    crack, counted = _shares(logits, target == CRACK, target != IGNORED)
    probability, pixels = logits.sigmoid(), (0, 2, 3)
    hits = (probability * crack).sum(pixels)
    found, wanted = (probability**2, crack**2 / counted.clamp(min=0.1)) if squared else (probability, crack)
    loss = 1 - (2 * hits + 1) / ((found * counted).sum(pixels) + wanted.sum() + 1)
    if cross_entropy:
        entropy = counted * functional.softplus(logits) - crack * logits
        loss = loss + cross_entropy * entropy.sum(pixels) / counted.sum().clamp(min=1)
    return loss.sum()


def verifier_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cracks against look-alikes, each crop counting about alike. Plain background hardly counts: nobody asks there.

    The loss is bounded (Zhang and Sabuncu's generalised cross-entropy), since "sound" streets hold real cracks.
    """
    crack, look_alike, plain = _shares(logits, target == CRACK, target == LOOK_ALIKE, target == BACKGROUND)
    missed, false = (
        (1 - (NOISE_TOLERANCE * functional.logsigmoid(sign * logits)).exp()) / NOISE_TOLERANCE for sign in (1, -1)
    )
    pixels = (1, 2, 3)
    loss = PLAIN_WEIGHT * (plain * false).mean(pixels)
    for share, error in ((crack, missed), (look_alike, false)):
        loss = loss + (share * error).mean(pixels) / share.mean(pixels).clamp(min=FULL_WEIGHT_SHARE)
    return loss.mean()


def scout_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy of the cells with some crack against plain ones."""
    crack, plain = _shares(logits, target == CRACK, target == BACKGROUND)
    return -((crack > 0) * functional.logsigmoid(logits) + (plain == 1) * functional.logsigmoid(-logits)).mean()


def _shares(logits: Tensor, *masks: Tensor) -> list[Tensor]:
    """For each logit, the share of its pixels that each mask holds."""
    return [functional.avg_pool2d(mask[:, None].float(), mask.shape[-1] // logits.shape[-1]) for mask in masks]


def tile_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy of cracked against sound. A crop that shows only a crack's tip, or doubt, teaches nothing."""
    cracked = (target == CRACK).sum(dim=(1, 2)) >= LEAST_CRACK
    counted = cracked | (target < IGNORED).flatten(1).all(dim=1)
    return (functional.cross_entropy(logits, cracked.long(), reduction="none", label_smoothing=0.02) * counted).mean()
