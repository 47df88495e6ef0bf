"""Questions about parts of speech: phrases that match a pattern, what is said of nouns, and the tags themselves."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from tagwright.collection.models import Models
from tagwright.collection.packing import unpack
from tagwright.collection.questions.base import Answer, CountingQuestion, Question, Search, by_group
from tagwright.collection.questions.records import CountedNoun, CountedPhrase, place_in
from tagwright.collection.questions.selection import REST, Ranked, Selection
from tagwright.collection.tagging import Batch, Tagging
from tagwright.document import Document, Sentence
from tagwright.errors import TagwrightError, check_choice
from tagwright.io.passage import Passage
from tagwright.search.nouns import NounCounter
from tagwright.search.patterns import compile_pattern, names_in
from tagwright.search.phrases import PhraseCounter, with_entities
from tagwright.text.languages import AUTO

_LONGEST_SENTENCE = 300


@dataclass(frozen=True, kw_only=True)
class Phrases(CountingQuestion):
    pattern: str
    tagset: str = "upos"
    lemmas: bool = False
    examples: int = 1

    def start(self, models: Models) -> Search:
        return _PhraseSearch(self, models)


class _PhraseSearch(Search):
    def __init__(self, question: Phrases, models: Models) -> None:
        check_choice("tagset", question.tagset, ("upos", "xpos"))
        pos, ner = models.for_pattern(names_in(question.pattern), question.tagset)
        pattern = compile_pattern(question.pattern, pos.labels, ner.chosen_types("all") if ner else ())
        taggings = []
        if pattern.by_tag or question.lemmas or not pattern.by_type:
            taggings.append(Tagging(pos, lemmas=question.lemmas))
        if ner and pattern.by_type:
            taggings.append(Tagging(ner, tuple(pattern.by_type)))
        super().__init__(taggings, question.selection())
        new_counter = partial(PhraseCounter, pattern, question.lemmas, question.examples)
        self._counters: dict[str, PhraseCounter] = defaultdict(new_counter)

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        merged = list(map(with_entities, *documents)) if len(documents) > 1 else documents[0]
        if self.taggings[0].lemmas:
            # Only English has lemmas, so another language's words stand for themselves.
            for sentence in (sentence for document in merged for sentence in document.sentences):
                sentence.lemmas = sentence.lemmas or sentence.words
        for group, tagged in by_group(self.selection, batch.passages, merged).items():
            self._counters[group].add(tagged)

    def answer(self, question: Phrases, is_last: bool) -> Answer:
        groups = {group: counter.phrases() for group, counter in self._counters.items()}
        answer = question.ranked(self.selection, groups, lambda phrase: phrase.text.casefold(), _phrase)
        answer.facts["matches"] = sum(each.count for group, own in groups.items() if group != REST for each in own)
        return answer


def _phrase(ranked: Ranked) -> CountedPhrase:
    phrase, group, rest = ranked
    examples = [place_in(*place) | {"context": context} for place, context in phrase.examples]
    return CountedPhrase(text=phrase.text, count=phrase.count, group=group or None, rest=rest, examples=examples)


@dataclass(frozen=True, kw_only=True)
class Nouns(CountingQuestion):
    lemmas: bool = False

    def start(self, models: Models) -> Search:
        return _NounSearch(self, replace(models, lang="en") if models.lang == AUTO else models)


class _NounSearch(Search):
    def __init__(self, question: Nouns, models: Models) -> None:
        tagger = models.tagger("upos")
        if (tagger.task, tagger.lang) != ("upos", "en"):
            raise TagwrightError(
                f"Describing nouns needs English and Universal tags, and {tagger.name} gives {tagger.task} for "
                f"{tagger.lang}. Count the phrases of a pattern such as ADJ* NOUN instead."
            )
        super().__init__([Tagging(tagger, lemmas=question.lemmas)], question.selection())
        self._counters: dict[str, NounCounter] = defaultdict(partial(NounCounter, question.lemmas))

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        for group, tagged in by_group(self.selection, batch.passages, documents[0]).items():
            self._counters[group].add(tagged)

    def answer(self, question: Nouns, is_last: bool) -> Answer:
        groups = {group: counter.nouns(is_last) for group, counter in self._counters.items()}
        return question.ranked(self.selection, groups, lambda noun: noun.text, _noun)


def _noun(ranked: Ranked) -> CountedNoun:
    noun, group, rest = ranked
    descriptions = [
        {
            "text": each.text,
            "count": each.count,
            "place": place_in(*each.place),
            "sentence": each.sentences[0].excerpt(each.place, _LONGEST_SENTENCE),
        }
        for each in noun.descriptions
    ]
    return CountedNoun(text=noun.text, count=noun.count, group=group or None, rest=rest, descriptions=descriptions)


class SentencePart(NamedTuple):
    passage: Passage
    sentence: Sentence
    first: int
    """Above 0 in the later parts of a sentence that was cut."""
    words: list[int]
    """The numbers of those that are kept."""


@dataclass(frozen=True, kw_only=True)
class Sentences(Question):
    tagset: str
    keep: frozenset[str]
    confidence: bool
    lemmas: bool
    cuts: Callable[[Sentence], list[int]]
    """The words at which a sentence's parts start."""

    def start(self, models: Models) -> Search:
        return _SentenceSearch(self, Tagging(models.tagger(self.tagset), confidence=self.confidence))


class _SentenceSearch(Search):
    """It holds packed tags, which take a twentieth of the memory of sentences."""

    in_order = True
    foreign_outcome = "have tags that are guesses"

    def __init__(self, question: Sentences, tagging: Tagging) -> None:
        super().__init__([tagging], Selection(question.where))
        self._question = question
        self._parts: list[tuple[Passage, bytes, int, int, int]] = []
        self._last_read: tuple[Passage, Document] | None = None

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        keep, cuts = self._question.keep, self._question.cuts
        for passage, packed, document in zip(batch.passages, batch.packed()[0], documents[0], strict=True):
            for number, sentence in enumerate(document.sentences):
                for first, stop in pairwise([*cuts(sentence), len(sentence.words)]):
                    if not keep or not keep.isdisjoint(sentence.tags[first:stop]):
                        self._parts.append((passage, packed, number, first, stop))

    def answer(self, question: Sentences, is_last: bool) -> Answer:
        return Answer(self._parts.copy(), self._record)

    def _record(self, part: tuple[Passage, bytes, int, int, int]) -> SentencePart:
        passage, packed, number, first, stop = part
        read = self._last_read
        if read is None or read[0] is not passage:
            tagging = replace(self.taggings[0], lemmas=self._question.lemmas)
            read = self._last_read = passage, tagging.documents([passage.text], [unpack(passage.text, packed)])[0]
        sentence, keep = read[1].sentences[number], self._question.keep
        words = [at for at in range(first, stop) if not keep or sentence.tags[at] in keep]
        return SentencePart(passage, sentence, first, words)
