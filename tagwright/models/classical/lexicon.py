"""Classes of words: clusters of similar words, and the tags that a word was seen with."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.io.corpus import TaggedSentence
from tagwright.models.folder import Tensors, pack_words, unpack_words
from tagwright.models.names import NAME_KINDS, listed_levels
from tagwright.tagsets import UPOS
from tagwright.text.normalise import readable

USUAL_TAGS = "tags"
# Its numbers are the codes of `models.names`.
NAME_LISTS_CLASS = "lists"
# Guessed from a word's vector, for its lower-case and its capitalised form. A guess is 1 + 3 * its tag's place in UPOS
# + how sure it is, from 0 to 2. A second guess is 1 + its tag's place.
_GUESSED_CLASSES = ("guess", "second", "capitalguess", "capitalsecond")
# A rarer word's class would give its own training label away, and the model would trust classes too much.
_FEWEST_USES = 4
_SMALLEST_SHARE = 0.08


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    """Lower-cased, the commonest first."""
    columns: dict[str, Array]
    """For each kind of class, (words,) class numbers, where 0 is none."""
    tag_classes: list[str]
    """What the numbers in the `USUAL_TAGS` column stand for, such as NOUN/VERB."""

    @classmethod
    def empty(cls) -> "Lexicon":
        return cls([], {}, [""])

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> "Lexicon":
        columns = {name.removeprefix("class/"): tensors[name] for name in sorted(tensors) if name.startswith("class/")}
        return cls(unpack_words(tensors["lexicon"]), columns, unpack_words(tensors["tag_classes"]))

    def tensors(self) -> Tensors:
        narrow = {
            name: column.astype(np.min_scalar_type(column.max(initial=0))) for name, column in self.columns.items()
        }
        columns = {f"class/{name}": column for name, column in narrow.items()}
        return {"lexicon": pack_words(self.words), "tag_classes": pack_words(self.tag_classes), **columns}

    def only(self, names: set[str]) -> "Lexicon":
        """With just the named columns, and the words that have a class in one of them."""
        columns = {name: column for name, column in self.columns.items() if name in names}
        rows = np.flatnonzero(np.any(list(columns.values()), 0)) if columns else np.zeros(0, int)
        columns = {name: column[rows] for name, column in columns.items()}
        return Lexicon([self.words[row] for row in rows], columns, self.tag_classes)

    def joined(self, other: "Lexicon") -> "Lexicon":
        """With the other's words and columns too."""
        rows = {word: row for row, word in enumerate(dict.fromkeys([*self.words, *other.words]))}
        columns = {}
        for lexicon in (self, other):
            places = [rows[word] for word in lexicon.words]
            for name, column in lexicon.columns.items():
                columns[name] = np.zeros(len(rows), column.dtype)
                columns[name][places] = column
        return Lexicon(list(rows), columns, self.tag_classes)

    def with_usual_tags(self, sentences: list[TaggedSentence]) -> "Lexicon":
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for word, tag in zip(readable(sentence.words), sentence.tags, strict=True):
                seen[word.lower()][tag] += 1
        usual = {
            word: "/".join(sorted(tag for tag, count in tags.most_common(3) if count >= _SMALLEST_SHARE * tags.total()))
            for word, tags in seen.items()
            if tags.total() >= _FEWEST_USES
        }
        numbers = {name: number for number, name in enumerate(sorted({"", *usual.values()}))}
        words = list(dict.fromkeys([*self.words, *usual]))
        columns = {name: np.pad(column, (0, len(words) - len(column))) for name, column in self.columns.items()}
        columns[USUAL_TAGS] = np.array([numbers[usual.get(word, "")] for word in words], np.int32)
        return Lexicon(words, columns, list(numbers))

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
        members = np.flatnonzero(self.columns[name] == number)[:3]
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
