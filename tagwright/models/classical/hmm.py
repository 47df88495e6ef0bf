"""A bigram hidden Markov model, with a suffix and capitalisation model for unknown words."""

from bisect import bisect_left
from functools import lru_cache
from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.models.classical.counts import WordCounts
from tagwright.models.folder import Tensors, unpack_words
from tagwright.models.scorer import Term, chain_for, changed_steps
from tagwright.text.normalise import readable

_CACHED_WORDS = 30_000
DEFAULT_SETTINGS = {
    "rare_below": 10,  # uses; only rare words tell what unknown ones are like
    "longest_suffix": 5,
    "suffix_smoothing": 6.0,  # sightings that the next shorter suffix counts for
    "case_smoothing": 1.0,  # sightings that the suffix counts for, against the word in another case
    "word_smoothing": 0.6,  # sightings that all of that counts for, against the word itself
}


def backwards(word: str) -> str:
    """The word's kind, then its letters from the end, so that words that end alike sort together."""
    if any(character.isdigit() for character in word):
        kind = "9" if not any(character.isalpha() for character in word) else "m"
    else:
        kind = "C" if word.isupper() else "c" if word[:1].isupper() else "a" if word.isalpha() else "p"
    return kind + word[::-1].lower()


class Hmm:
    log_probabilities = True

    def __init__(self, task: str, labels: list[str], settings: dict[str, Any], tensors: Tensors) -> None:
        self.labels = labels
        self._chain = chain_for(task, labels, tensors["chain"])
        self._settings = {name: settings[name] for name in DEFAULT_SETTINGS}
        self._counts = WordCounts(tensors, len(labels))
        table = self._counts.table
        self._tag_counts = table.sum(0) + 0.1
        if self._counts.words is None:
            rare = list(zip(unpack_words(tensors["endings"]), tensors["ending_rows"].tolist(), strict=True))
        else:
            is_rare = (table.sum(1) < settings["rare_below"]).tolist()
            rare = sorted((backwards(word), row) for row, word in enumerate(self._counts.words) if is_rare[row])
        self._endings = [ending for ending, _ in rare]
        # (rare words + 1, labels): running totals in which each word has one vote
        shares = table[[row for _, row in rare]]
        self._running = np.vstack([table[-1], np.cumsum(shares / shares.sum(1, keepdims=True), 0, np.float64)])
        self._emissions = lru_cache(_CACHED_WORDS)(self._log_emissions)

    def _by_suffix(self, word: str) -> Array:
        """P(tag | kind of word and ending): each longer ending refines the shorter."""
        belief = self._tag_counts / self._tag_counts.sum()
        weight = self._settings["suffix_smoothing"]
        key = backwards(word)
        for length in range(1, min(len(key), self._settings["longest_suffix"] + 1) + 1):
            first, stop = (bisect_left(self._endings, key[:length] + edge) for edge in ("", "\U0010ffff"))
            if first == stop:
                break
            belief = (self._running[stop] - self._running[first] + weight * belief) / (stop - first + weight)
        return np.asarray(belief)

    def _log_emissions(self, word: str, opens: bool) -> Array:
        """(labels,): log P(word | tag), by Bayes' rule from a smoothed P(tag | word)."""
        own = self._counts.of(word)
        others = sum((self._counts.of(form) for form in {word.lower(), word.capitalize()} - {word}), 0 * own)
        belief = self._by_suffix(word)
        if opens:  # where a capital says little
            own = own + others
            belief = (belief + self._by_suffix(word.lower())) / 2
        elif others.any():
            weight = self._settings["case_smoothing"]
            belief = (others / others.sum() + weight * belief) / (1 + weight)
        joint = own + self._settings["word_smoothing"] * belief
        return np.asarray(np.log(joint / (self._tag_counts + joint)), np.float32)

    def score(self, sentences: list[list[str]]) -> Lattice:
        rows = [
            # Only the end of a very long word matters, and the cache must not hold the rest.
            self._emissions(word if len(word) <= 64 else word[0] + word[-63:], place == 0)
            for words in sentences
            for place, word in enumerate(readable(words))
        ]
        emissions = np.array(rows, np.float32).reshape(-1, len(self.labels))
        return Lattice(emissions, edges_of(sentences), self._chain)

    def terms(self, words: list[str], chosen: Array, rival: Array) -> list[Term]:
        emissions = self.score([words]).emissions
        matrix = self._chain.matrix()
        forms = readable(words)
        terms = [
            Term(about, matrix[ours], matrix[theirs])
            for about, ours, theirs in changed_steps(words, self.labels, chosen, rival)
        ]
        for word in np.flatnonzero(chosen != rival):
            ours, theirs = chosen[word], rival[word]
            about = f'P("{words[word]}" | {self.labels[ours]}) against P("{words[word]}" | {self.labels[theirs]})'
            if not self._counts.of(forms[word]).any():
                about += ", judged by the ending and case of this unknown word"
            terms.append(Term(about, float(emissions[word, ours]), float(emissions[word, theirs])))
        return terms
