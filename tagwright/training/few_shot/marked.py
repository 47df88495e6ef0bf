"""Sentences whose entities are marked in the text, as in `Take [aspirin](DRUG) daily`."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

import regex

from tagwright.errors import TagwrightError, brief
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import Span, spans_to_tags
from tagwright.tagging.segmenter import segment

# A name may hold brackets of its own: [[3H]thymidine](DRUG). A link's address is no type, so links are text.
_MARK = regex.compile(
    r"\[(?P<name>(?:[^\[\]]|\[[^\[\]]{0,200}+\]){1,300}+)\]\((?P<type>\p{L}[\w-]{0,39})\)",
)
# The start, end and type of an entity, in characters.
Mark = tuple[int, int, str]


def read_marks(marked: str) -> tuple[str, list[Mark]]:
    """The text without its marks, and where they were. Any other bracket is text."""
    text = ""
    marks = []
    position = 0
    for match in _MARK.finditer(marked):
        name = match["name"]
        if _MARK.search(name):
            raise TagwrightError(f"{brief(match[0])} has a mark inside a mark. Keep one of them.")
        if not name.strip():
            raise TagwrightError(f"{brief(match[0])} marks no word. Put the entity between the square brackets.")
        text += marked[position : match.start()]
        marks.append((len(text), len(text) + len(name), match["type"]))
        text += name
        position = match.end()
    return text + marked[position:], marks


def read_marked(marked: str) -> TaggedSentence:
    """Words are split as the taggers split them, and also at the edge of a mark."""
    text, marks = read_marks(marked)
    edges = sorted({edge for start, end, _ in marks for edge in (start, end)})
    pieces: list[tuple[int, int]] = []
    for sentence in segment(text):
        for start, end in zip(sentence.starts, sentence.ends, strict=True):
            inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            pieces += pairwise([start, *inside, end])
    starts = [start for start, _ in pieces]
    spans = [Span(bisect_left(starts, start), bisect_left(starts, end), label) for start, end, label in marks]
    tags = spans_to_tags([span for span in spans if span.start < span.end], len(pieces))
    return TaggedSentence([text[start:end] for start, end in pieces], tags, text=text)


def write_marked(text: str, marks: list[Mark]) -> str:
    """The reverse of `read_marks`, for marks that are in order."""
    parts = []
    position = 0
    for start, end, label in marks:
        parts += [text[position:start], f"[{text[start:end]}]({label})"]
        position = end
    return "".join([*parts, text[position:]])
