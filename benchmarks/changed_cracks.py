"""Real cracks, changed by known amounts: what the benchmark of change between visits measures."""

import cv2
import numpy as np
import scipy

from crackgauge.datasets.rendered_cracks import Branch, draw_crack, grow_crack
from crackgauge.gauge.cracks import length_of
from crackgauge.photo.read import read_photo

CROP = 1024


def darkest_course(pixels, label, detour=0.3):
    """For each row, the x of a cut from top to bottom that follows the labelled crack where it is darkest.

    `detour` is how much darker another line must be to draw the cut away.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) + 8
    near = cv2.dilate(label.view(np.uint8), np.ones((9, 9), np.uint8))
    cost = cv2.GaussianBlur(grey, (0, 0), 1) / cv2.GaussianBlur(grey, (0, 0), 12) + detour * (1 - near)
    cost[:, :100] = cost[:, -100:] = 9
    steps = np.arange(-3, 4)
    total, came_by = cost[0], []
    for row in cost[1:]:
        options = np.array([np.roll(total, step) + 0.015 * abs(step) for step in steps])
        came_by.append(steps[options.argmin(axis=0)])
        total = options.min(axis=0) + row
    course = [int(total.argmin())]
    for step in reversed(came_by):
        course.append(course[-1] - step[course[-1]])
    return scipy.ndimage.gaussian_filter1d(np.array(course[::-1], float), 1)


def crack_crop(pixels, label):
    """The square, turned by right angles, through which a labelled crack runs furthest from top to bottom."""
    side, best = min(CROP, *label.shape), (-1,)
    for turned, marks in ((pixels, label), (pixels.swapaxes(0, 1), label.T)):
        for top in range(0, len(marks) - side + 1, 64):
            for left in range(0, marks.shape[1] - side + 1, 64):
                crossed = marks[top : top + side : 8, left + side // 4 : left + 3 * side // 4].any(axis=1).mean()
                if crossed > best[0]:
                    window = np.s_[top : top + side, left : left + side]
                    best = crossed, turned[window], marks[window]
    return np.ascontiguousarray(best[1]), np.ascontiguousarray(best[2])


def labelled_crops(data):
    """For each photo of `structures`: its name, a crop with its main crack from top to bottom, and that one's label."""
    for path in sorted((data / "structures/images").glob("*.jpg")):
        label = read_photo(data / "structures/masks" / f"{path.stem}.png").grey > 127
        yield path.stem, *crack_crop(read_photo(path).pixels, label)


def as_points(course):
    return np.column_stack([scipy.ndimage.gaussian_filter1d(course, 2), np.arange(len(course))])


def painted_out(pixels, course, from_row):
    """Without its crack from this row down: the surface beside it takes its place."""
    rows, columns = np.indices(pixels.shape[:2])
    hole = cv2.GaussianBlur((np.abs(columns - course[:, None]) < 16).astype(np.float32), (0, 0), 2) * (rows >= from_row)
    levels = pixels.astype(np.float32)
    tone = cv2.medianBlur(pixels, 51).astype(np.float32)
    patch = tone + np.roll(levels - tone, 70, axis=1).clip(-12, 12)
    return (levels + hole[..., None] * (patch - levels)).clip(0, 255).round().astype(np.uint8)


def drawn_on(pixels, start, heading, length, width, seed, straight=True):
    """With a jagged crack from `start`."""
    rng, picture = np.random.default_rng(seed), pixels.astype(np.float32)
    points = grow_crack(rng, np.array(start, float), heading, 2 * length, width, 0, straight)[0].points
    smooth = scipy.ndimage.gaussian_filter1d(points, 2, axis=0, mode="nearest")
    count = next(count for count in range(2, len(points)) if length_of(smooth[:count]) >= length)
    draw_crack(rng, picture, [Branch(points[:count], np.full(count, width))], depth=0.8, rough=0.3)
    return cv2.convertScaleAbs(picture)
