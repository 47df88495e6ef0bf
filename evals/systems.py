"""The systems under test. Each turns a data set's sentences into outcomes; none of them scores itself."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tagwright.decoding.background import COMPILER
from tagwright.errors import TagwrightError
from tagwright.evals.dataset import Dataset, rename, rename_tags
from tagwright.evals.functions import load_function, spans_from, tags_from_spans
from tagwright.evals.predictions import read_predictions, tags_for_sample
from tagwright.evals.suite import SystemSpec
from tagwright.progress import Progress
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.faults import shown
from tagwright.prompts.llm.messages import Usage
from tagwright.prompts.tagging.labeller import (
    UNANSWERED,
    Asked,
    Estimate,
    Exchange,
    Labelled,
    Labeller,
    Question,
    is_well_formed,
)
from tagwright.prompts.tagging.parsers import Parsed, unread
from tagwright.prompts.tagging.prompt import CodeFailed
from tagwright.prompts.tuning.tuned import TunedModel
from tagwright.tagging.entities import entity_tags
from tagwright.tagging.tagger import Tagger
from tagwright.task import task_named


@dataclass(slots=True)
class Outcome:
    parsed: Parsed
    status: str = "answered"
    """A labeller's status, or `fallback` where a hybrid kept its tagger's tags."""
    error: str | None = None
    exchange: Exchange | None = None
    repeats: list["Outcome"] = field(default_factory=list)
    confidence: float | None = None
    code_failed: bool = False

    @property
    def is_scored(self) -> bool:
        """A failure of the user's own code is the system's, and a failed request is not."""
        return self.code_failed or self.status not in UNANSWERED


@dataclass(slots=True)
class Part:
    """The sentences that one tagger and one prompt answer: all of them, or those of a fold."""

    positions: list[int]
    """In the data set's `sentences`."""
    tagger: Tagger | None = None
    labeller: Labeller | None = None


