"""The find_phrases tool."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.progress import Progress
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.offered import usual_types
from tagwright.tools.support.pages import Item, Page, Placed, paginate, place_fields, shown
from tagwright.tools.support.searching import Collector, Query, search_text
from tagwright.tools.support.source import SourceArguments, read_source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.document import Document
    from tagwright.io.passage import Passage
    from tagwright.search import phrases as library
    from tagwright.tagging.tagger import Tagger
    from tagwright.tools.support.tagged import TaggedText

_LONGEST_CONTEXT = 400
# An example costs five times its count, so by default only the commonest phrases have one.
_ILLUSTRATED = 5


class PhraseArguments(SourceArguments):
    pattern: str
    tagset: Literal["upos", "xpos"] = "upos"
    lemmas: bool = Field(False, description="Count a word's forms as one")
    limit: int = Field(25, ge=1)
    examples: int | None = Field(None, ge=0, le=10)


class Example(Placed):
    context: str

    def line(self) -> str:
        return f'{self.where()}"{self.context}"'


class Phrase(Item):
    text: str
    count: int
    examples: list[Example] | None = None

    def line(self) -> str:
        return " | ".join([f"{self.text} x{self.count}", *(example.line() for example in self.examples or ())])


class PhraseResult(Page):
    matches: int
    """Of all phrases together."""
    phrases: list[Phrase]

    def text(self) -> str:
        return self.listing(self.phrases, f"matches={self.matches}")


def find_phrases(workspace: Workspace, call: PhraseArguments, progress: Progress) -> PhraseResult:
    from tagwright.search.patterns import compile_pattern
    from tagwright.search.phrases import PhraseCounter
    from tagwright.tools.support.tagged import tagged_source

    source = read_source(workspace, call)
    pos, ner = _taggers(workspace, call, progress)
    # A bad pattern is refused before any text is tagged.
    pattern = compile_pattern(call.pattern, pos.labels, ner.chosen_types("all") if ner else ())
    types = tuple(pattern.by_type)
    tagged = []
    if pattern.by_tag or call.lemmas or not types:
        tagged.append(tagged_source(workspace, source, pos))
    if ner and types:
        # Each reading of a source adds to its notes, so a second tagging has its own.
        own = read_source(workspace, call) if tagged else source
        tagged.append(tagged_source(workspace, own, ner, types=types))
    examples = 1 if call.examples is None else call.examples

    def start() -> "Collector[list[library.Phrase]]":
        counter = PhraseCounter(pattern, call.lemmas, examples)
        return Collector(
            lambda run: counter.add(_documents(tagged, run, types, call.lemmas)), lambda _: counter.phrases()
        )

    query = Query("phrases", (call.pattern, examples, call.lemmas, ner), start)
    phrases, coverage = search_text(workspace, source, tagged, query, call.offset, progress)

    def item_at(number: int) -> Phrase:
        phrase = phrases[number]
        illustrated = call.examples is not None or number < _ILLUSTRATED
        shown_examples = list(map(_example, phrase.examples)) if illustrated else []
        return Phrase(text=shown(phrase.text), count=phrase.count, examples=shown_examples or None)

    notes = tagged[0].notes("were not searched")
    items, page = paginate(len(phrases), item_at, call.offset, workspace.result_bytes, notes, call.limit, coverage)
    model = "+".join(dict.fromkeys(each.tagger.name for each in tagged))
    return PhraseResult(**page, model=model, matches=sum(phrase.count for phrase in phrases), phrases=items)


def _documents(
    tagged: "list[TaggedText]", run: range, types: tuple[str, ...], lemmas: bool
) -> "Iterator[tuple[Passage, Document]]":
    """A run of the first tagging's sentences. A second tagging, if there is one, gives their entities."""
    from tagwright.search.phrases import with_entities

    if len(tagged) == 1:
        yield from tagged[0].documents(run, types, lemmas)
        return
    words, names = tagged
    for passage, own in words.by_passage(run):
        ((_, document),) = words.documents(own, lemmas=lemmas)
        for _, named in names.documents(names.overlapping(words, own), types):
            document = with_entities(document, named)
        yield passage, document


def _taggers(workspace: Workspace, call: PhraseArguments, progress: Progress) -> "tuple[Tagger, Tagger | None]":
    """For tags and, if the pattern names anything else, for entities. `default` does what `model` cannot."""
    from tagwright.search.patterns import names_in

    does_names = workspace.does(call.model, "ner", call.lang, progress)
    names_only = does_names and not workspace.does(call.model, call.tagset, call.lang, progress)
    if names_only:
        lang = workspace.tagger(call.model, "ner", call.lang, progress).lang
        pos = workspace.tagger("default", call.tagset, lang, progress)
    else:
        pos = workspace.tagger(call.model, call.tagset, call.lang, progress)
    model = call.model if does_names else "default"
    if names_in(call.pattern) <= set(pos.labels) or not workspace.does(model, "ner", pos.lang, progress):
        return pos, None
    return pos, workspace.tagger(model, "ner", pos.lang, progress)


def _example(example: "library.Example") -> Example:
    place = place_fields(example.place.passage, example.place.start)
    return Example(**place, context=shown(example.context, _LONGEST_CONTEXT))


def _entity_patterns(workspace: Workspace) -> str:
    label = "PER" if "PER" in (types := usual_types(workspace)) else next(iter(types), "DATE")
    return f'An entity type matches a whole entity: {label} "said" or MONEY'


FIND_PHRASES = Tool(
    "find_phrases",
    "Count words and phrases",
    "Count the words or phrases in path or text that match a pattern, most frequent first. A pattern is tags "
    '(NOUN PROPN VERB ADJ ADV), "quoted words" and _ for any word, with * + ? | ( ). Examples: ADJ or ADJ* NOUN+.',
    PhraseArguments,
    PhraseResult,
    find_phrases,
    main=("pattern", "path", "text", "limit", "offset"),
    details=_entity_patterns,
)
