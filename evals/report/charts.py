"""A scatter plot as SVG: a score against a quantity on a log scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import count
from typing import NamedTuple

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


class _Box(NamedTuple):
    """What a dot or a label covers; each is one line high."""

    left: float
    right: float
    middle: float


def _free_place(x: float, y: float, width: float, taken: list[_Box]) -> _Box:
    """For the label of the dot at x, y: beside it on either side, or as little lower as covers nothing else."""
    places = (_Box(left, left + width, y + drop) for drop in count(0, 3) for left in (x + 8, x - 8 - width))
    return next(
        box
        for box in places
        if (box.right < _WIDTH if box.left > x else box.left > _LEFT or x + 8 + width >= _WIDTH)
        and not any(box.left < right and left < box.right and abs(box.middle - at) < _LINE for left, right, at in taken)
    )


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
    taken = [_Box(across(point.x) - 4, across(point.x) + 4, down(point.y)) for point in points]
    for point in sorted(points, key=lambda point: -point.y):
        x, y = across(point.x), down(point.y)
        if point.low is not None and point.high is not None:
            parts.append(f'<path d="M{x:.0f} {down(point.low):.0f}V{down(point.high):.0f}" stroke="{point.colour}"/>')
        taken.append(box := _free_place(x, y, _CHARACTER_WIDTH * len(point.label), taken))
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="{point.colour}"/>')
        edge, anchor = (box.left, "start") if box.left > x else (box.right, "end")
        parts.append(text(edge, box.middle + 4, point.label, anchor, f'fill="{point.colour}"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" font-family="sans-serif" '
        f'font-size="11"><title>{escape(y_title)} against {escape(x_title)}</title>'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )
