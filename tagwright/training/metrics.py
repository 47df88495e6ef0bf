"""Accuracy, strict span F1 and calibration: the one place where any system is scored."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from tagwright.decoding.lattice import Chain, Lattice
from tagwright.io.corpus import TaggedSentence
from tagwright.spans import Span, tags_to_spans
from tagwright.tagging.entities import Calibration, spaced_sentence, weakest_log_odds
from tagwright.tagging.tagger import Prediction, Tagger
from tagwright.task import task_named

_FEWEST_WORDS_TO_CALIBRATE = 200
_NEWTON_STEPS = 20


def tally(task: str, gold: Sequence[str], predicted: Sequence[str]) -> tuple[int, int, int]:
    """One sentence's right, predicted and gold items: entities for ner, else words."""
    if task_named(task).marks_spans:
        wanted, found = set(tags_to_spans(gold)), set(tags_to_spans(predicted))
        return len(wanted & found), len(found), len(wanted)
    return sum(ours == theirs for ours, theirs in zip(gold, predicted, strict=True)), len(gold), len(gold)


def f1(right: float, predicted: float, gold: float) -> float:
    """Where every word gets one tag, this is accuracy."""
    return 2 * right / (predicted + gold) if right else 0.0


def measures(
    task: str,
    gold: Sequence[TaggedSentence],
    predicted: Sequence[Sequence[str]],
    known: Container[str] | None = None,
) -> dict[str, float]:
    """From 0 to 1. Unknown-word accuracy is over the words that are not in `known`."""
    tallies = [tally(task, sentence.tags, tags) for sentence, tags in zip(gold, predicted, strict=True)]
    right, found, wanted = map(sum, zip(*tallies, strict=True))
    scores = {"accuracy": f1(right, found, wanted)}
    if task_named(task).marks_spans:
        scores = {
            "f1": f1(right, found, wanted),
            "precision": right / max(found, 1),
            "recall": right / max(wanted, 1),
        }
    scores["sentence_accuracy"] = sum(each[0] == each[1] == each[2] for each in tallies) / len(tallies)
    unknown = [
        ours == theirs
        for sentence, tags in zip(gold, predicted, strict=True)
        for word, ours, theirs in zip(sentence.words, sentence.tags, tags, strict=True)
        if known is not None and word not in known
    ]
    return scores | ({"unknown_word_accuracy": sum(unknown) / len(unknown)} if unknown else {})


def main_score(task: str, gold: Sequence[TaggedSentence], labels: list[str], lattice: Lattice) -> float:
    """The accuracy, or for ner the F1, of a lattice's best paths."""
    tags = [labels[number] for number in lattice.best_path().tolist()]
    predicted = [tags[first:stop] for first, stop in pairwise(lattice.edges.tolist())]
    return measures(task, gold, predicted)[task_named(task).measure]


def calibration_error(confidences: Iterable[float], right: Iterable[bool], bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    claimed, earned = np.fromiter(confidences, float), np.fromiter(right, float)
    gaps = np.bincount(np.minimum((claimed * bins).astype(int), bins - 1), claimed - earned)
    return float(np.abs(gaps).sum() / len(claimed))


def fit_temperature(gold: Sequence[TaggedSentence], labels: Sequence[str], lattice: Lattice) -> float:
    """What to divide all scores by, for the gold tags to get their highest marginal probability.

    `labels` has the tag that each column of the lattice is shown as, so one tag may stand in it several times.
    """
    tags = np.array([tag for sentence in gold for tag in sentence.tags], object)
    is_right = np.equal.outer(tags, np.array(labels, object)).astype(bool)  # (words, labels)
    known = is_right.any(1)
    if known.sum() < _FEWEST_WORDS_TO_CALIBRATE:
        return 1.0

    def loss(temperature: float) -> float:
        chain = Chain.from_matrix(lattice.chain.matrix() / temperature)
        marginals, _ = Lattice(lattice.emissions / temperature, lattice.edges, chain).posterior()
        return -float(np.log(marginals.sum(1, where=is_right)[known] + 1e-9).sum())

    low, high = 0.5, 3.0
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if loss(middle * 1.005) < loss(middle) else (low, middle)
    return (low + high) / 2


def judged_entities(gold: Sequence[TaggedSentence], prediction: Prediction) -> Iterator[tuple[list[float], Span, bool]]:
    """Each predicted entity, with its sentence's confidences and whether it is exactly right."""
    for sentence, tags, confidences in zip(gold, prediction.tags, prediction.confidences or (), strict=True):
        wanted = tags_to_spans(sentence.tags)
        for span in tags_to_spans(tags):
            yield confidences, span, span in wanted


def fit_entity_calibration(gold: Sequence[TaggedSentence], prediction: Prediction) -> Calibration:
    """A logistic regression from the log odds of an entity's least sure word to its being right."""
    judged = list(judged_entities(gold, prediction))
    inputs = np.array([(weakest_log_odds(each, span.start, span.end), 1.0) for each, span, _ in judged]).reshape(-1, 2)
    right = np.array([is_right for _, _, is_right in judged], float)
    weights = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        # The identity is a weak prior, which keeps a tiny sample from giving infinite weights.
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (right - chances) - weights)
    return round(float(weights[0]), 4), round(float(weights[1]), 4)


def judged_confidences(tagger: Tagger, gold: Sequence[TaggedSentence]) -> tuple[list[float], list[bool]]:
    """The confidence of each entity that a tagger finds, and whether it is exactly right."""
    texts, sentences = zip(*(spaced_sentence(each.words) for each in gold), strict=True)
    tagger.annotate(list(sentences), confidence=True)
    claimed, right = [], []
    for text, sentence, wanted in zip(texts, sentences, gold, strict=True):
        spans = tags_to_spans(wanted.tags)
        places = {(sentence.starts[start], sentence.ends[end - 1], label) for start, end, label in spans}
        for entity in tagger.entities(text, [sentence]):
            claimed.append(entity.confidence or 0.0)
            right.append((entity.start, entity.end, entity.label) in places)
    return claimed, right
