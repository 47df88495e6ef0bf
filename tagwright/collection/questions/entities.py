"""Entities, counted or one by one: a model's, the rules', a user's terms and types that were just taught."""

from bisect import bisect_right
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING

from tagwright.collection.models import Models
from tagwright.collection.questions.base import DISTINCTIVE, Answer, CountingQuestion, Question, Search, by_group
from tagwright.collection.questions.records import CountedEntity, Mention, place_in
from tagwright.collection.questions.selection import Ranked, Selection
from tagwright.collection.tagging import Batch, Tagging
from tagwright.document import Document, Entity
from tagwright.errors import TagwrightError, brief
from tagwright.search import places
from tagwright.search.index import EntityIndex, IndexBuilder, IndexedEntity, by_value
from tagwright.tagging.entities import resolve_types
from tagwright.text.rules import RULE_LABELS, VALUE_LABELS

if TYPE_CHECKING:
    from tagwright.collection.questions.examples import Doubts
    from tagwright.search.terms import Terms

_LONGEST_EVIDENCE = 300
_LONGEST_NAME = 200
_WITH_VALUES = ("MONEY", "PERCENT", "DATE", "TIME")


class UnknownLabel(TagwrightError):
    def __init__(self, message: str, model: str, known: tuple[str, ...]) -> None:
        super().__init__(message)
        self.model = model
        self.known = known


@dataclass(frozen=True, kw_only=True)
class AboutEntities(Question):
    labels: tuple[str, ...] = ()
    rules: bool = False
    terms: "Terms | None" = None
    teach: tuple[str, ...] = ()


class EntitySearch(Search):
    """It finds the usual types too, so that `near` finds its name and a mistyped mention can be settled."""

    def __init__(self, question: AboutEntities, models: Models, selection: Selection, confidence: bool = False) -> None:
        self._tagger = tagger = models.tagger("ner")
        self._terms = question.terms
        self._doubts: Doubts | None = None
        own = self._terms.labels if self._terms else ()
        if question.teach:
            from tagwright.collection.questions import examples

            self._doubts = examples.Doubts(question.teach, models.lang)
            own += self._doubts.tagging.types
        self._own = own
        self.wanted = self.wanted_by(question)
        types = tuple(dict.fromkeys([*tagger.chosen_types(None), *(each for each in self.wanted if each not in own)]))
        self.found_types = sorted({*types, *own})
        taught = [self._doubts.tagging] if self._doubts else []
        super().__init__([Tagging(tagger, types, confidence), *taught], selection)

    def wanted_by(self, question: AboutEntities) -> tuple[str, ...]:
        tagger, labels = self._tagger, question.labels
        learnt = [*self._own, *tagger.entity_types]
        try:
            wanted = resolve_types(labels, learnt) if labels else (*tagger.chosen_types(None), *self._own)
        except TagwrightError as error:
            raise UnknownLabel(str(error), tagger.name, (*learnt, *RULE_LABELS)) from None
        return wanted + tuple(label for label in VALUE_LABELS if question.rules and label not in tagger.entity_types)

    def merged(self, batch: Batch, documents: list[list[Document]]) -> list[Document]:
        """The first tagging's documents, with the user's own types too."""
        layers = []
        if self._doubts:
            self._doubts.add(documents[1])
            layers.append([document.entities for document in documents[1]])
        if self._terms:
            layers.append(self._terms.find(batch.texts))
        for layer in layers:
            for document, own in zip(documents[0], layer, strict=True):
                if own:
                    document.entities = _overlaid(document.entities, own)
        return documents[0]

    def with_lesson(self, answer: Answer) -> Answer:
        if self._doubts:
            answer.facts |= {"lesson": self._doubts.lesson, "unsure": self._doubts.marked()}
        return answer


def _overlaid(found: list[Entity], own: list[Entity]) -> list[Entity]:
    """An entity of the user's takes the place of those that lie wholly inside it."""
    starts = [entity.start for entity in own]
    reach = [-1, *accumulate((entity.end for entity in own), max)]
    kept = [entity for entity in found if reach[bisect_right(starts, entity.start)] < entity.end]
    return sorted(kept + own, key=lambda entity: entity.start)


@dataclass(frozen=True, kw_only=True)
class Mentions(AboutEntities):
    confidence: bool = False

    def start(self, models: Models) -> Search:
        return _MentionSearch(self, models)


