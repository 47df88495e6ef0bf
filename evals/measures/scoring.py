"""From any system's outcomes to its row of results."""

from collections import Counter
from itertools import combinations

import numpy as np

from tagwright.evals.dataset import Dataset
from tagwright.evals.measures.consistency import KINDS, TagReader, agreement, illegal_steps
from tagwright.evals.measures.costs import add_costs
from tagwright.evals.measures.fairness import add_fairness
from tagwright.evals.measures.intervals import interval, paired_difference
from tagwright.evals.results import Difference, Sample, SystemResult, TagScores
from tagwright.evals.systems import UNANSWERED, Outcome, System
from tagwright.io.corpus import TaggedSentence
from tagwright.prompts.llm.messages import total_cost, total_usage
from tagwright.prompts.tagging.formats import SCHEMA_FORMATS
from tagwright.spans import tags_to_spans
from tagwright.task import task_named
from tagwright.training.metrics import f1, measures, tally

_NONE = "(none)"
_CONFUSIONS_KEPT = 200


def scored_tags(dataset: Dataset, tags: list[str]) -> list[str]:
    """Less the entities of types that the data does not label, which are neither right nor wrong."""
    if not task_named(dataset.task).marks_spans:
        return tags
    return ["O" if tag[:2] in ("B-", "I-") and tag[2:] not in dataset.gold_labels else tag for tag in tags]


def score_system(system: System, core_hour_usd: float) -> SystemResult:
    dataset = system.dataset
    answered = [
        pair for pair in zip(dataset.sentences, system.outcomes, strict=True) if pair[1].status not in UNANSWERED
    ]
    row = SystemResult(
        name=system.name,
        dataset=dataset.name,
        task=dataset.task,
        kind=system.kind,
        statuses=Counter(outcome.status for outcome in system.outcomes),
        words=sum(len(sentence.words) for sentence, _ in answered),
    )
    if answered:
        _add_consistency(row, system, [outcome for _, outcome in answered])
    if answered and dataset.labelled:
        _add_accuracy(row, dataset, [sentence for sentence, _ in answered], [each.parsed.tags for _, each in answered])
    add_costs(row, system, core_hour_usd)
    add_fairness(row, system)
    return row


def _add_accuracy(row: SystemResult, dataset: Dataset, gold: list[TaggedSentence], written: list[list[str]]) -> None:
    task, predicted = dataset.task, [scored_tags(dataset, tags) for tags in written]
    for name, value in measures(task, gold, predicted, dataset.known_words).items():
        setattr(row, name, value)
    row.interval = interval(
        np.array([tally(task, each.tags, tags) for each, tags in zip(gold, predicted, strict=True)])
    )
    pairs = confusion_counts(task, [sentence.tags for sentence in gold], predicted)
    row.per_tag = per_tag_scores(pairs)
    row.confusions = [(right, given, count) for (right, given), count in pairs.most_common() if right != given][
        :_CONFUSIONS_KEPT
    ]
    reader = TagReader(task, dataset.tags)
    mapped = [
        scored_tags(dataset, reader.mapped(task, tags, each.tags)) for each, tags in zip(gold, written, strict=True)
    ]
    row.mapped_score = measures(task, gold, mapped)[task_named(task).measure]
    if task_named(task).marks_spans:
        found = (span.label for tags in written for span in tags_to_spans(tags))
        row.left_out = dict(Counter(label for label in found if label not in dataset.gold_labels).most_common(20))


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
        setattr(
            row,
            kind,
            sum(count for label, count in labels.items() if kinds[label] == kind) / max(labels.total(), 1),
        )
    if not labels:  # finding no entity strays from no tag set; an unreadable reply keeps to none
        row.in_tagset = sum(outcome.parsed.readable for outcome in outcomes) / len(outcomes)
    row.stray_tags = dict(
        [(label[:40], count) for label, count in labels.most_common() if kinds[label] != "in_tagset"][:20]
    )
    row.aligned = sum(outcome.parsed.aligned for outcome in outcomes) / len(outcomes)
    if task_named(dataset.task).marks_spans:
        row.illegal_bio_steps = sum(illegal_steps(outcome.parsed.tags) for outcome in outcomes)
    tries = (
        [each.parsed.tags for each in (first, *first.repeats) if each.status not in UNANSWERED] for first in outcomes
    )
    row.repeat_agreement = agreement(pair for taggings in tries for pair in combinations(taggings, 2))
    prompt, asker = system.prompt, system.asker
    asks_schema = prompt and prompt.format in SCHEMA_FORMATS and asker and asker.model.enforces_schemas
    # A server that ignores the schema gives itself away.
    row.schema_enforced = bool(asks_schema) and row.in_tagset == 1 and "unreadable" not in row.statuses


def samples_of(system: System) -> list[Sample]:
    dataset, samples = system.dataset, []
    for index, sentence, outcome in zip(dataset.indices, dataset.sentences, system.outcomes, strict=True):
        scored = dataset.labelled and outcome.status not in UNANSWERED
        sample = Sample(
            dataset=dataset.name,
            system=system.name,
            index=index,
            words=sentence.words,
            gold=sentence.tags or None,
            predicted=outcome.parsed.tags,
            status=outcome.status,
            aligned=outcome.parsed.aligned,
            tally=tally(dataset.task, sentence.tags, scored_tags(dataset, outcome.parsed.tags)) if scored else None,
            error=outcome.error,
        )
        if outcome.exchange:
            replies = outcome.exchange.replies
            sample.prompt, sample.reply, sample.usage = (
                outcome.exchange.request.messages,
                replies[-1].text,
                total_usage(replies),
            )
            sample.cost_usd, sample.seconds = (
                total_cost([each.cost_usd for each in replies]),
                sum(each.seconds for each in replies),
            )
        samples.append(sample)
    return samples


def difference_between(ours: list[Sample], theirs: list[Sample]) -> Difference | None:
    both = [(a.tally, b.tally) for a, b in zip(ours, theirs, strict=True) if a.tally and b.tally]
    if not both:
        return None
    tallies = np.array(both)  # (sentences, 2, 3)
    difference, low, high = paired_difference(tallies[:, 0], tallies[:, 1])
    return Difference(difference=difference, low=low, high=high, sentences=len(both))


def add_pairs(rows: list[SystemResult], samples: list[list[Sample]]) -> None:
    """For the systems of one data set."""
    for (row, ours), (other, theirs) in combinations(zip(rows, samples, strict=True), 2):
        if gap := difference_between(ours, theirs):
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
