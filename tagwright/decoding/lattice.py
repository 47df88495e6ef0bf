"""Inference on a linear chain, in log space, for every family of tagger.

A path y over n words scores start[y0] + sum(emissions[t, yt]) + sum(transitions[yt-1, yt]) + end[yn-1].
A score of -inf forbids a step. Everything here is exact and O(n K^2) for K labels, unless a beam is given.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagwright.decoding.compiled import Array, compiled, compiled_later, inlined
from tagwright.spans import may_follow

_MOST_LABELS_PRUNED = 256  # the table of leads takes K^3 steps to make
_LARGEST_EXPONENT = 700.0  # Python raises an error where exp overflows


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
    def leads(self) -> Array:
        """(K, K); [b, i] is how far label b must lead label i for no next label to be best reached from i."""
        if len(self.start) > _MOST_LABELS_PRUNED:
            return np.full(self.transitions.shape, np.inf)
        with np.errstate(invalid="ignore"):  # -inf less -inf: a step that neither can take
            return np.array([np.fmax.reduce(self.transitions - row, 1, initial=-np.inf) for row in self.transitions])


@dataclass(frozen=True)
class Lattice:
    """Sentences end to end, with a score for each label of each word."""

    emissions: Array  # (words, K)
    edges: Array  # (sentences + 1,); sentence s is words edges[s]:edges[s + 1], and may be empty
    chain: Chain
    lookahead: Array | None = None
    """(words, K): the part of `emissions` that belongs to the next word's step, which a beam must not see."""

    def best_path(self, beam: int | None = None) -> Array:
        """(words,): each word's label on its sentence's best path. A beam of 1 is greedy decoding."""
        return self._decode(beam, np.empty((0, 0)))[0]

    def trellis(self) -> tuple[Array, Array, Array]:
        """For one sentence: the best path, the best score that reaches each cell, and each backpointer."""
        grid = np.empty(self.emissions.shape)
        path, backpointers = self._decode(None, grid)
        return path, grid, backpointers

    def posterior(self) -> tuple[Array, Array]:
        """Each label's probability at each word (words, K), and each sentence's log partition."""
        return _posterior(self.emissions, self.edges, self.chain.start, self.chain.transitions, self.chain.end)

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
        unseen = self.emissions[:0] if self.lookahead is None else self.lookahead
        width = beam or len(chain.start)
        return _viterbi(
            self.emissions,
            self.edges,
            chain.start,
            chain.transitions,
            chain.end,
            chain.leads,
            width,
            unseen,
            grid,
        )


def edges_of(sentences: Sequence[Sequence[str]]) -> Array:
    return np.fromiter(itertools.chain((0,), map(len, sentences)), np.int64, len(sentences) + 1).cumsum()


@inlined
def _argmax(scores: Array) -> int:
    best, top = 0, scores[0]
    for label in range(1, len(scores)):
        if scores[label] > top:
            best, top = label, scores[label]
    return best


@inlined
def _keep_best(scores: Array, ranking: Array, beam: int, lookahead: Array, word: int) -> None:
    for label in range(len(scores)):
        ranking[label] = scores[label] - (lookahead[word, label] if len(lookahead) else 0.0)
    for _ in range(beam):
        ranking[_argmax(ranking)] = -np.inf
    for label in range(len(scores)):
        if ranking[label] > -np.inf:
            scores[label] = -np.inf


@compiled_later(microseconds=3)
def _viterbi(
    emissions: Array,
    edges: Array,
    start: Array,
    transitions: Array,
    end: Array,
    leads: Array,
    beam: int,
    lookahead: Array,
    grid: Array,
) -> tuple[Array, Array]:
    size = len(start)
    path = np.empty(len(emissions), np.int32)
    backpointers = np.empty((len(emissions), size), np.int16)
    scores, reached = (
        np.empty(size),
        np.empty(size),
    )  # the best path into each label, after and before its word
    for sentence in range(len(edges) - 1):
        first, stop = edges[sentence], edges[sentence + 1]
        if first == stop:
            continue
        for label in range(size):
            reached[label] = start[label]
        for word in range(first, stop):
            for label in range(size):
                scores[label] = reached[label] + emissions[word, label]
            if len(grid):
                for label in range(size):
                    grid[word, label] = scores[label]
            if word + 1 == stop:
                break
            if beam < size:
                _keep_best(scores, reached, beam, lookahead, word)
            leader = _argmax(scores)
            top = scores[leader]
            for label in range(size):
                reached[label] = top + transitions[leader, label]
                backpointers[word + 1, label] = leader
            for source in range(size):
                # Most labels trail the leader by too much to win any step, which saves their whole row.
                if top - scores[source] < leads[leader, source]:
                    for label in range(size):
                        score = scores[source] + transitions[source, label]
                        if score > reached[label]:
                            reached[label] = score
                            backpointers[word + 1, label] = source
        for label in range(size):
            scores[label] += end[label]
        path[stop - 1] = _argmax(scores)
        for word in range(stop - 1, first, -1):
            path[word - 1] = backpointers[word, path[word]]
    return path, backpointers


# These use `math`, since numpy's exp and log can differ in their last bit from those of compiled code.
@compiled
def log_sum_exp(scores: Array) -> float:
    top = scores[_argmax(scores)]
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
    top = scores[_argmax(scores)]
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
def _posterior(emissions: Array, edges: Array, start: Array, transitions: Array, end: Array) -> tuple[Array, Array]:
    marginals, partitions = np.empty(emissions.shape), np.zeros(len(edges) - 1)
    tables = step_tables(transitions)
    for sentence in range(len(edges) - 1):
        first, stop = edges[sentence], edges[sentence + 1]
        if first < stop:
            alpha, beta, partitions[sentence] = forward_backward(emissions[first:stop], start, tables, end)
            for word in range(stop - first):
                for label in range(len(start)):
                    share = alpha[word, label] + beta[word, label] - partitions[sentence]
                    marginals[first + word, label] = math.exp(min(share, 0.0))
    return marginals, partitions
