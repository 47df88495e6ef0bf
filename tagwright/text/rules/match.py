"""What a rule finds, and the pieces that all the rules' patterns share."""

from functools import cache
from typing import NamedTuple

import regex

GAP = r"\s{1,3}"
DASH = r"[-‐‑‒–—−]"
# A match neither starts nor ends inside a word or a longer number.
OPENS = r"\b(?<!\d[.,:/])"
CLOSES = r"(?!\w|[.,:/]\d)"
_CONTEXT_CHARACTERS = 60


class RuleMatch(NamedTuple):
    start: int
    end: int
    label: str
    value: str | None = None
    """In a standard form, where the text settles it."""


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compiled at first use, so that importing stays quick. Letter case counts only inside `(?-i:...)`."""
    return regex.compile(pattern, regex.IGNORECASE)


def match_before(pattern: str, text: str, position: int) -> regex.Match[str] | None:
    """A match that ends at `position`."""
    return compiled(f"(?r){pattern}").match(text, max(0, position - _CONTEXT_CHARACTERS), position)


def match_after(pattern: str, text: str, position: int) -> regex.Match[str] | None:
    """A match that starts at `position`."""
    return compiled(pattern).match(text, position)


def any_of(words: str) -> str:
    """A pattern for one of these words, which spaces separate."""
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"
