"""Where a search found something, and the documents that a search reads."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tagwright.document import Document, Entity, Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.io.passage import Passage

# Documents alone, by name, or each with its name or with the passage of a file that it was tagged from.
Documents = Mapping[str, Document] | Iterable[Document | tuple[str | Passage, Document]]


class Place(NamedTuple):
    passage: Passage
    """It gives the file or name, and the row. Documents that have neither are numbered from 1 as rows."""
    start: int
    """Into the passage's text."""
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    def context(self, longest: int) -> str:
        """Its text with the words around it."""
        return Place(self.passage, 0, len(self.passage.text)).excerpt(self, longest)

    def excerpt(self, centre: "Place", longest: int) -> str:
        """Its text on one line. If that is over `longest` characters, whole words around `centre`, and "…"."""
        start = max(self.start, min(centre.start - longest // 2, self.end - longest))
        end = min(self.end, max(start + longest, centre.end))
        words = self.passage.text[start:end].split()
        if start > self.start and len(words) > 1:
            words[0] = "…"
        if end < self.end:
            words[-1:] = ["…"] if end > centre.end and len(words) > 1 else [*words[-1:], "…"]
        return " ".join(words)


def with_passages(documents: Documents) -> Iterator[tuple[Passage, Document]]:
    if isinstance(documents, Document):
        documents = [documents]
    for number, item in enumerate(documents.items() if isinstance(documents, Mapping) else documents, 1):
        origin, document = item if isinstance(item, tuple) else (None, item)
        if not isinstance(document, Document):
            raise TagwrightError(f"A search reads tagged documents, and got {brief(document)}. Pass it to `tag` first.")
        if isinstance(origin, Passage):
            yield origin, document
        elif origin is None:
            yield Passage(document.text, row=number), document
        else:
            yield Passage(document.text, str(origin)), document


def is_searchable(sentence: Sentence) -> bool:
    """The tags of a sentence in another script or language are guesses, so no search counts them."""
    return bool(sentence.words) and not sentence.unknown_script and not sentence.other_language


# The last part is its sentence's language, where the model was chosen by that.
Mention = tuple[Passage, Entity, str | None]


def searchable_entities(document: Document) -> Iterator[tuple[Entity, Sentence | None]]:
    """Each with its sentence. A document that was built without sentences has none."""
    sentences = [sentence for sentence in document.sentences if sentence.words]
    starts = [sentence.starts[0] for sentence in sentences]
    for entity in document.entities:
        sentence = sentences[bisect_right(starts, entity.start) - 1] if sentences else None
        if sentence is None or is_searchable(sentence):
            yield entity, sentence


def mentions_in(documents: Documents) -> Iterator[Mention]:
    for passage, document in with_passages(documents):
        for entity, sentence in searchable_entities(document):
            yield passage, entity, sentence.language if sentence else None


def one_line(text: str) -> str:
    return " ".join(text.split())


def lemmas_of(sentence: Sentence, first: int, stop: int) -> str:
    """The lemmas of some words, with a space between each two."""
    if sentence.lemmas is None:
        raise TagwrightError("These documents have no lemmas. Tag them with lemmas=True.")
    return " ".join(sentence.lemmas[first:stop])
