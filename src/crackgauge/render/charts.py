"""The reports' charts, as SVG. A survey has hundreds of them, for which a plotting library is too slow."""

import html
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crackgauge.sizes.display import Display, round_down
from crackgauge.sizes.width_along_crack import WidthAlongCrack

INK, BLUE, GRID = "#57606a", "#1f6fb2", "#d8dee4"
FONTS = "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif"
_PLOT = 36, 232, 18, 88
_CROWDED = 30  # points of a course, from which on they are drawn small


def _svg(width: int, height: int, parts: Sequence[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="11"'
        f' fill="{INK}" role="img">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    plain = html.escape("".join(filter(str.isprintable, text)))  # XML cannot hold control characters
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{plain}</text>'


def _line(xs: np.ndarray, ys: np.ndarray, colour: str = BLUE) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.4" stroke-linejoin="round"/>'


def ticks_around(values: np.ndarray, steps: float = 4) -> np.ndarray:
    """Round numbers that enclose the values, in so many steps at least."""
    step = round_down((np.ptp(values) or 1) / steps)
    first = math.floor(values.min() / step)
    return step * np.arange(first, max(math.ceil(values.max() / step), first + 1) + 1)


def width_plot(along: WidthAlongCrack, show: Display, name: str = "the crack") -> str:
    left, right, top, bottom = _PLOT
    widths = np.array(along.widths) * show.factor
    step = round_down(max(float(widths.max()), 1e-6) / 1.5)
    ticks = np.arange(np.ceil(widths.max() / step) + 1 if widths.max() else 2) * step
    parts = [_text(0, 10, f"Width along {name} ({show.unit})", "start")]
    for tick in ticks:
        y = bottom - tick / ticks[-1] * (bottom - top)
        parts += [f'<path d="M{left} {y:.1f}H{right}" stroke="{GRID}"/>', _text(left - 4, y + 4, f"{tick:g}", "end")]
    xs = left + np.array(along.distances) / max(along.distances[-1], 1e-9) * (right - left)
    parts.append(_line(xs, bottom - widths / ticks[-1] * (bottom - top)))
    parts += [
        _text(left, 102, "0"),
        _text(right, 102, show.length(along.distances[-1]), "end"),
    ]
    return _svg(240, 108, parts)


def profile_plot(offsets_px: np.ndarray, levels: np.ndarray, width_px: float) -> str:
    """The grey levels across a crack, with its width shaded."""
    left, right, top, bottom = _PLOT
    reach, (dark, light) = offsets_px[-1], (levels.min(), levels.max())
    xs = np.interp(offsets_px, (-reach, reach), (left, right))
    start, end = np.interp((-width_px / 2, width_px / 2), (-reach, reach), (left, right))
    parts = [
        _text(0, 10, "grey level across the crack", "start"),
        f'<rect x="{start:.1f}" y="{top}" width="{end - start:.1f}" height="{bottom - top}" fill="#ffc9dc"/>',
        _line(xs, np.interp(levels, (dark, light + 1e-3), (bottom, top))),
        *(_text(left - 4, y, f"{level:.0f}", "end") for y, level in ((top + 8, light), (bottom, dark))),
        _text(left, 102, f"{-reach:.0f}"),
        _text((left + right) / 2, 102, f"{width_px:.1f} px wide"),
        _text(right, 102, f"{reach:.0f} px", "end"),
    ]
    return _svg(240, 108, parts)


@dataclass(frozen=True)
class Course:
    """Values with their intervals."""

    name: str
    colour: str
    points: np.ndarray
    """Rows of x, the value, and the two ends of its interval."""


def course_chart(title: str, across: str, courses: Sequence[Course], marks: Mapping[float, str] | None = None) -> str:
    """`marks` are the labels of the x axis; without them, it has round numbers."""
    left, right, top, bottom, rows = 46, 330, 22, 140, np.vstack([course.points for course in courses])
    marks = marks or {tick: f"{tick:,g}" for tick in ticks_around(rows[:, 0], 2.5).tolist()}
    ticks, ends = ticks_around(np.append(rows[:, 1:], 0), 2.5), (min(*marks, *rows[:, 0]), max(*marks, *rows[:, 0]))
    parts = [_text(0, 11, title, "start"), _text((left + right) / 2, bottom + 30, across)]
    for tick, y in zip(ticks, np.linspace(bottom, top, len(ticks)), strict=True):
        colour = GRID if tick else INK
        parts += [f'<path d="M{left} {y:.1f}H{right}" stroke="{colour}"/>', _text(left - 4, y + 4, f"{tick:g}", "end")]
    parts += [_text(np.interp(x, ends, (left + 6, right - 6)), bottom + 15, text) for x, text in marks.items()]
    for index, course in enumerate(courses):
        xs = np.interp(course.points[:, 0], ends, (left + 6, right - 6))
        ys, lows, highs = np.interp(course.points[:, 1:], ticks[[0, -1]], (bottom, top)).T
        bars = "".join(f"M{x:.1f} {low:.1f}V{high:.1f}" for x, low, high in zip(xs, lows, highs, strict=True))
        dots = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in zip(xs, ys, strict=True))
        size = 5 if len(xs) < _CROWDED else 2
        parts += [
            f'<g stroke="{course.colour}" stroke-linecap="round">',
            f'<path d="{bars}" stroke-width="{size / 2}" opacity=".4"/>',
            f'<path d="{dots}" stroke-width="{size}"/></g>{_line(xs, ys, course.colour)}',
            f'<g fill="{course.colour}">{_text(right - 50 * index, 11, course.name, "end")}</g>',
        ]
    return _svg(360, bottom + 34, parts)


def bar_chart(bars: Sequence[tuple[str, float, str, str]]) -> str:
    """Each bar has a label, a size, that size as text, and a colour."""
    left, pitch, parts = 12 + 7 * max(len(label) for label, *_ in bars), 17, []
    longest = max(size for _, size, *_ in bars)
    for row, (label, size, text, colour) in enumerate(bars):
        y, bar = 2 + pitch * row, (490 - left) * size / longest
        parts += [
            _text(left - 8, y + 10, label, "end"),
            f'<rect x="{left}" y="{y}" width="{bar:.1f}" height="13" fill="{colour}"/>',
            _text(left + bar + 6, y + 10, text, "start"),
        ]
    return _svg(560, 2 + pitch * len(bars), parts)
