"""A decoded table drawn as SVG."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from html import escape

from tagwright.decoding.tables import Decoding

_MARGIN = 12
_LINE_HEIGHT = 17
_BOX_HEIGHT = 30
_ROW_HEIGHT = 46
_COLUMN_GAP = 56
_LEAST_WIDTH = 360
# The font is monospaced, so that a label's width is known without measuring it.
_CHARACTER_WIDTH = 8
_LABEL_CHARACTERS = 24
_FIRST_WIDE = "\u0800"  # after Latin, Greek, Cyrillic, Hebrew and Arabic
_SMALLEST_LOG = -700  # of a probability that a float can hold
# Plain colours, since many viewers of SVG know no CSS variables.
_STYLE = """
.paper { fill: #fff; }
text { fill: #1c2128; }
path { stroke: #7d8590; }
path.best { stroke: #b4400b; stroke-width: 3; }
.cell rect { fill: #f5f7fa; stroke: #7d8590; }
.cell.best rect { fill: #ffe9d9; stroke: #b4400b; stroke-width: 3; }
@media (prefers-color-scheme: dark) {
  .paper { fill: #14181d; }
  text { fill: #e6e9ed; }
  path.best { stroke: #ffa166; }
  .cell rect { fill: #20262e; }
  .cell.best rect { fill: #4a2a14; stroke: #ffa166; }
}
"""


def cell_text(decoding: Decoding, log_score: float) -> str:
    if decoding.kind == "scores":
        return f"{log_score:.6g}" if log_score > -math.inf else "none"
    if -math.inf < log_score < _SMALLEST_LOG:
        return f"{Decimal(log_score).exp():.3e}"
    return f"{math.exp(log_score):.4g}"


def trellis_svg(decoding: Decoding, note: str = "") -> str:
    """A column for each observation and a row for each state. Each line is a backpointer."""
    cells = [[cell_text(decoding, score) for score in column] for column in decoding.log_grid.tolist()]
    row_labels = [_wrapped(state) for state in decoding.states]
    column_labels = [_wrapped(observation) for observation in decoding.observations]

    left = 2 * _MARGIN + max(map(_widest, row_labels))
    box_widths = [
        _MARGIN + max(_widest(column), _widest(label) - _COLUMN_GAP // 2)
        for column, label in zip(cells, column_labels, strict=True)
    ]
    width = max(_LEAST_WIDTH, left + sum(box_widths) + _COLUMN_GAP * len(box_widths) - _COLUMN_GAP // 2)
    caption = (
        f"The best path is bold: score {cell_text(decoding, decoding.log_score)}, posterior {decoding.posterior:.3f}. "
        f"A box holds the best score that reaches it, and its line shows from where. {note}"
    )
    caption_lines = textwrap.wrap(caption, min(100, (width - 2 * _MARGIN) // _CHARACTER_WIDTH))
    labels_top = _MARGIN + _LINE_HEIGHT * (len(caption_lines) + 1)
    grid_top = labels_top + _LINE_HEIGHT * max(map(len, column_labels))
    row_height = max(_ROW_HEIGHT, _MARGIN + _LINE_HEIGHT * max(map(len, row_labels)))
    middles = {state: grid_top + row_height * row + row_height // 2 for row, state in enumerate(decoding.states)}
    height = grid_top + row_height * len(middles) + _MARGIN

    parts = [_text(_MARGIN, _MARGIN, caption_lines, "start")]
    for label, middle in zip(row_labels, middles.values(), strict=True):
        parts.append(_text(left - _MARGIN, middle - _LINE_HEIGHT * len(label) // 2, label, "end", bold=True))
    for column, box_width in enumerate(box_widths):
        parts.append(_text(left + box_width // 2, labels_top, column_labels[column], "middle", bold=True))
        for state, text, score in zip(decoding.states, cells[column], decoding.log_grid[column], strict=True):
            on_path = state == decoding.path[column]
            source = decoding.backpointers[column].get(state)
            if source in middles:
                parts.append(_backpointer(left, middles[source], middles[state], on_path))
            parts.append(_cell(left, middles[state], box_width, text, on_path, reachable=score > -math.inf))
        left += box_width + _COLUMN_GAP
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'role="img" font-family="monospace" font-size="13"><title>Viterbi trellis</title><style>{_STYLE}</style>\n'
        '<rect class="paper" width="100%" height="100%"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _wrapped(label: str) -> list[str]:
    """A long label takes several lines, and none of it is cut."""
    shown = "".join(character if character.isprintable() else "\ufffd" for character in label)
    return textwrap.wrap(shown, _LABEL_CHARACTERS) or [""]


def _widest(lines: Iterable[str]) -> int:
    return _CHARACTER_WIDTH * max(sum(map(_columns, line)) for line in lines)


def _columns(character: str) -> int:
    """Monospaced fonts lack Tamil, Chinese and the like, whose glyphs then come from a wider font."""
    if unicodedata.category(character) == "Mn":
        return 0
    return 1 if character < _FIRST_WIDE else 2


def _backpointer(right: int, from_y: int, to_y: int, on_path: bool) -> str:
    style = ' class="best"' if on_path else ""
    return f'<path d="M{right - _COLUMN_GAP} {from_y}L{right} {to_y}"{style}/>'


def _cell(left: int, middle: int, width: int, text: str, on_path: bool, reachable: bool) -> str:
    box = f'<rect x="{left}" y="{middle - _BOX_HEIGHT // 2}" width="{width}" height="{_BOX_HEIGHT}" rx="6"/>'
    figure = _text(left + width // 2, middle - _LINE_HEIGHT // 2, [text], "middle", bold=on_path)
    return f'<g class="{"cell best" if on_path else "cell"}" opacity="{1 if reachable else 0.45}">{box}{figure}</g>'


def _text(x: int, top: int, lines: list[str], anchor: str, bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return "".join(
        f'<text x="{x}" y="{top + _LINE_HEIGHT * number - 4}" text-anchor="{anchor}"{weight}>{escape(line)}</text>'
        for number, line in enumerate(lines, 1)
    )
