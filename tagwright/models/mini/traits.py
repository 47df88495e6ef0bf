"""What `mini` is told of each word beside its pieces: its case, which those lose, and the name lists that hold it."""

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.models.encoders.pieces import PieceBatch
from tagwright.models.names import NAME_KINDS, NameTable, listed_levels

_LOWER, _TITLE, _UPPER, _MIXED, _UNCASED = range(5)
_ORDINARY, _ALL_LOWER, _HEADLINE = range(3)
# How many values each trait has: the word's case, its sentence's, whether a piece opens it, and the kinds of name.
_SIZES = (5, 3, 2, *(3 for _ in NAME_KINDS))
_FIRST_ROWS = 1 + np.cumsum((0, *_SIZES[:-1]))
# One row for each value of each trait. Row 0 stands for none, as at a special piece.
TRAIT_ROWS = 1 + sum(_SIZES)
TRAITS = len(_SIZES)
_OPENS_WORD = 2
FIRST_NAME_TRAIT = 3
_SHORTEST_CONTENT_WORD = 4


def _word_case(word: str) -> int:
    if word.islower():
        return _LOWER
    if word.istitle():
        return _TITLE
    if word.isupper():
        return _UPPER
    return _UNCASED if word == word.lower() else _MIXED


def _sentence_case(words: list[str], cases: list[int]) -> int:
    if set(cases) <= {_LOWER, _UNCASED}:
        return _ALL_LOWER
    has_plain_word = any(
        case == _LOWER and len(word) >= _SHORTEST_CONTENT_WORD for word, case in zip(words, cases, strict=True)
    )
    return _ORDINARY if has_plain_word else _HEADLINE


def word_traits(sentences: list[list[str]], names: NameTable) -> Array:
    """(words + 1, TRAITS): rows of the table of traits. The last, all zeros, serves special pieces."""
    words = [word for sentence in sentences for word in sentence]
    values = np.zeros((len(words), TRAITS), np.int64)
    first = 0
    for sentence in sentences:
        cases = list(map(_word_case, sentence))
        values[first : first + len(sentence), 0] = cases
        values[first : first + len(sentence), 1] = _sentence_case(sentence, cases)
        first += len(sentence)
    values[:, FIRST_NAME_TRAIT:] = listed_levels(names.codes_of(words))
    return np.pad(values + _FIRST_ROWS, ((0, 1), (0, 0)))


def piece_traits(traits: Array, batch: PieceBatch) -> Array:
    """(windows, longest, TRAIT_ROWS): 1 for each trait that a piece has."""
    rows = traits[batch.owners]
    rows[..., _OPENS_WORD] += batch.opens_word
    present = np.zeros((*batch.owners.shape, TRAIT_ROWS), np.float32)
    np.put_along_axis(present, rows, 1, axis=2)
    present[..., 0] = 0
    return present
