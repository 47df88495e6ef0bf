"""What a sample shows of several systems, and how large a sample would settle which one to use.

A system is the one to use when it is shown to be within a margin of every other, and each cheaper one is shown
to be more than that margin behind some other.
"""

import math
from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array

FEWEST_SENTENCES = 30
MOST_SENTENCES = 100_000
# Standard errors. More than the 1.96 of a 95% interval, since several pairs are compared and errors are skewed.
_STRICTNESS = 2.3
# The rule of three: a fault that n trials never showed may still occur in 3 of n.
_UNSEEN_FAULTS = 3
_CHANCE_TO_DECIDE = 0.8
_DRAWS = 1000
_GROWTH = 1.1


@dataclass(frozen=True)
class Evidence:
    """Arrays have one entry for each system."""

    sentences: int
    scores: Array
    covariance: Array
    """(systems, systems): of the scores that a sample of one sentence would give."""
    fault_size: Array
    """What one unseen fault would take from such a score."""

    @classmethod
    def from_tallies(cls, tallies: Array, fails_by_sentence: Array) -> "Evidence":
        """`tallies` is (systems, sentences, 3): right, predicted and gold. A prompt can lose a sentence at once."""
        right = 2 * tallies[..., 0]
        claimed = tallies[..., 1] + tallies[..., 2]
        sentences = tallies.shape[1]
        mean_claimed = np.maximum(claimed.mean(1), 1 / sentences)
        scores = right.mean(1) / mean_claimed
        # The delta method: how far each sentence pulls a ratio from its value.
        pulls = (right - scores[:, None] * claimed) / mean_claimed[:, None]  # (systems, sentences)
        covariance = pulls @ pulls.T / max(sentences - 1, 1)
        one_item = 1 / max(tallies[0, :, 2].mean(), 1 / sentences)
        return cls(sentences, scores, covariance, np.where(fails_by_sentence, max(one_item, 1.0), one_item))

    def reach(self, sentences: int) -> Array:
        """(systems, systems + 1): by how much a row's lead over a column may be overstated. The last column is 0."""
        covariance = np.pad(self.covariance, (0, 1))
        variances = np.diag(covariance)
        of_gaps = np.maximum(variances[:, None] + variances[None, :] - 2 * covariance, 0)[:-1]
        # Near Student's t, since the variance is itself estimated.
        strictness = _STRICTNESS * (1 + 2 / max(sentences - 1, 1))
        unseen = _UNSEEN_FAULTS * self.fault_size / sentences
        return np.asarray(np.sqrt(strictness**2 * of_gaps / sentences + unseen[:, None] ** 2))


@dataclass(frozen=True)
class Rule:
    prices: Array
    """Infinite where unknown."""
    margin: float
    floor: float | None = None

    def behind(self, evidence: Evidence) -> Array:
        """(systems,): whether each is shown to be more than the margin behind another."""
        return np.asarray(self._judge(evidence.scores, evidence.reach(evidence.sentences))[1])

    def choices(self, evidence: Evidence) -> Array:
        """(systems,): whether each is shown to be the one to use. Several can be, at one price."""
        fits = self._judge(evidence.scores, evidence.reach(evidence.sentences))[0]
        return np.asarray(fits & (evidence.sentences >= FEWEST_SENTENCES))

    def sentences_to_decide(self, evidence: Evidence) -> int | None:
        """How many more would give a choice four times in five. None if that takes over `MOST_SENTENCES`.

        The true scores are not the measured ones, so this draws scores that a larger sample may plausibly give.
        """
        now = evidence.sentences
        unseen = _UNSEEN_FAULTS * evidence.fault_size / _STRICTNESS
        widened = Evidence(now, evidence.scores, evidence.covariance + np.diag(unseen**2 / now), evidence.fault_size)
        origin = np.zeros(len(evidence.scores))
        noise = np.random.default_rng(0).multivariate_normal(origin, widened.covariance, _DRAWS, check_valid="ignore")
        more = max(10, FEWEST_SENTENCES - now)
        while more <= MOST_SENTENCES:
            scores = evidence.scores + noise * math.sqrt(1 / now - 1 / (now + more))  # (draws, systems)
            if self._judge(scores, widened.reach(now + more))[0].any(-1).mean() >= _CHANCE_TO_DECIDE:
                return more
            more = _rounded_up(more * _GROWTH)
        return None

    def _judge(self, scores: Array, reach: Array) -> tuple[Array, Array]:
        """For (..., systems) scores: which are the one to use, and which are behind."""
        least_leads = scores[..., :, None] - scores[..., None, :] - reach[:, :-1]  # (..., systems, systems)
        itself = np.eye(scores.shape[-1], dtype=bool)
        good_enough = ((least_leads >= -self.margin) | itself).all(-1)
        if self.floor:
            good_enough &= scores - reach[:, -1] >= self.floor
        behind = (least_leads > self.margin).any(-2)
        not_cheaper = self.prices[None, :] >= self.prices[:, None]
        return good_enough & (behind[..., None, :] | not_cheaper).all(-1), behind


def _rounded_up(number: float) -> int:
    """To tens, or to two significant digits."""
    step = 10 ** max(1, int(math.log10(number)) - 1)
    return int(math.ceil(number / step) * step)
