"""The describe_nouns tool."""

from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.progress import Progress
from tagwright.text.languages import AUTO
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Item, Page, paginate, shown
from tagwright.tools.support.places import Spot, spot_of
from tagwright.tools.support.searching import Collector, Query, search_text
from tagwright.tools.support.source import SourceArguments, read_source
from tagwright.tools.support.workspace import Workspace

_DESCRIPTIONS_SHOWN = 8
_LONGEST_DESCRIPTION = 300


class NounArguments(SourceArguments):
    lemmas: bool = Field(False, description="Count plurals with singulars")
    limit: int = Field(25, ge=1)


class Noun(Item):
    text: str
    count: int
    descriptions: dict[str, int]
    places: list[Spot] | None = None
    """One for each description, in the same order."""
    other_descriptions: int | None = None
    """How many mentions of rarer descriptions are not listed."""

    def line(self) -> str:
        pairs = zip(self.descriptions.items(), self.places or (), strict=True)
        said = [f"{text} x{count} [{place.line()}]" for (text, count), place in pairs]
        if self.other_descriptions:
            said.append(f"{self.other_descriptions} others")
        return f"{self.text} x{self.count}: {'; '.join(said) or '(not described)'}"


class NounResult(Page):
    nouns: list[Noun]

    def text(self) -> str:
        return self.listing(self.nouns)


def describe_nouns(workspace: Workspace, call: NounArguments, progress: Progress) -> NounResult:
    from tagwright.search.nouns import DescribedNoun, NounCounter
    from tagwright.tools.support.tagged import tagged_source

    source = read_source(workspace, call)
    tagger = workspace.tagger(call.model, "upos", "en" if call.lang == AUTO else call.lang, progress)
    if (tagger.task, tagger.lang) != ("upos", "en"):
        raise TagwrightError(
            f"describe_nouns knows English and Universal tags, and {tagger.name} gives {tagger.task} for "
            f"{tagger.lang}.{workspace.advice('find_phrases', 'Use find_phrases.')}"
        )
    tagged = tagged_source(workspace, source, tagger)

    def start() -> Collector[list[DescribedNoun]]:
        counter = NounCounter(call.lemmas)
        return Collector(lambda run: counter.add(tagged.documents(run, lemmas=call.lemmas)), lambda _: counter.nouns())

    nouns, coverage = search_text(
        workspace, source, [tagged], Query("nouns", call.lemmas, start), call.offset, progress
    )

    def item_at(number: int) -> Noun:
        noun = nouns[number]
        listed = {_whole_or_none(each.text): each for each in noun.descriptions[:_DESCRIPTIONS_SHOWN]}
        unlisted = sum(each.count for each in noun.descriptions) - sum(each.count for each in listed.values())
        return Noun(
            text=shown(noun.text, _LONGEST_DESCRIPTION),
            count=noun.count,
            descriptions={text: each.count for text, each in listed.items()},
            places=[spot_of(each.place) for each in listed.values()] or None,
            other_descriptions=unlisted or None,
        )

    notes = tagged.notes("were not searched")
    items, page = paginate(len(nouns), item_at, call.offset, workspace.result_bytes, notes, call.limit, coverage)
    return NounResult(**page, model=tagger.name, nouns=items)


def _whole_or_none(description: str) -> str:
    """A part of a clause may lack its "not"."""
    if len(description) <= _LONGEST_DESCRIPTION:
        return shown(description)
    return f"(a clause of {len(description)} characters)"


DESCRIBE_NOUNS = Tool(
    "describe_nouns",
    "Describe nouns",
    "For opinions and sentiment: count what is said of each thing (battery: amazing; screen: not bright).",
    NounArguments,
    NounResult,
    describe_nouns,
    main=("text", "path", "offset"),
)
