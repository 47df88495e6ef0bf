"""What a rule is and what it finds, and the pieces that all the rules' patterns share."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import regex

GAP = r"(?!\n\n)[^\S\t]{1,3}"  # a tab parts two cells of a table
SPACE = r"[^\S\t\r\n]"
DASH = r"[-‐‑‒–—−]"
# A match neither starts nor ends inside a word or a longer number.
OPENS = r"\b(?<!\d[.,:/])"
CLOSES = r"(?!\w|[.,:/]\d)"
# What follows a number that counts nothing: a mark, the end of a line, or a small word.
PHRASE_END = (
    rf"(?:{SPACE}?(?:[\t\r\n]|$|[^\w\s%\p{{Sc}}](?!\w))|{SPACE}{{2}}| (?:a|an|the|and|or|but|so|if|for|per|each|in|on|"
    r"at|to|of|by|from|with|as|is|was|were|will|has|had|that|which|when|plus|only|total|now|today|please|i|it|we)\b)"
)
# Stands between the texts of a batch, and no rule reads across it.
BETWEEN_TEXTS = "\n\n\0\n\n"


class RuleMatch(NamedTuple):
    start: int
    end: int
    label: str
    value: str | None = None
    """In a standard form, where the text settles it."""


class Trigger(NamedTuple):
    """Where a rule is worth trying. Spaces separate the words, and "0000" stands for any four digits."""

    starts: str
    cues: str = ""
    """If there are any, one of them must follow."""
    reach: int = 0
    """How many words may lie between a start and the cue, or the next start on the way to it."""


# From a text and a position in it to what is written there.
Reader = Callable[[str, int], RuleMatch | None]
DIGITS = " ".join("0" * length for length in range(1, 19))


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compiled at first use, so that importing stays quick. Letter case counts only inside `(?-i:...)`."""
    return regex.compile(pattern, regex.IGNORECASE)


@cache
def _looking_back(pattern: str) -> regex.Pattern[str]:
    return compiled(f"(?<=(?P<before>{pattern}))")


def match_before(pattern: str, text: str, position: int) -> regex.Match[str] | None:
    """A match whose group "before" ends at `position`."""
    return _looking_back(pattern).match(text, position, None, False)


def match_after(pattern: str, text: str, position: int) -> regex.Match[str] | None:
    """A match that starts at `position`. It is too brief to be worth releasing the GIL, hence the False."""
    return compiled(pattern).match(text, position, None, False)


def any_of(words: str) -> str:
    """A pattern for one of these words, which spaces separate."""
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"
