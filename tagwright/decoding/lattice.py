"""Inference on a linear chain, for every family of tagger.

A path y over n words scores start[y0] + sum(emissions[t, yt]) + sum(transitions[yt-1, yt]) + end[yn-1].
A score of -inf forbids a step. Everything here is exact and O(n K^2) for K labels, unless a beam is given.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagwright.decoding.compiled import Array, compiled, compiled_later
from tagwright.decoding.viterbi import argmax, shortcuts, viterbi
from tagwright.spans import may_follow

_LARGEST_EXPONENT = 700.0  # Python raises an error where exp overflows
# While scaled sums stay within this factor of 1, what underflows is too small to matter.
_SAFE_RANGE = 1e100
_NO_GRID = np.empty((0, 0))
_NO_LOOKAHEAD = np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Chain:
    """The scores that do not depend on the words."""

    start: Array  # (K,)
    transitions: Array  # (K, K); [i, j] scores label j after label i
    end: Array  # (K,)

    @classmethod
    def free(cls, size: int) -> "Chain":
        return cls(np.zeros(size), np.zeros((size, size)), np.zeros(size))

    @classmethod
    def from_matrix(cls, matrix: Array) -> "Chain":
        """From (K + 1, K + 1), whose last row is the start of a sentence and last column its end."""
        return cls(*(np.array(part, np.float64) for part in (matrix[-1, :-1], matrix[:-1, :-1], matrix[:-1, -1])))

    def matrix(self) -> Array:
        return np.block([[self.transitions, self.end[:, None]], [self.start, 0.0]])

    def constrained(self, labels: Sequence[str]) -> "Chain":
        """With the steps that IOB2 does not allow forbidden."""
        legal = np.array([[may_follow(before, label) for label in labels] for before in (None, *labels)])
        barred = np.where(legal, 0.0, -np.inf)
        return Chain(self.start + barred[0], self.transitions + barred[1:], self.end)

    @cached_property
    def _shortcuts(self) -> tuple[Array, Array]:
        return shortcuts(self.transitions)

    @cached_property
    def _factors(self) -> tuple[Array, Array, Array, Array, Array]:
        """Exponentials, with exp(transitions[i, j]) = shared[j] + extra[i, j], and each row's span of extras (K, 2).

        Under IOB2 constraints alone a row has one extra at most, so a word costs O(K).
        """
        with np.errstate(all="ignore"):  # `_scaled_posterior` notices an overflow
            start, steps, end = (np.exp(part) for part in (self.start, self.transitions, self.end))
            shared = steps.min(0)
            extra = steps - shared
        is_extra = extra != 0
        spans = np.stack([is_extra.argmax(1), len(extra) - is_extra[:, ::-1].argmax(1)], 1) * is_extra.any(1)[:, None]
        return start, shared, extra, spans.astype(np.uint32), end


@dataclass(slots=True)
class Lattice:
    """Sentences end to end, with a score for each label of each word."""

    emissions: Array  # (words, K)
    edges: Array  # (sentences + 1,); sentence s is words edges[s]:edges[s + 1], and may be empty
    chain: Chain
    lookahead: Array | None = None
    """(words, K): the part of `emissions` that belongs to the next word's step, which a beam must not see."""

    def best_path(self, beam: int | None = None) -> Array:
        """(words,): each word's label on its sentence's best path. A beam of 1 is greedy decoding."""
        return self._decode(beam, _NO_GRID)[0]

    def trellis(self) -> tuple[Array, Array, Array]:
        """For one sentence: the best path, the best score that reaches each cell, and each backpointer."""
        grid = np.empty(self.emissions.shape)
        path, backpointers = self._decode(None, grid)
        return path, grid, backpointers

    def posterior(self) -> tuple[Array, Array]:
        """Each label's probability at each word (words, K), and each sentence's log partition."""
        chain = self.chain
        marginals, partitions, unsafe = _scaled_posterior(self.emissions, self.edges, *chain._factors)
        for sentence in unsafe:
            words = slice(*self.edges[sentence : sentence + 2])
            emissions = self.emissions[words].astype(np.float64)
            marginals[words], partitions[sentence] = _log_posterior(
                emissions, chain.start, chain.transitions, chain.end
            )
        return marginals, partitions

    def path_score(self, path: Array) -> float:
        """The score of a path through one sentence."""
        chain, words = self.chain, self.emissions[np.arange(len(path)), path]
        steps = chain.start[path[0]] + chain.transitions[path[:-1], path[1:]].sum() + chain.end[path[-1]]
        return float(words.sum(dtype=np.float64) + steps)

    def n_best(self, count: int) -> list[tuple[Array, float]]:
        """Up to `count` paths through one sentence and their scores, best first."""
        size = len(self.chain.start)
        scores = (self.chain.start + self.emissions[0])[:, None]  # (K, paths kept for each label)
        history = []
        for emissions in self.emissions[1:]:
            kept = scores.shape[1]
            reached = (scores.reshape(-1, 1) + np.repeat(self.chain.transitions, kept, 0)).T  # (K, K * kept)
            sources = np.argsort(-reached, 1, kind="stable")[:, :count]
            scores = np.take_along_axis(reached, sources, 1) + emissions[:, None]
            history.append((sources, kept))
        totals = (scores + self.chain.end[:, None]).ravel()
        found = []
        for cell in np.argsort(-totals, kind="stable")[: min(count, int(np.isfinite(totals).sum()))]:
            label, rank = divmod(cell, len(totals) // size)
            path = [label]
            for sources, kept in reversed(history):
                label, rank = divmod(sources[label, rank], kept)
                path.append(label)
            found.append((np.array(path[::-1]), float(totals[cell])))
        return found

    def _decode(self, beam: int | None, grid: Array) -> tuple[Array, Array]:
        chain = self.chain
        unseen = _NO_LOOKAHEAD if self.lookahead is None else self.lookahead
        width = beam or len(chain.start)
        scores = chain.start, chain.transitions, chain.end
        return viterbi(self.emissions, self.edges, *scores, *chain._shortcuts, width, unseen, grid)


def edges_of(sentences: Sequence[Sequence[str]]) -> Array:
    return np.fromiter(itertools.accumulate(map(len, sentences), initial=0), np.int64, len(sentences) + 1)


# These use `math`, since numpy's exp and log can differ in their last bit from those of compiled code.
@compiled
def log_sum_exp(scores: Array) -> float:
    top = scores[argmax(scores)]
    if top == -np.inf:
        return -np.inf
    total = 0.0
    for score in scores:
        total += math.exp(score - top)
    return float(top + math.log(total))


@compiled
def _log_product(scores: Array, steps: Array, weights: Array, result: Array) -> None:
    """result[j] = log_sum_exp(scores + steps[:, j]), with `weights` = exp(steps) to save K^2 exponentials."""
    size = len(scores)
    top = scores[argmax(scores)]
    for label in range(size):
        result[label] = 0.0
    for source in range(size):
        share = math.exp(scores[source] - top)
        for label in range(size):
            result[label] += share * weights[source, label]
    for label in range(size):
        if 1e-150 < result[label] < 1e150 and weights[size, label] < 1e100:
            result[label] = top + math.log(result[label])
        else:  # the short cut may have overflowed or lost a term
            result[label] = log_sum_exp(scores + steps[:, label])


@compiled
def step_tables(transitions: Array) -> tuple[Array, Array, Array, Array]:
    """What `forward_backward` needs: the transitions each way round, each with its exponentials."""
    size = len(transitions)
    reverse = np.empty((size, size))
    ahead, back = (
        np.zeros((size + 1, size)),
        np.zeros((size + 1, size)),
    )  # the last row is the column's greatest
    for source in range(size):
        for label in range(size):
            reverse[label, source] = transitions[source, label]
            weight = math.exp(min(transitions[source, label], _LARGEST_EXPONENT))
            ahead[source, label] = back[label, source] = weight
            ahead[size, label] = max(ahead[size, label], weight)
            back[size, source] = max(back[size, source], weight)
    return transitions, ahead, reverse, back


@compiled
def forward_backward(
    emissions: Array, start: Array, tables: tuple[Array, Array, Array, Array], end: Array
) -> tuple[Array, Array, float]:
    """For one sentence: alpha and beta, each (words, K), and the log partition.

    alpha[t, j] sums the paths that end in j at t, its emission included; beta[t, j] sums their continuations.
    """
    transitions, ahead, reverse, back = tables
    length, size = len(emissions), len(start)
    alpha, beta, scores = np.empty((length, size)), np.empty((length, size)), np.empty(size)
    for label in range(size):
        alpha[0, label] = start[label] + emissions[0, label]
        beta[length - 1, label] = end[label]
    for word in range(1, length):
        _log_product(alpha[word - 1], transitions, ahead, alpha[word])
        for label in range(size):
            alpha[word, label] += emissions[word, label]
            scores[label] = beta[length - word, label] + emissions[length - word, label]
        _log_product(scores, reverse, back, beta[length - word - 1])
    for label in range(size):
        scores[label] = alpha[length - 1, label] + end[label]
    return alpha, beta, log_sum_exp(scores)


@compiled_later(microseconds=20)
def _log_posterior(emissions: Array, start: Array, transitions: Array, end: Array) -> tuple[Array, float]:
    """For one sentence, with scores of any size."""
    marginals, beta, partition = forward_backward(emissions, start, step_tables(transitions), end)
    for word in range(len(emissions)):
        for label in range(len(start)):
            marginals[word, label] = math.exp(min(marginals[word, label] + beta[word, label] - partition, 0.0))
    return marginals, partition


@compiled_later(microseconds=6)
def _scaled_posterior(
    emissions: Array, edges: Array, start: Array, shared: Array, extra: Array, spans: Array, end: Array
) -> tuple[Array, Array, Array]:
    """Forward-backward on probabilities that are rescaled at each word (Rabiner 1989), which takes few exponentials.

    It also lists the sentences whose scores are too extreme for that. Their results mean nothing.
    """
    size, count = len(start), len(edges) - 1
    marginals, partitions = np.zeros(emissions.shape), np.zeros(count)
    unsafe, unsafe_count = np.empty(count, np.int64), 0
    longest = 0
    for sentence in range(count):
        longest = max(longest, edges[sentence + 1] - edges[sentence])
    weights = np.empty((longest, size))  # each emission's exponential, over its word's scale
    for sentence in range(count):
        first, stop = edges[sentence], edges[sentence + 1]
        if first == stop:
            continue
        alpha = marginals[first:stop]
        partitions[sentence] = _forward(emissions[first:stop], start, shared, extra, spans, alpha, weights)
        if not math.isnan(partitions[sentence]):
            partitions[sentence] += _backward(alpha, weights, shared, extra, spans, end)
        if math.isnan(partitions[sentence]):
            unsafe[unsafe_count] = sentence
            unsafe_count += 1
    return marginals, partitions, unsafe[:unsafe_count]


@compiled
def _forward(
    emissions: Array, start: Array, shared: Array, extra: Array, spans: Array, alpha: Array, weights: Array
) -> float:
    """Fills `alpha`, whose rows sum to 1, and `weights`. Gives the log of all the scales, or NaN if one is unsafe."""
    size, log_scale = len(start), 0.0
    for word in range(len(emissions)):
        for label in range(size):
            alpha[word, label] = shared[label] if word else start[label]
        for source in range(size if word else 0):
            share = alpha[word - 1, source]
            for target in range(spans[source, 0], spans[source, 1]):
                alpha[word, target] += share * extra[source, target]
        top, total = np.float64(emissions[word, argmax(emissions[word])]), 0.0
        for label in range(size):
            weights[word, label] = math.exp(emissions[word, label] - top)
            total += alpha[word, label] * weights[word, label]
        if not 1 / _SAFE_RANGE < total < _SAFE_RANGE:
            return math.nan
        for label in range(size):
            weights[word, label] *= 1 / total
            alpha[word, label] *= weights[word, label]
        log_scale += top + math.log(total)
    return log_scale


@compiled
def _backward(alpha: Array, weights: Array, shared: Array, extra: Array, spans: Array, end: Array) -> float:
    """Turns `alpha` into marginals. Gives the log of the end's scale, or NaN if a sum is unsafe."""
    size, total = len(end), 0.0
    for label in range(size):
        total += alpha[-1, label] * end[label]
    if not 1 / _SAFE_RANGE < total < _SAFE_RANGE:
        return math.nan
    beta = np.empty(size)
    for label in range(size):
        beta[label] = end[label] / total
    for word in range(len(alpha) - 1, -1, -1):
        onward = 0.0
        for label in range(size):
            if not beta[label] < _SAFE_RANGE:
                return math.nan
            alpha[word, label] = min(alpha[word, label] * beta[label], 1.0)
            weights[word, label] *= beta[label]
            onward += shared[label] * weights[word, label]
        for source in range(size):
            reached = onward
            for target in range(spans[source, 0], spans[source, 1]):
                reached += extra[source, target] * weights[word, target]
            beta[source] = reached
    return math.log(total)
