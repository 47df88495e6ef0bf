"""Why a word got its tag, and why not the runner-up."""

from dataclasses import dataclass, replace

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.errors import TagwrightError, brief
from tagwright.models.catalogue import script_advice
from tagwright.models.families import EXPLAINABLE
from tagwright.models.scorer import Explainable, Term
from tagwright.tagging.segmenter import segment
from tagwright.tagging.tagger import Tagger
from tagwright.text.normalise import normalise

_ALTERNATIVES = 4


@dataclass(slots=True)
class Explanation:
    words: list[str]
    index: int
    """Of the word in `words`, which is its sentence."""
    start: int
    end: int
    tags: list[str]
    """The best path."""
    probability: float
    """The tag's marginal."""
    alternatives: dict[str, float]
    """The next most probable tags."""
    rival_tags: list[str] | None
    """The best path that gives the word another tag, if there is one."""
    rival_probability: float | None
    margin: float | None
    """The best path's score less the rival's."""
    terms: list[Term]
    """Their `chosen - rival` add up to `margin`; the largest first. Empty for a neural model."""
    log_probabilities: bool
    note: str | None


def explain(tagger: Tagger, text: str, word: str, occurrence: int = 1) -> Explanation:
    """For the `occurrence`th `word` in `text`, counted from 1."""
    sentences = segment(text, tagger.lang)
    places = [(sentence, index) for sentence in sentences for index in range(len(sentence.words))]
    found = [(sentence, index) for sentence, index in places if sentence.words[index] == word] or [
        (sentence, index) for sentence, index in places if _folded(sentence.words[index]) == _folded(word)
    ]
    if not found:
        words = [sentence.words[index] for sentence, index in places]
        near = [each for each in dict.fromkeys(words) if each in word or word in each] or words
        raise TagwrightError(
            f"{brief(word)} is not a word of the text. Give one word as it is split: {brief(near[:20], 300)}."
        )
    if not 1 <= occurrence <= len(found):
        raise TagwrightError(
            f"{brief(word)} occurs {len(found)} time(s), so occurrence {occurrence} does not exist. "
            f"Use 1 to {len(found)}."
        )
    sentence, index = found[occurrence - 1]
    tagger.annotate([sentence])
    if sentence.unknown_script:
        raise TagwrightError(script_advice(tagger.name, sentence.unknown_script))

    lattice = tagger.lattice(sentence.words)
    best, marginals = lattice.best_path(), lattice.posterior()[0][index]
    without = lattice.emissions.copy()
    without[index, best[index]] = -np.inf
    narrowed = replace(lattice, emissions=without)
    rival: Array | None = narrowed.best_path()
    if rival is not None and narrowed.path_score(rival) == -np.inf:
        rival = None

    scorer, terms, note = tagger.scorer, [], None
    if not tagger.explainable or not isinstance(scorer, Explainable):
        note = f"{tagger.name} is a neural model and has no feature-level reasons. These do: {', '.join(EXPLAINABLE)}."
    elif rival is not None:
        terms = [term for term in scorer.terms(sentence.words, best, rival) if term.chosen != term.rival]
    others = [label for label in np.argsort(-marginals) if label != best[index] and marginals[label] > 0]
    return Explanation(
        words=sentence.words,
        index=index,
        start=sentence.starts[index],
        end=sentence.ends[index],
        tags=[tagger.labels[label] for label in best],
        probability=float(marginals[best[index]]),
        alternatives={tagger.labels[label]: float(marginals[label]) for label in others[:_ALTERNATIVES]},
        rival_tags=None if rival is None else [tagger.labels[label] for label in rival],
        rival_probability=None if rival is None else float(marginals[rival[index]]),
        margin=None if rival is None else lattice.path_score(best) - lattice.path_score(rival),
        terms=sorted(terms, key=lambda term: -abs(term.chosen - term.rival)),
        log_probabilities=isinstance(scorer, Explainable) and scorer.log_probabilities,
        note=note,
    )


def _folded(word: str) -> str:
    return normalise(word.strip()).casefold()
