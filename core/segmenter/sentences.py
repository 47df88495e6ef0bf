"""Where sentences end: at blank lines and list items always, and elsewhere where a small CRF says so."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import regex

from tagwright.card import read_card
from tagwright.catalogue import BUNDLED
from tagwright.compiled import Array
from tagwright.loading import load_scorer
from tagwright.scorer import Scorer
from tagwright.segmenter.words import TITLES

# What follows a word. The model learns all three, and the text then rules some out.
BREAK, JOINED, SPACE = LABELS = ("break", "joined", "space")
TASK = "sentences"
MODEL_FOLDER = BUNDLED / "en" / f"crf-{TASK}"
# Text with no sentence end is divided here, which bounds the work and the result for any one sentence.
LONGEST_SENTENCE = 1000

_CLOSERS = r"""["'”’»)\]」』]*+"""
_LINE_END = r"(?:\r\n|[\n\r\x85\u2028])"
_BLANK_LINE = regex.compile(rf"(?>{_LINE_END})[^\S\n\r]*+{_LINE_END}\s*+|[\f\u2029]")
_LINE = regex.compile(r"\S[^\n\r]*+")
_ITEM = regex.compile(r"(?:[-*+•‣◦]|\d{1,2}[.)]|#{1,6})[ \t]|\|")
_HEADING = regex.compile(r"#{1,6}[ \t]|\||[-=]{3}")
_ALWAYS_ENDS = regex.compile(rf"[।॥。！？؟۔።]++{_CLOSERS}")
_ENDS_BEFORE_SPACE = regex.compile(
    rf"[.!?…](?<!\b(?:\p{{Lu}}|{'|'.join(TITLES.split())})\.){_CLOSERS}(?=\s++\P{{Ll}})"
)
_ENDS_WITHOUT_SPACE = regex.compile(r"[.!?](?<=\p{Ll}{2}[.!?]{1,4})(?=\p{Lu}[\p{Ll} ])")
_NEVER_ENDS = regex.compile(rf"\.(?<=\b(?:{'|'.join(TITLES.split())}|vs|e\.g|i\.e|cf)\.)")


@cache
def _model() -> Scorer:
    return load_scorer(MODEL_FOLDER, read_card(MODEL_FOLDER), TASK)


def sentence_ends(text: str, words: list[str], offsets: Array, lang: str) -> list[int]:
    """For each sentence, the index after its last word. `text` ends in a blank line."""

    def words_before(positions: Iterator[int]) -> Array:
        counts = np.searchsorted(offsets[:, 0], np.fromiter(positions, np.int64))
        return np.unique(counts[counts > 0])

    def last_words(pattern: regex.Pattern[str]) -> Array:
        """The index of each word that ends where a match does."""
        positions = np.fromiter((match.end() for match in pattern.finditer(text)), np.int64)
        return np.flatnonzero(np.isin(offsets[:, 1], positions))

    ends = words_before(_layout_breaks(text))
    if not text.isascii():
        ends = np.union1d(ends, last_words(_ALWAYS_ENDS) + 1)
    if lang == "en":
        lattice = _model().score([words[first:stop] for first, stop in pairwise([0, *ends.tolist()])])
        joined = np.append(offsets[1:, 0] == offsets[:-1, 1], False)
        barred = np.stack([joined, ~joined, joined], 1)  # (words, LABELS)
        barred[last_words(_ENDS_WITHOUT_SPACE), 0] = False
        barred[last_words(_NEVER_ENDS), 0] = True
        barred[ends - 1] = False, True, True
        lattice.emissions[barred] = -np.inf
        ends = np.flatnonzero(lattice.best_path() == LABELS.index(BREAK)) + 1
    else:
        ends = np.union1d(ends, last_words(_ENDS_BEFORE_SPACE) + 1)
    return [
        cut
        for first, stop in pairwise([0, *ends.tolist()])
        for cut in (*range(first + LONGEST_SENTENCE, stop, LONGEST_SENTENCE), stop)
    ]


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
