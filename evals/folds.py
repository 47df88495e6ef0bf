"""Cross-validation: each part of a labelled file is scored by systems that know only the other parts."""

import random
from collections import defaultdict
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.models.folder import sentence_hashes
from tagwright.tagging.loading import load
from tagwright.tagging.tagger import Tagger
from tagwright.training.job import TrainingJob
from tagwright.training.train import corpus_use, hold_out, train


def assign_folds(sentences: list[TaggedSentence], count: int, seed: int) -> list[int]:
    """The fold of each sentence. A document stays whole where there are enough of them, and copies stay together."""
    documents = [sentence.document for sentence in sentences]
    keys = documents if len(set(documents)) >= count else sentence_hashes(each.words for each in sentences).tolist()
    groups: dict[object, list[int]] = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    if len(groups) < count:
        raise TagwrightError(f"{len(groups)} different sentences cannot fill {count} folds. Lower --folds.")
    shuffled = random.Random(seed).sample(list(groups.values()), len(groups))
    folds = [0] * len(sentences)
    sizes = [0] * count
    for group in sorted(shuffled, key=len, reverse=True):
        smallest = sizes.index(min(sizes))
        sizes[smallest] += len(group)
        for index in group:
            folds[index] = smallest
    return folds


def train_for_fold(
    family: str, task: str, language: str, sentences: list[TaggedSentence], seed: int, folder: Path
) -> Tagger:
    """As `tagwright train` would, with its dev sentences taken from those it may learn from."""
    if len(sentences) < 2:
        raise TagwrightError(f"The other folds leave {family} under two sentences to learn from. Label more.")
    learnt, dev = hold_out(sentences, seed)
    job = TrainingJob(task=task, train=learnt, dev=dev, language=language, seed=seed)
    train(family, job, folder, [corpus_use("the other folds", learnt)], "held out")
    return load(folder)
