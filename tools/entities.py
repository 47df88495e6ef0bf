"""The find_entities tool."""

from collections import Counter
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import Field

from tagwright.errors import TagwrightError, check_choice
from tagwright.progress import Progress
from tagwright.spans import entity_types, tags_to_spans
from tagwright.tagsets import UPOS
from tagwright.text.rules import RULE_LABELS, find_by_rules
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Page, Placed, one_line, paginate, shown
from tagwright.tools.support.source import SourceArguments, tagged_source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.tools.support.tagged import TaggedText


class EntityArguments(SourceArguments):
    labels: list[str] = Field([], description="PER, ORG or LOC")
    counts: bool = False
    rules: bool = Field(False, description="Add DATE, TIME, MONEY, PERCENT, EMAIL, URL")
    confidence: bool = False
    limit: int | None = Field(None, ge=1)


class FoundEntity(Placed):
    text: str
    label: str
    start: int | None = None
    end: int | None = None
    count: int | None = None
    confidence: float | None = None
    source: Literal["rule"] | None = None

    def line(self) -> str:
        extent = f"{self.start}-{self.end}" if self.count is None else f"x{self.count}"
        sureness = "" if self.confidence is None else f" ({self.confidence:g})"
        return f"{self.where()}{one_line(self.text)}/{self.label} {extent}{sureness}{' (rule)' * bool(self.source)}"


class EntityResult(Page):
    entities: list[FoundEntity]

    def text(self) -> str:
        return self.listing(self.entities)


class Mention(NamedTuple):
    sentence: int
    start: int
    """In its passage."""
    end: int
    label: str
    confidence: float | None = None
    by_rule: bool = False

    def text_in(self, tagged: "TaggedText") -> str:
        return tagged.passages[tagged.owners[self.sentence]].text[self.start : self.end]


def mentions_in(tagged: "TaggedText", rules: bool, progress: Progress) -> list[Mention]:
    """In order, none overlapping. A rule's match wins over names wholly inside it, and otherwise gives way."""
    mentions = []
    for at in tagged.readable(progress):
        base, found = tagged.edges[at], []
        for first, stop, label in tags_to_spans(tagged.tag_names(at)):
            confidence = min(tagged.confidences[base + first : base + stop], default=None)
            found.append(Mention(at, tagged.starts[base + first], tagged.ends[base + stop - 1], label, confidence))
        text = tagged.passages[tagged.owners[at]].text
        for start, end, label in (
            find_by_rules(text, tagged.starts[base], tagged.ends[tagged.edges[at + 1] - 1]) if rules else ()
        ):
            touched = [each for each in found if each.start < end and start < each.end]
            if all(start <= each.start and each.end <= end for each in touched):
                found = [each for each in found if each not in touched] + [Mention(at, start, end, label, by_rule=True)]
        mentions += sorted(found)
    return mentions


def find_entities(workspace: Workspace, call: EntityArguments, progress: Progress) -> EntityResult:
    tagged = tagged_source(workspace, call, "ner", progress, call.confidence)
    own = entity_types(tagged.tagger.labels)
    labels = tuple(label if label in own else label.upper() for label in call.labels)
    for label in labels:
        if label in UPOS and label not in own:
            raise TagwrightError(f"{label} is a part of speech, not a type of name. Call tag_pos with keep for it.")
        check_choice("label", label, [*own, *RULE_LABELS])
    rules = call.rules or not {*labels} <= {*own}

    def search() -> list[tuple[Mention, int | None]]:
        mentions = [each for each in mentions_in(tagged, rules, progress) if not labels or each.label in labels]
        if not call.counts:
            return [(mention, None) for mention in mentions]
        names = [(one_line(each.text_in(tagged)), each.label) for each in mentions]
        firsts = dict(zip(reversed(names), reversed(mentions), strict=True))
        return [(firsts[name], count) for name, count in Counter(names).most_common()]

    found = tagged.derived(("entities", labels, rules, call.counts), search)

    def item_at(number: int) -> FoundEntity:
        mention, count = found[number]
        text, source = shown(mention.text_in(tagged)), "rule" if mention.by_rule else None
        if count:
            return FoundEntity.model_validate(
                {"text": one_line(text), "label": mention.label, "count": count, "source": source}
            )
        offset = tagged.passages[tagged.owners[mention.sentence]].offset
        return FoundEntity.model_validate(
            {
                "text": text,
                "label": mention.label,
                "start": offset + mention.start,
                "end": offset + mention.end,
                "source": source,
            }
            | {"confidence": None if mention.confidence is None else round(mention.confidence, 3)}
            | tagged.place(mention.sentence, mention.start)
        )

    items, page = paginate(
        len(found),
        item_at,
        call.offset,
        workspace.result_bytes,
        tagged.notes("were not searched"),
        call.limit,
    )
    return EntityResult(**page, model=tagged.tagger.name, entities=items)


FIND_ENTITIES = Tool(
    "find_entities",
    "Find named entities",
    "Find the people (PER), organisations (ORG) and places (LOC) named in text or path. For a large file set counts.",
    EntityArguments,
    EntityResult,
    find_entities,
    main=("text", "path", "labels", "counts", "offset"),
)
