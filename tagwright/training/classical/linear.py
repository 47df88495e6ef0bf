"""Training the CRF and the MEMM."""

from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array, lane_rows
from tagwright.decoding.hashing import find_all, table_of
from tagwright.decoding.lattice import Chain, Lattice
from tagwright.models.classical.features import FeatureSet, parse_template
from tagwright.models.classical.lexicon import USUAL_TAGS, Lexicon
from tagwright.models.classical.linear import Crf, Memm
from tagwright.models.classical.weights import pack_weights
from tagwright.models.folder import Tensors
from tagwright.models.scorer import chain_for
from tagwright.training.classical.likelihood import summed_weights, train_epoch
from tagwright.training.job import Trained, TrainingJob
from tagwright.training.metrics import fit_temperature, main_score

_EPOCHS = 30
_PATIENCE = 5
# Features times labels. Each takes 16 bytes in training, so past this the rarest features get no weight.
_MOST_WEIGHTS = 60_000_000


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
    batch = features.encode([sentence.words for sentence in job.train])
    keys, rows = _number_features(features.keys(batch), settings.fewest_uses, _MOST_WEIGHTS // len(labels))
    index = {label: number for number, label in enumerate(labels)}
    gold = np.array([index[tag] for sentence in job.train for tag in sentence.tags], np.int32)
    weights = lane_rows(len(keys) + 1, len(labels))
    history = np.zeros((len(weights), len(labels), 2), np.float32)
    chain = chain_for(job.task, labels).matrix()
    chain_history = np.zeros_like(chain)

    dev = features.encode([sentence.words for sentence in job.dev])
    dev_keys = features.keys(dev)
    dev_rows = (find_all(table_of(keys), dev_keys.ravel()) + 1).reshape(dev_keys.shape)
    rng = np.random.default_rng(job.seed)
    epochs = job.epochs or _EPOCHS
    best_score = -1.0
    best_epoch = 0
    best_weights = np.zeros((len(keys), len(labels)), np.float32)
    best_chain = chain
    for epoch in range(epochs):
        order = rng.permutation(len(job.train))
        tuning = settings.rate, settings.sparsity, settings.dropout, int(rng.integers(2**62))
        train_epoch(rows, gold, batch.edges, order, local, weights, history, chain, chain_history, *tuning)
        # At work no feature is hidden, so each is scaled down by the share that was.
        emissions = summed_weights(dev_rows, weights)[:, : len(labels)] * np.float32(1 - settings.dropout)
        lattice = Lattice(emissions, dev.edges, Chain.from_matrix(chain))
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
    return FeatureSet(templates, lexicon.with_usual_tags(job.train) if USUAL_TAGS in needed else lexicon)


def _number_features(keys: Array, fewest_uses: int, most: int) -> tuple[Array, Array]:
    """The distinct keys, commonest first so that they share cache lines, and `keys` as their rows plus one."""
    distinct, counts = np.unique(keys, return_counts=True)
    size = min(most, int(np.count_nonzero(counts >= fewest_uses)))
    kept = distinct[np.argsort(-counts, kind="stable")[:size]]
    return kept, (find_all(table_of(kept), keys.ravel()) + 1).reshape(keys.shape)
