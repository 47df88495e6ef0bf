"""From any system's outcomes to its row of results."""

import json
from collections import Counter
from itertools import combinations

import jsonschema
import numpy as np

from tagwright.evals.dataset import Dataset
from tagwright.evals.measures.consistency import KINDS, TagReader, agreement, illegal_steps
from tagwright.evals.measures.costs import add_costs, exchanges_of
from tagwright.evals.measures.fairness import add_fairness
from tagwright.evals.results import Difference, Sample, SystemResult, TagScores
from tagwright.evals.systems import Outcome, System
from tagwright.prompts.llm.messages import total_cost, total_usage
from tagwright.prompts.tagging.labeller import UNANSWERED, Exchange
from tagwright.prompts.tagging.parsers import without_reasoning
from tagwright.spans import tags_to_spans
from tagwright.task import task_named
from tagwright.training.intervals import Evidence
from tagwright.training.metrics import f1, measures, tally

_NONE = "(none)"
_CONFUSIONS_KEPT = 200
_STRAYS_KEPT = 20


def score_system(system: System, samples: list[Sample], core_hour_usd: float) -> SystemResult:
    dataset = system.dataset
    answered = [position for position, outcome in enumerate(system.outcomes) if outcome.is_scored]
    row = SystemResult(
        name=system.name,
        dataset=dataset.name,
        task=dataset.task,
        kind=system.kind,
        model=system.tagger.name if system.tagger else None,
        statuses=Counter(outcome.status for outcome in system.outcomes),
        words=sum(map(len, system.words_of(answered))),
        notes=list(system.notes),
        code_failures=sum(outcome.code_failed for outcome in system.outcomes),
    )
    row.error = next((each.error for each in system.outcomes if each.error and not each.is_scored), None)
    row.code_error = next((each.error for each in system.outcomes if each.error and each.is_scored), None)
    if answered:
        _add_consistency(row, system, [system.outcomes[position] for position in answered])
    if dataset.labelled and row.ranked:
        _add_accuracy(row, dataset, samples)
    elif dataset.labelled and answered:
        row.partial_score = f1(*np.sum([sample.tally for sample in samples if sample.tally], axis=0).tolist())
    add_costs(row, system, core_hour_usd)
    add_fairness(row, system)
    return row


def _add_accuracy(row: SystemResult, dataset: Dataset, samples: list[Sample]) -> None:
    task = task_named(dataset.task)
    gold = dataset.sentences
    written = [sample.predicted for sample in samples]
    predicted = list(map(dataset.scored_tags, written))
    right, found, wanted = np.sum([sample.tally for sample in samples if sample.tally], axis=0).tolist()
    setattr(row, task.measure, f1(right, found, wanted))
    row.unknown_word_accuracy = measures(task.name, gold, predicted, dataset.known_words).get("unknown_word_accuracy")
    row.sentence_accuracy = sum(bool(sample.right) for sample in samples) / len(samples)
    low, high = evidence_of([row], [samples]).bounds()
    row.interval = float(low[0]), float(high[0])
    pairs = confusion_counts(task.name, [sentence.tags for sentence in gold], predicted)
    misplaced = [(_NONE, label) for sample in samples for _, label in sample.misplaced]
    pairs.update(misplaced)
    row.per_tag = per_tag_scores(pairs)
    confusions = [(right, given, count) for (right, given), count in pairs.most_common() if right != given]
    row.confusions = confusions[:_CONFUSIONS_KEPT]
    reader = TagReader(task.name, dataset.tags)
    mapped = [
        tally(task.name, sentence.tags, dataset.scored_tags(reader.mapped(task.name, tags, sentence.tags)))
        for sentence, tags in zip(gold, written, strict=True)
    ]
    row.mapped_score = f1(*np.sum([*mapped, (0, len(misplaced), 0)], axis=0).tolist())
    if task.marks_spans:
        row.precision = right / max(found, 1)
        row.recall = right / max(wanted, 1)
        labels = (span.label for tags in written for span in tags_to_spans(tags))
        left_out = Counter(label for label in labels if label not in dataset.scored_labels)
        row.left_out = dict(left_out.most_common(_STRAYS_KEPT))


def confusion_counts(task: str, gold: list[list[str]], predicted: list[list[str]]) -> Counter[tuple[str, str]]:
    """Gold against predicted: of each word, or for ner of each run of words that either side marks."""
    pairs: Counter[tuple[str, str]] = Counter()
    for right, given in zip(gold, predicted, strict=True):
        if task_named(task).marks_spans:
            wanted, found = ({span[:2]: span.label for span in tags_to_spans(tags)} for tags in (right, given))
            pairs.update((wanted.get(run, _NONE), found.get(run, _NONE)) for run in wanted | found)
        else:
            pairs.update(zip(right, (tag or _NONE for tag in given), strict=True))
    return pairs


def per_tag_scores(pairs: Counter[tuple[str, str]]) -> dict[str, TagScores]:
    support: Counter[str] = Counter()
    claimed: Counter[str] = Counter()
    for (right, given), count in pairs.items():
        support[right] += count
        claimed[given] += count
    return {
        tag: TagScores(
            precision=pairs[tag, tag] / max(claimed[tag], 1),
            recall=pairs[tag, tag] / count,
            f1=f1(pairs[tag, tag], claimed[tag], count),
            support=count,
        )
        for tag, count in support.most_common()
        if tag != _NONE
    }


