"""The trellis that a tagger decodes for one sentence, as a picture."""

import math

import numpy as np

from tagwright.decoding.tables import MOST_CELLS, Decoding
from tagwright.decoding.trellis import trellis_svg
from tagwright.errors import TagwrightError
from tagwright.tagging.tagger import Tagger

# A row for each of 49 Penn tags would bury the few that compete.
_LEAST_PROBABILITY = 0.01


def sentence_trellis(tagger: Tagger, text: str, offset: int | None = None) -> str:
    """SVG for the sentence that holds the character at `offset`. Without one, `text` must be one sentence."""
    sentences = tagger.segment([text])[0]
    if offset is not None:
        sentences = [each for each in sentences if each.starts[0] <= offset < each.ends[-1]]
    if len(sentences) != 1:
        raise TagwrightError(
            f"A trellis shows one sentence, and the text has {len(sentences)}. Give one, or name a word in it."
        )
    (sentence,) = sentences
    if len(sentence.words) * len(tagger.labels) > MOST_CELLS:
        raise TagwrightError(f"A sentence of {len(sentence.words):,} words is too long to draw. Give a part of it.")
    tagger = tagger.reader_of(sentence)
    decoding = likely_decoding(tagger, sentence.words, sentence.plain_words)
    note = f"Scores are logs, from {tagger.name}."
    if hidden := len(tagger.scorer.labels) - len(decoding.states):
        note += f" Not drawn: {hidden} tags that are under {_LEAST_PROBABILITY:.0%} at every word, and their lines."
    return trellis_svg(decoding, note)


def likely_decoding(tagger: Tagger, words: list[str], plain_words: list[str] | None = None) -> Decoding:
    """With only the tags that are on the best path, or likely at some word."""
    tagger = tagger.decider(plain_words or words)
    lattice = tagger.lattice(plain_words or words)
    path, grid, sources = lattice.trellis()  # (words,), (words, tags), (words, tags)
    grid[-1] += lattice.chain.end
    marginals, (log_partition,) = lattice.posterior()
    kept = np.union1d(path, np.flatnonzero(marginals.max(0) >= _LEAST_PROBABILITY))

    labels = tagger.scorer.labels
    backpointers: list[dict[str, str]] = [{}]
    for word in range(1, len(words)):
        backpointers.append({labels[tag]: labels[sources[word, tag]] for tag in kept if grid[word, tag] > -np.inf})
    score = lattice.path_score(path)
    return Decoding(
        kind="scores",
        observations=words,
        states=[labels[tag] for tag in kept],
        path=[labels[tag] for tag in path],
        log_score=round(score, 2),
        posterior=min(1.0, math.exp(score - log_partition)),
        log_grid=grid[:, kept].round(2),
        backpointers=backpointers,
    )
