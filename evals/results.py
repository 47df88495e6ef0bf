"""What a run stores: results.json and samples.jsonl."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_serializer

from tagwright.errors import TagwrightError, validation_summary
from tagwright.evals.suite import Constraints
from tagwright.io.atomic import write_atomically
from tagwright.io.files import read_json_lines, read_lines
from tagwright.prompts.llm.messages import Message, Usage
from tagwright.task import task_named

FORMAT_VERSION = 2
RESULTS_FILE, SAMPLES_FILE = "results.json", "samples.jsonl"
Approach = Literal["tag", "prompt", "both", "undecided"]


class Difference(BaseModel):
    """One system's score less another's, on the sentences that both answered."""

    difference: float
    low: float
    high: float
    sentences: int


class TagScores(BaseModel):
    precision: float
    recall: float
    f1: float
    support: int


class SystemResult(BaseModel):
    """Shares are from 0 to 1. None is unknown, or does not apply."""

    name: str
    dataset: str
    task: str
    kind: str
    model: str | None = None
    """Its tagger's own name: the family that `default` stood for."""
    statuses: dict[str, int]
    """How many sentences ended in each way."""
    words: int
    """In the sentences that were answered."""
    accuracy: float | None = None
    f1: float | None = None
    partial_score: float | None = None
    """Where some sentences have no answer, the score on the rest. The system then has no other score."""
    interval: tuple[float, float] | None = None
    precision: float | None = None
    recall: float | None = None
    sentence_accuracy: float | None = None
    unknown_word_accuracy: float | None = None
    per_tag: dict[str, TagScores] = {}
    confusions: list[tuple[str, str, int]] = []
    """Gold, predicted and count, the commonest first."""
    left_out: dict[str, int] = {}
    """Entities of types that the gold data does not label."""
    versus: dict[str, Difference] = {}
    error: str | None = None
    """Why the first of its failed requests failed."""
    code_failures: int = 0
    """Those of the failed sentences on which the user's own code failed. They count as wrong."""
    code_error: str | None = None
    notes: list[str] = []
    """What a reader must know beside these figures."""

    in_tagset: float = 0.0
    other_tagset: float = 0.0
    spelt_out: float = 0.0
    invented: float = 0.0
    stray_tags: dict[str, int] = {}
    mapped_score: float | None = None
    aligned: float = 0.0
    illegal_bio_steps: int | None = None
    repeat_agreement: float | None = None
    schema_enforced: bool = False
    agreement: dict[str, float | None] = {}
    """With each other system, word by word."""

    input_tokens: int | None = 0
    cached_tokens: int | None = 0
    output_tokens: int | None = 0
    reasoning_tokens: int | None = 0
    tokens_per_1000_words: dict[str, float] | None = None
    tool_tokens_per_1000_words: float | None = None
    """Estimated: what an agent would write and read to call this tagger with the text inline."""
    cost_usd: float | None = None
    failed_requests: int = 0
    """Those that brought no answer and may have been billed, retries included."""
    failed_cost_usd: float | None = 0.0
    """Their part of `cost_usd`. Where the endpoint gave no usage, it is the most that they can have cost."""
    usd_per_million_words: float | None = None
    price_source: str | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    words_per_second: float | None = None
    latency: dict[str, float] | None = None
    sent_to_llm: float | None = None

    trained_on_corpus: bool | None = None
    seen_sentences: int | None = None
    contaminated: bool = False
    on_premise: bool | None = None
    explainable: bool = False

    @property
    def score(self) -> float | None:
        return self.f1 if task_named(self.task).marks_spans else self.accuracy

    @property
    def approach(self) -> Approach:
        """An outside system counts as a tagger, and so does a hybrid that asked nothing."""
        if self.kind == "prompt":
            return "prompt"
        return "both" if self.kind == "hybrid" and self.sent_to_llm != 0 else "tag"

    @property
    def unanswered(self) -> int:
        return self.statuses.get("failed", 0) - self.code_failures + self.statuses.get("over_budget", 0)

    @property
    def ranked(self) -> bool:
        """A score on some of the sentences cannot stand beside scores on all."""
        return not self.unanswered

    @model_serializer(mode="wrap")
    def _with_one_measure(self, serialise: Any) -> dict[str, Any]:
        fields: dict[str, Any] = serialise(self)
        fields.pop("accuracy" if task_named(self.task).marks_spans else "f1", None)
        return fields


class PromptAgainstTagger(BaseModel):
    """The best prompt and the best tagger, whatever the constraints."""

    prompt: str
    tagger: str
    prompt_score: float
    tagger_score: float
    gap: Difference
    """The prompt's score less the tagger's."""
    prompt_usd_per_million_words: float | None
    tagger_usd_per_million_words: float | None
    text: str


