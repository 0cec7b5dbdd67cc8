"""The reports' charts, as SVG. A survey has hundreds of them, for which a plotting library is too slow."""

import html
from collections.abc import Sequence

import numpy as np

from crackgauge.sizes.display import Display, round_down
from crackgauge.sizes.width_along_crack import WidthAlongCrack

INK, BLUE, GRID = "#57606a", "#1f6fb2", "#d8dee4"
FONTS = "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif"
_PLOT = 36, 232, 18, 88


def _svg(width: int, height: int, parts: Sequence[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="11"'
        f' fill="{INK}" role="img">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    plain = html.escape("".join(filter(str.isprintable, text)))  # XML cannot hold control characters
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{plain}</text>'


def _line(xs: np.ndarray, ys: np.ndarray) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))
    return f'<polyline points="{points}" fill="none" stroke="{BLUE}" stroke-width="1.4" stroke-linejoin="round"/>'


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
