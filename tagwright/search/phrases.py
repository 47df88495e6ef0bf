"""The phrases that match a pattern, counted."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, tee
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tagwright.decoding.lattice import edges_of
from tagwright.document import Document, Entity, Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.io.passage import Passage
from tagwright.search.patterns import Pattern, compile_pattern, fold, names_in
from tagwright.search.places import (
    HYPHENS,
    Documents,
    Place,
    is_searchable,
    searchable_entities,
    spelling_of,
    whole_words,
    with_passages,
)
from tagwright.tagging.batches import batched
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger

_CONTEXT_WORDS = 5
_BATCH_WORDS = 50_000
_Spans = list[tuple[int, int]]


class Example(NamedTuple):
    place: Place
    context: str
    """With a few words of its sentence on either side."""


@dataclass(slots=True)
class Phrase:
    text: str
    """Matches that differ only in case are one phrase, under their commonest spelling."""
    count: int
    examples: list[Example]


def find_phrases(
    texts: Iterable[str | Passage],
    pattern: str,
    *,
    pos: Tagger | None = None,
    ner: Tagger | None = None,
    lemmas: bool = False,
    examples: int = 1,
) -> list[Phrase]:
    """Tags `texts` with what `pattern` needs, by default with the default models, and counts its matches."""
    if isinstance(texts, str):
        raise TagwrightError(f"find_phrases takes several texts, and got the string {brief(texts)}. Put it in a list.")
    pos = pos or load()
    if ner is None and not names_in(pattern) <= set(pos.labels):
        ner = load(task="ner", lang=pos.lang)
    compiled = compile_pattern(pattern, pos.labels, ner.chosen_types("all") if ner else ())
    numbered = (text if isinstance(text, Passage) else Passage(text, row=row) for row, text in enumerate(texts, 1))
    passages, for_pos, for_ner = tee(numbered, 3) if compiled.by_type else (*tee(numbered), iter(()))
    documents: Iterator[Document] = pos.tag_many((passage.text for passage in for_pos), lemmas=lemmas)
    if ner and compiled.by_type:
        named = ner.tag_many((passage.text for passage in for_ner), labels=list(compiled.by_type))
        documents = map(with_entities, documents, named)
    return count_matches(zip(passages, documents, strict=True), compiled, lemmas=lemmas, examples=examples)


def with_entities(tagged: Document, named: Document) -> Document:
    """The parts of speech of one document with the entities of another, for a pattern that needs both."""
    entities = [entity for entity, _ in searchable_entities(named)]
    return Document(tagged.text, tagged.model, tagged.task, tagged.sentences, entities)


def count_matches(documents: Documents, pattern: Pattern, *, lemmas: bool = False, examples: int = 1) -> list[Phrase]:
    """The most frequent first. With `lemmas` a phrase is its lemmas, and a quoted word matches its other forms too."""
    counter = PhraseCounter(pattern, lemmas, examples)
    counter.add(documents)
    return counter.phrases()


class PhraseCounter:
    """`count_matches` for documents that come a few at a time."""

    def __init__(self, pattern: Pattern, lemmas: bool, examples: int) -> None:
        self._pattern = pattern
        self._lemmas = lemmas
        self._most_examples = examples
        self._spellings: dict[str, int] = {}
        self._examples: dict[str, list[Example]] = defaultdict(list)

    def add(self, documents: Documents) -> None:
        for passage, sentence, spans in _matches(documents, self._pattern, self._lemmas):
            for first, stop in spans:
                spelling = spelling_of(passage.text, sentence, first, stop, self._lemmas)
                self._spellings[spelling] = self._spellings.get(spelling, 0) + 1
                examples = self._examples[spelling.casefold()]
                if len(examples) < self._most_examples:
                    place = Place(passage, sentence.starts[first], sentence.ends[stop - 1])
                    examples.append(Example(place, _context(passage.text, sentence, first, stop)))

    def phrases(self) -> list[Phrase]:
        """Of the documents so far."""
        phrases: dict[str, Phrase] = {}
        for spelling, count in self._spellings.items():
            key = spelling.casefold()
            if phrase := phrases.get(key):
                phrase.count += count
                # Among equals, the one in lower case.
                _, phrase.text = max((count, spelling), (self._spellings[phrase.text], phrase.text))
            else:
                phrases[key] = Phrase(spelling, count, self._examples[key].copy())
        return sorted(phrases.values(), key=lambda phrase: -phrase.count)


def _matches(documents: Documents, pattern: Pattern, lemmas: bool) -> Iterator[tuple[Passage, Sentence, _Spans]]:
    """Each sentence that has any."""
    sentences = (
        (passage, sentence, _word_bits(pattern, sentence, document.entities, lemmas))
        for passage, document in with_passages(documents)
        for sentence in document.sentences
        if is_searchable(sentence)
    )
    for batch in batched(sentences, lambda item: len(item[2]), _BATCH_WORDS):
        edges = edges_of([sentence.words for _, sentence, _ in batch])
        found = pattern.find(np.fromiter(chain.from_iterable(bits for _, _, bits in batch), np.int64), edges)
        match_edges = np.searchsorted(found[:, 0], edges)  # (sentences + 1,): the first match of each
        spans = (found - np.repeat(edges[:-1], np.diff(match_edges))[:, None]).tolist()
        for (passage, sentence, _), (low, high) in zip(batch, pairwise(match_edges.tolist()), strict=True):
            if low < high:
                may_cut_words = (pattern.by_tag or pattern.any_word) and not HYPHENS.isdisjoint(sentence.words)
                own = spans[low:high]
                yield passage, sentence, _widened(passage.text, sentence, own) if may_cut_words else own


def _widened(text: str, sentence: Sentence, spans: _Spans) -> _Spans:
    """Each part of a hyphenated word has a tag, but "Coca" and "Cola" are no two phrases."""
    whole: _Spans = []
    for first, stop in spans:
        if not whole or first >= whole[-1][1]:
            whole.append(whole_words(text, sentence, first, stop))
        elif stop > whole[-1][1]:
            whole[-1] = whole[-1][0], whole_words(text, sentence, first, stop)[1]
    return whole


def _word_bits(pattern: Pattern, sentence: Sentence, entities: list[Entity], lemmas: bool) -> list[int]:
    """The items of the pattern that each word matches."""
    bits = [pattern.by_tag.get(tag, 0) for tag in sentence.tags]
    if pattern.by_word:
        for forms in (sentence.plain_words or sentence.words, (lemmas and sentence.lemmas) or ()):
            for at, form in enumerate(forms):
                bits[at] |= pattern.by_word.get(fold(form), 0)
    if pattern.by_type and entities:
        low = bisect_left(entities, sentence.starts[0], key=attrgetter("start"))
        high = bisect_left(entities, sentence.ends[-1], key=attrgetter("start"))
        for entity in entities[low:high]:
            if items := pattern.by_type.get(entity.label):
                first = bisect_right(sentence.ends, entity.start)
                last = bisect_left(sentence.starts, entity.end) - 1
                inner = [items.inner] * (last - first - 1)
                roles = [items.only] if first == last else [items.first, *inner, items.last]
                for at, role in enumerate(roles, first):
                    bits[at] |= role
    return bits


def _context(text: str, sentence: Sentence, first: int, stop: int) -> str:
    left = max(0, first - _CONTEXT_WORDS)
    right = min(len(sentence.words), stop + _CONTEXT_WORDS)
    opening = "…" if left > 0 else ""
    closing = "…" if right < len(sentence.words) else ""
    return opening + spelling_of(text, sentence, left, right) + closing
