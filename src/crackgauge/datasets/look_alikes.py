"""Things on walls that are not cracks and look like them. Each draws itself and returns where it hides the wall."""

import string
from collections.abc import Callable

import cv2
import numpy as np

from crackgauge.datasets.rendered_cracks import Branch, draw_crack, grow_crack
from crackgauge.datasets.strokes import (
    Random,
    blurred,
    clouds,
    log_uniform,
    paint,
    ribbon,
    shade,
    shifted,
    through,
    wiggle,
)


def _line(rng: Random, shape: tuple[int, ...], bend: float = 0, heading: float | None = None) -> np.ndarray:
    """A smooth line long enough to cross the picture."""
    count = 3 * max(shape[:2])
    heading = rng.uniform(0, 2 * np.pi) if heading is None else heading
    return through(rng, shape, heading + bend * np.cumsum(wiggle(rng, count, log_uniform(rng, 60, 300))))


def _band(rng: Random, shape: tuple[int, ...], points: np.ndarray, width: float, ragged: float = 0) -> np.ndarray:
    sides = (width / 2 * np.exp(ragged * wiggle(rng, len(points), rng.uniform(2, 9))) for _ in range(2))
    return ribbon(shape, points, *sides)


def _colour(rng: Random) -> np.ndarray:
    """Black, a grey or any colour."""
    return [rng.uniform(5, 50) + rng.uniform(0, 12, 3), np.full(3, rng.uniform(40, 250)), rng.uniform(0, 230, 3)][
        rng.integers(3)
    ]


def _patchy(rng: Random, shape: tuple[int, ...], amount: float) -> np.ndarray:
    return (1 + amount * (clouds(rng, shape, 30) + clouds(rng, shape, 4))).clip(0, 1.3)


def joints(rng: Random, picture: np.ndarray) -> np.ndarray:
    """Straight grooves, parallel or at right angles."""
    heading, width = rng.uniform(0, np.pi), log_uniform(rng, 1, 16)
    headings = heading + np.pi / 2 * rng.integers(2, size=rng.integers(1, 4))
    lines = [_line(rng, picture.shape, heading=each) for each in headings]
    cover = np.max([_band(rng, picture.shape, line, width, rng.uniform(0, 0.3) / width**0.7) for line in lines], axis=0)
    lip = shifted(cover, rng.normal(0, 1 + width / 2, 2)) * (1 - cover) * rng.uniform(-0.3, 0.3)
    shade(picture, 1 + lip - rng.uniform(0.25, 0.75) * cover * _patchy(rng, picture.shape, rng.uniform(0, 0.3)))
    return cover


def formwork(rng: Random, picture: np.ndarray) -> np.ndarray:
    """The broken ridges that boards leave, with a change of tone across them."""
    heading, cover = rng.uniform(0, np.pi), np.zeros(picture.shape[:2], np.float32)
    for _ in range(rng.integers(1, 4)):
        line = _line(rng, picture.shape, heading=heading)
        line += rng.uniform(0, 0.5) * wiggle(rng, len(line), rng.uniform(3, 12))[:, None] * rng.standard_normal(2)
        cover = np.maximum(cover, _band(rng, picture.shape, line, log_uniform(rng, 0.8, 6), rng.uniform(0.2, 0.6)))
    board = ribbon(picture.shape, line, np.zeros(len(line)), np.full(len(line), rng.uniform(20, 150)))
    ridge = cover - rng.uniform(0, 1) * shifted(cover, rng.normal(0, 2, 2))
    relief = rng.uniform(0.1, 0.55) * blurred(ridge, log_uniform(rng, 0.4, 1.3)) * _patchy(rng, picture.shape, 0.5)
    shade(picture, 1 - relief + rng.normal(0, 0.06) * board)
    return cover


def cable(rng: Random, picture: np.ndarray) -> np.ndarray:
    """A wire, cable or pipe with its sheen and its shadow."""
    line, width = _line(rng, picture.shape, log_uniform(rng, 0.0003, 0.012)), log_uniform(rng, 1, 28)
    cover = _band(rng, picture.shape, line, width)
    shadow = blurred(shifted(cover, rng.normal(0, 2 + width, 2)), log_uniform(rng, 0.6, 5))
    shade(picture, 1 - rng.uniform(0, 0.6) * shadow)
    paint(picture, cover, _colour(rng))
    if width > 4:
        sheen = _band(rng, picture.shape, line + rng.normal(0, width / 6, 2), width / 4)
        paint(picture, blurred(sheen, width / 8) * cover * rng.uniform(0, 0.5), np.full(3, 255))
    return cover


