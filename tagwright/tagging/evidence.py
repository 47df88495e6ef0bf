"""Which words a neural model's decision rests on, found by hiding each in turn and asking the same model again."""

from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.models.scorer import Scorer

# No model has learnt anything of the replacement character, so it reads as a word that says nothing.
_HIDDEN = "\ufffd"
# On each side. They bound the work for a very long sentence, which would otherwise grow with its square.
WORDS_TRIED = 20
_WORDS_READ = 40


@dataclass(slots=True)
class Evidence:
    word: str
    index: int
    """In its sentence."""
    effect: float
    """How far the log odds of the tag against the runner-up fall when this word is hidden."""


def hiding_effects(scorer: Scorer, words: list[str], index: int, tag: Array, runner_up: Array) -> dict[int, float]:
    """By the index of the hidden word. `tag` and `runner_up` are (labels,), and mark those that stand for each."""
    first = max(0, index - _WORDS_READ)
    context = words[first : index + _WORDS_READ + 1]
    tried = range(max(0, index - WORDS_TRIED), min(len(words), index + WORDS_TRIED + 1))
    copies = [context] + [[*context[: at - first], _HIDDEN, *context[at - first + 1 :]] for at in tried]
    lattice = scorer.score(copies)
    marginals: Array = lattice.posterior()[0][lattice.edges[:-1] + index - first]  # (copies, labels)
    ours, theirs = (np.log(marginals[:, each].sum(1) + np.finfo(float).tiny) for each in (tag, runner_up))
    whole, *hidden = (ours - theirs).tolist()
    return {at: whole - log_odds for at, log_odds in zip(tried, hidden, strict=True)}
