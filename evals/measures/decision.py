"""Which system a sample shows to be the one to use, and how large a sample would settle that.

That system is the cheapest whose score is within a margin of the best. A gap is shown when its 95% interval says so.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.training.intervals import Z_95, Evidence

FEWEST_SENTENCES = 30
MOST_SENTENCES = 100_000
_CHANCE_TO_DECIDE = 0.8
_DRAWS = 1000
_GROWTH = 1.1


@dataclass(frozen=True)
class Rule:
    """Its methods give (systems,) truth values."""

    prices: Array
    """Infinite where unknown."""
    margin: float
    floor: float | None = None

    def behind(self, evidence: Evidence) -> Array:
        """Whether each is shown to be more than the margin behind another."""
        return np.asarray((_least_leads(evidence.scores, evidence) > self.margin).any(-2))

    def above_floor(self, evidence: Evidence) -> Array:
        return np.asarray(evidence.bounds()[0] >= (self.floor or 0))

    def contenders(self, evidence: Evidence) -> Array:
        """Whether each may yet be the one to use.

        It cannot be if it is behind, or if a cheaper system is shown to be within the margin of it and of all dearer.
        """
        keeps_up = _least_leads(evidence.scores, evidence) >= -self.margin  # (systems, systems): a row, with a column
        cheaper = self.prices[:, None] < self.prices[None, :]  # a row, than a column
        undercuts = cheaper & (keeps_up[:, :, None] | cheaper[None]).all(1) & self.above_floor(evidence)[:, None]
        undercut = undercuts.any(0) & (evidence.sentences >= FEWEST_SENTENCES)
        return np.asarray(~self.behind(evidence) & ~undercut)

    def choices(self, evidence: Evidence) -> Array:
        """Whether each is shown to be the one to use. Several can be, at one price."""
        return np.asarray(self._choices(evidence.scores, evidence) & (evidence.sentences >= FEWEST_SENTENCES))

    def sentences_to_decide(self, evidence: Evidence) -> int | None:
        """How many more would give a choice four times in five. None if that takes over `MOST_SENTENCES`.

        The true scores are not the measured ones, so this draws scores that a larger sample may plausibly give.
        """
        now = evidence.sentences
        widened = replace(evidence, covariance=evidence.covariance + np.diag((evidence.unseen_loss / Z_95) ** 2))
        origin = np.zeros(len(evidence.scores))
        noise = np.random.default_rng(0).multivariate_normal(origin, widened.covariance, _DRAWS, check_valid="ignore")
        more = max(10, FEWEST_SENTENCES - now)
        while more <= MOST_SENTENCES:
            scores = evidence.scores + noise * math.sqrt(more / (now + more))  # (draws, systems)
            if self._choices(scores, widened.grown_to(now + more)).any(-1).mean() >= _CHANCE_TO_DECIDE:
                return more
            more = _rounded_up(more * _GROWTH)
        return None

    def _choices(self, scores: Array, evidence: Evidence) -> Array:
        """For (..., systems) scores that have the evidence's spread."""
        least_leads = _least_leads(scores, evidence)
        itself = np.eye(scores.shape[-1], dtype=bool)
        good_enough = ((least_leads >= -self.margin) | itself).all(-1)
        if self.floor:
            good_enough &= evidence.bounds()[0] + scores - evidence.scores >= self.floor
        behind = np.asarray((least_leads > self.margin).any(-2))
        not_cheaper = self.prices[None, :] >= self.prices[:, None]
        return np.asarray(good_enough & (behind[..., None, :] | not_cheaper).all(-1))


def _least_leads(scores: Array, evidence: Evidence) -> Array:
    """(..., systems, systems): the low end of the interval of a row's lead over a column."""
    return np.asarray(scores[..., :, None] - scores[..., None, :] - evidence.lead_errors())


def _rounded_up(number: float) -> int:
    """To tens, or to two significant digits."""
    step = 10 ** max(1, int(math.log10(number)) - 1)
    return int(math.ceil(number / step) * step)
