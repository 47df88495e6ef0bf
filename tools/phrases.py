"""The find_phrases tool."""

from itertools import count
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.progress import Progress
from tagwright.tools.support.asking import Asked
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.offered import usual_types
from tagwright.tools.support.pages import Item, Page, Placed, count_text, counted_fields, place_fields, shown
from tagwright.tools.support.source import CountingArguments
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.collection.questions.records import CountedPhrase

_LONGEST_CONTEXT = 400
# An example costs five times its count, so by default only the commonest phrases have one.
_ILLUSTRATED = 5


class PhraseArguments(CountingArguments):
    pattern: str
    sort: Literal["count", "distinctive"] = "count"
    tagset: Literal["upos", "xpos"] = "upos"
    lemmas: bool = False
    limit: int = Field(25, ge=1)
    examples: int | None = Field(None, ge=0, le=10)


class Example(Placed):
    context: str

    def line(self) -> str:
        return f'{self.where()}"{self.context}"'


class Phrase(Item):
    text: str
    count: int
    group: str | None = None
    rest: int | None = None
    examples: list[Example] | None = None

    def line(self) -> str:
        counted = f"{self.text} {count_text(self.count, self.group, self.rest)}"
        return " | ".join([counted, *(example.line() for example in self.examples or ())])


class PhraseResult(Page):
    matches: int
    """Of all phrases together."""
    phrases: list[Phrase]

    def text(self) -> str:
        return self.listing(self.phrases, f"matches={self.matches}")


def find_phrases(workspace: Workspace, call: PhraseArguments, progress: Progress) -> PhraseResult:
    from tagwright.collection.questions.words import Phrases

    question = Phrases(
        **call.model_dump(include={"pattern", "by", "sort", "tagset", "lemmas"}),
        where=tuple(call.where),
        examples=1 if call.examples is None else call.examples,
    )
    asked = Asked(workspace, call, question, progress)
    ranks = count(asked.position)

    def item(phrase: "CountedPhrase") -> Phrase:
        is_illustrated = next(ranks) < _ILLUSTRATED or call.examples is not None
        examples = [
            Example(**place_fields(each), context=shown(each["context"], _LONGEST_CONTEXT))
            for each in (phrase.examples if is_illustrated else ())
        ]
        return Phrase(**counted_fields(phrase), text=shown(phrase.text), examples=examples or None)

    items, page = asked.page(item, call.limit)
    return PhraseResult(**page, matches=asked.answer.facts["matches"], phrases=items)


def _entity_patterns(workspace: Workspace) -> str:
    label = "PER" if "PER" in (types := usual_types(workspace)) else next(iter(types), "DATE")
    return f'Entity types match too: {label} "said" or MONEY'


FIND_PHRASES = Tool(
    "find_phrases",
    "Count words and phrases",
    "Count words or phrases that match a pattern of tags "
    '(NOUN PROPN VERB ADJ ADV), "quoted words" and _ for any word, with * + ? | ( ). Example: ADJ* NOUN+.',
    PhraseArguments,
    PhraseResult,
    find_phrases,
    main=("pattern", "path", "text", "where", "by", "sort", "limit", "offset"),
    details=_entity_patterns,
)
