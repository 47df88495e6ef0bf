"""The describe_nouns tool."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.progress import Progress
from tagwright.search.describe import describe_nouns as describe_sentence
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Item, Page, one_line, paginate, shown
from tagwright.tools.support.source import SourceArguments, tagged_source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.tools.support.tagged import TaggedText

_DESCRIPTIONS_SHOWN, _LONGEST = 8, 200


class NounArguments(SourceArguments):
    limit: int = Field(25, ge=1)


class Noun(Item):
    text: str
    count: int
    descriptions: dict[str, int]
    other_descriptions: int | None = None
    """How many mentions of rarer descriptions are not listed."""

    def line(self) -> str:
        said = [f"{text} x{count}" for text, count in self.descriptions.items()]
        said += [f"{self.other_descriptions} others"] * bool(self.other_descriptions)
        return f"{self.text} x{self.count}: {', '.join(said) or '(not described)'}"


class NounResult(Page):
    nouns: list[Noun]

    def text(self) -> str:
        return self.listing(self.nouns)


def describe_nouns(workspace: Workspace, call: NounArguments, progress: Progress) -> NounResult:
    tagger = workspace.tagger(call.model, "upos", call.lang, progress)
    if (tagger.task, tagger.lang) != ("upos", "en"):
        raise TagwrightError(
            f"describe_nouns knows English and Universal tags, and {tagger.name} gives {tagger.task} for "
            f"{tagger.lang}. Use find_phrases."
        )
    tagged = tagged_source(workspace, call, "upos", progress)
    found = tagged.derived("nouns", lambda: _count(tagged, progress))

    def item_at(number: int) -> Noun:
        text, count, said = found[number]
        listed = said.most_common(_DESCRIPTIONS_SHOWN)
        descriptions = {shown(description, _LONGEST): times for description, times in listed}
        return Noun(
            text=shown(text),
            count=count,
            descriptions=descriptions,
            other_descriptions=said.total() - sum(times for _, times in listed) or None,
        )

    items, page = paginate(
        len(found),
        item_at,
        call.offset,
        workspace.result_bytes,
        tagged.notes("were not searched"),
        call.limit,
    )
    return NounResult(**page, model=tagger.name, nouns=items)


def _count(tagged: "TaggedText", progress: Progress) -> list[tuple[str, int, Counter[str]]]:
    counts: Counter[str] = Counter()
    said: dict[str, Counter[str]] = defaultdict(Counter)
    for at in tagged.readable(progress):
        for noun in describe_sentence(tagged.words(at), tagged.tag_names(at)):
            text = one_line(tagged.slice(at, tagged.edges[at] + noun.first, tagged.edges[at] + noun.stop)).lower()
            counts[text] += 1
            said[text].update(noun.descriptions)
    return [(text, count, said[text]) for text, count in counts.most_common()]


DESCRIBE_NOUNS = Tool(
    "describe_nouns",
    "Describe nouns",
    "For opinions and sentiment: count what is said of each thing (battery: amazing; screen: not bright).",
    NounArguments,
    NounResult,
    describe_nouns,
    main=("text", "path", "offset"),
)
