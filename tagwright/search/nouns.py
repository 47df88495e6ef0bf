"""The nouns of many documents, counted, with what is said of each."""

from collections import defaultdict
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
        self._counts: dict[str, int] = {}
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
            self._counts[name] = self._counts.get(name, 0) + (stop > covered)  # both halves of "Coca-Cola" are nouns
            covered = stop
            for text in noun.descriptions:
                said = self._said[name]
                if (description := said.get(text)) is None:
                    place = Place(passage, sentence.starts[first], sentence.ends[stop - 1])
                    said[text] = Description(text, 1, place, [extent])
                # A sentence that names the noun twice still gives one opinion.
                elif description.sentences[-1] is not extent:
                    description.count += 1
                    description.sentences.append(extent)

    @collector_paused()
    def nouns(self, is_last: bool = True) -> list[DescribedNoun]:
        """Of the documents so far. Descriptions go on growing, so it gives copies unless no more will be added."""
        nouns = []
        for name, count in sorted(self._counts.items(), key=lambda item: -item[1]):
            said = list(self._said[name].values()) if name in self._said else []
            if not is_last:
                said = [Description(each.text, each.count, each.place, each.sentences.copy()) for each in said]
            # Among equals the shortest comes first, which costs a reader least.
            said.sort(key=lambda each: (-each.count, len(each.text)))
            nouns.append(DescribedNoun(name, count, said))
        return nouns
