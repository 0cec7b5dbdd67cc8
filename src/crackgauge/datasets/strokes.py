"""Random lines and textures, and painting them onto a picture: the parts that rendered scenes are made of."""

import cv2
import numpy as np

Random = np.random.Generator
OVERSAMPLING = 3
_SHIFT = 3


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wiggle(rng: Random, count: int, period: float) -> np.ndarray:
    """Noise of about unit size that changes course every `period` samples."""
    knots = rng.standard_normal(int(count / period) + 3)
    return np.interp(np.arange(count) / period + rng.random(), np.arange(len(knots)), knots)


def clouds(rng: Random, shape: tuple[int, ...], size: float) -> np.ndarray:
    """Smooth noise of about unit size, with patches `size` pixels across."""
    coarse = rng.standard_normal((int(shape[0] / size) + 2, int(shape[1] / size) + 2), dtype=np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def walk(start: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """The points reached by a step of one pixel in each heading."""
    return start + np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)


def through(rng: Random, shape: tuple[int, ...], headings: np.ndarray) -> np.ndarray:
    """A walk whose middle lies somewhere in the picture."""
    points = walk(np.zeros(2), headings)
    return points - points[len(points) // 2] + rng.uniform(0.05, 0.95, 2) * (shape[1], shape[0])


def ribbon(shape: tuple[int, ...], points: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """How much of each pixel, from 0 to 1, is covered by a band that reaches `left` and `right` of the points."""
    reach, index = max(int(np.max(left + right)), 2), np.arange(len(points))
    along = points[np.minimum(index + reach, len(points) - 1)] - points[np.maximum(index - reach, 0)]
    normals = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-6)[:, None]
    # OpenCV fills a polygon with its outline, which adds one fine pixel; what is thinner still is drawn fainter.
    outline = 0.5 / OVERSAMPLING
    sides = [
        points + normals * np.maximum(left - outline, 0)[:, None],
        points - normals * np.maximum(right - outline, 0)[:, None],
    ]
    polygon = (np.vstack([sides[0], sides[1][::-1]]) + 0.5) * OVERSAMPLING - 0.5
    canvas = np.zeros((shape[0] * OVERSAMPLING, shape[1] * OVERSAMPLING), np.uint8)
    cv2.fillPoly(canvas, [np.rint(polygon * 2**_SHIFT).astype(np.int32)], 255, shift=_SHIFT)
    return cv2.resize(canvas, (shape[1], shape[0]), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def blurred(layer: np.ndarray, sigma: float) -> np.ndarray:
    if sigma > 3:  # a wide Gaussian costs by its width, a box does not
        box = (2 * round(sigma * 1.2) + 1,) * 2
        return cv2.blur(cv2.blur(layer, box), box)
    return cv2.GaussianBlur(layer, (0, 0), sigma)


def shifted(layer: np.ndarray, offset: np.ndarray) -> np.ndarray:
    matrix = np.array([[1, 0, offset[0]], [0, 1, offset[1]]], float)
    return cv2.warpAffine(layer, matrix, layer.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def shade(picture: np.ndarray, factor: np.ndarray) -> None:
    """Multiply a float RGB picture by one factor a pixel."""
    picture *= cv2.merge([factor.astype(np.float32, copy=False)] * 3)


def paint(picture: np.ndarray, cover: np.ndarray, colour: np.ndarray) -> None:
    cover = cover.astype(np.float32, copy=False)
    shade(picture, 1 - cover)
    picture += cv2.merge([cover * float(channel) for channel in colour])
