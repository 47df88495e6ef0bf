"""A copy of a text without its markup, escapes and quoting, and with its broken words whole, that leads back to it."""

import html.entities
import json
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array

_PARAGRAPH_END = "\u2029"
_INLINE = frozenset("a abbr b big cite code del em font i img ins mark s small span strike strong sub sup tt u".split())
_BLOCKS = """article aside blockquote body br center dd div dl dt figcaption footer h1 h2 h3 h4 h5 h6 head header
    hr html li nav ol p pre section table tbody td tfoot th thead tr ul"""
# No pattern here crosses a blank line, which is what divides the texts of a batch.
_SPACE = r"(?=\s)[ \t]*+(?:\r?\n[ \t]*+)?+"
_VALUE = r"""(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s"'<>]++)"""
_ATTRIBUTES = rf"{_SPACE}[\w:-]++={_VALUE}(?:{_SPACE}[\w:-]++(?:={_VALUE})?+)*+"
_HIDDEN = r"(?:(?!-->)[^<\n]|\n(?!\n))*+"
_NAME = r"[a-z][\w:-]{0,30}+"
# Angle brackets also hold addresses and placeholders, so a bare name is a tag only if it is known or soon closed.
_TAG = re.compile(
    rf"<(?:(?:script|style)(?:{_ATTRIBUTES})?>{_HIDDEN}</(?:script|style)>|!--{_HIDDEN}-->|!doctype html[^<>\n]*+>"
    rf"|/(?P<closed>{_NAME})>|(?P<opened>{_NAME})(?:{_ATTRIBUTES} ?/?>| ?/>|>(?=[^<\n]{{0,200}}+</(?P=opened)>))"
    rf"|(?P<known>{'|'.join([*sorted(_INLINE), *_BLOCKS.split()])})>)",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;){0,2}(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});")
_ESCAPE = r"""\\(?:u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u[\da-fA-F]{4}|[nrt"/\\])"""
# In a JSON string every escape counts. Elsewhere a backslash may be a path's or TeX's, as in \new or \textbf.
_ESCAPED = re.compile(
    rf"""[:,\[{{] ?"(?![A-Za-z]:\\[^\\])(?=[^"\\\n]*+\\)(?:[^"\\\n]++|{_ESCAPE})*+"(?= ?[,\]}}\r\n])"""
    r"|(?:\\[nrt])++(?![a-z]|[\w.-]{0,40}\\(?![nrt]))|\\\\"
)
_QUOTED_LINES = re.compile(r">(?:(?<![^\n]>)|(?<=\n >))[^\n]*+\n(?: {0,3}>[^\n]*+\n)++")
_QUOTE_MARKS = re.compile(r"(?:(?<![^\n])|(?<=\n ))(?: {0,3}>)++ ?")
# What a masker leaves for an identifier. Models read a word of the same sort in its place.
PLACEHOLDER = re.compile(r"<(?<![^\W_]<)([A-Z]{2,30})_\d{1,9}>")
_STAND_INS = {"PER": "Smith", "ORG": "Nokia", "LOC": "Paris", "ADDRESS": "Springfield"}
_SOFT_HYPHEN = "\u00ad"
# One pattern for each hyphen, since a search for a single character is many times faster than one for a set.
_LINE_END_HYPHENS = {
    hyphen: re.compile(rf"{hyphen}[ \t]*+(?:\r\n?|\n)[ \t]*+(?=([^\W\d_]{{2,40}}+))") for hyphen in f"-‐{_SOFT_HYPHEN}"
}
_LAST_LETTERS = re.compile(r"(?<![^\W\d_])[^\W\d_]{2,}+\Z")
_LONGEST_PART = 40
# After these the hyphen stands for a part that two compounds share: "pre- and post-war".
_CONJUNCTIONS = frozenset("and or to und oder bzw sowie en of".split())


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str
    """Never longer than what it replaces."""


def plain_copy(text: str, vocabulary: Container[str]) -> tuple[str, Array | None]:
    """The copy, and (its length + 1,) where each character is in `text`; None if the copy is the text.

    `vocabulary` holds lower-case words. It tells a broken word from a compound whose own hyphen ends a line.
    """
    edits: list[Edit] = []
    for mark, find in (("<", _tags), ("&", _entities), ("\\", _escapes), (">", _quoting)):
        if mark in text:
            edits += find(text)
    for hyphen in _LINE_END_HYPHENS:
        if hyphen in text:
            edits += _broken_words(text, hyphen, vocabulary)
    if not edits:
        return text, None
    parts: list[str] = []
    kept = np.ones(len(text) + 1, np.bool_)
    position = 0
    for start, end, replacement in sorted(edits):
        if start < position:  # inside a tag
            continue
        parts += text[position:start], replacement
        kept[start + len(replacement) : end] = False
        position = end
    return "".join([*parts, text[position:]]), np.flatnonzero(kept)


def _tags(text: str) -> Iterator[Edit]:
    for tag in _TAG.finditer(text):
        name = tag["closed"] or tag["opened"] or tag["known"]
        is_inline = name is None or name.lower() in _INLINE
        yield Edit(*tag.span(), " " if is_inline else _PARAGRAPH_END)
    for placeholder in PLACEHOLDER.finditer(text):
        yield Edit(*placeholder.span(), _STAND_INS.get(placeholder[1], "X1234"))


def _entities(text: str) -> Iterator[Edit]:
    for entity in _ENTITY.finditer(text):
        name = entity[1]
        if name[0] == "#" or f"{name};" in html.entities.html5:
            yield Edit(*entity.span(), html.unescape(f"&{name};") or " ")
        elif entity[0].startswith("&amp;"):  # as in "R&amp;D;"
            yield Edit(entity.start(), entity.start(1), "&")


def _escapes(text: str) -> Iterator[Edit]:
    stop = 0
    while (backslash := text.find("\\", stop)) >= 0:
        start, stop = text.rfind("\n", 0, backslash) + 1, text.find("\n", backslash) + 1 or len(text)
        for stretch in _ESCAPED.finditer(text, start, stop):
            for escape in re.compile(_ESCAPE).finditer(text, *stretch.span()) if stretch[0] != "\\\\" else ():
                yield Edit(*escape.span(), json.loads(f'"{escape[0]}"'))


def _quoting(text: str) -> Iterator[Edit]:
    """The marks before the lines of quoted mail. A lone line's mark stays, as it may mean "more than"."""
    for lines in _QUOTED_LINES.finditer(text):
        yield from (Edit(*marks.span(), "") for marks in _QUOTE_MARKS.finditer(text, *lines.span()))


def _broken_words(text: str, hyphen: str, vocabulary: Container[str]) -> Iterator[Edit]:
    for found in _LINE_END_HYPHENS[hyphen].finditer(text):
        before = _LAST_LETTERS.search(text[max(0, found.start() - _LONGEST_PART) : found.start()])
        if before and (hyphen == _SOFT_HYPHEN or _is_one_word(before[0], found[1], vocabulary)):
            yield Edit(*found.span(), "")


def _is_one_word(head: str, tail: str, vocabulary: Container[str]) -> bool:
    same_case = tail.isupper() if head.isupper() else tail.islower()
    if not same_case:
        return False
    if (head + tail).lower() in vocabulary:
        return True
    if tail.lower() in _CONJUNCTIONS:
        return False
    # Short syllables are often words by chance, and so are the halves of a name: "Black-" and "wood".
    are_words = all(len(part) > 2 and part.lower() in vocabulary for part in (head, tail))
    return not are_words or head.istitle()