@dataclass
class System:
    """A system made ready for one data set."""

    name: str
    spec: SystemSpec
    dataset: Dataset
    parts: list[Part] = field(default_factory=list)
    client: CachedClient | None = None
    tuned: TunedModel | None = None
    trained_on_folds: bool = False
    notes: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def tagger(self) -> Tagger | None:
        """With folds, the first of several alike."""
        return self.parts[0].tagger

    @property
    def kind(self) -> str:
        if self.client:
            return "hybrid" if self.tagger else "prompt"
        if self.spec.system:
            return "function"
        return "tagger" if self.tagger else "predictions"

    def run_locally(self) -> None:
        """Everything but the LLM's part."""
        if self.spec.predictions:
            self.outcomes = [self._given(tags) for tags in self._read_predictions(self.spec.predictions)]
            return
        self.outcomes = [Outcome(each, "failed") for each in unread([each.words for each in self.dataset.sentences])]
        if self.spec.system:
            self._run_function(load_function(self.spec.system))
        for part in self.parts:
            if part.tagger:
                self._run_tagger(part.tagger, part.positions)

    def questions(self) -> list[tuple[Labeller, list[int]]]:
        """What each labeller is asked: all of its sentences for a prompt, the unsure ones for a hybrid."""
        asked = [(part.labeller, list(filter(self._is_for_llm, part.positions))) for part in self.parts]
        return [(labeller, positions) for labeller, positions in asked if labeller and positions]

    def words_of(self, positions: list[int]) -> list[list[str]]:
        return [self.dataset.sentences[position].words for position in positions]

    def asked(self, positions: list[int]) -> tuple[Asked, list[int]]:
        """What a labeller is given for these sentences, and the index in the file of each that it will answer."""
        if self.spec.parser is None:
            return self.words_of(positions), [self.dataset.indices[position] for position in positions]
        texts = self.dataset.texts(positions)
        questions = [Question(tuple(tuple(each.words) for each in text.sentences), text.text) for text in texts]
        return questions, [index for text in texts for index in text.indices]

    def estimate(self) -> Estimate:
        total = Estimate(requests=0, cached=0, usage=Usage(), cost_usd=0.0)
        for labeller, positions in self.questions():
            for repeat in range(self.spec.repeats):
                total += labeller.estimate(self.asked(positions)[0], gold=self.dataset.everything, repeat=repeat)
        return total

    def run_requests(self, concurrency: int, progress: Progress) -> None:
        work = [(labeller, positions, *self.asked(positions)) for labeller, positions in self.questions()]
        total = self.spec.repeats * sum(len(indices) for *_, indices in work)
        finished = 0

        def report(done: float, _: float | None) -> None:
            progress(finished + done, total)

        for labeller, positions, asked, indices in work:
            rounds = []
            for repeat in range(self.spec.repeats):
                rounds.append(labeller.label(asked, concurrency=concurrency, progress=report, repeat=repeat))
                finished += len(indices)
            tries_of = dict(zip(indices, zip(*rounds, strict=True), strict=True))
            for position in positions:
                tries = tries_of[self.dataset.indices[position]]
                first, *repeats = (self._from_llm(each, self.outcomes[position]) for each in tries)
                first.repeats = repeats
                self.outcomes[position] = first

    def is_usable(self, position: int) -> bool:
        """Whether it gave each word of a sentence a tag that could be kept."""
        outcome = self.outcomes[position]
        if outcome.exchange is None or outcome.status == "fallback":
            return all(outcome.parsed.tags)
        return outcome.status == "answered" and self._is_well_formed(outcome.parsed)

    def _is_for_llm(self, position: int) -> bool:
        confidence = self.outcomes[position].confidence
        return confidence is None or confidence < self.spec.unsure_below

    def _is_well_formed(self, parsed: Parsed) -> bool:
        return is_well_formed(parsed, self.dataset.task, [tag.name for tag in self.dataset.tags])

    @contextmanager
    def _timed(self, share: float = 1.0) -> Iterator[None]:
        """`share` of the work counts."""
        started = time.perf_counter()
        cpu_started = time.process_time()
        try:
            yield
        finally:
            self.seconds += share * (time.perf_counter() - started)
            self.cpu_seconds += share * (time.process_time() - cpu_started)

    def _run_tagger(self, tagger: Tagger, positions: list[int]) -> None:
        sentences = self.words_of(positions)
        labels = types_to_ask(tagger, self.dataset)
        confidence = self.client is not None
        with COMPILER.eagerly():  # compiling is no part of its speed
            self._with_rules(tagger, tagger.predict(sentences[:1], confidence, labels=labels).tags, positions[:1])
        with self._timed():
            prediction = tagger.predict(sentences, confidence, labels=labels)
            taggings = self._with_rules(tagger, prediction.tags, positions)
        for position, tags in zip(positions, taggings, strict=True):
            self.outcomes[position] = self._given(rename_tags(tags, self.dataset.spec))
        for position, confidences in zip(positions, prediction.confidences or (), strict=False):
            self.outcomes[position].confidence = min(confidences)

    def _with_rules(self, tagger: Tagger, taggings: list[list[str]], positions: list[int]) -> list[list[str]]:
        """With dates, amounts and the like, if the data has them. Rules read the text as it was written."""
        labels = types_to_ask(tagger, self.dataset)
        if labels is None or set(labels) <= set(tagger.entity_types):
            return taggings
        texts, sentences = zip(*map(self.dataset.placed, positions), strict=True)
        tagged = [[replace(sentence, tags=tags)] for sentence, tags in zip(sentences, taggings, strict=True)]
        return list(map(entity_tags, sentences, tagger.entities_many(texts, tagged, labels)))

    def _run_function(self, function: Callable[[str], Any]) -> None:
        """It is given whole texts. Only the sample's part of them is scored and timed."""
        dataset = self.dataset
        position_of = {index: position for position, index in enumerate(dataset.indices)}
        texts = dataset.texts(position_of.values())
        scored_words = [
            sum(len(dataset.everything[at].words) for at in text.indices if at in position_of) for text in texts
        ]
        # The first call may load a model, so the others' rate stands in for it.
        scale = sum(scored_words) / (sum(scored_words[1:]) or scored_words[0])
        labels = set()
        for text, words in zip(texts, scored_words, strict=True):
            share = scale * words / sum(len(sentence.words) for sentence in text.sentences)
            try:
                with self._timed(0 if text is texts[0] and texts[1:] else share):
                    spans = spans_from(function, text.text)
                outcomes = list(map(Outcome, tags_from_spans(spans, text, dataset)))
                labels |= {rename(span.label, dataset.spec) for span in spans}
            except CodeFailed as failure:
                nothing = unread([sentence.words for sentence in text.sentences])
                outcomes = [Outcome(each, "failed", shown(str(failure), None), code_failed=True) for each in nothing]
            for index, outcome in zip(text.indices, outcomes, strict=True):
                if index in position_of:
                    self.outcomes[position_of[index]] = outcome
        check_overlap(self.name, labels, dataset)

    def _from_llm(self, labelled: Labelled, local: Outcome) -> Outcome:
        """A hybrid keeps its tagger's tags where the LLM's are unusable."""
        spec = self.dataset.spec
        labels = [rename(label, spec) for label in labelled.parsed.labels]
        parsed = Parsed(rename_tags(labelled.tags, spec), labels, labelled.parsed.aligned)
        if self.tagger is None or (labelled.status == "answered" and self._is_well_formed(parsed)):
            return Outcome(parsed, labelled.status, labelled.error, labelled.exchange, code_failed=labelled.code_failed)
        status = labelled.status if labelled.status in UNANSWERED and not labelled.code_failed else "fallback"
        return Outcome(local.parsed, status, labelled.error, labelled.exchange)

    def _given(self, tags: list[str]) -> Outcome:
        task = task_named(self.dataset.task)
        labels = [span.label for span in task.spans(tags)]
        if task.marks_spans:  # such a system was not asked to keep to the prompt's types
            asked = {tag.name for tag in self.dataset.tags}
            labels = [label for label in labels if label in asked]
        return Outcome(Parsed(tags, labels, aligned=True))

    def _read_predictions(self, path: Path) -> list[list[str]]:
        predicted, note = read_predictions(path, self.dataset)
        if note:
            self.notes.append(note)
        check_overlap(self.name, self.dataset.labels_of(predicted), self.dataset)
        return tags_for_sample(path, predicted, self.dataset)


