"""The word lists of words.toml, read at first use, and what makes triggers of them."""

import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from tagwright.text.rules.match import Trigger

# A quick test of a text and a position, which a trigger's places must pass too.
Test = Callable[[str, int], object] | None
Triggers = list[tuple[Trigger, Test]]
# For a trigger: a run of digits of any likely length.
NUMBERS = " ".join("0" * length for length in range(1, 65))


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))


def spaced(table: str, *names: str) -> str:
    """The words of several lists, for a trigger. A phrase stands for its last word."""
    words = {word.rpartition("_")[2] for name in names for word in listed(table, name)}
    return " ".join(filter(str.isalpha, words))


@cache
def listed(table: str, name: str) -> frozenset[str]:
    return frozenset(_tables()[table][name].split())