def _add_consistency(row: SystemResult, system: System, outcomes: list[Outcome]) -> None:
    dataset = system.dataset
    reader = TagReader(dataset.task, dataset.tags)
    labels = Counter(label for outcome in outcomes for label in outcome.parsed.labels)
    kinds = {label: reader.read(label)[0] for label in labels}
    for kind in KINDS:
        of_kind = sum(count for label, count in labels.items() if kinds[label] == kind)
        setattr(row, kind, of_kind / max(labels.total(), 1))
    if not labels:  # finding no entity strays from no tag set; an unreadable reply keeps to none
        row.in_tagset = sum(outcome.parsed.readable for outcome in outcomes) / len(outcomes)
    strays = [(label[:40], count) for label, count in labels.most_common() if kinds[label] != "in_tagset"]
    row.stray_tags = dict(strays[:_STRAYS_KEPT])
    row.aligned = sum(outcome.parsed.aligned for outcome in outcomes) / len(outcomes)
    if task_named(dataset.task).marks_spans:
        row.illegal_bio_steps = sum(illegal_steps(outcome.parsed.tags) for outcome in outcomes)
    tries = (
        [each.parsed.tags for each in (first, *first.repeats) if each.status not in UNANSWERED] for first in outcomes
    )
    row.repeat_agreement = agreement(pair for taggings in tries for pair in combinations(taggings, 2))
    if system.client and system.client.model.enforces_schemas:
        every_try = [each for first in outcomes for each in (first, *first.repeats) if each.status not in UNANSWERED]
        row.schema_enforced = _schemas_were_kept(exchanges_of(every_try))


def _schemas_were_kept(exchanges: list[Exchange]) -> bool:
    """Some servers take a schema and ignore it. One reply that strays gives that away."""
    kept = False
    for exchange in exchanges:
        schema = exchange.request.reply_schema
        reply = exchange.replies[-1]
        text = without_reasoning(reply.text).strip()
        if schema is None or reply.miswritten:
            return False
        if reply.refused or (reply.cut_off and text.startswith("{")):
            continue
        try:
            jsonschema.Draft202012Validator(schema).validate(json.loads(text))
        except (ValueError, RecursionError, jsonschema.ValidationError):
            return False
        kept = True
    return kept


def samples_of(system: System) -> list[Sample]:
    dataset, samples = system.dataset, []
    for index, sentence, outcome in zip(dataset.indices, dataset.sentences, system.outcomes, strict=True):
        sample = Sample(
            dataset=dataset.name,
            system=system.name,
            index=index,
            document=sentence.document,
            words=sentence.words,
            gold=sentence.tags or None,
            predicted=outcome.parsed.tags,
            status=outcome.status,
            aligned=outcome.parsed.aligned,
            misplaced=outcome.parsed.misplaced,
            error=outcome.error,
        )
        if dataset.labelled and outcome.is_scored:
            right, found, wanted = tally(dataset.task, sentence.tags, dataset.scored_tags(sample.predicted))
            sample.tally = right, found + len(sample.misplaced), wanted
        if outcome.exchange:
            replies = outcome.exchange.replies
            sample.prompt = outcome.exchange.request.messages
            sample.reply = replies[-1].text
            sample.usage = total_usage(replies)
            sample.cost_usd = total_cost([each.cost_usd for each in replies])
            sample.seconds = sum(each.seconds for each in replies)
        samples.append(sample)
    return samples


def evidence_of(rows: list[SystemResult], samples: list[list[Sample]]) -> Evidence:
    """For systems that were scored on all of the same sentences. The first's samples name the documents."""
    tallies = np.array([[sample.tally for sample in own] for own in samples])
    is_prompt = np.array([row.kind == "prompt" for row in rows])
    return Evidence.from_tallies(tallies, [sample.document for sample in samples[0]], is_prompt)


def difference_between(rows: list[SystemResult], samples: list[list[Sample]]) -> Difference:
    """The first system's score less the second's."""
    difference, low, high = evidence_of(rows, samples).difference(0, 1)
    return Difference(difference=difference, low=low, high=high, sentences=len(samples[0]))


def add_pairs(rows: list[SystemResult], samples: list[list[Sample]]) -> None:
    """For the systems of one data set."""
    for (row, ours), (other, theirs) in combinations(zip(rows, samples, strict=True), 2):
        if row.score is not None and other.score is not None:
            gap = difference_between([row, other], [ours, theirs])
            row.versus[other.name] = gap
            other.versus[row.name] = Difference(
                difference=-gap.difference, low=-gap.high, high=-gap.low, sentences=gap.sentences
            )
        answered = (
            pair for pair in zip(ours, theirs, strict=True) if not {each.status for each in pair} & {*UNANSWERED}
        )
        row.agreement[other.name] = other.agreement[row.name] = agreement(
            (a.predicted, b.predicted) for a, b in answered
        )
