"""Tagged text held compactly, so that pages and searches of a large file need no second pass."""

import os
import threading
import time
from array import array
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import Any, TypeVar

from tagwright.decoding.threads import usable_cores
from tagwright.document import Document, Sentence
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.models import catalogue
from tagwright.models.families import FAMILIES
from tagwright.tagging.bulk import Tally
from tagwright.tagging.lemmas import lemmatize
from tagwright.tagging.tagger import Tagger, batched
from tagwright.tools.support.pages import place_fields
from tagwright.tools.support.source import Source
from tagwright.tools.support.workspace import Workspace

_Derived = TypeVar("_Derived")
# The work between two reports of progress, well under a second.
_STEP_CHARACTERS = 50_000
# Reading is most often quick. Done first, it gives the text's true size, and finds a bad file before any tagging.
_READ_AHEAD_SECONDS = 3
_FEWEST_WORDS_FOR_A_THREAD = 2000
_BYTES_PER_WORD = 14
_BYTES_PER_PASSAGE = 300


@dataclass(frozen=True)
class Extras:
    """What a call needs beyond the usual tags. Calls that need the same share one tagging."""

    confidence: bool = False
    types: tuple[str, ...] = ()


def tagged_source(
    workspace: Workspace, source: Source, tagger: Tagger, *, confidence: bool = False, types: tuple[str, ...] = ()
) -> "TaggedText":
    """As far as earlier calls have tagged it; a search takes it further. `types` are the entity types to be read."""
    # Rules run when entities are read, and the usual types are always tagged.
    further = set(types) & set(tagger.entity_types) - set(tagger.chosen_types(None))
    extras = Extras(confidence, tuple(sorted(further)))
    if source.key is None:
        return TaggedText(tagger, source, extras, None)
    key = (tagger, extras, source.key)
    return workspace.recent.get(key, lambda: TaggedText(tagger, source, extras, key))


