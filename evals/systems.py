"""The systems under test. Each turns a data set's sentences into outcomes; none of them scores itself."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

import tagwright
from tagwright.errors import TagwrightError, brief
from tagwright.evals.dataset import Dataset, read_labelled, rename, rename_tags
from tagwright.evals.suite import SystemSpec
from tagwright.progress import Progress
from tagwright.prompts.llm.asker import Asker, OverBudget
from tagwright.prompts.llm.messages import Reply, Request, RequestFailed
from tagwright.prompts.tagging.parsers import NO_TAG, Parsed
from tagwright.prompts.tagging.prompt import Prompt
from tagwright.prompts.tuning.tuned import TunedModel
from tagwright.tagging.tagger import Tagger
from tagwright.task import task_named

Status = Literal["answered", "unreadable", "cut_off", "refused", "failed", "over_budget"]
# These say nothing about a model, so their sentences are not scored.
UNANSWERED = ("failed", "over_budget")


@dataclass(slots=True)
class Exchange:
    """A request and what was paid for it. Sentences that went together share one."""

    request: Request
    replies: list[Reply]
    words: int


@dataclass(slots=True)
class Outcome:
    parsed: Parsed
    status: Status = "answered"
    error: str | None = None
    exchange: Exchange | None = None
    repeats: list["Outcome"] = field(default_factory=list)
    confidence: float | None = None


@dataclass
class System:
    """A system made ready for one data set."""

    name: str
    spec: SystemSpec
    dataset: Dataset
    tagger: Tagger | None = None
    prompt: Prompt | None = None
    asker: Asker | None = None
    tuned: TunedModel | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def kind(self) -> str:
        return ("hybrid" if self.tagger else "prompt") if self.prompt else "tagger" if self.tagger else "predictions"

    def run_locally(self) -> None:
        """Everything but the LLM's part."""
        sentences = [sentence.words for sentence in self.dataset.sentences]
        if self.spec.predictions:
            self.outcomes = [self._given(tags) for tags in self._read_predictions(self.spec.predictions)]
        elif self.tagger:
            self.tagger.predict(sentences[:1], bool(self.prompt))  # compiling is no part of its speed
            started, cpu_started = time.perf_counter(), time.process_time()
            prediction = self.tagger.predict(sentences, confidence=bool(self.prompt))
            self.seconds, self.cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
            self.outcomes = [self._given(rename_tags(tags, self.dataset.spec)) for tags in prediction.tags]
            for outcome, confidences in zip(self.outcomes, prediction.confidences or (), strict=False):
                outcome.confidence = min(confidences)
        else:
            self.outcomes = [Outcome(Parsed([NO_TAG] * len(words)), "failed") for words in sentences]

    def batches(self) -> list[list[int]]:
        """The sentences of each request: all of them for a prompt, the unsure ones for a hybrid."""
        asked = [
            at
            for at, each in enumerate(self.outcomes)
            if self.prompt and (each.confidence or 0) < (self.spec.unsure_below if self.tagger else 1)
        ]
        return [asked[at : at + self.spec.batch] for at in range(0, len(asked), self.spec.batch)]

    def words_of(self, batch: list[int]) -> list[list[str]]:
        return [self.dataset.sentences[at].words for at in batch]

    def run_requests(self, concurrency: int, progress: Progress) -> None:
        batches = self.batches()
        # A sentence that occurs twice is asked once.
        same: dict[str, list[list[int]]] = defaultdict(list)
        for batch in batches:
            same[repr(self.words_of(batch))].append(batch)
        pool, fatal = ThreadPoolExecutor(concurrency), list[TagwrightError]()

        def ask(batch: list[int]) -> list[Outcome]:
            try:
                if not fatal:
                    return self._ask_repeatedly(self.words_of(batch))
            except TagwrightError as error:  # a wrong key or URL: no further request is sent
                fatal.append(error)
            raise fatal[0]

        try:
            jobs = {pool.submit(ask, group[0]): group for group in same.values()}
            finished = count(1)
            for job in as_completed(jobs):
                for batch in jobs[job]:
                    for at, outcome in zip(batch, job.result(), strict=True):
                        self.outcomes[at] = self._with_fallback(outcome, self.outcomes[at])
                    progress(next(finished), len(batches))
        finally:
            # Requests in flight are paid for, so they finish into the cache.
            pool.shutdown(cancel_futures=True)

    def _with_fallback(self, asked: Outcome, local: Outcome) -> Outcome:
        """A hybrid keeps its tagger's tags where the LLM's are unusable."""
        if self.tagger and (
            not asked.parsed.aligned or not set(asked.parsed.labels) <= {tag.name for tag in self.dataset.tags}
        ):
            repeats = [self._with_fallback(repeat, local) for repeat in asked.repeats]
            return Outcome(local.parsed, asked.status, asked.error, asked.exchange, repeats)
        return asked

    def _ask_repeatedly(self, sentences: list[list[str]]) -> list[Outcome]:
        first, *repeats = (self._ask(sentences, repeat) for repeat in range(self.spec.repeats))
        for at, outcome in enumerate(first):
            outcome.repeats = [repeat[at] for repeat in repeats]
        return first

    def _ask(self, sentences: list[list[str]], repeat: int) -> list[Outcome]:
        assert self.prompt and self.asker
        try:
            request, replies, parsed = self.prompt.ask(self.asker, sentences, repeat)
        except (RequestFailed, OverBudget) as error:
            failure: Status = "failed" if isinstance(error, RequestFailed) else "over_budget"
            return [Outcome(Parsed([NO_TAG] * len(words)), failure, str(error) or None) for words in sentences]
        exchange, last, spec = (
            Exchange(request, replies, sum(map(len, sentences))),
            replies[-1],
            self.dataset.spec,
        )
        outcomes = []
        for each in parsed:
            status: Status = (
                "refused"
                if last.refused
                else "cut_off"
                if last.cut_off
                else "answered"
                if each.readable
                else "unreadable"
            )
            renamed = Parsed(rename_tags(each.tags, spec), [rename(label, spec) for label in each.labels], each.aligned)
            outcomes.append(Outcome(renamed, status, exchange=exchange))
        return outcomes

    def _given(self, tags: list[str]) -> Outcome:
        labels = [span.label for span in task_named(self.dataset.task).spans(tags)]
        if task_named(self.dataset.task).marks_spans:  # such a system was not asked to keep to this data's types
            labels = [label for label in labels if label in self.dataset.gold_labels]
        return Outcome(Parsed(tags, labels, aligned=True))

    def _read_predictions(self, path: Path) -> list[list[str]]:
        """The file may cover the whole data or just the sample; sentences are found by their words."""
        dataset, predicted = self.dataset, read_labelled(path, self.dataset.spec)
        check_overlap(self.name, dataset.labels_of(predicted), dataset)
        if [each.words for each in predicted] == [each.words for each in dataset.everything]:
            return [predicted[index].tags for index in dataset.indices]
        by_words = {tuple(each.words): each.tags for each in predicted}
        for index, sentence in zip(dataset.indices, dataset.sentences, strict=True):
            if tuple(sentence.words) not in by_words:
                raise TagwrightError(
                    f"{path} has no prediction for sentence {index + 1} of {dataset.name}, "
                    f"{brief(' '.join(sentence.words))}. "
                    "Tag the data's own words, split as they are there."
                )
        return [by_words[tuple(sentence.words)] for sentence in dataset.sentences]


def load_tagger(spec: SystemSpec, dataset: Dataset) -> Tagger:
    tagger = tagwright.load(spec.model or "default", dataset.task, dataset.spec.lang)
    labels = rename_tags(tagger.labels, dataset.spec)
    check_overlap(spec.label(), set(task_named(dataset.task).labels(labels)), dataset)
    return tagger


def check_overlap(name: str, labels: set[str], dataset: Dataset) -> None:
    # The Universal and Penn tag sets have only this one in common.
    shared = labels & dataset.gold_labels - {"SYM"}
    if dataset.labelled and labels and dataset.gold_labels and not shared:
        raise TagwrightError(
            f"{name} gives {', '.join(sorted(labels)[:6])} and {dataset.name} has "
            f"{', '.join(sorted(dataset.gold_labels)[:6])}: "
            "no label in common. Check --task, map labels with --map FROM=TO, or use a model trained for these."
        )
