"""A scatter plot as SVG: a score against a quantity on a log scale."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

# Small enough that its text can be read when it is as wide as a phone.
_WIDTH = 440
_HEIGHT = 300
_LEFT = 50
_RIGHT = _WIDTH - 22
_TOP = 14
_BOTTOM = _HEIGHT - 44
_CHARACTER_WIDTH = 6.8
_LINE_HEIGHT = 14
_LABEL_GAP = 9
_MOST_SCORE_TICKS = 6
# Paths around the origin. Shapes tell points apart where there is no colour.
_SHAPES = {
    "circle": "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
    "square": "M-4.5-4.5h9v9h-9z",
    "diamond": "M0-6l6 6-6 6-6-6z",
    "triangle": "M0-6l6 10.5h-12z",
}
_STYLE = (
    ".chart .paper{fill:#fff}.chart text{fill:#1c2128}.chart .grid{stroke:#e3e7ec}"
    "@media (prefers-color-scheme:dark){.chart .paper{fill:#14181d}.chart text{fill:#e6e9ed}"
    ".chart .grid{stroke:#30363d}}"
)


@dataclass(slots=True)
class Point:
    label: str
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    colour: str = "#2f81f7"
    shape: str = "circle"


class _Box(NamedTuple):
    """What a dot or a label covers; each is one line high."""

    left: float
    right: float
    middle: float

    def touches(self, other: "_Box") -> bool:
        return self.left < other.right and other.left < self.right and abs(self.middle - other.middle) < _LINE_HEIGHT


class _Axes:
    def __init__(self, points: list[Point]) -> None:
        logs = [math.log10(point.x) for point in points]
        padding = 0.2 + (max(logs) - min(logs)) / 20
        self._least_log = min(logs) - padding
        self._decades = max(logs) + padding - self._least_log

        scores = [100 * y for point in points for y in (point.y, point.low, point.high) if y is not None]
        spread = max(scores) - min(scores)
        step = next(step for step in (0.2, 0.5, 1, 2, 5, 10, 20) if spread / step <= _MOST_SCORE_TICKS)
        last = max(1, math.ceil(max(scores) / step))
        first = min(last - 1, math.floor(min(scores) / step))
        self.score_ticks = [tick * step for tick in range(first, last + 1)]

    def across(self, x: float) -> float:
        return _LEFT + (math.log10(x) - self._least_log) / self._decades * (_RIGHT - _LEFT)

    def down(self, share: float) -> float:
        lowest = self.score_ticks[0]
        highest = self.score_ticks[-1]
        return _TOP + (highest - 100 * share) / (highest - lowest) * (_BOTTOM - _TOP)

    def x_ticks(self) -> Iterator[float]:
        multiples = (1, 2, 5) if self._decades < 1.8 else (1,)
        most_log = self._least_log + self._decades
        for power in range(math.floor(self._least_log), math.ceil(most_log) + 1, math.ceil(self._decades / 6)):
            for multiple in multiples:
                if self._least_log <= power + math.log10(multiple) <= most_log:
                    yield multiple * 10.0**power


def scatter(
    points: list[Point], x_title: str, y_title: str, x_text: Callable[[float], str], joined: bool = False
) -> str:
    """`y` and its interval are shares, drawn as points out of 100; every `x` is above 0."""
    axes = _Axes(points)
    parts = [_text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, f"{x_title} (log scale)")]
    parts.append(f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 13, y_title)}</g>')
    for score in axes.score_ticks:
        y = axes.down(score / 100)
        parts.append(f'<path class="grid" d="M{_LEFT} {y:.0f}H{_RIGHT}"/>')
        parts.append(_text(_LEFT - 6, y + 4, f"{score:.4g}", "end"))
    for tick in axes.x_ticks():
        x = axes.across(tick)
        parts.append(f'<path class="grid" d="M{x:.0f} {_TOP}V{_BOTTOM}"/>')
        parts.append(_text(x, _BOTTOM + 17, x_text(tick)))
    if joined:
        line = " ".join(f"{axes.across(point.x):.0f},{axes.down(point.y):.0f}" for point in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="#8aa5d0"/>')
    parts += _labelled_points(points, axes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'font-family="sans-serif" font-size="12"><title>{escape(y_title)} against {escape(x_title)}</title>'
        f'<style>{_STYLE}</style><rect class="paper" width="100%" height="100%"/>{"".join(parts)}</svg>'
    )


def key_symbol(shape: str, colour: str) -> str:
    return f'<svg width="14" height="14" aria-hidden="true">{_marker(7, 7, shape, colour)}</svg>'


def _labelled_points(points: list[Point], axes: _Axes) -> Iterator[str]:
    places = [(axes.across(point.x), axes.down(point.y), point) for point in points]
    taken = [_Box(x - 5, x + 5, y) for x, y, _ in places]
    for x, y, point in sorted(places, key=lambda place: place[1]):
        if point.low is not None and point.high is not None:
            yield f'<path d="M{x:.0f} {axes.down(point.low):.0f}V{axes.down(point.high):.0f}" stroke="{point.colour}"/>'
        box = _free_place(x, y, _CHARACTER_WIDTH * len(point.label), taken)
        taken.append(box)
        edge, anchor = (box.left, "start") if box.left > x else (box.right, "end")
        if box.middle != y:
            yield f'<path d="M{x:.0f} {y:.0f}L{edge:.0f} {box.middle:.0f}" stroke="#7d8590" stroke-dasharray="2"/>'
        yield _marker(x, y, point.shape, point.colour)
        yield _text(edge, box.middle + 4, point.label, anchor)


def _free_place(x: float, y: float, width: float, taken: list[_Box]) -> _Box:
    """For the label of the dot at x, y: beside it, or as little higher or lower as covers nothing else."""
    shifts = sorted(range(-_HEIGHT, _HEIGHT, 3), key=abs)
    places = [
        _Box(left, left + width, y + shift) for shift in shifts for left in (x + _LABEL_GAP, x - _LABEL_GAP - width)
    ]
    for box in places:
        inside = box.left >= _LEFT and box.right <= _WIDTH and _TOP - 4 <= box.middle <= _BOTTOM
        if inside and not any(map(box.touches, taken)):
            return box
    return places[0]


def _marker(x: float, y: float, shape: str, colour: str) -> str:
    return f'<path transform="translate({x:.0f} {y:.0f})" d="{_SHAPES[shape]}" fill="{colour}"/>'


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'
