"""The nouns of many documents, counted, with what is said of each."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from tagwright.errors import TagwrightError
from tagwright.search.descriptions import nouns_in
from tagwright.search.places import Documents, Place, is_searchable, lemmas_of, one_line, with_passages


@dataclass(slots=True)
class Description:
    text: str
    count: int
    place: Place
    """The first mention of the noun that it was said of."""
    sentences: list[Place]
    """Where it was said, each time."""


@dataclass(slots=True)
class DescribedNoun:
    text: str
    count: int
    descriptions: list[Description]
    """The commonest first."""


def describe_nouns(documents: Documents, *, lemmas: bool = False) -> list[DescribedNoun]:
    """The most mentioned first. The documents are English, with Universal tags, and with lemmas if `lemmas`."""
    counter = NounCounter(lemmas)
    counter.add(documents)
    return counter.nouns()


class NounCounter:
    """`describe_nouns` for documents that come a few at a time."""

    def __init__(self, lemmas: bool) -> None:
        self._lemmas = lemmas
        self._counts: Counter[str] = Counter()
        self._said: dict[str, dict[str, Description]] = defaultdict(dict)

    def add(self, documents: Documents) -> None:
        for passage, document in with_passages(documents):
            if document.task != "upos":
                raise TagwrightError(f"describe_nouns reads upos tags, not {document.task}. Tag with the task upos.")
            for sentence in filter(is_searchable, document.sentences):
                extent = Place(passage, sentence.starts[0], sentence.ends[-1])
                for noun in nouns_in(document.text, sentence):
                    place = Place(passage, sentence.starts[noun.first], sentence.ends[noun.stop - 1])
                    spelling = lemmas_of(sentence, noun.first, noun.stop) if self._lemmas else one_line(place.text)
                    name = spelling.lower()
                    self._counts[name] += 1
                    for text in dict.fromkeys(noun.descriptions):
                        description = self._said[name].setdefault(text, Description(text, 0, place, []))
                        description.count += 1
                        description.sentences.append(extent)

    def nouns(self) -> list[DescribedNoun]:
        """Of the documents so far."""
        counts = self._counts.most_common()
        return [DescribedNoun(name, count, _commonest_first(self._said[name])) for name, count in counts]


def _commonest_first(descriptions: dict[str, Description]) -> list[Description]:
    """Among equals the shortest, which costs a reader least."""
    copies = [replace(each, sentences=each.sentences.copy()) for each in descriptions.values()]
    return sorted(copies, key=lambda each: (-each.count, len(each.text)))
