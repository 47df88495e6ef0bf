"""Who and what some documents are about: find the entities, merge the variants of a name, count them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import regex

from tagwright.document import Document

Name = tuple[str, ...]
_UNTELLING = {"the", "of", "and", "for", "mr", "mrs", "ms", "dr", "inc", "ltd", "corp", "co", "plc", "llc"}
_CONTEXT = 45


@dataclass
class Topic:
    spellings: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    documents: set[str] = field(default_factory=set)
    context: str = ""

    @property
    def name(self) -> str:
        """The fullest spelling; among equally full ones, the commonest and then the shortest."""
        return max(self.spellings, key=lambda text: (len(_words(text)), self.spellings[text], -len(text)))

    @property
    def label(self) -> str:
        return self.labels.most_common(1)[0][0]


def _words(text: str) -> Name:
    words = regex.findall(r"[\w&]+", regex.sub(r"['’]s\b|\.", "", text.casefold()))
    return tuple(word for word in words if word not in _UNTELLING) or (text.casefold(),)


def _context(text: str, start: int, end: int) -> str:
    """Whole words on either side."""
    words = text[max(0, start - _CONTEXT) : end + _CONTEXT].split()
    return " ".join(words[start > _CONTEXT : len(words) - (end + _CONTEXT < len(text))] or words)


def topics_of(documents: Iterable[tuple[str, Document]]) -> list[Topic]:
    """The most mentioned first.

    A short form joins a fuller name only where just one fits: in its own document, or else in all.
    """
    mentions = [
        (
            source,
            _words(entity.text),
            entity,
            _context(document.text, entity.start, entity.end),
        )
        for source, document in documents
        for entity in document.entities
    ]
    fuller: dict[tuple[str | None, Name], set[Name]] = defaultdict(set)
    for source, name, entity, _ in mentions:
        for short in _short_forms(name, entity.label):
            fuller[source, short].add(name)
            fuller[None, short].add(name)
    topics: dict[Name, Topic] = defaultdict(Topic)
    for source, name, entity, context in mentions:
        candidates = fuller.get((source, name)) or fuller.get((None, name), set())
        # "Paris" the place is not short for "Paris Jones", unless it is written as initials.
        joins = len(candidates) == 1 and (entity.label != "LOC" or entity.text.isupper())
        topic = topics[next(iter(candidates)) if joins else name]
        topic.spellings[" ".join(entity.text.split())] += 1
        topic.labels[entity.label] += 1
        topic.documents.add(source)
        topic.context = topic.context or context
    return sorted(topics.values(), key=lambda topic: -topic.labels.total())


def _short_forms(name: Name, label: str) -> list[Name]:
    if len(name) < 2:
        return []
    if label == "PER":
        return [name[-1:], name[:1]] + [(name[0], name[-1])] * (len(name) > 2)
    return [("".join(word[0] for word in name),)] + [name[:1]] * (label == "ORG")
