"""Scores that a small file can support: folds, an interval, and which types have too few examples."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans
from tagwright.training.intervals import interval
from tagwright.training.metrics import f1, tally

FOLDS = 5
# With fewer, a type is mostly missed, and its score is mostly chance.
FEWEST_EXAMPLES = 20
_Z_95 = 1.96


@dataclass(frozen=True)
class ScoreEstimate:
    """F1, or for words accuracy, with its 95% interval. Each is from 0 to 1."""

    score: float
    low: float
    high: float
    sentences: int

    def __str__(self) -> str:
        return f"{100 * self.score:.1f} (95% interval {100 * self.low:.0f} to {100 * self.high:.0f})"


def consecutive_folds(sentences: Sequence[TaggedSentence], count: int = FOLDS) -> list[list[int]]:
    """The indices in each of up to `count` folds. A document, and the copies of a sentence, stay in one.

    Neighbours in a file tend to share their names. Folds drawn at random would test a model on names that it had
    just learnt, so each fold is a run of neighbours.
    """
    by_document = len({sentence.document for sentence in sentences}) >= count
    groups: dict[object, list[int]] = {}
    group_of_text: dict[str, object] = {}
    for index, sentence in enumerate(sentences):
        text = " ".join(sentence.words).casefold()
        key = group_of_text.setdefault(text, sentence.document if by_document else index)
        groups.setdefault(key, []).append(index)
    folds: list[list[int]] = [[] for _ in range(count)]
    placed = 0
    for group in groups.values():
        middle = placed + len(group) / 2
        folds[int(count * middle / len(sentences))] += group
        placed += len(group)
    return [fold for fold in folds if fold]


def estimate_score(task: str, gold: Sequence[TaggedSentence], predicted: Sequence[Sequence[str]]) -> ScoreEstimate:
    """The bootstrap sees no doubt where a few sentences are all right or all wrong, so Wilson's interval widens it."""
    tallies = np.array([tally(task, sentence.tags, tags) for sentence, tags in zip(gold, predicted, strict=True)])
    right, found, wanted = tallies.sum(0).tolist()
    score = f1(right, found, wanted)
    low, high = interval(tallies)
    wilson_low, wilson_high = _wilson_interval(score, max(found + wanted - right, 1))
    return ScoreEstimate(score, min(low, wilson_low), max(high, wilson_high), len(gold))


def _wilson_interval(share: float, count: int) -> tuple[float, float]:
    prior = _Z_95**2 / count
    centre = (share + prior / 2) / (1 + prior)
    reach = math.sqrt(prior * share * (1 - share) + prior**2 / 4) / (1 + prior)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def shortages(sentences: Iterable[TaggedSentence], expected: Iterable[str] = ()) -> list[str]:
    """A message for each type of entity that has too few examples, the rarest first."""
    counts = Counter(dict.fromkeys(expected, 0))
    counts.update(span.label for sentence in sentences for span in tags_to_spans(sentence.tags))
    return [
        f"{name} has {count} example{'' if count == 1 else 's'}. Add at least {FEWEST_EXAMPLES - count} more."
        for name, count in sorted(counts.items(), key=lambda item: (item[1], item[0]))
        if count < FEWEST_EXAMPLES
    ]
