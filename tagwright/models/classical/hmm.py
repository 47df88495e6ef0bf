"""A bigram hidden Markov model, with a suffix and capitalisation model for unknown words."""

from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.models.classical.counts import WordCounts
from tagwright.models.classical.word_cache import Tables, WordCache
from tagwright.models.folder import Tensors, unpack_words
from tagwright.models.scorer import Term, chain_for, changed_steps
from tagwright.text.coded import CodedWords, coded
from tagwright.text.normalise import readable

DEFAULT_SETTINGS = {
    "rare_below": 10,  # uses; only rare words tell what unknown ones are like
    "longest_suffix": 5,
    "suffix_smoothing": 6.0,  # sightings that the next shorter suffix counts for
    "case_smoothing": 1.0,  # sightings that the suffix counts for, against the word in another case
    "word_smoothing": 0.6,  # sightings that all of that counts for, against the word itself
}


def backwards(word: str) -> str:
    """The word's kind, then its letters from the end, so that words that end alike sort together."""
    only_letters = word.isalpha()
    if not only_letters and any(map(str.isdigit, word)):
        kind = "m" if any(map(str.isalpha, word)) else "9"
    else:
        kind = "C" if word.isupper() else "c" if word[:1].isupper() else "a" if only_letters else "p"
    return kind + word[::-1].lower()


class _EndingModel:
    """P(tag | kind of word and ending), for every ending of a rare word. Each longer ending refines the shorter."""

    def __init__(self, endings: list[str], shares: Array, prior: Array, settings: dict[str, Any]) -> None:
        """`endings` are those of the rare words, sorted, and `shares` (rare words, labels) is each one's vote."""
        self._longest = settings["longest_suffix"] + 1
        weight = settings["suffix_smoothing"]
        self._rows = {"": 0}
        beliefs = prior[None].astype(np.float64)  # (rows, labels)
        for length in range(1, self._longest + 1):
            voters = [number for number, ending in enumerate(endings) if len(ending) >= length]
            if not voters:
                break
            heads = [endings[number][:length] for number in voters]
            distinct = {head: number for number, head in enumerate(dict.fromkeys(heads))}
            starts = np.flatnonzero(np.diff([distinct[head] for head in heads], prepend=-1))
            votes = np.add.reduceat(shares[voters], starts, dtype=np.float64)
            totals = np.diff(starts, append=len(heads))[:, None]
            shorter = beliefs[[self._rows[head[:-1]] for head in distinct]]
            self._rows |= {head: len(beliefs) + number for head, number in distinct.items()}
            beliefs = np.vstack([beliefs, (votes + weight * shorter) / (totals + weight)])
        self._beliefs = beliefs.astype(np.float32)

    def of(self, words: list[str]) -> Array:
        """(words, labels)."""
        rows = []
        for word in words:
            ending = backwards(word)[: self._longest]
            while ending not in self._rows:
                ending = ending[:-1]
            rows.append(self._rows[ending])
        return self._beliefs.take(rows, 0)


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
        uses = table[[row for _, row in rare]]
        prior = self._tag_counts / self._tag_counts.sum()
        self._endings = _EndingModel([ending for ending, _ in rare], uses / uses.sum(1, keepdims=True), prior, settings)
        self._inside_words = WordCache(self._inside, self._no_rows)
        self._opening_words = WordCache(self._opening, self._no_rows)

    def score(self, sentences: list[list[str]]) -> Lattice:
        edges = edges_of(sentences)
        rows, (inside,) = self._inside_words.look_up(coded(sentences), edges)
        emissions = inside.take(rows, 0)
        openers = [readable(words)[:1] for words in sentences]
        rows, (opening,) = self._opening_words.look_up(coded(openers), edges_of(openers))
        emissions[edges[:-1][np.diff(edges) > 0]] = opening.take(rows, 0)
        return Lattice(emissions, edges, self._chain)

    def _no_rows(self) -> Tables:
        return (np.empty((0, len(self.labels)), np.float32),)

    def _inside(self, new: CodedWords) -> Tables:
        """(words, labels): the emissions of words that do not open a sentence."""
        words = new.texts()
        beliefs = self._endings.of(words)
        others = self._in_other_cases(words)
        totals = others.sum(1, keepdims=True)
        weight = self._settings["case_smoothing"]
        with_others = (others / np.maximum(totals, 1) + weight * beliefs) / (1 + weight)
        return self._log_emissions(self._counts.of(words), np.where(totals > 0, with_others, beliefs))

    def _opening(self, new: CodedWords) -> Tables:
        """As `_inside`, at the start of a sentence, where a capital says little."""
        words = new.texts()
        beliefs = (self._endings.of(words) + self._endings.of([word.lower() for word in words])) / 2
        return self._log_emissions(self._counts.of(words) + self._in_other_cases(words), beliefs)

    def _in_other_cases(self, words: list[str]) -> Array:
        """(words, labels): the counts of each word's lower-case and capitalised forms, where those differ from it."""
        counts = np.zeros((len(words), len(self.labels)), np.float32)
        for change in (str.lower, str.capitalize):
            forms = list(map(change, words))
            changed = np.flatnonzero(list(map(str.__ne__, forms, words)))
            counts[changed] += self._counts.of([forms[number] for number in changed.tolist()])
        return counts

    def _log_emissions(self, counts: Array, beliefs: Array) -> Tables:
        """log P(word | tag), by Bayes' rule from a smoothed P(tag | word)."""
        joint = counts + self._settings["word_smoothing"] * beliefs
        return (np.asarray(np.log(joint / (self._tag_counts + joint)), np.float32),)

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
            if not self._counts.of([forms[word]]).any():
                about += ", judged by the ending and case of this unknown word"
            terms.append(Term(about, float(emissions[word, ours]), float(emissions[word, theirs])))
        return terms
