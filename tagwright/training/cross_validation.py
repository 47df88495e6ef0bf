"""Scores that a small file can support: folds, an interval, and which types have too few examples."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans
from tagwright.training.intervals import interval
from tagwright.training.metrics import f1, tally

FOLDS = 5
_HELD_OUT_PARTS = 10
# With fewer, a type is mostly missed, and its score is mostly chance.
FEWEST_EXAMPLES = 20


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
    """The indices in each of `count` folds, or of fewer if there are not that many different sentences.

    A sentence's copies stay in one fold, and so does a document if there are enough of them. Neighbours share
    names, and random folds would test a model on names that it had just learnt, so each fold is a run of neighbours.
    """
    groups = _groups(sentences, [sentence.document for sentence in sentences])
    if len(groups) < count:
        groups = _groups(sentences, range(len(sentences)))
    count = min(count, len(groups))
    folds: list[list[int]] = []
    placed = 0
    for number, group in enumerate(groups):
        is_due = count * (placed + len(group) / 2) >= len(folds) * len(sentences)
        is_needed = len(groups) - number <= count - len(folds)  # or a later fold would be empty
        if is_due or is_needed:
            folds.append([])
        folds[-1] += group
        placed += len(group)
    return folds


def _groups(sentences: Sequence[TaggedSentence], keys: Iterable[object]) -> list[list[int]]:
    """The indices that share each key. A sentence's copies take the key of the first."""
    groups: dict[object, list[int]] = {}
    key_of_text: dict[str, object] = {}
    for index, (sentence, key) in enumerate(zip(sentences, keys, strict=True)):
        groups.setdefault(key_of_text.setdefault(_text(sentence), key), []).append(index)
    return list(groups.values())


def _text(sentence: TaggedSentence) -> str:
    """The same for copies, whatever their case and however they were split into words."""
    return "".join(sentence.words).casefold()


def unseen(dev: Iterable[TaggedSentence], train: Iterable[TaggedSentence]) -> list[TaggedSentence]:
    """Those of `dev` that have no copy in `train`."""
    learnt = set(map(_text, train))
    return [sentence for sentence in dev if _text(sentence) not in learnt]


def hold_out(sentences: list[TaggedSentence], seed: int) -> tuple[list[TaggedSentence], list[TaggedSentence]]:
    """Train and dev. About a tenth goes to dev: whole documents where there are any, or else a run of neighbours."""
    if len(sentences) < 2:
        raise TagwrightError("One sentence cannot be split into train and dev. Label more, or pass --dev.")
    goal = max(1, len(sentences) // _HELD_OUT_PARTS)
    units: dict[object, list[int]] = {}
    by_document = len({sentence.document for sentence in sentences}) > 1
    for index, sentence in enumerate(sentences):
        units.setdefault(sentence.document if by_document else index // goal, []).append(index)
    held: set[int] = set()
    for unit in random.Random(seed).sample(list(units.values()), len(units)):
        if len(held) < goal and len(held) + len(unit) <= 2 * goal:
            held.update(unit)
    smallest = min(units.values(), key=len)
    held = held or set(smallest)
    return [each for at, each in enumerate(sentences) if at not in held], [sentences[at] for at in sorted(held)]


def estimate_score(task: str, gold: Sequence[TaggedSentence], predicted: Sequence[Sequence[str]]) -> ScoreEstimate:
    tallies = np.array([tally(task, sentence.tags, tags) for sentence, tags in zip(gold, predicted, strict=True)])
    low, high = interval(tallies, [sentence.document for sentence in gold])
    return ScoreEstimate(f1(*tallies.sum(0).tolist()), low, high, len(gold))


def shortages(sentences: Iterable[TaggedSentence], expected: Iterable[str] = ()) -> list[str]:
    """A message for each type of entity that has too few examples, the rarest first."""
    counts = Counter(dict.fromkeys(expected, 0))
    counts.update(span.label for sentence in sentences for span in tags_to_spans(sentence.tags))
    return [
        f"{name} has {count} example{'' if count == 1 else 's'}. Add at least {FEWEST_EXAMPLES - count} more."
        for name, count in sorted(counts.items(), key=lambda item: (item[1], item[0]))
        if count < FEWEST_EXAMPLES
    ]