def types_to_ask(tagger: Tagger, dataset: Dataset) -> list[str] | None:
    """Its usual types, and those further ones, learnt or by rule, that the data has. None if there are none such."""
    if not task_named(dataset.task).marks_spans:
        return None
    usual = tagger.chosen_types(None)
    further = [
        name
        for name in tagger.chosen_types("all")
        if name not in usual and rename(name, dataset.spec) in dataset.scored_labels
    ]
    return [*usual, *further] if further else None


def labels_given(tagger: Tagger, dataset: Dataset) -> set[str]:
    """All that it can give, as the suite maps them."""
    labels = tagger.chosen_types("all") if task_named(dataset.task).marks_spans else tagger.labels
    return {rename(label, dataset.spec) for label in labels}


def check_overlap(name: str, labels: set[str], dataset: Dataset) -> None:
    # The Universal and Penn tag sets have only this one in common.
    shared = labels & dataset.scored_labels - {"SYM"}
    if dataset.labelled and labels and dataset.scored_labels and not shared:
        raise TagwrightError(
            f"{name} gives {', '.join(sorted(labels)[:6])} and {dataset.name} has "
            f"{', '.join(sorted(dataset.scored_labels)[:6])}: no label in common. Check --task, map labels with "
            "--map FROM=TO, or train on this file with --folds 5."
        )
