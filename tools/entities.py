"""The find_entities tool."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.errors import TagwrightError, brief
from tagwright.progress import Progress
from tagwright.tagsets import UPOS
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.offered import offered_types, types_by_model
from tagwright.tools.support.pages import Coverage, Page, one_line, paginate, place_fields, shown
from tagwright.tools.support.places import Spot, spot_of
from tagwright.tools.support.searching import Collector, Query, listing, search_text
from tagwright.tools.support.source import SourceArguments, read_source
from tagwright.tools.support.workspace import Workspace
from tagwright.tools.teaching import Taught, lesson_for, taught

if TYPE_CHECKING:
    from tagwright.search.index import EntityIndex, IndexedEntity
    from tagwright.search.places import Mention
    from tagwright.tagging.tagger import Tagger
    from tagwright.tools.support.tagged import TaggedText

_VARIANTS_SHOWN = 8
_LONGEST_NAME = 200
_LONGEST_EVIDENCE = 300
_SKIPPED = "were not searched"


class EntityArguments(SourceArguments):
    labels: list[str] = Field([], description="Only these types")
    counts: bool = Field(False, description="One item for each entity, with its documents")
    near: str | None = Field(None, description="A name: count who or what shares its sentences")
    sort: Literal["count", "documents"] = "count"
    rules: bool = Field(False, description="Add dates, amounts and addresses")
    teach: list[str] = Field(
        [], description="To find other types: 20 or more sentences with every such entity marked as [aspirin](DRUG)"
    )
    confidence: bool = False
    limit: int | None = Field(None, ge=1)


class FoundEntity(Spot):
    text: str
    label: str
    value: str | None = None
    count: int | None = None
    documents: int | None = None
    variants: list[str] | None = None
    other_variants: int | None = None
    """How many rarer spellings are not listed."""
    places: list[Spot] | None = None
    evidence: str | None = None
    confidence: float | None = None
    source: Literal["rule"] | None = None
    language: str | None = None

    def line(self) -> str:
        parts = [f"{self.where()}{one_line(self.text)}/{self.label}"]
        parts.append(f"{self.start}-{self.end}" if self.count is None else f"x{self.count} documents={self.documents}")
        if self.value and self.value != self.text:
            parts.append(f"= {self.value}")
        if self.confidence is not None:
            parts.append(f"({self.confidence:g})")
        if self.source:
            parts.append("(rule)")
        if self.language:
            parts.append(f"({self.language})")
        others = [variant for variant in self.variants or () if variant != self.text]
        if self.other_variants:
            others.append(f"{self.other_variants} others")
        if others:
            parts.append(f"(also {'; '.join(others)})")
        if self.places:
            parts.append(f"at {', '.join(place.line() for place in self.places)}")
        if self.evidence:
            parts.append(f'"{self.evidence}"')
        return " ".join(parts)


class EntityResult(Page):
    near: str | None = None
    """The entity that the name was taken to mean."""
    entities: list[FoundEntity]
    taught: Taught | None = None
    """With `teach`, on the first page."""

    def text(self) -> str:
        found = self.listing(self.entities, f"near={self.near}" if self.near else "")
        return "\n".join([found, *self.taught.lines()]) if self.taught else found


def find_entities(workspace: Workspace, call: EntityArguments, progress: Progress) -> EntityResult:
    from tagwright.tools.support.tagged import tagged_source

    source = read_source(workspace, call)
    lesson = lesson_for(call.teach, call.model, call.lang) if call.teach else None
    tagger = lesson.tagger if lesson else workspace.tagger(call.model, "ner", call.lang, progress)
    types = _chosen_types(workspace, tagger, call)
    counting = call.counts or call.near is not None or call.sort != "count"
    confidence = lesson is not None or (call.confidence and not counting)
    tagged = tagged_source(workspace, source, tagger, confidence=confidence, types=types)
    if counting:
        index, coverage = search_text(workspace, source, [tagged], _index_query(tagged, types), call.offset, progress)
    else:
        query = _mention_query(tagged, types)
        mentions, coverage = search_text(workspace, source, [tagged], query, call.offset, progress)
    report = taught(lesson, tagged) if lesson and not call.offset else None
    # The report is sent twice, as text and as JSON.
    room = workspace.result_bytes - (2 * len(report.model_dump_json().encode()) if report else 0)
    if counting:
        result = _counted(workspace, call, tagged, types, index, coverage, room)
    else:
        result = _listed(call, tagged, mentions, coverage, room)
    result.taught = report
    return result


def _chosen_types(workspace: Workspace, tagger: "Tagger", call: EntityArguments) -> tuple[str, ...]:
    try:
        types = tagger.chosen_types(call.labels or None)
    except TagwrightError as error:
        raise _better_advice(workspace, tagger, call.labels) or error from None
    if call.rules:
        types += tuple(label for label in tagger.chosen_types("all") if label not in tagger.entity_types)
    return types


def _better_advice(workspace: Workspace, tagger: "Tagger", labels: list[str]) -> TagwrightError | None:
    """For a label that another tool or another model here does have."""
    own = {label.upper() for label in tagger.chosen_types("all")}
    for label in labels:
        if label.upper() in own:
            continue
        for model, types in types_by_model(workspace).items():
            if label.upper() in map(str.upper, types):
                return TagwrightError(f"The model {tagger.name} has no type {label}. Set model to {model}, which has.")
        if label.upper() in UPOS:
            advice = workspace.advice("tag_pos", "Call tag_pos with keep for it.")
            return TagwrightError(f"{label.upper()} is a part of speech, not a type of name.{advice}")
    return None


def _mention_query(tagged: "TaggedText", types: tuple[str, ...]) -> "Query[list[Mention]]":
    from tagwright.search.places import mentions_in

    return Query("mentions", types, lambda: listing(lambda run: list(mentions_in(tagged.documents(run, types)))))


def _indexed_types(tagged: "TaggedText", types: tuple[str, ...]) -> tuple[str, ...]:
    """With the usual types as well, so that `near` finds its name and a mistyped mention can be settled."""
    return tuple(sorted({*types, *tagged.tagger.chosen_types(None)}))


def _index_query(tagged: "TaggedText", types: tuple[str, ...]) -> "Query[EntityIndex]":
    from tagwright.search.index import IndexBuilder

    indexed = _indexed_types(tagged, types)

    def start() -> "Collector[EntityIndex]":
        builder = IndexBuilder()
        return Collector(lambda run: builder.add(tagged.documents(run, indexed)), builder.index)

    return Query("index", indexed, start)


def _listed(
    call: EntityArguments, tagged: "TaggedText", mentions: "list[Mention]", coverage: Coverage, room: int
) -> EntityResult:
    def item_at(number: int) -> FoundEntity:
        passage, entity, language = mentions[number]
        return FoundEntity(
            **place_fields(passage, entity.start),
            text=shown(entity.text),
            label=entity.label,
            start=passage.offset + entity.start,
            end=passage.offset + entity.end,
            value=entity.value and shown(entity.value),
            confidence=round(entity.confidence, 3) if call.confidence and entity.confidence is not None else None,
            source="rule" if entity.by_rule else None,
            language=language,
        )

    notes = tagged.notes(_SKIPPED)
    items, page = paginate(len(mentions), item_at, call.offset, room, notes, call.limit, coverage)
    return EntityResult(**page, model=tagged.tagger.name, entities=items)


def _counted(
    workspace: Workspace,
    call: EntityArguments,
    tagged: "TaggedText",
    types: tuple[str, ...],
    index: "EntityIndex",
    coverage: Coverage,
    room: int,
) -> EntityResult:
    by_documents = call.sort == "documents"
    notes = tagged.notes(_SKIPPED)
    meaning = None
    if call.near is None:
        entities = index.ranked(types, by_documents)
    else:
        entities = index.near(call.near, types, by_documents)
        meanings = [f"{shown(each.text, _LONGEST_NAME)}/{each.label} x{each.count}" for each in index.named(call.near)]
        meaning = meanings[0] if meanings else None
        if len(meanings) > 1:
            notes.append(f"{brief(call.near)} also fits: {'; '.join(meanings[1:4])}.")
        if not meanings:
            advice = workspace.advice("find_phrases", "To find the words themselves, quote them in find_phrases.")
            kinds = ", ".join(_indexed_types(tagged, types))
            so_far = "" if coverage.is_whole else " so far"
            notes.append(f"No {kinds} called {brief(call.near)} was found{so_far}.{advice}")
    if call.confidence:
        notes.append("Only single mentions have a confidence. Leave out counts and near to see it.")
    items, page = paginate(
        len(entities), lambda number: _item(entities[number]), call.offset, room, notes, call.limit, coverage
    )
    return EntityResult(**page, model=tagged.tagger.name, near=meaning, entities=items)


def _item(entity: "IndexedEntity") -> FoundEntity:
    spots = {spot.line(): spot for spot in map(spot_of, entity.places)}  # two may share a row
    evidence = entity.evidence.excerpt(entity.places[0], _LONGEST_EVIDENCE) if entity.evidence else None
    return FoundEntity(
        text=shown(entity.text, _LONGEST_NAME),
        label=entity.label,
        value=entity.value and shown(entity.value, _LONGEST_NAME),
        count=entity.count,
        documents=entity.documents,
        variants=[shown(variant, _LONGEST_NAME) for variant in entity.variants[:_VARIANTS_SHOWN]],
        other_variants=len(entity.variants[_VARIANTS_SHOWN:]) or None,
        places=list(spots.values()),
        evidence=evidence and shown(evidence),
        source="rule" if entity.by_rule else None,
    )


FIND_ENTITIES = Tool(
    "find_entities",
    "Find named entities",
    "Find the people, organisations, places and other things named in text or path. "
    "For a large file or a folder set counts and limit.",
    EntityArguments,
    EntityResult,
    find_entities,
    main=("text", "path", "labels", "counts", "near", "offset"),
    details=offered_types,
)
