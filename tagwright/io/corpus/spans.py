"""From a text and its character spans to tagged sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from tagwright.document import Sentence
from tagwright.errors import brief
from tagwright.io.corpus.exports import GivenSpan, MarkedText
from tagwright.io.corpus.sentence import TaggedSentence
from tagwright.spans import Span, spans_to_tags
from tagwright.text.normalise import normalise

Segmenter = Callable[[str], list[Sentence]]
# From an offset in some tool's unit to one in characters; None where no character starts.
_Reading = Callable[[int], int | None]


class _Word(NamedTuple):
    start: int
    end: int
    plain: str


@dataclass(slots=True)
class Tagged:
    sentences: list[TaggedSentence] = field(default_factory=list)
    overlaps: int = 0
    """How many spans gave way to a longer one."""
    split_words: int = 0
    """How many words were split at a span's edge."""


def tag_spans(marked: MarkedText, document: str | None, segment: Segmenter) -> Tagged:
    """A fault is a ValueError."""
    text = marked.text
    split = segment(text)
    words = _own_words(marked) or [
        _Word(*word)
        for each in split
        for word in zip(each.starts, each.ends, each.plain_words or each.words, strict=True)
    ]
    given = _in_characters(marked, words)
    kept = _without_overlaps(given, len(text))
    pieces = list(_split_at_edges(text, words, kept))

    starts = [word.start for word in pieces]
    ends = [word.end for word in pieces]
    spans = []
    for span in kept:
        first = bisect_right(ends, span.start)
        stop = bisect_left(starts, span.end)
        if first >= stop:
            raise ValueError(f"the span {span.start}-{span.end} ({brief(span.text)}) holds no word. Remove it.")
        spans.append(Span(first, stop, span.label))
    tags = spans_to_tags(spans, len(pieces))
    # A sentence end inside an entity is the segmenter's mistake.
    openings = {sentence.starts[0] for sentence in split}
    cuts = [at for at, start in enumerate(starts) if at and start in openings and tags[at][0] != "I"]
    sentences = [
        TaggedSentence(
            [word.plain for word in pieces[first:stop]],
            tags[first:stop],
            document,
            record=text,
            offsets=tuple(zip(starts[first:stop], ends[first:stop], strict=True)),
        )
        for first, stop in pairwise([0, *cuts, len(pieces)])
    ]
    return Tagged(sentences, overlaps=len(given) - len(kept), split_words=len(pieces) - len(words))


def _own_words(marked: MarkedText) -> list[_Word]:
    """They are found by their spelling where they have one, since their offsets may be in any unit."""
    words = []
    position = 0
    for token in marked.tokens:
        match token:
            case str(spelling) | {"text": str(spelling)}:
                spelling = spelling.strip()
            case {"start": int(start), "end": int(end)}:
                spelling = marked.text[start:end].strip()
            case _:
                raise ValueError(f"{brief(token)} is not a token. Write its text in quotes.")
        start = marked.text.find(spelling, position)
        if start < 0:
            raise ValueError(
                f"the token {brief(spelling)} is not in the text, in its order. Mend it, or remove tokens."
            )
        position = start + len(spelling)
        if spelling:
            words.append(_Word(start, position, spelling))
    return words


def _readings(text: str) -> Iterator[_Reading]:
    """Python counts characters, JavaScript counts an emoji twice, a browser counts CRLF once, and some count bytes."""

    def by_widths(widths: Iterator[int]) -> _Reading:
        return {offset: place for place, offset in enumerate(accumulate(widths, initial=0))}.get

    yield lambda offset: offset if offset <= len(text) else None
    if not text.isascii():
        yield by_widths(1 if character <= "\uffff" else 2 for character in text)
    if "\r\n" in text:
        yield by_widths(0 if character == "\r" else 1 if character <= "\uffff" else 2 for character in text)
    if not text.isascii():
        yield by_widths(len(character.encode("utf-8", "surrogatepass")) for character in text)


def _in_characters(marked: MarkedText, words: list[_Word]) -> list[GivenSpan]:
    """The distinct spans, by the first reading of their offsets that gives the text which each of them quotes.

    Spans that quote nothing take the first reading that puts all their edges on those of words, or else the first.
    """
    text = marked.text
    edges = {edge for word in words for edge in (word.start, word.end)}
    fitting = []
    for reading in _readings(text):
        spans = [_read_span(text, span, reading) for span in marked.spans]
        found = [span for span in spans if span]
        if len(found) < len(spans):
            continue
        fitting.append(found)
        are_quoted = all(span.text for span in marked.spans)
        if are_quoted or all(span.start in edges and span.end in edges for span in found):
            return list(dict.fromkeys(found))
    if fitting:
        return list(dict.fromkeys(fitting[0]))
    wrong = next(span for span in marked.spans if not _read_span(text, span, next(_readings(text))))
    held = text[wrong.start : wrong.end]
    if wrong.end > len(text):
        raise ValueError(
            f"the span {wrong.start}-{wrong.end} passes the end of a text of {len(text)} characters. Mend it."
        )
    quoted = f", not {brief(wrong.text)}" if wrong.text else ""
    raise ValueError(f"the span {wrong.start}-{wrong.end} holds {brief(held)}{quoted}. Mend its offsets.")


def _read_span(text: str, span: GivenSpan, reading: _Reading) -> GivenSpan | None:
    """Without white space at its edges. None if it holds nothing, or not what it quotes."""
    start = reading(span.start)
    end = reading(span.end)
    if start is None or end is None:
        return None
    held = text[start:end]
    # Label Studio quotes a line end as the two characters \n.
    if not held.strip() or (span.text and span.text != held and span.text.replace("\\n", " ").split() != held.split()):
        return None
    start += len(held) - len(held.lstrip())
    return GivenSpan(start, start + len(held.strip()), span.label, held.strip())


def _without_overlaps(spans: list[GivenSpan], length: int) -> list[GivenSpan]:
    """In order. Of two that overlap the longer stays, or the first if they are as long."""
    taken = bytearray(length)
    kept = []
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if taken.find(1, span.start, span.end) < 0:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)


def _split_at_edges(text: str, words: list[_Word], spans: list[GivenSpan]) -> Iterator[_Word]:
    starts = {span.start for span in spans}
    edges = sorted(starts | {span.end for span in spans})
    for word in words:
        inner = edges[bisect_right(edges, word.start) : bisect_left(edges, word.end)]
        # A span that leaves out the full stop of "Inc." or "U.S." still means that word.
        inner = [edge for edge in inner if edge in starts or text[edge : word.end] != "."]
        if not inner:
            yield word
            continue
        is_respelt = word.plain != text[word.start : word.end]
        for start, end in pairwise([word.start, *inner, word.end]):
            if spelling := text[start:end].strip():
                yield _Word(start, end, normalise(spelling) if is_respelt else spelling)
