"""Changes to a training crop that leave its cracks where they are, or add to them."""

import cv2
import numpy as np

from crackgauge.datasets.look_alikes import LOOK_ALIKES
from crackgauge.datasets.rendered_cracks import draw_centre_lines, draw_crack, grow_crack, grow_twigs, rounded
from crackgauge.datasets.strokes import Random, blurred, clouds, log_uniform, shade
from crackgauge.training.targets import banded, mark_look_alike


def add_look_alikes(rng: Random, picture: np.ndarray, target: np.ndarray) -> None:
    for _ in range(rng.integers(1, 3)):
        mark_look_alike(target, LOOK_ALIKES[rng.integers(len(LOOK_ALIKES))](rng, picture))


def add_crack(rng: Random, picture: np.ndarray, target: np.ndarray) -> None:
    side = len(target)
    width = log_uniform(rng, 0.6, 4) if rng.random() < 0.6 else log_uniform(rng, 4, max(side / 6, 5))
    depth = rng.uniform(0.15, 0.95) if width < 4 else rng.uniform(0.5, 0.97)
    if width < 8 and rng.random() < 0.06:
        depth = -depth  # filled with lime or sealant
    heading = rng.uniform(0, 2 * np.pi)
    start = side * (rng.uniform(0.2, 0.8, 2) - 0.9 * np.array([np.cos(heading), np.sin(heading)]))
    length, forks = side * rng.uniform(1.1, 3), rng.choice([0, 0, 1, 2, 4])
    branches = grow_crack(
        rng,
        start,
        heading,
        length,
        width,
        forks,
        straight=abs(depth) > 0.4 and rng.random() < (0.5 if width > 2.5 else 0.2),
    )
    if width > 5 and rng.random() < 0.3:
        branches += grow_twigs(rng, branches[0], side / 2)
    if clean := depth > 0.55 and rng.random() < 0.35:
        branches = [rounded(branch, int(rng.uniform(1, 6) + width / 2)) for branch in branches]
    grey = picture[..., 1]
    texture = float(np.abs(grey - blurred(grey, 2)).mean() + 1) / float(grey.mean() + 1)
    cover = draw_crack(rng, picture, branches, depth, rough=0 if clean else 1)
    # Where the crack sinks into the wall's own texture, neither answer is wrong.
    crack = draw_centre_lines(target.shape, branches, thinnest=3 * texture / abs(depth))
    if width > 4:
        crack |= blurred(cover, width / 4) > 0.75
    np.maximum(target, banded(crack, cover > 0.05), out=target)


def add_shadow(rng: Random, picture: np.ndarray) -> None:
    """What railings, corners and leaves cast in sunlight, over cracks and wall alike."""
    shape = picture.shape[:2]
    cover = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 4)):
        corners = (rng.uniform(0, 1, 2) + rng.normal(0, log_uniform(rng, 0.3, 2), (rng.integers(3, 5), 2))) * shape
        cv2.fillPoly(cover, [corners.astype(np.int32)], 1)
    if rng.random() < 0.5:  # a rough surface frays the edge
        fraying = rng.uniform(0.05, 0.25) * clouds(rng, shape, log_uniform(rng, 3, 25))
        cover = (blurred(cover, 4) + fraying.clip(-0.45, 0.45) > 0.5).astype(np.float32)
    cover, darkness = blurred(cover, log_uniform(rng, 0.5, 4)), rng.uniform(0.25, 0.75)
    skylight = rng.uniform(0, 0.08) * np.array([1, 0, -1])
    picture *= cv2.merge([1 - np.float32(darkness + tint) * cover for tint in skylight])


def change_light(rng: Random, picture: np.ndarray) -> None:
    """Contrast, colour, exposure and uneven light."""
    mean = np.array(cv2.mean(picture)[:3])
    contrast, saturation = log_uniform(rng, 0.6, 1.45), rng.choice([0, 1, rng.uniform(0.3, 1.8)], p=[0.1, 0.4, 0.5])
    exposure = log_uniform(rng, 0.2, 0.7) if rng.random() < 0.15 else log_uniform(rng, 0.7, 1.45)
    gains = exposure * np.exp(rng.normal(0, 0.3 if rng.random() < 0.1 else 0.05, 3))
    gains *= min(1, max(210, mean.max()) / (gains * mean + 1).max())  # a crack that is burnt out cannot be taught
    mixing = contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
    offset = (1 - contrast) * (saturation * mean + (1 - saturation) * mean.mean())
    picture[:] = cv2.transform(picture, gains[:, None] * np.column_stack([mixing, offset]))
    if rng.random() < 0.3:
        shade(picture, np.exp(0.2 * clouds(rng, picture.shape, rng.uniform(60, 200)) - 0.1))


def shake(rng: Random, picture: np.ndarray) -> np.ndarray:
    """A video frame, or a photo from a moving hand."""
    path, reach = np.zeros((11, 11), np.float32), rng.normal(0, 2, 2).clip(-5, 5).round().astype(int)
    cv2.line(path, (5 - reach).tolist(), (5 + reach).tolist(), 1)
    return cv2.GaussianBlur(cv2.filter2D(picture, -1, path / path.sum()), (0, 0), rng.uniform(0.6, 1.8))


def change_camera(rng: Random, picture: np.ndarray) -> np.ndarray:
    """Blur or sharpening, noise and JPEG; takes floats and gives uint8."""
    if rng.random() < 0.5:
        picture = cv2.GaussianBlur(picture, (0, 0), log_uniform(rng, 0.3, 1.2))
    elif rng.random() < 0.4:
        picture = picture + rng.uniform(0.3, 1.2) * (picture - cv2.GaussianBlur(picture, (0, 0), 1.2))
    if rng.random() < 0.5:
        noise = rng.standard_normal(picture.shape[:2], dtype=np.float32) * log_uniform(rng, 0.7, 5)
        picture = picture + cv2.merge([noise] * 3)
    _, jpeg = cv2.imencode(".jpg", to_bytes(picture), [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 98))])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def to_bytes(picture: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(np.maximum(picture, 0))
