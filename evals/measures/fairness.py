"""Whether a system has an edge that will not carry over to new text."""

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.evals.results import SystemResult
from tagwright.evals.systems import System

# Short sentences, such as "Thanks.", recur in any text and prove nothing.
_TELLING_WORDS = 6
_TELLING_SHARE = 0.05
_MOSTLY = 0.5


def add_fairness(row: SystemResult, system: System) -> None:
    tagger, dataset = system.tagger, system.dataset
    if tagger:
        row.explainable = system.kind == "tagger" and tagger.explainable
    models = [model for model in (tagger, system.tuned) if model]

    def learnt(sentences: list[list[str]]) -> Array | None:
        known = [seen for model in models if (seen := model.trained_on(sentences)) is not None]
        return np.any(known, axis=0) if known else None

    sentences = [sentence.words for sentence in dataset.sentences]
    if (seen := learnt(sentences)) is None:
        return
    row.seen_sentences = int(seen.sum())
    telling = sum(
        len(words) for words, was_seen in zip(sentences, seen, strict=True) if was_seen and len(words) >= _TELLING_WORDS
    )
    row.contaminated = bool(telling >= _TELLING_SHARE * sum(map(len, sentences)) or seen.mean() >= _MOSTLY)
    siblings = learnt([sentence.words for sentence in dataset.train]) if dataset.train else None
    named = dataset.corpus in {use.name for model in models for use in model.card.corpora}
    if dataset.corpus is None:  # then the training file is the only sign of which corpus this is
        named = siblings is not None and bool(siblings.mean() >= _MOSTLY)
    row.trained_on_corpus = named or row.contaminated
