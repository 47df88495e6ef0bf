"""The rule of `default` and `cascade`: a quick model answers, and passes on the sentences that it is unsure of."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.document import Sentence
from tagwright.models.card import Card
from tagwright.tagging.segmenter import flag_all_but, segment_many
from tagwright.tagging.tagger import Tagger

# A sentence costs an encoder this many pieces beside its words.
_SPECIAL_PIECES = 2


def doubts(tagger: Tagger, sentences: list[list[str]]) -> Array:
    """(sentences,): the errors to expect, for each unit of a slower model's work.

    Only the usual types count, so that asking for others never changes which model answers.
    """
    lattice = tagger.lattices(sentences)
    errors = 1 - tagger.shown_tags().probabilities(lattice.posterior()[0], lattice.best_path())
    lengths = np.diff(lattice.edges)
    owners = np.repeat(np.arange(len(sentences)), lengths)
    return np.asarray(np.bincount(owners, errors, len(sentences)) / (lengths + _SPECIAL_PIECES))


class ByDoubt:
    def __init__(self, card: Card, task: str, load: Callable[[str], Tagger]) -> None:
        """`load` gives a model by its name, and is called only when a sentence first reaches that model."""
        self._language = card.language
        self._models: list[str] = card.settings["models"]
        self._thresholds: list[float] = card.settings["thresholds"][task]
        self._tagger = cache(load)

    def segment(self, texts: Sequence[str]) -> list[list[Sentence]]:
        split = segment_many(texts, self._language)
        flag_all_but(self._language, split)
        return split

    def choose(self, sentences: list[list[str]], languages: Sequence[str | None]) -> list[Tagger]:
        chosen = [self._tagger(self._models[0])] * len(sentences)
        unsure = list(range(len(sentences)))
        for model, slower, threshold in zip(self._models, self._models[1:], self._thresholds, strict=False):
            if not unsure:
                break
            doubted = doubts(self._tagger(model), [sentences[number] for number in unsure])
            unsure = [unsure[place] for place in np.flatnonzero(doubted > threshold).tolist()]
            for number in unsure:
                chosen[number] = self._tagger(slower)
        return chosen

    def members(self) -> list[Tagger]:
        return list(map(self._tagger, self._models))

    def escalates_to(self, tagger: Tagger) -> bool:
        return tagger.name == self._models[-1]
