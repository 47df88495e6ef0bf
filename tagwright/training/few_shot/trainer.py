"""From labelled sentences to a few-shot model, with its confidences calibrated on sentences that it had not seen."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tagwright.decoding.lattice import Lattice
from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.models.few_shot.features import WordFeatures, words_of
from tagwright.models.few_shot.scorer import Head
from tagwright.progress import Progress, no_progress
from tagwright.spans import entity_types
from tagwright.task import task_named
from tagwright.training.cross_validation import consecutive_folds
from tagwright.training.few_shot.base import default_base
from tagwright.training.few_shot.head import EPOCHS, fit_head, with_temperature
from tagwright.training.job import Trained, TrainingJob
from tagwright.training.metrics import fit_temperature

# A large corpus needs fewer passes.
_MANY_SENTENCES = 2000
_MOST_SENTENCES_TO_CALIBRATE = 500


@dataclass(frozen=True)
class Examples:
    """Labelled sentences, encoded once however many heads learn from them."""

    sentences: list[TaggedSentence]
    features: WordFeatures

    @classmethod
    def encode(cls, sentences: list[TaggedSentence]) -> "Examples":
        return cls(sentences, default_base().reader.read([sentence.words for sentence in sentences]))

    def only(self, indices: list[int]) -> "Examples":
        return Examples([self.sentences[index] for index in indices], self.features.of_sentences(indices))

    def labels(self) -> list[str]:
        types = entity_types(tag for sentence in self.sentences for tag in sentence.tags)
        return sorted(["O", *(f"{place}-{name}" for name in types for place in "BI")])

    def fit(self, labels: list[str], seed: int = 0, epochs: int = EPOCHS, progress: Progress = no_progress) -> Head:
        tags = [tag for sentence in self.sentences for tag in sentence.tags]
        width = default_base().reader.width
        return fit_head(self.features, tags, labels, width, seed=seed, epochs=epochs, progress=progress)


def train_few_shot(job: TrainingJob) -> Trained:
    if not task_named(job.task).marks_spans or job.language != "en":
        raise TagwrightError(
            f"The few-shot family learns English entities, not {job.task} in {job.language}. Use --family crf."
        )
    return train_on_examples(Examples.encode(job.train), job)


def train_on_examples(examples: Examples, job: TrainingJob) -> Trained:
    """With no dev sentences it cross-validates, which is quick since the encoder is frozen."""
    labels = examples.labels()
    if labels == ["O"]:
        raise TagwrightError("No sentence has an entity, so there is nothing to learn. Label some.")
    epochs = job.epochs or (EPOCHS // 2 if len(examples.sentences) > _MANY_SENTENCES else EPOCHS)
    head = examples.fit(labels, job.seed, epochs, job.progress)
    held_out_tags = None
    if job.dev:
        dev = Examples.encode(job.dev[:_MOST_SENTENCES_TO_CALIBRATE])
        head = with_temperature(head, fit_temperature(dev.sentences, labels, head.lattice(dev.features, labels)))
    elif len(folds := consecutive_folds(examples.sentences)) > 1:
        held_out_tags, lattice = _cross_validate(examples, labels, folds, job.seed, max(1, epochs // 2))
        head = with_temperature(head, fit_temperature(examples.sentences, labels, lattice))
    base = default_base()
    return Trained({job.task: labels}, base.tensors | head.tensors(), dict(base.settings), held_out_tags)


def _cross_validate(
    examples: Examples, labels: list[str], folds: list[list[int]], seed: int, epochs: int
) -> tuple[list[list[str]], Lattice]:
    """Each sentence's tags and scores from a head that had not seen it. The lattice has the last head's chain."""
    edges = examples.features.edges
    emissions = np.empty((edges[-1], len(labels)), np.float32)
    tags: dict[int, list[str]] = {}
    for fold in folds:
        others = [index for other in folds if other is not fold for index in other]
        head = examples.only(others).fit(labels, seed, epochs)
        lattice = head.lattice(examples.features.of_sentences(fold), labels)
        emissions[words_of(edges, fold)[0]] = lattice.emissions
        tags.update(zip(fold, best_tags(lattice, labels), strict=True))
    return [tags[index] for index in range(len(tags))], Lattice(emissions, edges, lattice.chain)


def best_tags(lattice: Lattice, labels: list[str]) -> list[list[str]]:
    tags = [labels[number] for number in lattice.best_path().tolist()]
    return [tags[first:stop] for first, stop in pairwise(lattice.edges.tolist())]
