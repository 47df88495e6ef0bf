"""Classes of words: clusters of similar words, and the tags that a word was seen with."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.models.folder import Tensors, pack_words, unpack_words
from tagwright.models.names import NAME_KINDS, listed_levels
from tagwright.tagsets import UPOS

USUAL_TAGS = "tags"
# Its numbers are the codes of `models.names`.
NAME_LISTS_CLASS = "lists"
# Guessed from a word's vector, for its lower-case and its capitalised form. A guess is 1 + 3 * its tag's place in UPOS
# + how sure it is, from 0 to 2. A second guess is 1 + its tag's place.
_GUESSED_CLASSES = ("guess", "second", "capitalguess", "capitalsecond")


@dataclass(frozen=True)
class Lexicon:
    """Its rows are those of `words`, and then those of `hashes`."""

    words: list[str]
    """Lower-cased, the commonest first. They come from public vocabularies, and name the clusters in explanations."""
    columns: dict[str, Array]
    """For each kind of class, (rows,) class numbers, where 0 is none."""
    tag_classes: list[str]
    """What the numbers in the `USUAL_TAGS` column stand for, such as NOUN/VERB."""
    hashes: Array = field(default_factory=lambda: np.zeros(0, np.uint32))
    """Of further words, such as those of the training text, which may be private."""

    @classmethod
    def empty(cls) -> "Lexicon":
        return cls([], {}, [""])

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> "Lexicon":
        words = unpack_words(tensors["lexicon"])
        hashes = tensors.get("lexicon_hashes", np.zeros(0, np.uint32))  # formats 1 and 2 have none
        columns = {
            name.removeprefix("class/"): np.pad(column, (0, len(words) + len(hashes) - len(column)))
            for name, column in sorted(tensors.items())
            if name.startswith("class/")
        }
        return cls(words, columns, unpack_words(tensors["tag_classes"]), hashes)

    def tensors(self) -> Tensors:
        """A column is saved without the zeros at its end."""
        columns = {
            f"class/{name}": np.trim_zeros(column, "b").astype(np.min_scalar_type(column.max(initial=0)))
            for name, column in self.columns.items()
        }
        names = {"lexicon": pack_words(self.words), "tag_classes": pack_words(self.tag_classes)}
        return {**names, "lexicon_hashes": self.hashes, **columns}

    def only(self, names: set[str]) -> "Lexicon":
        """With just the named columns, and the rows that have a class in one of them."""
        columns = {name: column for name, column in self.columns.items() if name in names}
        if not columns:
            return Lexicon.empty()
        kept = np.any(list(columns.values()), axis=0)
        words = list(compress(self.words, kept))
        hashes = self.hashes[kept[len(self.words) :]]
        return Lexicon(words, {name: column[kept] for name, column in columns.items()}, self.tag_classes, hashes)

    def describe(self, name: str, number: int) -> str:
        """A class in words, to follow the word that it is said of."""
        if name == USUAL_TAGS:
            return f"is usually {self.tag_classes[number]}" if number else "is rare in the training data"
        if name == NAME_LISTS_CLASS:
            return _describe_listing(number)
        if name in _GUESSED_CLASSES:
            return _describe_guess(name, number)
        if not number:
            return f"is in no {name} cluster"
        members = np.flatnonzero(self.columns[name][: len(self.words)] == number)[:3]
        if not len(members):
            return f"is in a {name} cluster of rare words"
        return f"is like {', '.join(self.words[row] for row in members)} ({name} cluster)"


def _describe_listing(code: int) -> str:
    listings = [
        f"a {'listed' if level == 1 else 'well-known'} {'given name' if kind == 'given' else kind}"
        for kind, level in zip(NAME_KINDS, listed_levels(np.array([code]))[0], strict=True)
        if level
    ]
    return f"is {' and '.join(listings)}" if listings else "is in no name list"


def _describe_guess(name: str, number: int) -> str:
    case = "when capitalised" if name.startswith("capital") else "in lower case"
    if name.endswith("second"):
        return f"may also be {list(UPOS)[number - 1]} {case}" if number else f"has no second likely tag {case}"
    if not number:
        return "is not in the list of common words"
    tag, sureness = divmod(number - 1, 3)
    return f"is {('perhaps', 'probably', 'almost surely')[sureness]} {list(UPOS)[tag]} {case}"
