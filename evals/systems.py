"""The systems under test. Each turns a data set's sentences into outcomes; none of them scores itself."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from tagwright.decoding.background import COMPILER
from tagwright.errors import TagwrightError
from tagwright.evals.dataset import Dataset, rename, rename_tags
from tagwright.evals.predictions import read_predictions, tags_for_sample
from tagwright.evals.suite import SystemSpec
from tagwright.progress import Progress
from tagwright.prompts.llm.client import CachedClient
from tagwright.prompts.llm.messages import Usage
from tagwright.prompts.tagging.labeller import UNANSWERED, Estimate, Exchange, Labelled, Labeller, is_well_formed
from tagwright.prompts.tagging.parsers import NO_TAG, Parsed
from tagwright.prompts.tuning.tuned import TunedModel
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
        return "tagger" if self.tagger else "predictions"

    def run_locally(self) -> None:
        """Everything but the LLM's part."""
        if self.spec.predictions:
            self.outcomes = [self._given(tags) for tags in self._read_predictions(self.spec.predictions)]
            return
        self.outcomes = [Outcome(Parsed([NO_TAG] * len(each.words)), "failed") for each in self.dataset.sentences]
        for part in self.parts:
            if part.tagger:
                self._run_tagger(part.tagger, part.positions)

    def questions(self) -> list[tuple[Labeller, list[int]]]:
        """What each labeller is asked: all of its sentences for a prompt, the unsure ones for a hybrid."""
        asked = [(part.labeller, list(filter(self._is_for_llm, part.positions))) for part in self.parts]
        return [(labeller, positions) for labeller, positions in asked if labeller and positions]

    def words_of(self, positions: list[int]) -> list[list[str]]:
        return [self.dataset.sentences[position].words for position in positions]

    def estimate(self) -> Estimate:
        total = Estimate(requests=0, cached=0, usage=Usage(), cost_usd=0.0)
        for labeller, positions in self.questions():
            gold = [self.dataset.sentences[position].tags for position in positions]
            for repeat in range(self.spec.repeats):
                total += labeller.estimate(self.words_of(positions), right_tags=gold, repeat=repeat)
        return total

    def run_requests(self, concurrency: int, progress: Progress) -> None:
        questions = self.questions()
        total = self.spec.repeats * sum(len(positions) for _, positions in questions)
        finished = 0

        def report(done: float, _: float | None) -> None:
            progress(finished + done, total)

        for labeller, positions in questions:
            sentences = self.words_of(positions)
            rounds = []
            for repeat in range(self.spec.repeats):
                rounds.append(labeller.label(sentences, concurrency=concurrency, progress=report, repeat=repeat))
                finished += len(sentences)
            for position, tries in zip(positions, zip(*rounds, strict=True), strict=True):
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

    def _run_tagger(self, tagger: Tagger, positions: list[int]) -> None:
        sentences = self.words_of(positions)
        labels = types_to_ask(tagger, self.dataset)
        confidence = self.client is not None
        with COMPILER.eagerly():  # compiling is no part of its speed
            tagger.predict(sentences[:1], confidence, labels=labels)
        started = time.perf_counter()
        cpu_started = time.process_time()
        prediction = tagger.predict(sentences, confidence, labels=labels)
        self.seconds += time.perf_counter() - started
        self.cpu_seconds += time.process_time() - cpu_started
        for position, tags in zip(positions, prediction.tags, strict=True):
            self.outcomes[position] = self._given(rename_tags(tags, self.dataset.spec))
        for position, confidences in zip(positions, prediction.confidences or (), strict=False):
            self.outcomes[position].confidence = min(confidences)

    def _from_llm(self, labelled: Labelled, local: Outcome) -> Outcome:
        """A hybrid keeps its tagger's tags where the LLM's are unusable."""
        spec = self.dataset.spec
        labels = [rename(label, spec) for label in labelled.parsed.labels]
        parsed = Parsed(rename_tags(labelled.tags, spec), labels, labelled.parsed.aligned)
        if self.tagger is None or (labelled.status == "answered" and self._is_well_formed(parsed)):
            return Outcome(parsed, labelled.status, labelled.error, labelled.exchange)
        status = labelled.status if labelled.status in UNANSWERED else "fallback"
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
    """Its usual types, and those further ones that it has learnt and the data has. None if there are none such."""
    usual = tagger.chosen_types(None)
    further = [
        name
        for name in tagger.entity_types
        if name not in usual and rename(name, dataset.spec) in dataset.scored_labels
    ]
    return [*usual, *further] if further else None


def labels_given(tagger: Tagger, dataset: Dataset) -> set[str]:
    """All that it can give, as the suite maps them."""
    return {rename(label, dataset.spec) for label in tagger.entity_types or tagger.labels}


def check_overlap(name: str, labels: set[str], dataset: Dataset) -> None:
    # The Universal and Penn tag sets have only this one in common.
    shared = labels & dataset.scored_labels - {"SYM"}
    if dataset.labelled and labels and dataset.scored_labels and not shared:
        raise TagwrightError(
            f"{name} gives {', '.join(sorted(labels)[:6])} and {dataset.name} has "
            f"{', '.join(sorted(dataset.scored_labels)[:6])}: no label in common. Check --task, map labels with "
            "--map FROM=TO, or train on this file with --folds 5."
        )
