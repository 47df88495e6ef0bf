"""A tagged sentence as HTML. It is styled inline, so that it also shows in a notebook."""

import zlib
from collections.abc import Iterable
from html import escape


def script_warning(unknown_script: str | None) -> str:
    return f"({unknown_script} script, unknown to the model: these tags are guesses) " if unknown_script else ""


def sentence_html(runs: Iterable[tuple[str, str | None]], unknown_script: str | None) -> str:
    """`runs` are pieces of the text, each with its label or None."""
    warning = escape(script_warning(unknown_script))
    body = "".join(_run_html(text, label) for text, label in runs)
    return f'<p style="font-family:sans-serif;line-height:2">{warning}{body}</p>\n'


def _run_html(text: str, label: str | None) -> str:
    if label is None:
        return escape(text)
    return (
        f'<span style="background:hsl({zlib.crc32(label.encode()) % 360} 70% 88%);color:#111;border-radius:4px;'
        f'padding:2px 4px;margin:1px">{escape(text)} <sub style="font-size:.65em">{escape(label)}</sub></span>'
    )
