"""The conditional likelihood of the CRF and the MEMM, and the optimiser that climbs it."""

import numpy as np

from tagwright.decoding.compiled import Array, add_row, compiled
from tagwright.decoding.lattice import forward_backward, log_sum_exp, step_tables

# Nearly all of a gradient is next to zero, and skipping that part makes training several times faster.
NEGLIGIBLE = 2e-3


@compiled
def crf_gradient(emissions: Array, gold: Array, chain: Array, chain_gradient: Array, floor: float) -> float:
    """One sentence's negative log-likelihood. Its gradient replaces `emissions` (words, K or more) and is
    added to `chain_gradient`, less the steps from labels whose probability is under `floor`.

    `chain` is (K + 1, K + 1), as `Chain.matrix` gives it.
    """
    length, size = len(gold), len(chain) - 1
    tables = step_tables(chain[:size, :size].copy())
    alpha, beta, partition = forward_backward(emissions, chain[size, :size].copy(), tables, chain[:size, size].copy())
    loss = partition - chain[gold[-1], size]
    chain_gradient[gold[-1], size] -= 1
    previous, current = np.zeros(size), np.zeros(size)  # the marginals of the last word and of this one
    for word in range(length):
        before = gold[word - 1] if word else size
        loss -= chain[before, gold[word]] + emissions[word, gold[word]]
        chain_gradient[before, gold[word]] -= 1
        for label in range(size):
            onward = beta[word, label] - partition
            current[label] = np.exp(alpha[word, label] + onward)
            if word == 0:
                chain_gradient[size, label] += current[label]
            elif current[label] > floor:
                for source in range(size):
                    if previous[source] > floor:
                        step = alpha[word - 1, source] + chain[source, label] + emissions[word, label]
                        chain_gradient[source, label] += np.exp(step + onward)
            if word == length - 1:
                chain_gradient[label, size] += current[label]
            emissions[word, label] = current[label] - (label == gold[word])
        previous, current = current, previous
    return float(loss)


@compiled
def memm_gradient(emissions: Array, gold: Array, chain: Array, chain_gradient: Array) -> float:
    """As `crf_gradient`, for a softmax at each word that is given the true previous label."""
    size = len(chain) - 1
    loss, scores = 0.0, np.empty(size)
    for word in range(len(gold)):
        before = gold[word - 1] if word else size
        for label in range(size):
            scores[label] = emissions[word, label] + chain[before, label]
        normaliser = log_sum_exp(scores)
        loss += normaliser - scores[gold[word]]
        for label in range(size):
            emissions[word, label] = np.exp(scores[label] - normaliser) - (label == gold[word])
            chain_gradient[before, label] += emissions[word, label]
    return loss


@compiled
def summed_weights(rows: Array, weights: Array) -> Array:
    """(words, width): the sum of each word's rows (words, templates) of `weights`."""
    scores = np.zeros((len(rows), weights.shape[1]), np.float32)
    for word in range(len(rows)):
        for template in range(rows.shape[1]):
            add_row(scores, word, weights, rows[word, template])
    return scores


@compiled
def train_epoch(
    rows: Array,
    gold: Array,
    edges: Array,
    order: Array,
    local: bool,
    weights: Array,
    history: Array,
    chain: Array,
    chain_history: Array,
    rate: float,
    sparsity: float,
    dropout: float,
    seed: int,
) -> None:
    """One pass, a sentence at a time: FTRL-Proximal (McMahan et al. 2013) on `weights`, AdaGrad on `chain`.

    `rows` (words, templates) indexes `weights`, whose row 0 stays zero. `history` (features, K, 2) holds
    each weight's adjusted sum of gradients and its sum of squared gradients.
    """
    size, templates = len(chain) - 1, rows.shape[1]
    chain_gradient = np.zeros(chain.shape)
    noise, dropped = np.uint64(seed), np.uint64(dropout * 2**32)
    for sentence in order:
        first, stop = edges[sentence], edges[sentence + 1]
        active = rows[first:stop].copy()
        for word in range(stop - first):
            for template in range(templates):
                noise = noise * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                active[word, template] *= noise >> np.uint64(32) >= dropped
        scores = summed_weights(active, weights)
        if local:
            memm_gradient(scores, gold[first:stop], chain, chain_gradient)
        else:
            crf_gradient(scores, gold[first:stop], chain, chain_gradient, NEGLIGIBLE / 10)
        for word in range(stop - first):
            for label in range(size):
                gradient = scores[word, label]
                if abs(gradient) < NEGLIGIBLE:
                    continue
                for template in range(templates):
                    row = active[word, template]
                    if not row:
                        continue
                    before = np.sqrt(history[row, label, 1])
                    history[row, label, 1] += gradient * gradient
                    after = np.sqrt(history[row, label, 1])
                    history[row, label, 0] += gradient - (after - before) / rate * weights[row, label]
                    pull = history[row, label, 0]
                    weights[row, label] = -np.sign(pull) * max(abs(pull) - sparsity, 0.0) * rate / (0.1 + after)
        for source in range(size + 1):
            for label in range(size + 1):
                gradient = chain_gradient[source, label]
                if gradient:
                    chain_history[source, label] += gradient * gradient
                    chain[source, label] -= rate * gradient / (0.1 + np.sqrt(chain_history[source, label]))
                    chain_gradient[source, label] = 0.0
