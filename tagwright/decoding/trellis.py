"""A decoded table drawn as SVG."""

import math
from decimal import Decimal
from html import escape

from tagwright.decoding.tables import Decoding

_BOX_WIDTH, _BOX_HEIGHT, _COLUMN, _ROW, _TOP = 92, 30, 160, 54, 74
_BEST, _OTHER = "#b4400b", "#8a94a3"


def cell_text(decoding: Decoding, log_score: float) -> str:
    if decoding.kind == "scores":
        return f"{log_score:.6g}" if log_score > -math.inf else "none"
    # A long sequence's probability is too small for a float.
    return f"{math.exp(log_score):.4g}" if not -math.inf < log_score < -700 else f"{Decimal(log_score).exp():.3e}"


def trellis_svg(decoding: Decoding) -> str:
    """A column for each observation and a row for each state. Each line is a backpointer."""
    left = 28 + 8 * max(map(len, decoding.states))
    width = max(520, left + _COLUMN * (len(decoding.path) - 1) + _BOX_WIDTH + 24)
    rows = {state: _TOP + _ROW * row for row, state in enumerate(decoding.states)}
    heading = (
        f"Best path in colour: score {cell_text(decoding, decoding.log_score)}, posterior {decoding.posterior:.3f}. "
        "Lines are backpointers."
    )
    parts = [_text(12, 20, heading, "start")]
    parts += [_text(left - 12, y + 20, state, "end", bold=True) for state, y in rows.items()]
    for at, observation in enumerate(decoding.observations):
        x = left + _COLUMN * at
        parts.append(_text(x + _BOX_WIDTH // 2, _TOP - 16, observation, "middle", bold=True))
        for (state, y), score in zip(rows.items(), decoding.log_grid[at].tolist(), strict=True):
            best = state == decoding.path[at]
            stroke = f'stroke="{_BEST if best else _OTHER}" stroke-width="{2.5 if best else 1}"'
            if (source := decoding.backpointers[at].get(state)) is not None:
                middle = _BOX_HEIGHT // 2
                parts.append(
                    f'<path d="M{x - _COLUMN + _BOX_WIDTH} {rows[source] + middle}L{x} {y + middle}" {stroke}/>'
                )
            parts += [
                f'<g opacity="{1 if score > -math.inf else 0.35}"><rect x="{x}" y="{y}" width="{_BOX_WIDTH}" '
                f'height="{_BOX_HEIGHT}" rx="6" fill="{"#ffe9d9" if best else "#f5f7fa"}" {stroke}/>',
                _text(x + _BOX_WIDTH // 2, y + 20, cell_text(decoding, score), "middle") + "</g>",
            ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{_TOP + _ROW * len(rows)}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def _text(x: int, y: int, text: str, anchor: str, bold: bool = False) -> str:
    printable = "".join(character if character.isprintable() else "\ufffd" for character in text)
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{weight}>{escape(printable)}</text>'
