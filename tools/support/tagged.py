"""Tagged text held compactly, so that pages and searches of a large file need no second pass."""

import threading
from array import array
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

from tagwright.document import Document, Sentence
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.models import catalogue
from tagwright.models.families import FAMILIES
from tagwright.progress import Progress, no_progress
from tagwright.tagging.bulk import Tally
from tagwright.tagging.lemmas import lemmatize
from tagwright.tagging.tagger import Tagger, batched
from tagwright.tools.support.pages import place_fields
from tagwright.tools.support.source import Source
from tagwright.tools.support.workspace import Workspace

_Derived = TypeVar("_Derived")
# The work between two reports of progress, well under a second.
_STEP_CHARACTERS = 50_000
_STEP_SENTENCES = 2000
_BYTES_PER_WORD = 14
_BYTES_PER_PASSAGE = 300


@dataclass(frozen=True)
class Extras:
    """What a call needs beyond the usual tags. Calls that need the same share one tagging."""

    confidence: bool = False
    types: tuple[str, ...] = ()


def tagged_source(
    workspace: Workspace,
    source: Source,
    tagger: Tagger,
    progress: Progress,
    *,
    confidence: bool = False,
    types: tuple[str, ...] = (),
) -> "TaggedText":
    """`types` are the entity types that will be read from it."""
    # Rules run when entities are read, and the usual types are always tagged.
    further = set(types) & set(tagger.entity_types) - set(tagger.chosen_types(None))
    extras = Extras(confidence, tuple(sorted(further)))
    if source.key is None:
        return TaggedText(tagger, source, extras).finished(progress)
    key = (tagger, extras, source.key)
    try:
        return workspace.recent.get(key, lambda: TaggedText(tagger, source, extras)).finished(progress)
    except TagwrightError:
        workspace.recent.forget(key)
        raise


class TaggedText:
    """Words are offsets into their passage and tags are numbers. Tagging that is cancelled goes on where it stopped."""

    def __init__(self, tagger: Tagger, source: Source, extras: Extras) -> None:
        self.tagger = tagger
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
        self._escalated = 0
        self._labels = tagger.labels + [f"{edge}-{label}" for label in extras.types for edge in "BI"]
        self._steps = self._tag()
        self._lock = threading.Lock()
        self._failure: Exception | None = None
        self._derived: dict[str, tuple[Hashable, Any]] = {}

    def __len__(self) -> int:
        return len(self.owners)

    @property
    def size(self) -> int:
        words = _BYTES_PER_WORD * len(self.tags)
        return self._source.size + words + _BYTES_PER_PASSAGE * len(self.passages)

    def _tag(self) -> Iterator[int]:
        """Yields the number of characters done after each step."""
        tagger, extras = self.tagger, self._extras
        numbers = {label: number for number, label in enumerate(self._labels)}
        step_words = FAMILIES[tagger.card.family].step_words
        characters_done = 0
        for batch in batched(self._source.passages(), lambda passage: len(passage.text), _STEP_CHARACTERS):
            split = tagger.segment([passage.text for passage in batch])
            owned = [(owner, each) for owner, sentences in enumerate(split, len(self.passages)) for each in sentences]
            self.passages += batch
            characters = sum(len(passage.text) for passage in batch)
            sentences_done = 0
            for part in batched(owned, lambda pair: len(pair[1].words), step_words):
                sentences = [sentence for _, sentence in part]
                tagger.annotate(sentences, extras.confidence, labels=extras.types or None)
                for owner, sentence in part:
                    self._store(owner, sentence, numbers)
                sentences_done += len(part)
                yield characters_done + characters * sentences_done // len(owned)
            characters_done += characters

    def _store(self, owner: int, sentence: Sentence, numbers: dict[str, int]) -> None:
        if sentence.unknown_script:
            self.unknown_scripts[len(self)] = sentence.unknown_script
        elif sentence.other_language:
            self.other_languages[len(self)] = sentence.other_language
        self._escalated += sentence.escalated
        self.owners.append(owner)
        self.languages.append(sentence.language)
        self.starts.extend(sentence.starts)
        self.ends.extend(sentence.ends)
        self.tags.extend(map(numbers.__getitem__, sentence.tags))
        self.confidences.extend(sentence.confidences or ())
        self.edges.append(len(self.tags))

    def finished(self, progress: Progress) -> "TaggedText":
        while True:
            with self._lock:  # calls about the same text take turns at the same work
                try:
                    done = next(self._steps, None)
                except Exception as error:
                    self._failure = error
                if self._failure:
                    raise self._failure
            if done is None:
                break
            progress(1 + done, 1 + max(self._source.size, done))
        foreign = self._foreign()
        if foreign and self._is_all_foreign():
            raise TagwrightError(foreign[0][1])
        return self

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
        for passage, document in self.documents(no_progress):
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

    def notes(self, outcome: str) -> list[str]:
        """`outcome` says what became of the sentences that the model cannot read."""
        notes = list(self._source.notes)
        for sentences, advice in self._foreign():
            first = next(iter(sentences))
            where = ", ".join(f"{name} {value}" for name, value in self.place(first).items())
            notes.append(
                f"{len(sentences)} sentence(s) {outcome} (the first: {where or f'sentence {first + 1}'}). {advice}"
            )
        if self.tagger.card.family == "cascade":
            notes.append(f"{self._escalated} of {len(self)} sentences were escalated to bert")
        return notes

    def documents(
        self, progress: Progress, types: tuple[str, ...] = (), lemmas: bool = False
    ) -> Iterator[tuple[Passage, Document]]:
        """As the library's searches read them, with the entities of `types`."""
        for owner, numbers in groupby(range(len(self)), self.owners.__getitem__):
            passage = self.passages[owner]
            sentences = []
            for at in numbers:
                if at % _STEP_SENTENCES == _STEP_SENTENCES - 1:
                    progress(0, None)  # so that a search can be cancelled
                sentences.append(self._sentence(at))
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

    def place(self, at: int) -> dict[str, Any]:
        """Of a sentence."""
        return place_fields(self.passages[self.owners[at]], self.starts[self.edges[at]])
