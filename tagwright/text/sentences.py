"""Where sentences end: at blank lines and list items always, and elsewhere where a small CRF says so."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import regex

from tagwright.decoding.compiled import Array, compiled
from tagwright.decoding.lattice import Lattice
from tagwright.text.words import TITLES

# What follows a word. The model learns all three, and the text then rules some out.
BREAK, JOINED, SPACE = LABELS = ("break", "joined", "space")
_BREAK, _JOINED, _SPACE = range(len(LABELS))
# From runs of words to the scores of LABELS for each word.
BoundaryModel = Callable[[list[list[str]]], Lattice]
# Text with no sentence end is divided here, which bounds the work and the result for any one sentence.
LONGEST_SENTENCE = 1000

_CLOSERS = r"""["'”’»)\]」』]*+"""
_LINE_END = r"(?:\r\n|[\n\r\x85\u2028])"
_BLANK_LINE = re.compile(
    rf"[\n\r\x85\u2028\f\u2029](?:(?<=[\f\u2029])|(?>(?<=\r)\n)?+[^\S\n\r\x85\u2028]*+{_LINE_END}\s*+)"
)
_LINE = regex.compile(r"\S[^\n\r]*+")
_ITEM = regex.compile(r"(?:[-*+•‣◦]|\d{1,2}[.)]|#{1,6})[ \t]|\|")
_HEADING = regex.compile(r"#{1,6}[ \t]|\||[-=]{3}")
_ALWAYS_ENDS = re.compile(rf"[।॥。！？؟۔።](?![।॥。！？؟۔።]){_CLOSERS}")
_ENDS_BEFORE_SPACE = regex.compile(rf"[.!?…](?<!\b(?:\p{{Lu}}|{'|'.join(TITLES.split())})\.){_CLOSERS}(?=\s++\P{{Ll}})")
_ENDS_WITHOUT_SPACE = re.compile(r"[.!?](?=[A-Z][a-z ])(?:(?<=[a-z]{2}.)|(?<=[a-z][.!?].)|(?<=[.!?]{3}))")
_NEVER_LAST = frozenset(f"{word}." for word in f"{TITLES} vs e.g i.e cf".split())
_MAY, _MUST = 1, 2


def sentence_ends(text: str, words: list[str], offsets: Array, lang: str, model: BoundaryModel) -> list[int]:
    """For each sentence, the index after its last word. `text` ends in a blank line."""

    def ends_of(pattern: re.Pattern[str] | regex.Pattern[str]) -> list[int]:
        return [match.end() for match in pattern.finditer(text)]

    # For each position in the text, what the rules say of a break there.
    rules = np.zeros(len(text) + 1, np.uint8)
    for position in ends_of(_ENDS_WITHOUT_SPACE if lang == "en" else _ENDS_BEFORE_SPACE):
        rules[position] = _MAY if lang == "en" else _MUST
    for position in [*_layout_breaks(text), *(() if text.isascii() else ends_of(_ALWAYS_ENDS))]:
        rules[position] = _MUST
    verdicts, ends = _word_verdicts(rules, offsets)
    if lang == "en":
        lattice = model([words[first:stop] for first, stop in pairwise([0, *ends.tolist()])])
        _rule_out(lattice.emissions, verdicts, offsets)
        ends = (lattice.best_path() == _BREAK).nonzero()[0] + 1
    kept = [end for end in ends.tolist() if words[end - 1] not in _NEVER_LAST or verdicts[end - 1] == _MUST]
    return [
        cut
        for first, stop in pairwise([0, *kept])
        for cut in (*range(first + LONGEST_SENTENCE, stop, LONGEST_SENTENCE), stop)
    ]


@compiled
def _word_verdicts(rules: Array, offsets: Array) -> tuple[Array, Array]:
    """The strongest verdict in the gap after each word, and the index after each word that must end a sentence."""
    verdicts, ends, count = np.zeros(len(offsets), np.uint8), np.empty(len(offsets), np.int64), 0
    for word in range(len(offsets)):
        for position in range(offsets[word, 1], offsets[word + 1, 0] + 1 if word + 1 < len(offsets) else len(rules)):
            verdicts[word] = max(verdicts[word], rules[position])
        if verdicts[word] == _MUST:
            ends[count] = word + 1
            count += 1
    return verdicts, ends[:count]


@compiled
def _rule_out(emissions: Array, verdicts: Array, offsets: Array) -> None:
    for word in range(len(offsets)):
        if verdicts[word] == _MUST:
            emissions[word, _JOINED] = emissions[word, _SPACE] = -np.inf
            continue
        joined = offsets[word + 1, 0] == offsets[word, 1]
        emissions[word, _SPACE if joined else _JOINED] = -np.inf
        if joined and verdicts[word] != _MAY:
            emissions[word, _BREAK] = -np.inf


def _layout_breaks(text: str) -> Iterator[int]:
    """Positions that no sentence crosses. A lone line end is not one, since prose is often hard-wrapped."""
    start = 0
    for blank in _BLANK_LINE.finditer(text):
        stop = blank.start()
        if text.find("\n", start, stop) >= 0 or text.find("\r", start, stop) >= 0:
            lines = list(_LINE.finditer(text, start, stop))
            listed = _is_list([line[0].rstrip() for line in lines])
            for above, line in pairwise(lines):
                if listed or _ITEM.match(line[0]) or _HEADING.match(above[0]):
                    yield line.start()
        yield stop
        start = blank.end()


def _is_list(lines: list[str]) -> bool:
    """Wrapped prose soon starts a line in lower case, and it ends in punctuation."""
    if len(lines) < 3 or not all(line[:1].isupper() or line[:1].isdigit() for line in lines):
        return False
    return len(lines) >= 6 or not any(line.endswith((".", "!", "?", ",")) for line in lines)
