"""The copy of a word that models read. The user's text is never changed."""

import html
import re
import unicodedata

import regex

_TYPOGRAPHY = str.maketrans({"‘": "'", "’": "'", "ʼ": "'", "“": '"', "”": '"', "„": '"', "‐": "-", "‑": "-"})
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cs}]+")
_SURROGATE = regex.compile(r"\p{Cs}")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")  # all but the tab and the newline
_LINE_END_HYPHEN = regex.compile(r"[-‐\u00ad][ \t]*+[\r\n]\s*+")
_LONGEST = 256
_SHOUTED_WORDS = 3


def normalise(word: str) -> str:
    """A word of a text as it is compared: joined if a line broke it, with its HTML entities decoded, and folded."""
    if "\n" in word or "\r" in word:
        word = _LINE_END_HYPHEN.sub("", word)
    if "&" in word and ";" in word:
        word = html.unescape(word) or word
    return folded(word)


def folded(word: str) -> str:
    """`word` with straight quotes, compatibility forms folded and invisible characters removed."""
    if word.isascii():
        return word
    # Unicode normalisation is quadratic in a run of combining marks, and no model reads a long word's middle.
    ends = word if len(word) <= _LONGEST else word[: _LONGEST // 2] + word[-_LONGEST // 2 :]
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", ends)).translate(_TYPOGRAPHY) or "\ufffd"


def readable(words: list[str]) -> list[str]:
    """A sentence folded, and lower-cased if it is all capitals, where case tells nothing."""
    joined = "".join(words)
    if not joined.isascii():
        words = [word if word.isascii() else folded(word) for word in words]
    if joined.isupper() and sum(len(word) > 1 and word.isalpha() for word in words) >= _SHOUTED_WORDS:
        return [word.lower() for word in words]
    return words


def encodable(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which UTF-8 cannot carry. Offsets stay the same."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def printable(text: str) -> str:
    """With a space for each control character that could move a terminal's cursor or change its settings."""
    return _CONTROL.sub(" ", text)
