"""The describe_nouns tool."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.progress import Progress
from tagwright.tools.support.asking import Asked
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Item, Page, Spot, count_text, counted_fields, shown, spot_of
from tagwright.tools.support.source import CountingArguments
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.collection.questions.records import CountedNoun

_DESCRIPTIONS_SHOWN = 8
_LONGEST_DESCRIPTION = 300


class NounArguments(CountingArguments):
    sort: Literal["count", "distinctive"] = "count"
    lemmas: bool = False
    limit: int = Field(25, ge=1)
    examples: int = Field(0, ge=0)


class Noun(Item):
    text: str
    count: int
    group: str | None = None
    rest: int | None = None
    descriptions: dict[str, int]
    places: list[Spot] | None = None
    """One for each description, in the same order."""
    examples: list[str] | None = None
    """The sentences at the first of those places."""
    other_descriptions: int | None = None
    """How many mentions of rarer descriptions are not listed."""

    def line(self) -> str:
        pairs = zip(self.descriptions.items(), self.places or (), strict=True)
        said = [f"{text} x{count} [{place.line()}]" for (text, count), place in pairs]
        for number, sentence in enumerate(self.examples or ()):
            said[number] += f' "{sentence}"'
        if self.other_descriptions:
            said.append(f"{self.other_descriptions} others")
        return f"{self.text} {count_text(self.count, self.group, self.rest)}: {'; '.join(said) or '(not described)'}"


class NounResult(Page):
    nouns: list[Noun]

    def text(self) -> str:
        return self.listing(self.nouns)


def describe_nouns(workspace: Workspace, call: NounArguments, progress: Progress) -> NounResult:
    from tagwright.collection.questions.words import Nouns

    question = Nouns(where=tuple(call.where), by=call.by, sort=call.sort, lemmas=call.lemmas)
    items, page = Asked(workspace, call, question, progress).page(lambda noun: _item(noun, call.examples), call.limit)
    return NounResult(**page, nouns=items)


def _item(noun: "CountedNoun", examples: int) -> Noun:
    listed = {_whole_or_none(each["text"]): each for each in noun.descriptions[:_DESCRIPTIONS_SHOWN]}
    unlisted = sum(each["count"] for each in noun.descriptions) - sum(each["count"] for each in listed.values())
    return Noun(
        **counted_fields(noun),
        text=shown(noun.text, _LONGEST_DESCRIPTION),
        descriptions={text: each["count"] for text, each in listed.items()},
        places=[spot_of(each["place"]) for each in listed.values()] or None,
        examples=[shown(each["sentence"]) for each in listed.values()][:examples] or None,
        other_descriptions=unlisted or None,
    )


def _whole_or_none(description: str) -> str:
    """A part of a clause may lack its "not"."""
    if len(description) <= _LONGEST_DESCRIPTION:
        return shown(description)
    return f"(a clause of {len(description)} characters)"


DESCRIBE_NOUNS = Tool(
    "describe_nouns",
    "Describe nouns",
    "For opinions: count what is said of each thing (battery: amazing).",
    NounArguments,
    NounResult,
    describe_nouns,
    main=("text", "path", "where", "by", "sort", "offset"),
)