def scribble(rng: Random, picture: np.ndarray) -> np.ndarray:
    """Pencil, chalk, felt pen or spray paint, in the curves that a hand makes."""
    width, cover = log_uniform(rng, 1, 30), np.zeros(picture.shape[:2], np.float32)
    for _ in range(rng.integers(1, 4)):
        count = int(rng.uniform(40, 400))
        curl = log_uniform(rng, 0.005, 0.08) / max(1, width / 6) * wiggle(rng, count, rng.uniform(20, 80))
        line = through(rng, picture.shape, rng.uniform(0, 2 * np.pi) + np.cumsum(curl))
        cover = np.maximum(cover, _band(rng, picture.shape, line, width, rng.uniform(0, 0.1)))
    cover = blurred(cover, 0.4 + width * rng.uniform(0, 0.3))
    grain = (1 + rng.uniform(0, 0.5) * clouds(rng, picture.shape, rng.uniform(1.5, 4))).clip(0, 1)
    paint(picture, cover * grain * rng.uniform(0.35, 1), _colour(rng))
    return cover


def pen_line(rng: Random, picture: np.ndarray) -> np.ndarray:
    """A felt pen or pencil that traces a fine crack: that crack's course, with an even width and round turns."""
    shape, width, count = picture.shape, log_uniform(rng, 2.5, 12), 3 * len(picture)
    turns = wiggle(rng, count, width * rng.uniform(3, 7)) + wiggle(rng, count, width * 20)
    line = through(rng, shape, rng.uniform(0, 2 * np.pi) + rng.uniform(0.08, 0.35) * turns)
    pressure = width / 2 * np.exp(rng.uniform(0, 0.2) * wiggle(rng, count, 12 * width))
    cover = blurred(ribbon(shape, line, pressure, pressure), rng.uniform(0.4, 0.9))
    dry = _band(rng, shape, line + rng.normal(0, width / 8, 2), width / 3, 0.4) * rng.uniform(0, 0.35)
    ink = rng.choice([(60, 35, 120), (30, 50, 150), (150, 30, 40), (30, 110, 70), (125, 115, 50)])
    opacity = rng.uniform(0.35, 0.95) * (1 - dry) * _patchy(rng, shape, rng.uniform(0, 0.12))
    paint(picture, cover * opacity.clip(max=1), ink * rng.uniform(0.8, 1.2, 3))
    return cover


def ledge(rng: Random, picture: np.ndarray) -> np.ndarray:
    """A step or a chamfered joint: a straight, deep shadow with a chipped lip, and another tone beyond it."""
    shape, line, width = picture.shape, _line(rng, picture.shape), log_uniform(rng, 3, 30)
    nothing = np.zeros(len(line))
    shade(picture, 1 + rng.uniform(-0.45, 0.2) * ribbon(shape, line, nothing, nothing + 2 * len(picture)))
    lip = width * np.exp(rng.uniform(0, 0.25) * (wiggle(rng, len(line), 2 * width) + wiggle(rng, len(line), 5) / 2))
    cover = ribbon(shape, line, lip, nothing)
    shade(picture, 1 - rng.uniform(0.3, 0.9) * blurred(cover, log_uniform(rng, 0.5, 0.6 + width / 3)))
    bottom = _band(rng, shape, line, width * rng.uniform(0.15, 0.5), rng.uniform(0, 0.5))
    shade(picture, 1 - rng.uniform(0, 0.9) * bottom)
    return np.maximum(cover, bottom)


def scratches(rng: Random, picture: np.ndarray) -> np.ndarray:
    cover = np.zeros(picture.shape[:2], np.float32)
    for _ in range(rng.integers(1, 5)):
        count = int(rng.uniform(20, 250))
        line = through(rng, picture.shape, rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.004) * np.arange(count))
        cover = np.maximum(cover, _band(rng, picture.shape, line, log_uniform(rng, 0.6, 3), 0.2))
    shade(picture, 1 + rng.uniform(-0.4, 0.5) * cover * _patchy(rng, picture.shape, 0.3))
    return cover


