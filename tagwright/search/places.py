"""Where a search found something, and the documents that a search reads."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tagwright.document import Document, Entity, Sentence
from tagwright.errors import TagwrightError, brief
from tagwright.io.passage import Passage

# Documents alone, by name, or each with its name or with the passage of a file that it was tagged from.
Documents = Mapping[str, Document] | Iterable[Document | tuple[str | Passage, Document]]
HYPHENS = frozenset("-‐‑")
_JOINING = re.compile(r"(?<=\w).(?:\r?\n[ \t]*)?\w")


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
        if self.end - self.start <= longest:
            return one_line(self.text)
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
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def spelling_of(text: str, sentence: Sentence, first: int, stop: int, lemmas: bool = False) -> str:
    """Some words, or their lemmas, on one line. A word that a line's end broke is whole again."""
    forms = sentence.lemmas if lemmas else sentence.plain_words or sentence.words
    if forms is None:
        raise TagwrightError("These documents have no lemmas. Tag them with lemmas=True.")
    if stop == first + 1:
        return forms[first]
    written = text[sentence.starts[first] : sentence.ends[stop - 1]]
    if not (lemmas or sentence.plain_words) and written.isprintable() and "  " not in written:
        return written
    parts = [forms[first]]
    for at in range(first + 1, stop):
        is_glued = sentence.ends[at - 1] == sentence.starts[at] or is_hyphen(text, sentence, at - 1)
        if not is_glued or (lemmas and forms[at - 1][-1:].isalpha() and forms[at][:1].isalpha()):  # "do not"
            parts.append(" ")
        parts.append(forms[at])
    return "".join(parts)


def is_hyphen(text: str, sentence: Sentence, at: int) -> bool:
    """Whether this word only joins two others, as in "long-term"."""
    is_inner = 0 < at < len(sentence.words) - 1
    return is_inner and sentence.words[at] in HYPHENS and bool(_JOINING.match(text, sentence.starts[at]))


def whole_words(text: str, sentence: Sentence, first: int, stop: int) -> tuple[int, int]:
    """Widened so that no hyphenated word is cut."""
    words = sentence.words
    while words[first - 1] in HYPHENS and is_hyphen(text, sentence, first - 1):
        first -= 2
    while stop < len(words) and words[stop] in HYPHENS and is_hyphen(text, sentence, stop):
        stop += 2
    return first, stop
