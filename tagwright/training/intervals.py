"""95% intervals by the bootstrap. Whole sentences are drawn, since the errors within one go together."""

import numpy as np

from tagwright.decoding.compiled import Array

_RESAMPLES = 2000


def _scores(totals: Array) -> Array:
    """F1, which for words is accuracy, from (..., 3) counts of right, predicted and gold."""
    return np.asarray(2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1))


def _resampled(tallies: Array, seed: int) -> Array:
    """(resamples, columns): the totals of (sentences, columns) over each draw."""
    # Sentences with equal counts are interchangeable, so the work does not grow with the data.
    kinds, counts = np.unique(tallies, axis=0, return_counts=True)
    return np.asarray(np.random.default_rng(seed).multinomial(len(tallies), counts / len(tallies), _RESAMPLES) @ kinds)


def _ends(values: Array) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def interval(tallies: Array, seed: int = 0) -> tuple[float, float]:
    """Of one system's score, from its (sentences, 3) tallies."""
    return _ends(_scores(_resampled(tallies, seed)))


def paired_difference(ours: Array, theirs: Array, seed: int = 0) -> tuple[float, float, float]:
    """Our score less theirs on the same sentences, with its interval. Both are scored on each draw."""
    totals = _resampled(np.hstack([ours, theirs]), seed)
    difference = float(_scores(ours.sum(0)) - _scores(theirs.sum(0)))
    return difference, *_ends(_scores(totals[:, :3]) - _scores(totals[:, 3:]))