def drips(rng: Random, picture: np.ndarray) -> np.ndarray:
    """Soft streaks of water, rust or lime. They hide nothing."""
    heading, width = rng.uniform(0, np.pi), log_uniform(rng, 3, 25)
    lines = [_line(rng, picture.shape, 0.002, heading) for _ in range(rng.integers(1, 4))]
    cover = blurred(np.max([_band(rng, picture.shape, line, width, 0.3) for line in lines], axis=0), 1 + width / 5)
    colour = [(30, 30, 30), (120, 70, 30), (235, 235, 230)][rng.integers(3)]
    paint(picture, cover * rng.uniform(0.15, 0.6) * _patchy(rng, picture.shape, 0.2), np.array(colour))
    return np.zeros_like(cover)


def board(rng: Random, picture: np.ndarray) -> np.ndarray:
    """A frame, a sign or a ruler: straight edges, a contact shadow and perhaps ticks."""
    line = _line(rng, picture.shape)
    cover = ribbon(picture.shape, line, np.zeros(len(line)), np.full(len(line), log_uniform(rng, 20, 300)))
    shade(picture, 1 - rng.uniform(0, 0.85) * blurred(shifted(cover, rng.normal(0, 3, 2)), log_uniform(rng, 0.5, 3)))
    paint(picture, cover * rng.uniform(0.7, 1), _colour(rng))
    if rng.random() < 0.4:
        ticks, inward = np.zeros(cover.shape, np.uint8), (line[1] - line[0])[::-1] * (-1, 1)
        for number, point in enumerate(line[:: rng.integers(4, 20)]):
            ends = np.rint([point, point + inward * (18 if number % 5 == 0 else 10)]).astype(np.int32)
            cv2.polylines(ticks, [ends], False, 255, 1, cv2.LINE_AA)
        shade(picture, 1 - ticks * np.float32(0.8 / 255))
    return cover


def frame(rng: Random, picture: np.ndarray) -> np.ndarray:
    """Wood, plastic or steel set into the surface, which has shrunk from it and left a ragged gap along its edge."""
    shape, line, gap = picture.shape, _line(rng, picture.shape), log_uniform(rng, 1, 16)
    nothing, surface = np.zeros(len(line)), np.array(cv2.mean(picture)[:3])
    colours = [_colour(rng), np.array([215, 160, 90]) * rng.uniform(0.5, 1.15), np.full(3, rng.uniform(190, 250))]
    colour = colours[rng.integers(3)]
    if abs(colour.mean() - surface.mean()) < 20:  # without a change of material, such a gap is a crack
        colour = colour * (0.6 if colour.mean() > 150 else 1.6) + 15
    body = ribbon(shape, line, nothing, np.full(len(line), log_uniform(rng, 40, 400)))
    paint(picture, body, colour)
    texture = clouds(rng, shape, log_uniform(rng, 1.5, 6)) + clouds(rng, shape, log_uniform(rng, 8, 60))
    shade(picture, 1 + body * texture * rng.uniform(0.005, 0.05))
    for _ in range(rng.integers(0, 6)):  # grain, or the edges of a profile
        across = (line[1] - line[0])[::-1] * (-1, 1) * rng.uniform(4, 120)
        grain = _band(rng, shape, line + across, log_uniform(rng, 0.7, 6), rng.uniform(0, 0.6))
        shade(picture, 1 - body * grain * rng.uniform(-0.1, 0.5) * _patchy(rng, shape, 0.3))
    ragged = 0.25 * wiggle(rng, len(line), 2 + gap / 2) + rng.uniform(0.2, 0.7) * wiggle(rng, len(line), 15 + 5 * gap)
    smeared = gap * rng.uniform(0, 0.5) * np.abs(wiggle(rng, len(line), 4 + gap))
    cover = blurred(ribbon(shape, line, gap * np.exp(ragged.clip(max=0.8)), smeared), log_uniform(rng, 0.5, 1.8))
    shade(picture, 1 - rng.uniform(0.5, 0.95) * cover * _patchy(rng, shape, rng.uniform(0, 0.25)).clip(max=1))
    if rng.random() < 0.5:  # the filler crumbles, and the gap is as jagged as any crack
        (branch,) = grow_crack(rng, np.zeros(2), 0, len(line), min(gap, 10), forks=0, straight=True)
        aside = branch.points[:, 1] - cv2.blur(branch.points[:, 1:], (1, 61))[:, 0] - gap * rng.uniform(0, 1)
        points = line + aside[:, None] * (line[1] - line[0])[::-1] * (-1, 1)
        cover = np.maximum(cover, draw_crack(rng, picture, [Branch(points, branch.widths)], rng.uniform(0.5, 0.95)))
    return np.maximum(body, cover)


