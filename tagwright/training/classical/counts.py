"""Training the baseline and the HMM, which is counting."""

from collections import Counter
from itertools import pairwise

import numpy as np

from tagwright.models.classical.hmm import DEFAULT_SETTINGS
from tagwright.models.folder import Tensors, pack_words
from tagwright.models.scorer import chain_for
from tagwright.text.normalise import readable
from tagwright.training.job import Trained, TrainingJob


def count_words(job: TrainingJob) -> Tensors:
    index = {label: number for number, label in enumerate(job.labels())}
    pairs = Counter(pair for each in job.train for pair in zip(readable(each.words), each.tags, strict=True))
    ordered = sorted(pairs)
    tags_per_word = Counter(word for word, _ in ordered)
    narrow = np.min_scalar_type(len(index))
    return {
        "words": pack_words(list(tags_per_word)),
        "tags_per_word": np.array(list(tags_per_word.values()), narrow),
        "tags": np.array([index[tag] for _, tag in ordered], narrow),
        "counts": np.array([pairs[pair] for pair in ordered], np.min_scalar_type(max(pairs.values()))),
    }


def train_baseline(job: TrainingJob) -> Trained:
    return Trained({job.task: job.labels()}, count_words(job))


def train_hmm(job: TrainingJob) -> Trained:
    labels = job.labels()
    index = {label: number for number, label in enumerate(labels)}
    steps = np.zeros((len(labels) + 1,) * 2)  # as Chain.matrix
    for sentence in job.train:
        for before, after in pairwise([-1, *(index[tag] for tag in sentence.tags), -1]):
            steps[before, after] += 1
    steps += 0.1 * np.isfinite(chain_for(job.task, labels).matrix())
    steps[-1, -1] = 0
    chain = np.log(np.maximum(steps / steps.sum(1, keepdims=True), 1e-30)).astype(np.float32)
    return Trained({job.task: labels}, {**count_words(job), "chain": chain}, dict(DEFAULT_SETTINGS))
