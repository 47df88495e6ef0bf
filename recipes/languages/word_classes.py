"""Classes for the common words of a language with a small treebank: the parts of speech that each is likely to have.

One regression, shared by all languages, guesses them from multilingual encoders' vectors. A second, for each language,
adds the word's ending and which of its sibling forms exist. No word's guess comes from its own labels, so a CRF learns
how far to trust the guesses for words that it has never seen.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import regex
import wordfreq
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

from recipes.word_vectors import MULTILINGUAL, XLM_ROBERTA, principal_components
from tagwright.decoding.compiled import Array
from tagwright.io.corpus import TaggedSentence
from tagwright.models.classical.lexicon import Lexicon
from tagwright.tagsets import UPOS
from tagwright.text.languages import LANGUAGES
from tagwright.text.normalise import readable

_TAGS = list(UPOS)
_LETTERS = regex.compile(r"[\p{Latin}\p{Devanagari}]{2,24}")
_FOREIGN_RATIO = 30  # a word that is this much commoner in another language is that language's
_IN_SMALL_LIST = 10_000  # words; that list loads far sooner
_COMPONENTS = 160
_FOLDS = 5
_RIDGE = 3.0
_SIBLING_RULES = 150
_ENDINGS = 200
_STEPS = 120


def common_words(lang: str, count: int) -> list[str]:
    """In lower case, the commonest first."""
    own = wordfreq.get_frequency_dict(lang, "best" if count > _IN_SMALL_LIST else "small")
    others = [wordfreq.get_frequency_dict(other, "small") for other in LANGUAGES if other != lang]
    words: list[str] = []
    for word, frequency in own.items():
        if len(words) >= count:
            break
        if _LETTERS.fullmatch(word) and all(other.get(word, 0) < _FOREIGN_RATIO * frequency for other in others):
            words.append(word)
            if lang == "de" and "ss" in word:  # the list writes ß as ss
                words.append("ß".join(word.rsplit("ss", 1)))
    return words


class PieceVectors:
    """A word as an encoder's input sees it."""

    def __init__(self, encoder: str) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(encoder, "tokenizer.json"))
        with safe_open(hf_hub_download(encoder, "model.safetensors"), "numpy") as file:
            names = file.keys()
            self._table = file.get_tensor(next(name for name in names if name.endswith("word_embeddings.weight")))

    def pieces(self, words: list[str]) -> Array:
        """(words, 3): each word's only piece, or else its first and its last; -1 where there is none."""
        encodings = self._tokenizer.encode_batch_fast(words, add_special_tokens=False)
        every_ids = (encoding.ids or [-1] for encoding in encodings)
        return np.array([(ids[0], -1, -1) if len(ids) == 1 else (-1, ids[0], ids[-1]) for ids in every_ids])

    def reduced(self, pieces: Array) -> Array:
        """(all pieces + 1, components), with a vector for each of `pieces` and zeros for the others and for -1."""
        used = np.unique(pieces[pieces >= 0])
        components = principal_components(self._table[used], _COMPONENTS)
        table = np.zeros((len(self._table) + 1, _COMPONENTS), np.float32)
        table[used] = components / np.linalg.norm(components, axis=1, keepdims=True)
        return table


@dataclass
class _Forms:
    """One language's words, first in lower case and then capitalised."""

    words: list[str]
    forms: list[str]
    labelled: Array  # (labelled forms,): rows of `forms`
    shares: Array  # (labelled forms, tags): how each form's uses divide among the tags
    folds: Array  # (forms,)

    @classmethod
    def of(cls, common: list[str], sentences: list[TaggedSentence]) -> "_Forms":
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for word, tag in zip(readable(sentence.words), sentence.tags, strict=True):
                if _LETTERS.fullmatch(word.lower()):
                    seen[word.lower() if word == word.lower() else word.capitalize()][tag] += 1
        words = common or sorted({form.lower() for form in seen})
        forms = words + [word.capitalize() for word in words]
        rows = {form: row for row, form in reversed(list(enumerate(forms))) if form in seen}
        counts = np.array([[seen[form][tag] for tag in _TAGS] for form in rows], np.float32).reshape(-1, len(_TAGS))
        folds = np.array([zlib.crc32(word.encode()) % _FOLDS for word in words] * 2)
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        return cls(words, forms, np.array(list(rows.values()), np.int64), shares, folds)


def guessed_classes(treebanks: dict[str, list[TaggedSentence]], words_each: dict[str, int]) -> dict[str, Lexicon]:
    """A lexicon for each language in `words_each`. The other treebanks only teach the shared regression."""
    languages = {
        lang: _Forms.of(common_words(lang, words_each[lang]) if lang in words_each else [], sentences)
        for lang, sentences in treebanks.items()
    }
    lexicons = {}
    for lang, shared in _shared_scores(languages):
        if lang in words_each:
            forms = languages[lang]
            features = np.hstack([4 * shared, _own_features(lang, forms)])
            lexicons[lang] = _as_lexicon(forms.words, _cross_fitted_softmax(features, forms))
    return lexicons


