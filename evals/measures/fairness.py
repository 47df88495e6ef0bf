"""Whether a system has an edge that will not carry over to new text."""

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.evals.results import SystemResult
from tagwright.evals.systems import System
from tagwright.prompts.tuning.tuned import TunedModel
from tagwright.tagging.tagger import Tagger

# Short sentences, such as "Thanks.", recur in any text and prove nothing.
_TELLING_WORDS = 6
_TELLING_SHARE = 0.05
_MOSTLY = 0.5


def add_fairness(row: SystemResult, system: System) -> None:
    row.explainable = system.kind == "tagger" and system.tagger is not None and system.tagger.explainable
    seen = np.zeros(len(system.dataset.sentences), bool)
    for part in system.parts:
        learnt = _learnt(_models(part.tagger, system.tuned), system.words_of(part.positions))
        if learnt is None:
            return
        seen[part.positions] = learnt
    lengths = np.array([len(sentence.words) for sentence in system.dataset.sentences])
    telling_words = lengths[seen & (lengths >= _TELLING_WORDS)].sum()
    row.seen_sentences = int(seen.sum())
    row.contaminated = bool(telling_words >= _TELLING_SHARE * lengths.sum() or seen.mean() >= _MOSTLY)
    row.trained_on_corpus = row.contaminated or system.trained_on_folds or _trained_on_rest_of_corpus(system)


def _trained_on_rest_of_corpus(system: System) -> bool | None:
    """None where nothing says which corpus the file is from."""
    dataset = system.dataset
    models = _models(system.tagger, system.tuned)
    if dataset.train:
        learnt = _learnt(models, [sentence.words for sentence in dataset.train])
        # Corpora can share their text under two names, so the sentences are asked before the card.
        if learnt is not None and learnt.mean() >= _MOSTLY and (dataset.corpus is None or dataset.spec.train is None):
            return True
    if dataset.corpus is None:
        return None
    if dataset.corpus in {use.name for model in models for use in model.card.corpora}:
        return True
    # An LLM beside the tagger may have read any public corpus.
    return None if system.client and not system.tuned else False


def _models(tagger: Tagger | None, tuned: TunedModel | None) -> list[Tagger | TunedModel]:
    return [model for model in (tagger, tuned) if model]


def _learnt(models: list[Tagger | TunedModel], sentences: list[list[str]]) -> Array | None:
    """(sentences,): whether any model was trained on each. None if no model says."""
    known = [seen for model in models if (seen := model.trained_on(sentences)) is not None]
    return np.any(known, axis=0) if known else None
