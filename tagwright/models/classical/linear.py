"""The CRF and the MEMM: the same features and weights, normalised over whole paths or word by word."""

from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.decoding.threads import one_blas_thread
from tagwright.models.classical.feature_names import feature_names
from tagwright.models.classical.features import FeatureSet
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.classical.weights import FeatureWeights
from tagwright.models.folder import Tensors
from tagwright.models.scorer import Term, chain_for, changed_steps
from tagwright.text.coded import CodedWords, coded


class Crf:
    log_probabilities = False

    def __init__(self, task: str, labels: list[str], settings: dict[str, Any], tensors: Tensors) -> None:
        self.labels = labels
        self.chain = chain_for(task, labels, tensors["chain"])
        self.features = FeatureSet(settings["templates"], Lexicon.from_tensors(tensors))
        self._weights = FeatureWeights(self.features, tensors, len(labels))

    def score(self, sentences: list[list[str]]) -> Lattice:
        return self.score_coded(coded(sentences), edges_of(sentences))

    def score_coded(self, words: CodedWords, edges: Array) -> Lattice:
        return Lattice(self._weights.sums(words, edges), edges, self.chain)

    def terms(self, words: list[str], chosen: Array, rival: Array) -> list[Term]:
        batch = self.features.encode([words])
        keys, matrix = self.features.keys(batch), self.chain.matrix()
        terms = [
            Term(about, matrix[ours], matrix[theirs])
            for about, ours, theirs in changed_steps(words, self.labels, chosen, rival)
        ]
        for word in np.flatnonzero(chosen != rival).tolist():
            weights = self._weights.of(keys[word])  # (templates, labels)
            terms += [
                Term(name, float(row[chosen[word]]), float(row[rival[word]]))
                for name, row in zip(feature_names(self.features, batch, words, word), weights, strict=True)
            ]
        return terms


class Memm(Crf):
    """Each step is a softmax over the next label, given the word's features and the previous label.

    A step's normaliser depends on the previous label alone, so it moves into the previous word's emission,
    and a path's score on the shared lattice is exactly its log probability.
    """

    def score_coded(self, words: CodedWords, edges: Array) -> Lattice:
        return self.normalised(super().score_coded(words, edges))

    @staticmethod
    @one_blas_thread()
    def normalised(raw: Lattice) -> Lattice:
        top = raw.emissions.max(1, keepdims=True)
        shares = np.exp(raw.emissions - top, dtype=np.float64)
        # (words, labels + 1): each word's normaliser after each label, and at the start of a sentence
        normalisers = np.log(shares @ np.exp(raw.chain.matrix()[:, :-1]).T + 1e-300) + top
        firsts = raw.edges[:-1][np.diff(raw.edges) > 0]
        lookahead = -np.roll(normalisers[:, :-1], -1, 0).astype(np.float32)
        lookahead[firsts - 1] = 0  # the last word of each sentence
        emissions = raw.emissions + lookahead
        emissions[firsts] -= normalisers[firsts, -1:]
        return Lattice(emissions, raw.edges, raw.chain, lookahead)

    def terms(self, words: list[str], chosen: Array, rival: Array) -> list[Term]:
        lookahead = self.score([words]).lookahead
        assert lookahead is not None
        return super().terms(words, chosen, rival) + [
            Term(
                f'the softmax at "{words[word + 1]}" is normalised after {self.labels[chosen[word]]}, '
                f"not after {self.labels[rival[word]]}",
                float(lookahead[word, chosen[word]]),
                float(lookahead[word, rival[word]]),
            )
            for word in np.flatnonzero(chosen[:-1] != rival[:-1])
        ]