def _shared_scores(languages: dict[str, _Forms]) -> Iterator[tuple[str, Array]]:
    """For each language, (forms, tags) from ridge regressions that never saw the form's fold."""
    encoded = []  # for each encoder, its reduced table and each language's pieces
    for encoder in map(PieceVectors, (XLM_ROBERTA, MULTILINGUAL)):
        pieces = {lang: encoder.pieces(forms.forms) for lang, forms in languages.items()}
        encoded.append((encoder.reduced(np.vstack(list(pieces.values()))), pieces))

    def features(lang: str, rows: Array) -> Array:
        vectors = [table[pieces[lang][rows]].reshape(len(rows), 3 * _COMPONENTS) for table, pieces in encoded]
        is_whole = [pieces[lang][rows, 0] >= 0 for _, pieces in encoded]
        is_capitalised = rows >= len(languages[lang].words)
        return np.hstack([*vectors, np.array([*is_whole, is_capitalised, ~is_capitalised], np.float32).T])

    inputs = np.vstack([features(lang, forms.labelled) for lang, forms in languages.items()])
    targets = np.vstack([forms.shares for forms in languages.values()])
    folds = np.concatenate([forms.folds[forms.labelled] for forms in languages.values()])
    parts = [(inputs[folds == fold], targets[folds == fold]) for fold in range(_FOLDS)]
    grams = np.array([part.T @ part for part, _ in parts])
    moments = np.array([part.T @ wanted for part, wanted in parts])
    penalty = _RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
    weights = np.linalg.solve(grams.sum(0) - grams + penalty, moments.sum(0) - moments)  # (folds, inputs, tags)
    for lang, forms in languages.items():
        scores = np.empty((len(forms.forms), len(_TAGS)), np.float32)
        for fold in range(_FOLDS):
            rows = np.flatnonzero(forms.folds == fold)
            scores[rows] = features(lang, rows) @ weights[fold]
        yield lang, scores


def _own_features(lang: str, forms: _Forms) -> Array:
    """(forms, features): the word's ending, its case, and which changes of ending give another word."""
    words = forms.words
    endings_of: dict[str, set[str]] = defaultdict(set)
    for word in common_words(lang, 3 * len(words)):
        for stem, ending in _divisions(word, 5):
            endings_of[stem].add(ending)

    def siblings(word: str) -> list[tuple[str, str]]:
        changes = ((ending, other) for stem, ending in _divisions(word, 3) for other in endings_of.get(stem, ()))
        return [(ending, other) for ending, other in changes if ending[:1] != other[:1]]

    rules = Counter(rule for word in words[:4000] for rule in siblings(word)).most_common(_SIBLING_RULES)
    endings = Counter(word[-length:] for word in words for length in (1, 2, 3)).most_common(_ENDINGS)
    ending_columns = {ending: column for column, (ending, _) in enumerate(endings)}
    rule_columns = defaultdict(list)
    for column, ((ending, other), _) in enumerate(rules, _ENDINGS):
        rule_columns[ending].append((other, column))
    table = np.zeros((len(words), _ENDINGS + _SIBLING_RULES), np.float32)
    for row, word in enumerate(words):
        table[row, [ending_columns[word[-length:]] for length in (1, 2, 3) if word[-length:] in ending_columns]] = 1
        for stem, ending in _divisions(word, 3):
            found = endings_of.get(stem, ())
            table[row, [column for other, column in rule_columns[ending] if other in found]] = 1
    return np.hstack([np.vstack([table, table]), np.repeat(np.eye(2, dtype=np.float32), len(words), 0)])


def _divisions(word: str, longest_ending: int) -> list[tuple[str, str]]:
    return [(word[:cut], word[cut:]) for cut in range(max(3, len(word) - longest_ending), len(word) + 1)]


def _softmax(scores: Array) -> Array:
    shares = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(shares / shares.sum(-1, keepdims=True))


def _cross_fitted_softmax(features: Array, forms: _Forms) -> Array:
    """(forms, tags). All folds are fitted at once, by Adam, each with its own forms hidden."""
    inputs = features[forms.labelled]
    is_shown = (forms.folds[forms.labelled, None] != np.arange(_FOLDS))[:, :, None]  # (labelled, folds, 1)
    weights = np.zeros((inputs.shape[1], _FOLDS * len(_TAGS)), np.float32)
    prior = weights.copy()  # which is to believe the shared scores
    prior[: len(_TAGS)] = np.tile(np.eye(len(_TAGS)), _FOLDS)
    weights += prior
    mean = np.zeros_like(weights)
    spread = np.zeros_like(weights)
    for step in range(1, _STEPS + 1):
        guesses = _softmax((inputs @ weights).reshape(len(inputs), _FOLDS, len(_TAGS)))
        errors = ((guesses - forms.shares[:, None]) * is_shown).reshape(len(inputs), weights.shape[1])
        gradient = inputs.T @ errors + 2 * (weights - prior)
        mean += 0.1 * (gradient - mean)
        spread += 0.01 * (gradient**2 - spread)
        weights -= 0.05 * mean / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6)
    scores = (features @ weights).reshape(len(features), _FOLDS, len(_TAGS))
    return _softmax(scores[np.arange(len(scores)), forms.folds])


def _as_lexicon(words: list[str], chances: Array) -> Lexicon:
    """For each case, the likeliest tag with how sure it is, and the runner-up where it has a real chance."""
    ranked = np.argsort(-chances, 1)[:, :2]
    best, second = np.take_along_axis(chances, ranked, 1).T
    guess = 1 + 3 * ranked[:, 0] + np.digitize(best, [0.6, 0.9])
    other = np.where(second > 0.08, 1 + ranked[:, 1], 0)
    size = len(words)
    columns = {
        "guess": guess[:size],
        "second": other[:size],
        "capitalguess": guess[size:],
        "capitalsecond": other[size:],
    }
    return Lexicon(words, columns, [""])