class TaggedText:
    """Words are offsets into their passage and tags are numbers. It is tagged a step at a time, by whoever needs it."""

    def __init__(self, tagger: Tagger, source: Source, extras: Extras, key: Hashable | None) -> None:
        self.tagger = tagger
        self.key = key
        self.is_finished = False
        self.failure: Exception | None = None
        self.characters = source.size
        """A guess until every passage has been read."""
        self._source = source
        self._extras = extras
        self.passages: list[Passage] = []
        self.edges = array("q", [0])  # (sentences + 1,): the first word of each
        self.owners = array("i")  # (sentences,): the passage of each
        self.starts = array("i")  # (words,), as are the next three
        self.ends = array("i")
        self.tags = array("H")
        self.confidences = array("f")
        self.unknown_scripts: dict[int, str] = {}
        self.other_languages: dict[int, str] = {}
        self.languages: list[str | None] = []  # (sentences,): set where the model is chosen by language
        self._origins = array("q", [0])  # (passages + 1,): the characters before each
        self._escalated = 0
        self._labels = tagger.labels + [f"{edge}-{label}" for label in extras.types for edge in "BI"]
        self._steps = self._tag()
        self._lock = threading.Lock()
        self._derived: dict[str, tuple[Hashable, Any]] = {}

    def __len__(self) -> int:
        return len(self.owners)

    @property
    def size(self) -> int:
        words = _BYTES_PER_WORD * len(self.tags)
        return self._source.size + words + _BYTES_PER_PASSAGE * len(self.passages)

    def take_step(self) -> None:
        with self._lock:  # calls about the same text take turns at the same work
            if self.failure:
                raise self.failure
            try:
                next(self._steps, None)
            except Exception as error:
                self.failure = error
                raise

    def _tag(self) -> Iterator[None]:
        """Yields after each step."""
        unread = batched(self._source.passages(), lambda passage: len(passage.text), _STEP_CHARACTERS)
        read: list[list[Passage]] = []
        seconds = 0.0
        while seconds < _READ_AHEAD_SECONDS:
            started = time.monotonic()
            if (batch := next(unread, None)) is None:
                self.characters = sum(len(passage.text) for passage in chain.from_iterable(read))
                break
            read.append(batch)
            seconds += time.monotonic() - started
            yield
        for batch in chain(read, unread):
            yield from self._tag_batch(batch)
        if (foreign := self._foreign()) and self._is_all_foreign():
            raise TagwrightError(foreign[0][1])
        self.characters = self._origins[-1]
        self.is_finished = True

    def _tag_batch(self, batch: list[Passage]) -> Iterator[None]:
        tagger = self.tagger
        numbers = {label: number for number, label in enumerate(self._labels)}
        split = tagger.segment([passage.text for passage in batch])
        owned = [(owner, each) for owner, sentences in enumerate(split, len(self.passages)) for each in sentences]
        for passage in batch:
            self.passages.append(passage)
            self._origins.append(self._origins[-1] + len(passage.text))
        if not owned:
            yield
        for part in batched(owned, lambda pair: len(pair[1].words), FAMILIES[tagger.card.family].step_words):
            self._annotate([sentence for _, sentence in part])
            for owner, sentence in part:
                self._store(owner, sentence, numbers)
            yield

    def _annotate(self, sentences: list[Sentence]) -> None:
        annotate = partial(self.tagger.annotate, confidence=self._extras.confidence, labels=self._extras.types or None)
        worthwhile = sum(len(sentence.words) for sentence in sentences) // _FEWEST_WORDS_FOR_A_THREAD
        threads = min(FAMILIES[self.tagger.card.family].most_threads, usable_cores() or os.cpu_count() or 1, worthwhile)
        if threads < 2:
            annotate(sentences)
            return
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(annotate, [sentences[first::threads] for first in range(threads)]))

    def _store(self, owner: int, sentence: Sentence, numbers: dict[str, int]) -> None:
        if sentence.unknown_script:
            self.unknown_scripts[len(self)] = sentence.unknown_script
        elif sentence.other_language:
            self.other_languages[len(self)] = sentence.other_language
        self._escalated += sentence.escalated
        self.languages.append(sentence.language)
        self.starts.extend(sentence.starts)
        self.ends.extend(sentence.ends)
        self.tags.extend(map(numbers.__getitem__, sentence.tags))
        self.confidences.extend(sentence.confidences or ())
        self.edges.append(len(self.tags))
        self.owners.append(owner)  # last, since other threads take the sentence to be whole once it is counted

    def start_of(self, at: int) -> int:
        """Of a sentence, in characters of all the passages end to end."""
        return self._origins[self.owners[at]] + self.starts[self.edges[at]]

    def end_of(self, at: int) -> int:
        return self._origins[self.owners[at]] + self.ends[self.edges[at + 1] - 1]

    def characters_before(self, at: int) -> int:
        return self.end_of(at - 1) if at else 0

    def has_passed(self, position: int) -> bool:
        return self.characters_before(len(self)) >= position

    def overlapping(self, other: "TaggedText", run: range) -> range:
        """Its sentences that overlap a run of another tagging's, which may have split the same text otherwise."""
        sentences = range(len(self))
        first = bisect_left(sentences, other.start_of(run[0]) + 1, key=self.end_of)
        return range(first, bisect_left(sentences, other.end_of(run[-1]), key=self.start_of))

    def _foreign(self) -> list[tuple[dict[int, str], str]]:
        """The sentences that the model cannot read, for each cause, with advice on the first of them."""
        model, causes = self.tagger.name, []
        if script := next(iter(self.unknown_scripts.values()), None):
            causes.append((self.unknown_scripts, catalogue.script_advice(model, script)))
        if language := next(iter(self.other_languages.values()), None):
            causes.append((self.other_languages, catalogue.language_advice(model, language, self.tagger.task)))
        return causes

    def _is_all_foreign(self) -> bool:
        tally = Tally()
        for passage, document in self.documents(range(len(self))):
            tally.count(passage, document)
            if tally.readable:
                break
        return tally.all_foreign

    def derived(self, kind: str, key: Hashable, make: Callable[[], _Derived]) -> _Derived:
        """The last search of each kind is kept, for its later pages."""
        last = self._derived.get(kind)
        if last is None or last[0] != key:
            last = self._derived[kind] = key, make()
        found: _Derived = last[1]
        return found

    def forget(self, kind: str) -> None:
        self._derived.pop(kind, None)

    def notes(self, outcome: str) -> list[str]:
        """`outcome` says what became of the sentences that the model cannot read."""
        notes = list(self._source.notes)
        for sentences, advice in self._foreign():
            first = self.describe_place(next(iter(sentences)))
            notes.append(f"{len(sentences)} sentence(s) {outcome} (the first: {first}). {advice}")
        if self.tagger.card.family == "cascade":
            notes.append(f"{self._escalated} of {len(self)} sentences were escalated to bert")
        return notes

    def by_passage(self, run: range) -> Iterator[tuple[Passage, range]]:
        for owner, group in groupby(run, self.owners.__getitem__):
            numbers = list(group)
            yield self.passages[owner], range(numbers[0], numbers[-1] + 1)

    def documents(
        self, run: range, types: tuple[str, ...] = (), lemmas: bool = False
    ) -> Iterator[tuple[Passage, Document]]:
        """A run of sentences as the library's searches read them, with the entities of `types`."""
        for passage, numbers in self.by_passage(run):
            sentences = list(map(self._sentence, numbers))
            if lemmas:
                self._add_lemmas(sentences)
            entities = self.tagger.entities(passage.text, sentences, types) if types else []
            yield passage, Document(passage.text, self.tagger.name, self.tagger.task, sentences, entities)

    def lemmas(self, at: int) -> list[str]:
        """Of one sentence. They follow from words and tags, so asking for them takes no second tagging."""
        sentence = self._sentence(at)
        self._add_lemmas([sentence])
        return sentence.lemmas or []

    def _add_lemmas(self, sentences: list[Sentence]) -> None:
        words, tags = [each.words for each in sentences], [each.tags for each in sentences]
        for sentence, lemmas in zip(sentences, lemmatize(self.tagger.card, self.tagger.task, words, tags), strict=True):
            # Only English has lemmas, so another language's words stand for themselves.
            sentence.lemmas = lemmas if sentence.language in (None, "en") else sentence.words

    def _sentence(self, at: int) -> Sentence:
        words = slice(self.edges[at], self.edges[at + 1])
        return Sentence(
            words=self.words(at),
            tags=[self._labels[tag] for tag in self.tags[words]],
            starts=self.starts[words].tolist(),
            ends=self.ends[words].tolist(),
            confidences=self.confidences[words].tolist() or None,
            unknown_script=self.unknown_scripts.get(at),
            other_language=self.other_languages.get(at),
            language=self.languages[at],
        )

    def words(self, at: int) -> list[str]:
        text = self.passages[self.owners[at]].text
        words = slice(self.edges[at], self.edges[at + 1])
        return [text[start:end] for start, end in zip(self.starts[words], self.ends[words], strict=True)]

    def describe_place(self, at: int) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.place(at).items()) or f"sentence {at + 1}"

    def place(self, at: int) -> dict[str, Any]:
        """Of a sentence."""
        return place_fields(self.passages[self.owners[at]], self.starts[self.edges[at]])
