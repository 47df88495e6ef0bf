"""Training the CRF and the MEMM."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array, lane_rows
from tagwright.decoding.hashing import find_all, table_of
from tagwright.decoding.lattice import Chain, Lattice
from tagwright.io.corpus import TaggedSentence
from tagwright.models.classical.features import FeatureSet, parse_template
from tagwright.models.classical.lexicon import USUAL_TAGS, Lexicon
from tagwright.models.classical.linear import Crf, Memm
from tagwright.models.classical.weights import pack_weights
from tagwright.models.folder import Tensors
from tagwright.models.scorer import chain_for
from tagwright.training.classical.likelihood import summed_weights, train_epoch
from tagwright.training.classical.word_classes import with_usual_tags
from tagwright.training.job import Trained, TrainingJob
from tagwright.training.metrics import fit_temperature, main_score

_EPOCHS = 30
_PATIENCE = 5
# Features times labels. Each takes 16 bytes in training, so past this the rarest features get no weight.
_MOST_WEIGHTS = 60_000_000
_CHUNK_WORDS = 500_000


@dataclass(frozen=True)
class LinearSettings:
    templates: list[str]
    """Those that read a class which the lexicon lacks are left out."""
    clusters: Lexicon
    rate: float = 0.15
    sparsity: float = 0.05
    """The L1 penalty: higher gives a smaller model."""
    dropout: float = 0.3
    """The share of features hidden at each step, so that weak ones learn to stand in for strong ones."""
    fewest_uses: int = 1
    """Of a feature, for it to get a weight."""


def train_linear(job: TrainingJob, settings: LinearSettings, *, local: bool) -> Trained:
    """A MEMM if `local`, else a CRF. It keeps the pass that does best on the dev sentences."""
    labels = job.labels()
    features = _feature_set(job, settings)
    data = _NumberedFeatures(job, features, settings.fewest_uses, _MOST_WEIGHTS // len(labels))
    keys = data.keys
    weights = lane_rows(len(keys) + 1, len(labels))
    history = np.zeros((len(weights), len(labels), 2), np.float32)
    chain = chain_for(job.task, labels).matrix()
    chain_history = np.zeros_like(chain)

    dev_rows, dev_edges = data.rows(job.dev)
    rng = np.random.default_rng(job.seed)
    epochs = job.epochs or _EPOCHS
    best_score = -1.0
    best_epoch = 0
    best_weights = np.zeros((len(keys), len(labels)), np.float32)
    best_chain = chain
    for epoch in range(epochs):
        for rows, gold, edges in data.chunks():
            order = rng.permutation(len(edges) - 1)
            tuning = settings.rate, settings.sparsity, settings.dropout, int(rng.integers(2**62))
            train_epoch(rows, gold, edges, order, local, weights, history, chain, chain_history, *tuning)
        # At work no feature is hidden, so each is scaled down by the share that was.
        emissions = summed_weights(dev_rows, weights)[:, : len(labels)] * np.float32(1 - settings.dropout)
        lattice = Lattice(emissions, dev_edges, Chain.from_matrix(chain))
        score = main_score(job.task, job.dev, labels, Memm.normalised(lattice) if local else lattice)
        if score >= best_score:
            best_score = score
            best_epoch = epoch
            np.multiply(weights[1:, : len(labels)], np.float32(1 - settings.dropout), out=best_weights)
            best_chain = chain.copy()
        job.progress(epoch + 1, epochs)
        if epoch - best_epoch >= _PATIENCE:
            break

    del weights, history  # packing needs their room
    tensors: Tensors = {
        **pack_weights(keys, best_weights),
        **features.lexicon.tensors(),
        "chain": np.nan_to_num(best_chain, neginf=0.0).astype(np.float32),
    }
    trained = Trained({job.task: labels}, tensors, {"templates": features.templates})
    if not local:
        # Scaling every weight alike changes no best path, only how sure the model is.
        lattice = Crf(job.task, labels, trained.settings, tensors).score([each.words for each in job.dev])
        temperature = np.float32(fit_temperature(job.dev, labels, lattice))
        tensors["step"] /= temperature
        tensors["chain"] /= temperature
    return trained


def _feature_set(job: TrainingJob, settings: LinearSettings) -> FeatureSet:
    def classes(template: str) -> set[str]:
        return {name.removeprefix("class:") for name, _ in parse_template(template) if name.startswith("class:")}

    templates = [each for each in settings.templates if classes(each) <= {USUAL_TAGS, *settings.clusters.columns}]
    needed = {name for template in templates for name in classes(template)}
    lexicon = settings.clusters.only(needed - {USUAL_TAGS})
    return FeatureSet(templates, with_usual_tags(lexicon, job.train) if USUAL_TAGS in needed else lexicon)


class _NumberedFeatures:
    """A word's features take hundreds of bytes, so those of a large corpus are worked out a chunk at a time."""

    def __init__(self, job: TrainingJob, features: FeatureSet, fewest_uses: int, most: int) -> None:
        self._features = features
        self._label_numbers = {label: number for number, label in enumerate(job.labels())}
        count = 1 + sum(len(sentence.words) for sentence in job.train) // _CHUNK_WORDS
        self._chunks = [job.train[first::count] for first in range(count)]  # each is a fair sample
        keys, uses = self._counted()
        size = min(most, int(np.count_nonzero(uses >= fewest_uses)))
        self.keys = keys[np.argsort(-uses, kind="stable")[:size]]
        """Those that get weights, the commonest first so that they share cache lines."""
        self._table = table_of(self.keys)
        self._only_chunk = [self._numbered(job.train)] if count == 1 else []

    def rows(self, sentences: list[TaggedSentence]) -> tuple[Array, Array]:
        """(words, templates): each feature's place in `keys` plus one, or 0. Then the edges of the sentences."""
        keys, edges = self._keys_of(sentences)
        return (find_all(self._table, keys.ravel()) + 1).reshape(keys.shape), edges

    def chunks(self) -> Iterable[tuple[Array, Array, Array]]:
        """For each, its rows, its words' labels and its edges."""
        return self._only_chunk or map(self._numbered, self._chunks)

    def _numbered(self, sentences: list[TaggedSentence]) -> tuple[Array, Array, Array]:
        rows, edges = self.rows(sentences)
        return rows, np.array([self._label_numbers[tag] for each in sentences for tag in each.tags], np.int32), edges

    def _keys_of(self, sentences: list[TaggedSentence]) -> tuple[Array, Array]:
        batch = self._features.encode([sentence.words for sentence in sentences])
        return self._features.keys(batch), batch.edges

    def _counted(self) -> tuple[Array, Array]:
        """The distinct keys, and the uses of each."""
        counted = [np.unique(self._keys_of(chunk)[0], return_counts=True) for chunk in self._chunks]
        keys, uses = map(np.concatenate, zip(*counted, strict=True))
        distinct, places = np.unique(keys, return_inverse=True)
        return distinct, np.bincount(places, uses)
