"""Training the baseline and the HMM, which is counting."""

from collections import Counter
from itertools import pairwise

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.models.classical.counts import word_hash
from tagwright.models.classical.hmm import DEFAULT_SETTINGS, backwards
from tagwright.models.folder import Tensors, pack_words
from tagwright.models.scorer import chain_for
from tagwright.text.normalise import readable
from tagwright.training.job import Trained, TrainingJob


def count_words(job: TrainingJob) -> Tensors:
    """By the words' hashes, in order."""
    index = {label: number for number, label in enumerate(job.labels())}
    pairs = Counter(
        (word_hash(word), tag) for each in job.train for word, tag in zip(readable(each.words), each.tags, strict=True)
    )
    ordered = sorted(pairs)
    tags_per_word = Counter(key for key, _ in ordered)
    narrow = np.min_scalar_type(len(index))
    return {
        "word_hashes": np.array(list(tags_per_word), np.uint32),
        "tags_per_word": np.array(list(tags_per_word.values()), narrow),
        "tags": np.array([index[tag] for _, tag in ordered], narrow),
        "counts": np.array([pairs[pair] for pair in ordered], np.min_scalar_type(max(pairs.values()))),
    }


def _shared_endings(job: TrainingJob, word_hashes: Array) -> Tensors:
    """Each rare word's row, and as much of its ending as another rare word has too. That is never the whole word."""
    uses = Counter(word for each in job.train for word in readable(each.words))
    longest = int(DEFAULT_SETTINGS["longest_suffix"])
    # The first character of each is the word's kind.
    endings = {
        word: backwards(word)[: 1 + min(longest, len(word) - 1)]
        for word, count in uses.items()
        if count < DEFAULT_SETTINGS["rare_below"]
    }
    sharers = Counter(ending[:length] for ending in endings.values() for length in range(1, len(ending) + 1))
    rare = []
    for word, ending in endings.items():
        length = len(ending)
        while length > 1 and sharers[ending[:length]] < 2:
            length -= 1
        rare.append((ending[:length], word_hash(word)))
    rare.sort()
    rows = np.searchsorted(word_hashes, [key for _, key in rare])
    return {
        "endings": pack_words([ending for ending, _ in rare]),
        "ending_rows": rows.astype(np.min_scalar_type(len(word_hashes))),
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
    counts = count_words(job)
    tensors = {**counts, **_shared_endings(job, counts["word_hashes"]), "chain": chain}
    return Trained({job.task: labels}, tensors, dict(DEFAULT_SETTINGS))
