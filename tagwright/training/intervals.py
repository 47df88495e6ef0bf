"""The one kind of 95% interval: a jackknife, which scores the sample again with each document left out.

The sentences of a document share their names and their mistakes, so they are not independent evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array

Documents = Sequence[str | None] | None

# Fewer say almost nothing of the spread between documents, so their sentences are left out one by one.
FEWEST_DOCUMENTS = 5
Z_95 = 1.96
# The rule of three: what n trials never showed may still occur in 3 of n.
_UNSEEN = 3


@dataclass(frozen=True)
class Evidence:
    """What a sample shows of several systems. Arrays have one entry for each system."""

    sentences: int
    documents: float
    """Or sentences, where those were left out one by one."""
    scores: Array
    covariance: Array
    """(systems, systems): of the scores."""
    unseen_loss: Array
    """What mistakes too rare for this sample to show could take from a score."""
    unseen_gain: Array

    @classmethod
    def from_tallies(cls, tallies: Array, documents: Documents = None, is_prompt: Array | bool = False) -> "Evidence":
        """`tallies` is (systems, sentences, 3): right, predicted and gold. A prompt can lose a sentence at once."""
        sentences = tallies.shape[1]
        by_document = _document_totals(tallies, documents)  # (systems, documents, 3)
        count = by_document.shape[1]
        totals = by_document.sum(1)
        scores = _scores(totals)
        resampled = _scores(totals[:, None] - by_document)  # (systems, documents)
        deviations = resampled - resampled.mean(1, keepdims=True)
        covariance = deviations @ deviations.T * (count - 1) / count
        one_item = 1 / max(totals[0, 2], 1)
        one_fault = np.where(is_prompt, np.maximum(one_item, scores / sentences), one_item * np.ones_like(scores))
        return cls(sentences, count, scores, covariance, _UNSEEN * one_fault, _UNSEEN * one_item * (1 - scores))

    def grown_to(self, sentences: int) -> "Evidence":
        """As a larger sample with the same scores would be."""
        share = self.sentences / sentences
        shrunk = (share * each for each in (self.covariance, self.unseen_loss, self.unseen_gain))
        return Evidence(sentences, self.documents / share, self.scores, *shrunk)

    def bounds(self) -> tuple[Array, Array]:
        """(systems,) twice: the ends of each score's interval."""
        variances = np.diag(self.covariance)
        low = self.scores - self._reach(variances, self.unseen_loss)
        high = self.scores + self._reach(variances, self.unseen_gain)
        return np.maximum(low, 0), np.minimum(high, 1)

    def lead_errors(self) -> Array:
        """(systems, systems): how far the interval of a row's lead over a column reaches below that lead."""
        variances = np.diag(self.covariance)
        of_leads = np.maximum(variances[:, None] + variances[None, :] - 2 * self.covariance, 0)
        return self._reach(of_leads, self.unseen_loss[:, None])

    def difference(self, ours: int, theirs: int) -> tuple[float, float, float]:
        """One system's score less another's, with its interval."""
        lead = float(self.scores[ours] - self.scores[theirs])
        errors = self.lead_errors()
        return lead, max(lead - float(errors[ours, theirs]), -1.0), min(lead + float(errors[theirs, ours]), 1.0)

    def _reach(self, variances: Array, unseen: Array) -> Array:
        if self.documents < 2:
            return np.full_like(variances, math.inf)
        # Student's t, by the first terms of its series: the variance is itself estimated.
        freedom = self.documents - 1
        t_95 = Z_95 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 3 / freedom**5
        return np.asarray(np.hypot(t_95 * np.sqrt(variances), unseen))


def interval(tallies: Array, documents: Documents = None) -> tuple[float, float]:
    """Of one system's score, from its (sentences, 3) tallies and each sentence's document."""
    low, high = Evidence.from_tallies(tallies[None], documents).bounds()
    return float(low[0]), float(high[0])


def paired_difference(ours: Array, theirs: Array, documents: Documents = None) -> tuple[float, float, float]:
    """Our score less theirs on the same sentences, with its interval."""
    return Evidence.from_tallies(np.stack([ours, theirs]), documents).difference(0, 1)


def _scores(totals: Array) -> Array:
    """F1, which for words is accuracy, from (..., 3) counts of right, predicted and gold."""
    return np.asarray(2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1))


def _document_totals(tallies: Array, documents: Documents) -> Array:
    """A sentence of no document stands alone."""
    numbers: dict[object, int] = {}
    names = (place if name is None else name for place, name in enumerate(documents or ()))
    places = [numbers.setdefault(name, len(numbers)) for name in names]
    if len(numbers) < FEWEST_DOCUMENTS:
        return tallies
    totals = np.zeros((len(numbers), len(tallies), 3), tallies.dtype)
    np.add.at(totals, places, tallies.swapaxes(0, 1))
    return totals.swapaxes(0, 1)