def fitting(rng: Random, picture: np.ndarray) -> np.ndarray:
    """A clamp, bracket or bolt: a few bars and rings at right angles, with their shadow."""
    parts, size = np.zeros(picture.shape[:2], np.uint8), log_uniform(rng, 25, 160)
    centre, angle = rng.uniform(0.1, 0.9, 2) * picture.shape[1::-1], rng.uniform(0, 180)
    for _ in range(rng.integers(3, 8)):
        box = (
            (centre + rng.normal(0, size / 4, 2)).tolist(),
            (size * rng.uniform(0.2, 1), size * log_uniform(rng, 0.04, 0.4)),
            angle + 90 * rng.integers(2),
        )
        if rng.random() < 0.25:
            cv2.ellipse(parts, box, 255, int(rng.integers(1, 5)), cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(
                parts, cv2.boxPoints(box).astype(np.int32), int(rng.choice([255, 255, 170, 0])), cv2.LINE_AA
            )
    cover = blurred(parts.astype(np.float32) / 255, 0.7)
    shade(
        picture,
        1 - rng.uniform(0.2, 0.85) * blurred(shifted(cover, rng.normal(0, 1 + size / 20, 2)), log_uniform(rng, 0.5, 3)),
    )
    paint(picture, cover, np.full(3, log_uniform(rng, 8, 200)))
    return cover


def writing(rng: Random, picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    letters = np.zeros((height, width), np.uint8)
    text = "".join(rng.choice(list(string.ascii_letters + string.digits * 3 + "/-+"), 8))
    origin, size = (int(rng.integers(-width // 2, width // 2)), int(rng.integers(height))), log_uniform(rng, 0.5, 4)
    cv2.putText(letters, text, origin, int(rng.integers(8)), size, 255, 1, cv2.LINE_AA)
    cover = np.rot90(letters, 2 * int(rng.integers(2))).astype(np.float32) / 255
    paint(picture, cover * rng.uniform(0.4, 1), _colour(rng))
    return cover


def pores(rng: Random, picture: np.ndarray) -> np.ndarray:
    """Air voids, tie holes and specks of dirt."""
    size = log_uniform(rng, 3, 30)
    field = clouds(rng, picture.shape, size) + 0.25 * clouds(rng, picture.shape, max(size / 3, 1.5))
    cover = ((field - rng.uniform(1.6, 2.3)) * size / 2).clip(0, 1)
    shade(picture, 1 - rng.uniform(0.3, 0.9) * cover + 0.2 * shifted(cover, rng.normal(0, 1.5, 2)) * (1 - cover))
    return cover


def patches(rng: Random, picture: np.ndarray) -> np.ndarray:
    """Hard shadows, damp or old paint: a jagged edge, with no gap at it. They hide nothing."""
    field = sum(clouds(rng, picture.shape, size) * size / 100 for size in (100, 30, rng.uniform(3, 12)))
    cover = blurred(np.greater(field, rng.normal(0.2, 0.5)).astype(np.float32), log_uniform(rng, 0.5, 5))
    shade(picture, 1 - rng.uniform(-0.3, 0.75) * cover)
    return np.zeros_like(cover)


LOOK_ALIKES: list[Callable[[Random, np.ndarray], np.ndarray]] = [
    *[frame] * 4,
    *[pen_line, joints, formwork, cable, scribble, patches, fitting, ledge, board, drips] * 2,
    *[scratches, writing, pores],
]
