"""One path for every tagger: text, words, a family's scores, the lattice, tags."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, filterfalse, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, collector_paused
from tagwright.decoding.lattice import Lattice
from tagwright.document import Document, DocumentWithLateEntities, Entity, Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.models.card import Card
from tagwright.models.catalogue import BUNDLED, language_advice, script_advice
from tagwright.models.families import EXPLAINABLE
from tagwright.models.folder import learnt_sentences
from tagwright.models.scorer import KnowsPieces, Scorer, one_encoder_pass
from tagwright.spans import entity_types
from tagwright.tagging.batches import batched, word_batches, word_list
from tagwright.tagging.entities import Calibration, Labels, entity_tags, model_entities, resolve_types, spaced_sentence
from tagwright.tagging.explain import Explanation, explanation, find_word
from tagwright.tagging.further_types import ShownTags, shown_tags
from tagwright.tagging.lemmas import lemmatize
from tagwright.tagging.repeats import Repeats
from tagwright.tagging.rule_entities import with_rules
from tagwright.tagging.segmenter import flag_all_but, segment_many
from tagwright.task import task_named
from tagwright.text.markup import PLACEHOLDER
from tagwright.text.scripts import unknown_script
from tagwright.text.unspaced import divide_runs

# Enough for repeated words to share their work, and little enough to bound memory.
_BATCH_WORDS, _BATCH_CELLS = 50_000, 850_000
_BATCH_CHARACTERS = 240_000
_FIRST_BATCH_CHARACTERS = 500
_SPARE_PATHS = (4, 32, 256)


@dataclass(slots=True)
class Prediction:
    """For each sentence, in order."""

    tags: list[list[str]]
    confidences: list[list[float]] | None
    escalated: list[bool]


class ScoredPath(NamedTuple):
    tags: list[str]
    score: float
    probability: float


class Tagger:
    """Safe to share between threads, and pickled as a reference to its model. `tagwright.load` makes one."""

    reload: Callable[[], "Tagger"] | None = None
    """How another process gets this tagger."""
    find_entities: Callable[[str, bool], list[Entity]] | None = None
    """Where no task was named: from a text, and whether confidence is wanted, to its entities."""

    def __init__(self, name: str, task: str, card: Card, scorer: Scorer, folder: Path | None, beam: int | None) -> None:
        self._describe(name, task, card, folder, beam)
        self.scorer = scorer

    def _describe(self, name: str, task: str, card: Card, folder: Path | None, beam: int | None) -> None:
        self.name = name
        self.task = task
        self.card = card
        self.folder = folder
        self.lang = card.language
        self.explainable = card.family in EXPLAINABLE
        self.is_neural = not self.explainable
        """If not, it tags a sentence about as soon as an earlier result could be looked up."""
        self._all_labels = tuple(card.tasks[task].labels)
        self._further_types = card.tasks[task].on_request
        self.labels = [label for label in self._all_labels if label[2:] not in self._further_types]
        """The tags that it gives when no other types are asked for."""
        self._usual_types = tuple(entity_types(self.labels)) if task_named(task).marks_spans else ()
        self.entity_types = [*self._usual_types, *self._further_types]
        """Every type of entity that it has learnt."""
        self._beam = beam
        # Memory goes by words times labels.
        self._batch_words = min(_BATCH_WORDS, _BATCH_CELLS // len(self.labels))
        # A user's format-1 card says "en" of any Latin script, and a Hugging Face model's says what the caller did.
        is_sure = folder is not None and (card.format_version > 1 or BUNDLED in folder.parents)
        self._knows_its_language = is_sure and not card.languages

    @cached_property
    def fingerprint(self) -> str:
        """Two taggers that give the same one give the same tags for the same words."""
        facts = f"{self.task} {self.lang} {self._beam} {self.name} {self.card.model_dump_json()}"
        return hashlib.sha256(facts.encode()).hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.reload is None:
            raise TagwrightError(f"The model {self.name} is only in memory. Save one with `tagwright train` to pickle.")
        return _renamed, (self.reload, self.name)

    def __repr__(self) -> str:
        return f"Tagger({self.name!r}, task={self.task!r}, lang={self.lang!r})"

    def tag(self, text: str, confidence: bool = False, *, labels: Labels = None, lemmas: bool = False) -> Document:
        """`labels` names the types of entity to find, or is "all"."""
        labels = None if labels is None else self.chosen_types(labels)
        return self._tag_batch([_checked(text)], confidence, labels, lemmas)[0]

    def tag_many(
        self, texts: Iterable[str], confidence: bool = False, *, labels: Labels = None, lemmas: bool = False
    ) -> Iterator[Document]:
        """A document for each text: lazy, in order and batched. None or NaN gives an empty document."""
        if isinstance(texts, str):
            raise TagwrightError(f"tag_many takes several texts, and got the string {brief(texts)}. Use tag for one.")
        labels = None if labels is None else self.chosen_types(labels)
        repeats = Repeats()
        for batch in batched(map(_cell_text, texts), len, _BATCH_CHARACTERS, _FIRST_BATCH_CHARACTERS):
            with collector_paused():
                documents = self._tag_batch(batch, confidence, labels, lemmas, repeats)
            yield from documents

    def _tag_batch(
        self, texts: list[str], confidence: bool, labels: Labels, lemmas: bool, repeats: Repeats | None = None
    ) -> list[Document]:
        split = self.segment(texts)
        sentences = list(chain.from_iterable(split))
        if repeats and self.is_neural:
            repeats.annotate(sentences, partial(self.annotate, confidence=confidence, labels=labels, lemmas=lemmas))
        else:
            self.annotate(sentences, confidence, labels=labels, lemmas=lemmas)
        if self.find_entities:
            return [
                DocumentWithLateEntities(text, self.name, self.task, sentences, self.find_entities, confidence)
                for text, sentences in zip(texts, split, strict=True)
            ]
        return [
            Document(text, self.name, self.task, sentences, entities)
            for text, sentences, entities in zip(texts, split, self.entities_many(texts, split, labels), strict=True)
        ]

    def segment(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """Each text's sentences, ready for `annotate`, with those in another language flagged."""
        split = segment_many(texts, self.lang)
        if self.card.languages and isinstance(self.scorer, KnowsPieces):
            split = [[divide_runs(each, self.scorer.piece_starts) for each in sentences] for sentences in split]
        if self._knows_its_language:
            flag_all_but(self.lang, split)
        return split

    def tag_words(self, sentences: Iterable[Sequence[str]], *, labels: Labels = None) -> list[list[str]]:
        """Tags for ready-split sentences; IOB2 tags for ner. Rules read the words with a space between each two."""
        if labels is None:
            return self.predict(sentences).tags
        types = self.chosen_types(labels)
        spaced = [spaced_sentence(word_list(words)) for words in sentences]
        prediction = self.predict([sentence.words for _, sentence in spaced], labels=types)
        for (_, sentence), tags in zip(spaced, prediction.tags, strict=True):
            sentence.tags = tags
        found = self.entities_many([text for text, _ in spaced], [[sentence] for _, sentence in spaced], types)
        return [entity_tags(sentence, entities) for (_, sentence), entities in zip(spaced, found, strict=True)]

    def chosen_types(self, labels: Labels) -> tuple[str, ...]:
        """The entity types that `labels` asks for, learnt or found by rule."""
        if labels is None:
            return self._usual_types
        if not task_named(self.task).marks_spans:
            raise TagwrightError(f"labels chooses types of entity, and the task is {self.task}. Use the task ner.")
        return resolve_types(labels, self.entity_types)

    def entities(self, text: str, sentences: list[Sentence], labels: Labels = None) -> list[Entity]:
        """Those of the types asked for, in sentences of `text` that `annotate` has filled in."""
        return self.entities_many([text], [sentences], labels)[0]

    def entities_many(
        self, texts: Sequence[str], split: Sequence[list[Sentence]], labels: Labels = None
    ) -> list[list[Entity]]:
        """As `entities`, for several texts at once, which is quicker."""
        types = self.chosen_types(labels)
        if not types:
            return [[] for _ in texts]
        names = [
            model_entities(text, sentences, self._calibration) for text, sentences in zip(texts, split, strict=True)
        ]
        found = with_rules(texts, split, names, [name for name in types if name not in self.entity_types])
        return [[entity for entity in entities if entity.label in types] for entities in found]

    def _calibration(self, sentence: Sentence) -> Calibration | None:
        return self.card.tasks[self.task].entity_calibration

    def annotate(
        self, sentences: list[Sentence], confidence: bool = False, *, labels: Labels = None, lemmas: bool = False
    ) -> None:
        """Fills in sentences from the segmenter."""
        words = [sentence.plain_words or sentence.words for sentence in sentences]
        prediction = self.predict(words, confidence, labels=labels)
        scripts = self.card.scripts
        for sentence, tags in zip(sentences, prediction.tags, strict=True):
            sentence.tags = tags
            sentence.model = self.name
            sentence.unknown_script = unknown_script(sentence.words, scripts) if scripts else None
        for sentence, claimed in zip(sentences, prediction.confidences or (), strict=False):
            is_guess = sentence.unknown_script or sentence.other_language
            sentence.confidences = [0.0] * len(claimed) if is_guess else claimed
        if lemmas:
            self.add_lemmas(sentences)

    def add_lemmas(self, sentences: list[Sentence]) -> None:
        """To sentences that have their tags."""
        words = [sentence.plain_words or sentence.words for sentence in sentences]
        found = lemmatize(self.card, self.task, words, [sentence.tags for sentence in sentences])
        for sentence, lemmas in zip(sentences, found, strict=True):
            sentence.lemmas = _with_placeholders(sentence.words, lemmas) if sentence.plain_words else lemmas

    def predict(
        self, sentences: Iterable[Sequence[str]], confidence: bool = False, *, labels: Labels = None
    ) -> Prediction:
        """The model's tags, for its usual types and any further ones in `labels`, with their probabilities if asked."""
        shown = self.shown_tags(labels)
        tags: list[list[str]] = []
        confidences: list[list[float]] = []
        batch_words = max(1, self._batch_words // (4 if confidence else 1))  # probabilities take more than a path
        for batch in word_batches(list(sentences), batch_words):
            lattice = self.lattices(batch)
            path = lattice.best_path(self._beam)
            names = shown.names.take(path).tolist()
            cuts = list(pairwise(lattice.edges.tolist()))
            with collector_paused():
                tags += [names[first:stop] for first, stop in cuts]
            if confidence:
                probabilities = shown.probabilities(lattice.posterior()[0], path).tolist()
                confidences += [probabilities[first:stop] for first, stop in cuts]
        return Prediction(tags, confidences if confidence else None, [False] * len(tags))

    def shown_tags(self, labels: Labels = None) -> ShownTags:
        """How its scorer's labels are shown, when these types are asked for."""
        types = self.chosen_types(labels)
        return shown_tags(self._all_labels, tuple(filterfalse(types.__contains__, self._further_types)))

    def decider(self, words: list[str], language: str | None = None) -> "Tagger":
        """The tagger whose own scores decide this sentence."""
        return self

    def reader_of(self, sentence: Sentence) -> "Tagger":
        """The `decider` of a sentence from `segment`. One that it could only guess at is refused."""
        self.annotate([sentence])
        if sentence.unknown_script:
            raise TagwrightError(script_advice(self.name, sentence.unknown_script))
        if sentence.other_language:
            raise TagwrightError(language_advice(self.name, sentence.other_language, self.task))
        return self.decider(sentence.plain_words or sentence.words, sentence.language)

    def explain(self, text: str, word: str, occurrence: int = 1, *, labels: Labels = None) -> Explanation:
        """Why the `occurrence`th `word` in `text`, counted from 1, got its tag, and why not the runner-up."""
        sentence, index = find_word(self.segment([_checked(text)])[0], word, occurrence)
        with one_encoder_pass():
            decider = self.reader_of(sentence)
            return explanation(decider.name, decider.scorer, decider.shown_tags(labels), sentence, index)

    def lattice(self, words: Sequence[str]) -> Lattice:
        """The scores that decide one sentence, over all the labels of its `decider`'s scorer."""
        given = word_list(words)
        return self.decider(given).lattices([given])

    def lattices(self, sentences: list[list[str]]) -> Lattice:
        """This model's own scores, over `scorer.labels`, for several sentences end to end."""
        try:
            return self.scorer.score(sentences)
        except (TypeError, AttributeError):
            # Checked only after a failure: looking at every word first would slow every good call.
            for word in islice((word for words in sentences for word in words if not isinstance(word, str)), 1):
                raise TagwrightError(f"A word must be a string, and one is {brief(word)}. Convert it first.") from None
            raise

    def n_best(self, words: Sequence[str], count: int = 5) -> list[ScoredPath]:
        """The `count` most probable taggings of one sentence, best first."""
        if count < 1:
            raise TagwrightError(f"Cannot list {count} paths. Ask for 1 or more.")
        if not words:
            return [ScoredPath([], 0.0, 1.0)]
        decider = self.decider(word_list(words))
        shown = decider.shown_tags()
        lattice = decider.lattice(words)
        partition = lattice.posterior()[1][0]
        found: dict[tuple[str, ...], float] = {}
        # Paths that differ only in types that are not shown are one tagging, and the best stands for them.
        for factor in _SPARE_PATHS if shown.hidden_types else (1,):
            for path, score in lattice.n_best(factor * count):
                found.setdefault(tuple(shown.names[path]), score)
            if len(found) >= count:
                break
        return [
            ScoredPath(list(tags), score, min(1.0, float(np.exp(score - partition))))
            for tags, score in islice(found.items(), count)
        ]

    def trained_on(self, sentences: list[list[str]]) -> Array | None:
        """(sentences,): whether each was in the training data. None if the model does not say."""
        return learnt_sentences(self.folder, self.card, sentences) if self.folder else None


def _renamed(reload: Callable[[], Tagger], name: str) -> Tagger:
    tagger = reload()
    if tagger.name == name:
        return tagger
    twin = object.__new__(type(tagger))
    vars(twin).update(vars(tagger), name=name)
    return twin


def _with_placeholders(words: list[str], lemmas: list[str]) -> list[str]:
    """Models read a stand-in for a masker's placeholder, and its lemma must not show."""
    return [word if PLACEHOLDER.fullmatch(word) else lemma for word, lemma in zip(words, lemmas, strict=True)]


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TagwrightError(f"A text must be a string, and this is {brief(text)}. Convert or leave it out first.")
    return text


def _cell_text(text: object) -> str:
    """A table's empty cell, which is None or one of pandas' NaN, NA and NaT, is an empty text."""
    is_empty = not isinstance(text, str) and str(text) in ("None", "nan", "<NA>", "NaT")
    return "" if is_empty else _checked(text)