class Recommendation(BaseModel):
    approach: Approach = "undecided"
    """It may be settled while the choice between systems of that approach is not."""
    system: str | None
    """None where the sample cannot decide."""
    text: str
    """The whole of it, in words."""
    decided: bool = False
    more_sentences: int | None = None
    """About how many more would decide, where the sample is too small."""
    excluded: dict[str, str] = {}
    """Each system that is ruled out, with the reason."""
    prompt_against_tagger: PromptAgainstTagger | None = None


class DatasetResult(BaseModel):
    name: str
    task: str
    labelled: bool
    sentences: int
    words: int
    fingerprint: str
    labels: list[str] = []
    """Those that are scored."""
    default_model: str | None = None
    """The family that `default` stood for."""
    folds: int | None = None
    notes: list[str] = []
    """What was passed over when the data was read."""
    disagreements: str | None = None
    """The file in the run's folder that holds the sentences on which systems differ, for `tagwright train`."""
    recommendation: Recommendation


class Results(BaseModel):
    format_version: int = FORMAT_VERSION
    tagwright: str
    """Its version."""
    date: str | None = None
    """In ISO 8601 and UTC."""
    command: str | None = None
    seed: int
    constraints: Constraints
    datasets: list[DatasetResult]
    systems: list[SystemResult]

    def on(self, dataset: DatasetResult) -> list[SystemResult]:
        """The best first, and the unranked last."""
        rows = [system for system in self.systems if system.dataset == dataset.name]
        return sorted(rows, key=lambda system: (not system.ranked, -(system.score or 0)))


class Sample(BaseModel):
    """One system on one sentence."""

    dataset: str
    system: str
    index: int
    """Of the sentence in its file, from 0."""
    document: str | None = None
    words: list[str]
    gold: list[str] | None
    predicted: list[str]
    status: str
    aligned: bool
    misplaced: list[tuple[str, str]] = []
    """The text and label of each span that `predicted` cannot hold. These are false entities."""
    tally: tuple[int, int, int] | None = None
    """Right, predicted and gold: entities for ner, else words."""
    error: str | None = None
    prompt: list[Message] | None = None
    reply: str | None = None
    usage: Usage | None = None
    """As the next two, of the whole request, which may hold several sentences."""
    cost_usd: float | None = None
    seconds: float | None = None

    @property
    def right(self) -> bool | None:
        """None if it is not scored. A reply that tags nothing is wrong even where there is nothing to find."""
        if self.tally is None:
            return None
        return len(set(self.tally)) == 1 and (self.status == "answered" or all(self.predicted))


def write_run(folder: Path, results: Results, samples: list[Sample]) -> None:
    write_atomically(folder / SAMPLES_FILE, "".join(json.dumps(each.model_dump()) + "\n" for each in samples))
    write_atomically(folder / RESULTS_FILE, json.dumps(results.model_dump(), indent=1) + "\n")


def read_run(folder: Path) -> tuple[Results, list[Sample]]:
    folder = folder.parent if folder.name == RESULTS_FILE else folder
    path = folder / RESULTS_FILE
    try:
        stored = json.loads("".join(read_lines(path)))
        if stored["format_version"] > FORMAT_VERSION:
            raise TagwrightError(f"{path} is from a newer release. Upgrade Tagwright to read it.")
        records = read_json_lines(folder / SAMPLES_FILE, read_lines(folder / SAMPLES_FILE))
        return _migrated(Results.model_validate(stored)), [Sample.model_validate(record) for _, record in records]
    except (ValueError, LookupError, TypeError) as error:
        cause = validation_summary(error) if isinstance(error, ValidationError) else error
        raise TagwrightError(f"The run in {folder} is damaged ({cause}). Run its eval again to rewrite it.") from None


def _migrated(results: Results) -> Results:
    """Format 1 had no approach. It is that of the system that the run chose, or of all that it did not rule out."""
    if results.format_version == 1:
        for dataset in filter(lambda dataset: dataset.labelled, results.datasets):
            verdict = dataset.recommendation
            rows = results.on(dataset)
            standing = [row for row in rows if verdict.system in (row.name, None) and row.name not in verdict.excluded]
            verdict.approach = settled_approach(rows, standing, chosen=verdict.system is not None)
        results.format_version = FORMAT_VERSION
    return results


def settled_approach(rows: list[SystemResult], standing: list[SystemResult], chosen: bool) -> Approach:
    """That of all the systems still `standing`. A run of one approach has compared none, until a system is `chosen`."""
    approaches = {row.approach for row in rows if row in standing or not row.ranked}
    is_contest = chosen or len({row.approach for row in rows}) > 1
    return approaches.pop() if standing and is_contest and len(approaches) == 1 else "undecided"
