"""An index of the entities in many documents: their spellings, counts and places, and who is named with whom."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

import regex

from tagwright.document import Document, Entity, Sentence
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.search import names
from tagwright.search.merging import Identity, Usage, merge
from tagwright.search.places import Documents, Place, one_line, searchable_entities, spelling_of, with_passages
from tagwright.task import task_named
from tagwright.text.normalise import normalise

PLACES_KEPT = 3
# The sentence nearest to this many characters is the evidence: shorter ones are often headings.
_EVIDENCE_CHARACTERS = 100
_AMOUNT = regex.compile(r"(-?[\d.]+) ?(%|[A-Z]{3})")


@dataclass(slots=True)
class IndexedEntity:
    text: str
    """The commonest spelling of its full name."""
    label: str
    count: int
    """Its mentions; from `near`, the sentences that it shares with the name."""
    documents: int
    """A document is a file, or a row of a table."""
    variants: list[str]
    """Every spelling, the commonest first."""
    places: list[Place]
    """Its first few mentions, each in another document where there are enough."""
    value: str | None = None
    by_rule: bool = False
    evidence: Place | None = None
    """From `near`: one sentence that names both. `places` then holds the mention in it."""
    identity: Identity = ("", ())
    """The same for this entity in every part of one index."""


@dataclass(slots=True)
class Mention:
    """Its places are made when they are asked for, since most never are."""

    passage: Passage
    start: int
    end: int
    sentence_start: int
    sentence_end: int
    sentence_number: int
    document: int
    usage: Usage
    value: str | None
    by_rule: bool

    @property
    def place(self) -> Place:
        return Place(self.passage, self.start, self.end)

    @property
    def sentence(self) -> Place:
        return Place(self.passage, self.sentence_start, self.sentence_end)


def index_entities(documents: Documents) -> "EntityIndex":
    """The documents are those of an entity tagger, such as `load(task="ner").tag_many(texts)`."""
    builder = IndexBuilder()
    builder.add(documents)
    return builder.index()


class EntityIndex:
    def __init__(self, mentions: list[Mention], whole: "EntityIndex | None" = None) -> None:
        self._mentions = mentions
        self._whole: EntityIndex = whole or self
        self._meanings: Callable[[str], list[Identity]]
        self._meanings = whole._meanings if whole else lru_cache(1)(self._identities)  # its parts all ask the same
        grouped = _by_identity(mentions)
        summaries = {identity: _summary(own) for identity, own in grouped.items()}
        for identity, summary in summaries.items() if whole else ():
            summary.text = self._whole._entities[identity].text
        self._entities: dict[Identity, IndexedEntity]
        self._entities = dict(sorted(summaries.items(), key=lambda item: -item[1].count))
        self.mentions = {identity: grouped[identity] for identity in self._entities}
        """The mentions of each of `entities`, in the same order."""

    @property
    def entities(self) -> list[IndexedEntity]:
        """The most mentioned first."""
        return list(self._entities.values())

    def ranked(self, labels: Collection[str] | None = None, by_documents: bool = False) -> list[IndexedEntity]:
        """The entities of some types. Choose types here, and tag with all, so that a mistyped mention still counts."""
        return _ranked(self._entities.values(), labels, by_documents)

    def split(self, group_of: Callable[[Passage], str | None]) -> dict[str, "EntityIndex"]:
        """An index for each group but None. An entity has one name in them all."""
        groups = defaultdict(list)
        for mention in self._mentions:
            groups[group_of(mention.passage)].append(mention)
        return {group: EntityIndex(own, self._whole) for group, own in groups.items() if group is not None}

    def named(self, name: str) -> list[IndexedEntity]:
        """The entities that `name` may mean, the likeliest first."""
        return [self._entities[identity] for identity in self._meanings(name) if identity in self._entities]

    def mentions_of(self, name: str) -> list[Mention]:
        """Those of the first of `named(name)`, in any of its spellings and in the order of the texts."""
        fitting = self._meanings(name)
        # A name whose type could not be settled is still one name to whoever asks.
        targets = {identity for identity in fitting if identity[1] == fitting[0][1]}
        return [mention for mention in self._mentions if mention.usage.identity in targets]

    def near(self, name: str, labels: Collection[str] | None = None, by_documents: bool = False) -> list[IndexedEntity]:
        """The entities that share a sentence with the first of `named(name)`, in any of its spellings."""
        own = self.mentions_of(name)
        targets = {mention.usage.identity for mention in own}
        sentences = {mention.sentence_number for mention in own}
        beside = [
            mention
            for mention in self._mentions
            if mention.sentence_number in sentences and mention.usage.identity not in targets
        ]
        neighbours = [_neighbour(self._entities[identity], own) for identity, own in _by_identity(beside).items()]
        return _ranked(neighbours, labels, by_documents)

    def _identities(self, name: str) -> list[Identity]:
        """Those that are spelt so somewhere, or else those that hold all its words."""
        keys = {label: names.key_of(name, label) for label in {label for label, _ in self._entities}}
        spelt_so = [
            (label, key)
            for (label, key), entity in self._entities.items()
            if key == keys[label]
            or entity.value == name
            or any(names.key_of(variant, label) == keys[label] for variant in entity.variants)
        ]
        return spelt_so or [(label, key) for label, key in self._entities if set(keys[label]) <= set(key)]


class IndexBuilder:
    """`index_entities` for documents that come a few at a time."""

    def __init__(self) -> None:
        self._mentions: list[Mention] = []
        self._usages: list[dict[Hashable, Usage]] = []  # for each document
        self._numbers: dict[Hashable, int] = {}
        self._sentences = 0

    def add(self, documents: Documents) -> None:
        for passage, document in with_passages(documents):
            if not task_named(document.task).marks_spans:
                raise TagwrightError(f"These documents have {document.task} tags, not entities. Tag with the task ner.")
            self._read(passage, document)

    def index(self, is_last: bool = True) -> EntityIndex:
        """Of the documents so far. Merging changes usages, so it works on copies unless no more will be added."""
        usages = [list(own.values()) for own in self._usages if own]
        mentions = self._mentions
        if not is_last:
            copies = {id(usage): replace(usage) for own in usages for usage in own}
            for copy in copies.values():
                copy.defined_by = copies[id(copy.defined_by)] if copy.defined_by else None
            usages = [[copies[id(usage)] for usage in own] for own in usages]
            mentions = [replace(mention, usage=copies[id(mention.usage)]) for mention in mentions]
        merge(usages)
        return EntityIndex(mentions)

    def _read(self, passage: Passage, document: Document) -> None:
        # A long file comes as several passages, and is still one document.
        number = self._numbers.setdefault(passage.document_key, len(self._numbers))
        if number == len(self._usages):
            self._usages.append({})
        if not document.entities:
            return
        previous: Mention | None = None
        found = list(searchable_entities(document))
        pairs = _comma_pairs(document.text, [entity for entity, _ in found])
        for entity, sentence in found:
            start, end = entity.start, entity.end
            usage = self._usage(number, passage, entity, _spelling(document.text, entity, sentence), pairs.get(start))
            usage.count += 1
            if previous and start - previous.end <= len(' ("') and _defines_acronym(previous, entity, usage):
                usage.defined_by = previous.usage
            if not (previous and sentence and previous.sentence_start == sentence.starts[0]):
                extent = (sentence.starts[0], sentence.ends[-1]) if sentence else (start, end)
                self._sentences += 1
            previous = Mention(
                passage, start, end, *extent, self._sentences, number, usage, entity.value, entity.by_rule
            )
            self._mentions.append(previous)

    def _usage(self, document: int, passage: Passage, entity: Entity, spelling: str, pair: names.Key | None) -> Usage:
        title = names.courtesy_title(passage.text, entity.start) if entity.label == "PER" else None
        usages = self._usages[document]
        kind = spelling, entity.label, title, pair
        if (usage := usages.get(kind)) is None:
            key = (_rule_key(entity, spelling),) if entity.by_rule else names.key_of(spelling, entity.label)
            usage = Usage(spelling, entity.label, key, (entity.label, key), title, entity.by_rule, comma_pair=pair)
            usages[kind] = usage
        return usage


def _spelling(text: str, entity: Entity, sentence: Sentence | None) -> str:
    if entity.by_rule or not sentence or not (sentence.plain_words or "-\n" in entity.text or "-\r" in entity.text):
        return one_line(entity.text)
    first, stop = bisect_right(sentence.ends, entity.start), bisect_left(sentence.starts, entity.end)
    return spelling_of(text, sentence, first, stop)


def _comma_pairs(text: str, entities: list[Entity]) -> dict[int, names.Key]:
    """For `Usage.comma_pair`, by where each of the two names starts. A form or a list may well put a surname first."""
    pairs = {}
    for left, right in pairwise(entities):
        if right.start == left.end + 2 and text[left.end] == "," and left.label == right.label == "PER":
            around = text[max(0, left.start - 2) : left.start], text[right.end : right.end + 2]
            if any(side.islower() or "&" in side for side in around):
                pairs[left.start] = pairs[right.start] = names.words_of(right.text) + names.words_of(left.text)
    return pairs


def _rule_key(entity: Entity, spelling: str) -> str:
    """Two dates or amounts with one value are one entity. Only a web address has a case that matters."""
    return entity.value or (spelling if entity.label == "URL" else normalise(spelling).casefold())


def _defines_acronym(name: Mention, entity: Entity, usage: Usage) -> bool:
    """As in "Federal Security Service (FSB)", where the letters need not all be initials."""
    text = name.passage.text
    if not text.startswith((")", '")', "”)"), entity.end):
        return False
    acronym = names.acronym_in(usage.spelling)
    return (
        acronym is not None
        and "(" in text[name.end : entity.start]
        and name.usage.label != "PER"
        and not name.by_rule
        and len(name.usage.key) > 1
        and name.usage.key[0][0] == acronym[0]
    )


def _by_identity(mentions: list[Mention]) -> dict[Identity, list[Mention]]:
    grouped = defaultdict(list)
    for mention in mentions:
        grouped[mention.usage.identity].append(mention)
    return grouped


def _summary(mentions: list[Mention]) -> IndexedEntity:
    first, usage = mentions[0], mentions[0].usage
    name, variants = _name_and_variants(mentions)
    documents = len({mention.document for mention in mentions})
    places = [mention.place for mention in (_spread(mentions) if len(mentions) > PLACES_KEPT else mentions)]
    return IndexedEntity(
        name, usage.label, len(mentions), documents, variants, places, first.value, first.by_rule, None, usage.identity
    )


def _name_and_variants(mentions: list[Mention]) -> tuple[str, list[str]]:
    spellings = [mention.usage.spelling for mention in mentions]
    if len(set(spellings)) == 1:
        return spellings[0], spellings[:1]
    counts = Counter(spellings)
    full = {mention.usage.spelling for mention in mentions if not mention.usage.shortened}
    name = max(counts, key=lambda each: (each in full, counts[each], not each.isupper(), len(each)))
    return name, [spelling for spelling, _ in counts.most_common()]


def _spread(mentions: list[Mention]) -> list[Mention]:
    """The first few, each in another document where there are enough."""
    first_in_document: dict[int, int] = {}
    for number, mention in enumerate(mentions):
        first_in_document.setdefault(mention.document, number)
    preferred = dict.fromkeys([*first_in_document.values(), *range(PLACES_KEPT)])
    return [mentions[number] for number in sorted(list(preferred)[:PLACES_KEPT])]


def _neighbour(entity: IndexedEntity, mentions: list[Mention]) -> IndexedEntity:
    shown = min(mentions, key=lambda each: abs(each.sentence_end - each.sentence_start - _EVIDENCE_CHARACTERS))
    return replace(
        entity,
        count=len({mention.sentence_number for mention in mentions}),
        documents=len({mention.document for mention in mentions}),
        variants=_name_and_variants(mentions)[1],
        places=[shown.place],
        evidence=shown.sentence,
    )


def by_value(entities: Iterable[IndexedEntity]) -> list[IndexedEntity]:
    """The largest or latest first, within each currency or type. The commonest of those leads; no value comes last."""
    scales: dict[str, list[tuple[Decimal | str, IndexedEntity]]] = defaultdict(list)
    unvalued = []
    for entity in entities:
        if amount := _AMOUNT.fullmatch(entity.value or ""):
            scales[amount[2]].append((Decimal(amount[1]), entity))
        elif entity.value and entity.label in ("DATE", "TIME"):
            scales[entity.label].append((entity.value, entity))
        else:
            unvalued.append(entity)
    ordered = sorted(scales.values(), key=lambda scale: -sum(entity.count for _, entity in scale))
    return [entity for scale in ordered for _, entity in sorted(scale, key=itemgetter(0), reverse=True)] + unvalued


def _ranked(
    entities: Iterable[IndexedEntity], labels: Collection[str] | None, by_documents: bool
) -> list[IndexedEntity]:
    wanted = [labels] if isinstance(labels, str) else labels
    kept = [entity for entity in entities if wanted is None or entity.label in wanted]
    if by_documents:
        return sorted(kept, key=lambda entity: (-entity.documents, -entity.count))
    return sorted(kept, key=lambda entity: (-entity.count, -entity.documents))
