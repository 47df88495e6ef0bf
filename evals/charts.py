"""A scatter plot as SVG: a score against a quantity on a log scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 320, 52, 28, 14, 46
_CHARACTER_WIDTH, _LINE = 6.2, 13


@dataclass(slots=True)
class Point:
    label: str
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    colour: str = "#1f6feb"


def scatter(
    points: list[Point], x_title: str, y_title: str, x_text: Callable[[float], str], joined: bool = False
) -> str:
    """`y` and its interval are shares, drawn as points out of 100; every `x` is above 0."""
    x_low, x_high = (end(math.log10(point.x) for point in points) for end in (min, max))
    x_low, x_high = x_low - 0.15 - (x_high - x_low) / 20, x_high + 0.15 + (x_high - x_low) / 20
    heights = [100 * y for point in points for y in (point.y, point.low, point.high) if y is not None]
    step = next(step for step in (0.2, 0.5, 1, 2, 5, 10, 20) if (max(heights) - min(heights)) / step <= 6)
    y_low, y_high = math.floor(min(heights) / step), math.ceil(max(heights) / step)
    y_low -= y_low == y_high

    def across(x: float) -> float:
        return _LEFT + (math.log10(x) - x_low) / (x_high - x_low) * (_WIDTH - _LEFT - _RIGHT)

    def down(share: float) -> float:
        return _TOP + (y_high - 100 * share / step) / (y_high - y_low) * (_HEIGHT - _TOP - _BOTTOM)

    def text(x: float, y: float, words: str, anchor: str = "middle", more: str = 'fill="#444c56"') -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'

    parts = [text((_WIDTH + _LEFT) / 2, _HEIGHT - 6, f"{x_title} (log scale)")]
    parts.append(text(-(_HEIGHT - _BOTTOM) / 2, 13, y_title, more='fill="#444c56" transform="rotate(-90)"'))
    for tick in range(y_low, y_high + 1):
        y = down(tick * step / 100)
        parts += [
            f'<path d="M{_LEFT} {y:.0f}H{_WIDTH - _RIGHT}" stroke="#e3e7ec"/>',
            text(_LEFT - 6, y + 4, f"{tick * step:.4g}", "end"),
        ]
    for power in range(math.floor(x_low), math.ceil(x_high) + 1):
        for tick_at in (multiple * 10.0**power for multiple in ((1, 2, 5) if x_high - x_low < 2.5 else (1,))):
            if x_low <= math.log10(tick_at) <= x_high and (x_high - x_low < 7 or power % 2 == 0):
                x = across(tick_at)
                parts += [
                    f'<path d="M{x:.0f} {_TOP}V{_HEIGHT - _BOTTOM}" stroke="#e3e7ec"/>',
                    text(x, _HEIGHT - _BOTTOM + 15, x_text(tick_at)),
                ]
    if joined:
        line = " ".join(f"{across(point.x):.0f},{down(point.y):.0f}" for point in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="#9db7e0"/>')
    taken: list[tuple[float, float, float]] = []  # each label's left, right and baseline
    for point in sorted(points, key=lambda point: -point.y):
        x, y, width = across(point.x), down(point.y), _CHARACTER_WIDTH * len(point.label)
        if point.low is not None and point.high is not None:
            parts.append(f'<path d="M{x:.0f} {down(point.low):.0f}V{down(point.high):.0f}" stroke="{point.colour}"/>')
        left, baseline = x + 8 if x + 8 + width < _WIDTH else x - 8 - width, y + 4
        while any(
            left < stop and start < left + width and abs(baseline - other) < _LINE for start, stop, other in taken
        ):
            baseline += 3
        taken.append((left, left + width, baseline))
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="{point.colour}"/>')
        parts.append(
            text(
                x + 8 if left > x else x - 8,
                baseline,
                point.label,
                "start" if left > x else "end",
                f'fill="{point.colour}"',
            )
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" font-family="sans-serif" '
        f'font-size="11"><title>{escape(y_title)} against {escape(x_title)}</title>'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )
