"""Why a word got its tag, and why not the runner-up."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice
from tagwright.document import Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.models.families import EXPLAINABLE
from tagwright.models.scorer import Explainable, Scorer, Term
from tagwright.tagging.evidence import WORDS_TRIED, Evidence, hiding_effects
from tagwright.tagging.further_types import ShownTags
from tagwright.text.normalise import normalise

_ALTERNATIVES = 4


@dataclass(slots=True)
class Explanation:
    model: str
    """The one that tagged the sentence."""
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
    evidence: list[Evidence]
    """For a neural model: the words whose hiding lowers the tag against the runner-up, the strongest first."""
    note: str | None

    @property
    def word(self) -> str:
        return self.words[self.index]

    @property
    def tag(self) -> str:
        return self.tags[self.index]


def explanation(model: str, scorer: Scorer, shown: ShownTags, sentence: Sentence, index: int) -> Explanation:
    """For the word at `index`, by the scorer that tags its sentence."""
    words = sentence.plain_words or sentence.words
    lattice = scorer.score([words])
    best = lattice.best_path()
    is_chosen = shown.is_alike[best[index]]
    rival = _best_rival(lattice, index, is_chosen)
    probabilities = np.minimum(shown.is_alike @ lattice.posterior()[0][index], 1)  # (labels,), of each one's tag
    terms: list[Term] = []
    evidence: list[Evidence] = []
    if rival is not None and isinstance(scorer, Explainable):
        terms = [term for term in scorer.terms(words, best, rival) if term.chosen != term.rival]
    elif rival is not None:
        effects = hiding_effects(scorer, words, index, is_chosen, shown.is_alike[rival[index]])
        evidence = [Evidence(sentence.words[at], at, effect) for at, effect in effects.items() if effect > 0]
    others = [label for label in np.argsort(-probabilities) if not is_chosen[label] and probabilities[label] > 0]
    alternatives = {shown.names[label]: float(probabilities[label]) for label in others}
    note = None if isinstance(scorer, Explainable) else _evidence_note(model)
    if (kind := scorer.labels[best[index]][2:]) in shown.hidden_types:
        note = f"The word is read as {kind}, a type that is given only on request. {note or ''}".strip()
    return Explanation(
        model=model,
        words=sentence.words,
        index=index,
        start=sentence.starts[index],
        end=sentence.ends[index],
        tags=shown.names[best].tolist(),
        probability=float(probabilities[best[index]]),
        alternatives=dict(islice(alternatives.items(), _ALTERNATIVES)),
        rival_tags=None if rival is None else shown.names[rival].tolist(),
        rival_probability=None if rival is None else float(probabilities[rival[index]]),
        margin=None if rival is None else lattice.path_score(best) - lattice.path_score(rival),
        terms=sorted(terms, key=lambda term: -abs(term.chosen - term.rival)),
        log_probabilities=isinstance(scorer, Explainable) and scorer.log_probabilities,
        evidence=sorted(evidence, key=lambda each: -each.effect),
        note=note,
    )


def _evidence_note(model: str) -> str:
    return (
        f"{model} is a neural model and has no feature-level reasons; these do: {', '.join(EXPLAINABLE)}. "
        f"The evidence comes from hiding each word within {WORDS_TRIED} of this one and running {model} again. "
        "An effect is the fall in the log odds of the tag against the runner-up. Effects do not add up."
    )


def find_word(sentences: list[Sentence], word: str, occurrence: int) -> tuple[Sentence, int]:
    """Its sentence, and its index there. Case and typography count only if they tell occurrences apart."""
    places = [(sentence, index) for sentence in sentences for index in range(len(sentence.words))]
    exact = [(sentence, index) for sentence, index in places if sentence.words[index] == word]
    found = exact or [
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
    return found[occurrence - 1]


def _best_rival(lattice: Lattice, index: int, is_barred: Array) -> Array | None:
    """The best path that gives the word at `index` none of some labels, if there is one."""
    emissions = lattice.emissions.copy()
    emissions[index, is_barred] = -np.inf
    narrowed = replace(lattice, emissions=emissions)
    rival = narrowed.best_path()
    return None if narrowed.path_score(rival) == -np.inf else rival


def _folded(word: str) -> str:
    return normalise(word.strip()).casefold()
