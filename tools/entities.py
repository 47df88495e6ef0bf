"""The find_entities tool."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, field_validator

from tagwright.errors import TagwrightError
from tagwright.progress import Progress
from tagwright.tagsets import UPOS
from tagwright.tools.support.asking import Asked
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.offered import offered_types, types_by_model
from tagwright.tools.support.pages import (
    LONGEST_NAME,
    Page,
    Spot,
    count_text,
    counted_fields,
    one_line,
    place_fields,
    shown,
    spot_of,
)
from tagwright.tools.support.source import CountingArguments
from tagwright.tools.support.workspace import Workspace
from tagwright.tools.teaching import Taught, taught

if TYPE_CHECKING:
    from tagwright.collection.questions.base import Question
    from tagwright.collection.questions.entities import UnknownLabel
    from tagwright.collection.questions.records import CountedEntity, Mention

_VARIANTS_SHOWN = 8


class EntityArguments(CountingArguments):
    labels: list[str] = Field([])
    counts: bool = Field(False, description="Each entity once")
    near: str | None = Field(None, description="A name: count what shares its sentences")
    sort: Literal["count", "documents", "value", "distinctive"] = "count"
    rules: bool = Field(False, description="Add dates, amounts")
    terms: dict[str, Any] = Field({}, description="{TYPE:[term]} or {file:path}")
    teach: list[str] = Field([], description="New types: 20+ sentences like [aspirin](DRUG)")
    confidence: bool = False
    limit: int | None = Field(None, ge=1)

    @field_validator("terms", mode="before")
    @classmethod
    def _name_of_a_file(cls, terms: object) -> object:
        return {"file": terms} if isinstance(terms, str) else terms


class FoundEntity(Spot):
    text: str
    label: str
    value: str | None = None
    count: int | None = None
    group: str | None = None
    rest: int | None = None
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
        if self.count is None:
            parts.append(f"{self.start}-{self.end}")
        else:
            parts.append(f"{count_text(self.count, self.group, self.rest)} documents={self.documents}")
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
    from tagwright.collection.questions.entities import UnknownLabel

    is_counted = call.counts or call.near is not None or call.by is not None or call.sort != "count"
    try:
        asked = Asked(workspace, call, _question(workspace, call, is_counted), progress)
    except UnknownLabel as error:
        raise _better_advice(workspace, error, call.labels) from None
    facts = asked.answer.facts
    advice = ""
    if call.near is not None and not facts["near"]:
        advice = workspace.advice("read_text", "To find the words themselves, pass them to read_text as about.")
    if call.confidence and is_counted:
        advice += " Only single mentions have a confidence. Leave out counts, near, by and sort to see it."
    report = taught(facts["lesson"], facts["unsure"]) if call.teach and not call.offset else None
    # The report is sent twice, as text and as JSON.
    reserved = 2 * len(report.model_dump_json().encode()) if report else 0
    items, page = asked.page(_counted if is_counted else _mention, call.limit, reserved, advice)
    return EntityResult(**page, near=facts.get("near") and shown(facts["near"]), entities=items, taught=report)


def _question(workspace: Workspace, call: EntityArguments, is_counted: bool) -> "Question":
    from tagwright.collection.questions.entities import Entities, Mentions
    from tagwright.collection.questions.terms import read_terms

    terms = read_terms(call.terms, lambda path: workspace.roots.locate(path)[0])
    shared: dict[str, Any] = {name: tuple(getattr(call, name)) for name in ("where", "labels", "teach")}
    if is_counted:
        return Entities(**shared, rules=call.rules, terms=terms, near=call.near, by=call.by, sort=call.sort)
    return Mentions(**shared, rules=call.rules, terms=terms, confidence=call.confidence)


def _better_advice(workspace: Workspace, error: "UnknownLabel", labels: list[str]) -> TagwrightError:
    """For a label that another tool or another model here does have."""
    for label in labels:
        if label.upper() in map(str.upper, error.known):
            continue
        for model, types in types_by_model(workspace).items():
            if label.upper() in map(str.upper, types):
                return TagwrightError(f"The model {error.model} has no type {label}. Set model to {model}, which has.")
        if label.upper() in UPOS:
            advice = workspace.advice("tag_pos", "Call tag_pos with keep for it.")
            return TagwrightError(f"{label.upper()} is a part of speech, not a type of name.{advice}")
    return error


def _mention(mention: "Mention") -> FoundEntity:
    return FoundEntity(
        **place_fields(vars(mention)),
        text=shown(mention.text),
        label=shown(mention.label, LONGEST_NAME),
        start=mention.start,
        end=mention.end,
        value=mention.value and shown(mention.value),
        confidence=mention.confidence and round(mention.confidence, 3),
        source="rule" if mention.by_rule else None,
        language=mention.language,
    )


def _counted(entity: "CountedEntity") -> FoundEntity:
    spots = {spot.line(): spot for spot in map(spot_of, entity.places)}  # two may share a row
    return FoundEntity(
        **counted_fields(entity),
        text=shown(entity.text, LONGEST_NAME),
        label=shown(entity.label, LONGEST_NAME),
        value=entity.value and shown(entity.value, LONGEST_NAME),
        documents=entity.documents,
        variants=[shown(variant, LONGEST_NAME) for variant in entity.variants[:_VARIANTS_SHOWN]],
        other_variants=len(entity.variants[_VARIANTS_SHOWN:]) or None,
        places=list(spots.values()),
        evidence=entity.evidence and shown(entity.evidence),
        source="rule" if entity.by_rule else None,
    )


FIND_ENTITIES = Tool(
    "find_entities",
    "Find named entities",
    "Find people, organisations, places and other names. For a path, set counts.",
    EntityArguments,
    EntityResult,
    find_entities,
    main=("text", "path", "labels", "counts", "near", "where", "by", "sort", "offset"),
    details=offered_types,
)
