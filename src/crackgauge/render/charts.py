"""The reports' charts, as SVG. A survey has hundreds of them, for which a plotting library is too slow."""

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
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{text}</text>'


def _line(xs: np.ndarray, ys: np.ndarray) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))
    return f'<polyline points="{points}" fill="none" stroke="{BLUE}" stroke-width="1.4" stroke-linejoin="round"/>'


def width_plot(along: WidthAlongCrack, show: Display) -> str:
    left, right, top, bottom = _PLOT
    widths = np.array(along.widths) * show.factor
    step = round_down(max(float(widths.max()), 1e-6) / 1.5)
    ticks = np.arange(np.ceil(widths.max() / step) + 1 if widths.max() else 2) * step
    parts = [_text(0, 10, f"width, {show.unit}", "start")]
    for tick in ticks:
        y = bottom - tick / ticks[-1] * (bottom - top)
        parts += [f'<path d="M{left} {y:.1f}H{right}" stroke="{GRID}"/>', _text(left - 4, y + 4, f"{tick:g}", "end")]
    xs = left + np.array(along.distances) / max(along.distances[-1], 1e-9) * (right - left)
    parts.append(_line(xs, bottom - widths / ticks[-1] * (bottom - top)))
    parts += [
        _text(left, 102, "0"),
        _text(right, 102, f"{show.length(along.distances[-1])} along its main line", "end"),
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


def histogram(widths: Sequence[float], lengths: Sequence[float], show: Display) -> str:
    """The length of crack in each class of width. The classes' limits go 1, 2, 5, 10."""
    floors = np.array([round_down(max(width * show.factor, 10**-show.decimals)) for width in widths])
    limits = [floors.min()]
    while limits[-1] <= floors.max():
        limits.append(round_down(2.6 * limits[-1]))
    sums = np.histogram(np.array(floors) * 1.01, limits, weights=lengths)[0]
    left, pitch, parts = 120, 22, []
    for row, total in enumerate(sums):
        y, bar = 4 + pitch * row, 230 * total / sums.max()
        span = f"{limits[row]:g} to {limits[row + 1]:g}" if row else f"under {limits[1]:g}"
        parts += [
            _text(left - 8, y + 12, f"{span} {show.unit}", "end"),
            f'<rect x="{left}" y="{y}" width="{bar:.1f}" height="16" fill="{BLUE}"/>',
            _text(left + bar + 6, y + 12, show.length(total), "start"),
        ]
    return _svg(440, 6 + pitch * len(sums), parts)
