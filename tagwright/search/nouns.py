"""The nouns of many documents, counted, with what is said of each."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from tagwright.decoding.compiled import collector_paused
from tagwright.document import Sentence
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.search.descriptions import nouns_in
from tagwright.search.places import Documents, Place, is_searchable, spelling_of, whole_words, with_passages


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

    @collector_paused()
    def add(self, documents: Documents) -> None:
        for passage, document in with_passages(documents):
            if document.task != "upos":
                raise TagwrightError(f"describe_nouns reads upos tags, not {document.task}. Tag with the task upos.")
            for sentence in filter(is_searchable, document.sentences):
                self._read(passage, sentence)

    def _read(self, passage: Passage, sentence: Sentence) -> None:
        extent = Place(passage, sentence.starts[0], sentence.ends[-1])
        covered = 0
        for noun in nouns_in(passage.text, sentence):
            first, stop = whole_words(passage.text, sentence, noun.first, noun.stop)
            name = spelling_of(passage.text, sentence, first, stop, self._lemmas).lower()
            self._counts[name] += stop > covered  # both halves of "Coca-Cola" are nouns
            covered = stop
            for text in noun.descriptions:
                if text not in self._said[name]:
                    place = Place(passage, sentence.starts[first], sentence.ends[stop - 1])
                    self._said[name][text] = Description(text, 0, place, [])
                description = self._said[name][text]
                # A sentence that names the noun twice still gives one opinion.
                if not description.count or description.sentences[-1] is not extent:
                    description.count += 1
                    description.sentences.append(extent)

    @collector_paused()
    def nouns(self) -> list[DescribedNoun]:
        """Of the documents so far."""
        counts = self._counts.most_common()
        return [DescribedNoun(name, count, _commonest_first(self._said[name])) for name, count in counts]


def _commonest_first(descriptions: dict[str, Description]) -> list[Description]:
    """Among equals the shortest, which costs a reader least."""
    copies = [Description(each.text, each.count, each.place, each.sentences.copy()) for each in descriptions.values()]
    return sorted(copies, key=lambda each: (-each.count, len(each.text)))