class _MentionSearch(EntitySearch):
    in_order = True

    def __init__(self, question: Mentions, models: Models) -> None:
        super().__init__(question, models, Selection(question.where), question.confidence)
        self._confidence = question.confidence
        self._mentions: list[places.Mention] = []

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        found = places.mentions_in(zip(batch.passages, self.merged(batch, documents), strict=True))
        self._mentions += (mention for mention in found if mention[1].label in self.wanted)

    def answer(self, question: Mentions, is_last: bool) -> Answer:
        return self.with_lesson(Answer(self._mentions.copy(), self._record))

    def _record(self, mention: places.Mention) -> Mention:
        passage, entity, language = mention
        return Mention(
            **place_in(passage, entity.start, entity.end),
            text=entity.text,
            label=entity.label,
            value=entity.value,
            confidence=entity.confidence if self._confidence else None,
            by_rule=entity.by_rule,
            language=language,
        )


@dataclass(frozen=True, kw_only=True)
class Entities(AboutEntities, CountingQuestion):
    near: str | None = None

    def start(self, models: Models) -> Search:
        labels = self.labels or (_WITH_VALUES if self.sort == "value" else ())
        search = _CountSearch(replace(self, labels=labels), models, self.selection("documents", "value"))
        if self.sort == "value" and not set(search.wanted) & set(_WITH_VALUES):
            raise TagwrightError(
                f"sort value ranks {', '.join(_WITH_VALUES)}, and labels is {brief(list(labels))}. "
                "Name one of those, or sort by count."
            )
        return search

    def shared(self, models: Models) -> Hashable:
        """The usual types are always found, so one index serves any choice among them."""
        tagger, labels = models.tagger("ner"), self.labels
        with suppress(TagwrightError):  # which `start` reports
            types = resolve_types(labels, tagger.entity_types)
            if self.sort != "value" and set(types) <= set(tagger.chosen_types(None)):
                labels = ()
        return replace(self, labels=labels, near=None, sort="count" if self.sort == "documents" else self.sort)


class _CountSearch(EntitySearch):
    def __init__(self, question: Entities, models: Models, selection: Selection) -> None:
        super().__init__(question, models, selection)
        self._is_grouped = bool(question.by) or question.sort == DISTINCTIVE
        self._builder = IndexBuilder()
        self._whole: EntityIndex | None = None

    def add(self, batch: Batch, documents: list[list[Document]]) -> None:
        merged = self.merged(batch, documents)
        self._builder.add(zip(batch.passages, merged, strict=True))
        if self._is_grouped:
            by_group(self.selection, batch.passages, merged)

    def answer(self, question: Entities, is_last: bool) -> Answer:
        index = self._whole or self._builder.index(is_last)
        self._whole = index if is_last else None
        groups = index.split(self.selection.group_of) if self._is_grouped else {"": index}
        near = question.near
        wanted = self.wanted if question.sort == "value" else self.wanted_by(question)
        found = {group: own.ranked(wanted) if near is None else own.near(near, wanted) for group, own in groups.items()}
        order = {"value": by_value, "documents": _by_documents}.get(question.sort, _by_count)
        answer = question.ranked(self.selection, found, lambda entity: entity.identity, _record, order)
        if near is not None:
            meanings = [f"{each.text[:_LONGEST_NAME]}/{each.label} x{each.count}" for each in index.named(near)[:4]]
            answer.facts["near"] = next(iter(meanings), None)
            if len(meanings) > 1:
                answer.notes.append(f"{brief(near)} also fits: {'; '.join(meanings[1:])}.")
            if not meanings:
                so_far = "" if is_last else " so far"
                answer.notes.append(f"No {', '.join(self.found_types)} called {brief(near)} was found{so_far}.")
        return self.with_lesson(answer)


def _by_count(entities: list[IndexedEntity]) -> list[IndexedEntity]:
    return sorted(entities, key=lambda entity: (-entity.count, -entity.documents))


def _by_documents(entities: list[IndexedEntity]) -> list[IndexedEntity]:
    return sorted(entities, key=lambda entity: (-entity.documents, -entity.count))


def _record(ranked: Ranked) -> CountedEntity:
    entity: IndexedEntity = ranked.item
    return CountedEntity(
        text=entity.text,
        count=entity.count,
        group=ranked.group or None,
        rest=ranked.rest,
        label=entity.label,
        documents=entity.documents,
        value=entity.value,
        variants=list(entity.variants),
        evidence=entity.evidence.excerpt(entity.places[0], _LONGEST_EVIDENCE) if entity.evidence else None,
        places=[place_in(*place) for place in entity.places],
        by_rule=entity.by_rule,
    )
