"""Writing systems: which a model has seen, and whether a sentence is in another."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from functools import lru_cache

import regex

_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")
# A quicker test that most Western text passes: it has only Latin letters, marks, symbols and emoji.
_PERHAPS_NOT_LATIN = re.compile("[^\0-\u024f\u2000-\u206f\u20a0-\u20cf\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]")
# These are written without spaces, so one run of letters is several words.
_UNSPACED = {"Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"}


@lru_cache(maxsize=8192)
def _script_of_letter(letter: str) -> str:
    plain = unicodedata.normalize("NFKD", letter)[0]
    script = unicodedata.name(plain, "Unknown").split()[0].title()
    return {"Cjk": "Han"}.get(script, script)


def script_of(word: str) -> str | None:
    """That of the word's first letter; None for numbers, punctuation and symbols."""
    # A modifier letter is no evidence, nor is a lone Greek one, which is mostly a unit or a variable.
    letter = next((each for each in word if each.isalpha() and unicodedata.category(each) != "Lm"), None)
    script = None if letter is None or letter in "ℹµ" else _script_of_letter(letter)
    return None if script == "Greek" and len(word) == 1 else script


def scripts_in(words: Iterable[str], smallest_share: float = 0.02) -> list[str]:
    """The scripts that have more than a stray share of `words`."""
    counts = Counter(filter(None, map(script_of, words)))
    return [script for script, count in counts.most_common() if count >= smallest_share * counts.total()]


def unknown_script(words: list[str], known: Container[str]) -> str | None:
    """The sentence's script, if that is not in `known`. A foreign name in a known script's sentence is fine."""
    joined = "".join(words)
    if "Latin" in known and (joined.isascii() or not (_PERHAPS_NOT_LATIN.search(joined) and _NOT_LATIN.search(joined))):
        return None
    lettered = [(word, script) for word in words if (script := script_of(word))]
    familiar = sum(script in known for _, script in lettered)
    foreign: dict[str, float] = {}
    for word, script in lettered:
        if script not in known and not (familiar and word[0].isupper()):
            foreign[script] = foreign.get(script, 0) + (len(word) / 2 if script in _UNSPACED else 1)
    if sum(foreign.values()) > (familiar + 1 if familiar else 0):
        return max(foreign, key=lambda script: foreign[script])
    return None
