"""Entities as stretches of a text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from tagwright.document import Entity

_PLACEHOLDER = re.compile(r"<[A-Za-z]{1,20}_[0-9]{1,6}>|\[[A-Z]{1,20}_[0-9]{1,6}\]")
_WORDS = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_START = attrgetter("start")


def merged(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """In order, and clear of any placeholder. Those that overlap become one, and so do a name's parts."""
    result: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        start, label = entity.start, entity.label
        if result:
            last = result[-1]
            if entity.end <= last.end:
                continue
            is_next = start <= last.end + 1 and text[last.end : start] in ("", " ", "-")
            if start < last.end or (label == last.label == "PER" and is_next):
                label = label if entity.end - start > last.end - last.start else last.label
                start = result.pop().start
        result.append(Entity("", label, start, entity.end, entity.confidence, by_rule=entity.by_rule))
    for entity in result:
        entity.text = text[entity.start : entity.end]
    return list(without_placeholders(text, result))


def without_placeholders(text: str, entities: Iterable[Entity]) -> Iterator[Entity]:
    for entity in entities:
        nearby = _PLACEHOLDER.finditer(text, max(0, entity.start - 30), entity.end + 30)
        cuts = [
            edge
            for match in nearby
            if match.start() < entity.end and entity.start < match.end()
            for edge in match.span()
        ]
        if not cuts:
            yield entity
            continue
        edges = [entity.start, *cuts, entity.end]
        for words in filter(None, (_WORDS.search(text, *gap) for gap in zip(edges[::2], edges[1::2], strict=True))):
            yield replace(entity, text=words[0], start=words.start(), end=words.end())


def outside(entities: Iterable[Entity], spans: list[Entity]) -> list[Entity]:
    """Those that lie wholly within none of `spans`, which are in order."""
    return [
        each
        for each in entities
        if not (at := bisect_right(spans, each.start, key=_START)) or spans[at - 1].end < each.end
    ]


def replaced(text: str, spans: Sequence[Entity], replacements: Iterable[str]) -> str:
    """`spans` are in order, and none overlap."""
    parts = []
    position = 0
    for span, replacement in zip(spans, replacements, strict=True):
        parts += [text[position : span.start], replacement]
        position = span.end
    return "".join([*parts, text[position:]])
