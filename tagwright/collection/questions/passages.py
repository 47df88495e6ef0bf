"""The text itself: every paragraph or row, or only the sentences about something."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from tagwright.collection.models import Models
from tagwright.collection.questions.base import Answer, Question, Search
from tagwright.collection.questions.records import Placed, place_in
from tagwright.collection.questions.selection import Selection
from tagwright.collection.tagging import Batch, Tagging
from tagwright.document import Document
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage, last_pause
from tagwright.search.index import EntityIndex, IndexBuilder
from tagwright.search.places import Place
from tagwright.search.terms import Terms

# Longer text comes in pieces, each of which fits the smallest page in any script.
_LONGEST_PIECE = 1000
_MOST_CONTEXT = 50
_PARAGRAPH = re.compile(r"\S[^\n]*+(?:\n[^\S\n]*+\S[^\n]*+)*+")


@dataclass(frozen=True, kw_only=True)
class Passages(Question):
    about: str | None = None
    context: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.context <= _MOST_CONTEXT:
            raise TagwrightError(f"context is {self.context} sentences. Give 0 to {_MOST_CONTEXT}, or leave out about.")
        if self.about is not None and not self.about.strip():
            raise TagwrightError("about is blank. Give a name or a phrase, or leave it out to read all the text.")

    def start(self, models: Models) -> Search:
        if self.about is None:
            return _WholeText(Selection(self.where))
        tagger = models.tagger("ner" if models.does("ner") else "upos")
        return _SentencesAbout(Tagging(tagger), Selection(self.where))

    def shared(self, models: Models) -> Hashable:
        return replace(self, about=self.about and "anything", context=0)


def _pieces(passage: Passage, start: int, end: int) -> Iterator[Place]:
    while start < end:
        text = passage.text[start : min(end, start + _LONGEST_PIECE)]
        if start + len(text) < end:
            text = text[: last_pause(text)]
        if text.strip():
            yield Place(passage, start + len(text) - len(text.lstrip()), start + len(text.rstrip()))
        start += len(text)


def _record(place: Place) -> Placed:
    return Placed(text=place.text, **place_in(*place))


def _by_name(index: EntityIndex, name: str) -> list[Place]:
    """A common word such as "battery" does not stand for Battery Park and its other spellings."""
    mentions = index.mentions_of(name)
    is_name = not name.islower() or any(mention.place.text.lower() == name for mention in mentions)
    return [mention.place for mention in mentions if is_name]


class _WholeText(Search):
    in_order = True
    foreign_outcome = None

    def __init__(self, selection: Selection) -> None:
        super().__init__([], selection)
        self._pieces: list[Place] = []

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        for passage in batch.passages:
            paragraphs = (match.span() for match in _PARAGRAPH.finditer(passage.text))
            for start, end in [(0, len(passage.text))] if passage.is_record else paragraphs:
                self._pieces += _pieces(passage, start, end)

    def answer(self, question: Passages, is_last: bool) -> Answer:
        return Answer(self._pieces.copy(), _record)


class _SentencesAbout(Search):
    """Which spellings are one name is known only at the end, so more text can add to the middle of its list."""

    foreign_outcome = None

    def __init__(self, tagging: Tagging, selection: Selection) -> None:
        super().__init__([tagging], selection)
        self._builder = IndexBuilder()
        self._whole: EntityIndex | None = None
        self._batches: list[list[Passage]] = []
        self._owners: list[Passage] = []  # (sentences,), as are the next two
        self._starts = array("i")
        self._ends = array("i")
        self._numbers: dict[int, range] = {}  # of a passage's sentences, by its id()

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        tagged = list(zip(batch.passages, documents[0], strict=True))
        if self.taggings[0].tagger.entity_types:
            self._builder.add(tagged)
        self._batches.append(batch.passages)
        for passage, document in tagged:
            self._numbers[id(passage)] = range(len(self._owners), len(self._owners) + len(document.sentences))
            self._owners += [passage] * len(document.sentences)
            self._starts.extend(sentence.starts[0] for sentence in document.sentences)
            self._ends.extend(sentence.ends[-1] for sentence in document.sentences)

    def answer(self, question: Passages, is_last: bool) -> Answer:
        index = self._whole or self._builder.index(is_last)
        self._whole = index if is_last else None
        about = (question.about or "").strip().strip('"')
        hits = {self._sentence_at(place) for place in (*_by_name(index, about), *self._literally(about))}
        shown = sorted({near for hit in hits if hit is not None for near in self._around(hit, question.context)})
        pieces: list[Place] = []
        # With context, sentences that follow one another in a passage are shown together.
        for _, pairs in groupby(enumerate(shown), lambda pair: (pair[1] - pair[0], id(self._owners[pair[1]]))):
            run = [number for _, number in pairs]
            for first, last in [(run[0], run[-1])] if question.context else zip(run, run, strict=True):
                pieces += _pieces(self._owners[first], self._starts[first], self._ends[last])
        return Answer(pieces, _record)

    def _literally(self, about: str) -> Iterator[Place]:
        terms = Terms({"about": [about]})
        for passages in self._batches:
            for passage, found in zip(passages, terms.find([each.text for each in passages]), strict=True):
                yield from (Place(passage, match.start, match.end) for match in found)

    def _sentence_at(self, place: Place) -> int | None:
        """None in markup that lies between sentences."""
        own = self._numbers[id(place.passage)]
        number = bisect_right(self._starts, place.start, own.start, own.stop) - 1
        return number if number in own and place.start < self._ends[number] else None

    def _around(self, number: int, context: int) -> Iterator[int]:
        document = self._owners[number].document_key
        nearby = range(max(0, number - context), min(len(self._owners), number + context + 1))
        return (each for each in nearby if self._owners[each].document_key == document)
