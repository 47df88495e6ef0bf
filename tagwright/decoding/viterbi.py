"""The best path through each sentence of a lattice."""

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later, inlined

_MOST_LABELS_PRUNED = 256  # the table of leads takes K^3 steps to make
_FEW_SOURCES = 2  # under IOB2, I-X follows only B-X and I-X


def shortcuts(transitions: Array) -> tuple[Array, Array]:
    """The leads (K, K), and the rare steps (steps, 2): those into a label that few may come before.

    leads[b, i] is how far label b must lead label i for no other next label to be best reached from i.
    """
    is_allowed = transitions > -np.inf
    is_rare = is_allowed.sum(0) <= _FEW_SOURCES
    rare_steps = np.argwhere(is_allowed & is_rare).astype(np.uint32, order="C")
    if len(transitions) > _MOST_LABELS_PRUNED:
        return np.full(transitions.shape, np.inf), rare_steps
    common = transitions[:, ~is_rare]
    with np.errstate(invalid="ignore"):  # -inf less -inf: a step that neither can take
        return np.array([np.fmax.reduce(common - row, 1, initial=-np.inf) for row in common]), rare_steps


@inlined
def argmax(scores: Array) -> int:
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
        ranking[argmax(ranking)] = -np.inf
    for label in range(len(scores)):
        if ranking[label] > -np.inf:
            scores[label] = -np.inf


@compiled_later(microseconds=3)
def viterbi(
    emissions: Array,
    edges: Array,
    start: Array,
    transitions: Array,
    end: Array,
    leads: Array,
    rare_steps: Array,
    beam: int,
    lookahead: Array,
    grid: Array,
) -> tuple[Array, Array]:
    size = len(start)
    path = np.empty(len(emissions), np.int32)
    backpointers = np.empty((len(emissions), size), np.int16)
    # The best path into each label, after and before its word.
    scores, reached = np.empty(size), np.empty(size)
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
            leader = argmax(scores)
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
            for step in range(len(rare_steps)):
                source, label = rare_steps[step, 0], rare_steps[step, 1]
                score = scores[source] + transitions[source, label]
                if score > reached[label]:
                    reached[label] = score
                    backpointers[word + 1, label] = source
        for label in range(size):
            scores[label] += end[label]
        path[stop - 1] = argmax(scores)
        for word in range(stop - 1, first, -1):
            path[word - 1] = backpointers[word, path[word]]
    return path, backpointers
