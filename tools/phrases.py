"""The find_phrases tool."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.progress import Progress
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Item, Page, Placed, one_line, paginate, shown
from tagwright.tools.support.source import SourceArguments, tagged_source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.search.patterns import Pattern
    from tagwright.tools.support.tagged import TaggedText

_CONTEXT_WORDS, _LONGEST_CONTEXT = 5, 400
# An example costs five times its count, so by default only the commonest phrases have one.
_ILLUSTRATED = 5


class PhraseArguments(SourceArguments):
    pattern: str
    tagset: Literal["upos", "xpos"] = "upos"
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


@dataclass(slots=True)
class _Group:
    """The matches that differ only in case."""

    spelling: str
    count: int = 0
    places: list[tuple[int, int, int]] = field(default_factory=list)  # sentence, first word and the one after the last


def example_at(tagged: "TaggedText", at: int, first: int, stop: int) -> Example:
    left, right = (
        max(tagged.edges[at], first - _CONTEXT_WORDS),
        min(tagged.edges[at + 1], stop + _CONTEXT_WORDS),
    )
    context = (
        "…" * (left > tagged.edges[at]) + one_line(tagged.slice(at, left, right)) + "…" * (right < tagged.edges[at + 1])
    )
    return Example(**tagged.place(at, tagged.starts[first]), context=shown(context, _LONGEST_CONTEXT))


def find_phrases(workspace: Workspace, call: PhraseArguments, progress: Progress) -> PhraseResult:
    from tagwright.search.patterns import compile_pattern

    # A bad pattern is refused before any text is tagged.
    pattern = compile_pattern(call.pattern, workspace.tagger(call.model, call.tagset, call.lang, progress).labels)
    tagged = tagged_source(workspace, call, call.tagset, progress)
    examples = 1 if call.examples is None else call.examples
    groups = tagged.derived(("phrases", call.pattern, examples), lambda: _search(tagged, pattern, examples, progress))

    def item_at(number: int) -> Phrase:
        group = groups[number]
        places = [] if call.examples is None and number >= _ILLUSTRATED else group.places
        return Phrase(
            text=shown(group.spelling),
            count=group.count,
            examples=[example_at(tagged, *each) for each in places] or None,
        )

    items, page = paginate(
        len(groups),
        item_at,
        call.offset,
        workspace.result_bytes,
        tagged.notes("were not searched"),
        call.limit,
    )
    return PhraseResult(**page, model=tagged.tagger.name, matches=sum(group.count for group in groups), phrases=items)


def _search(tagged: "TaggedText", pattern: "Pattern", examples: int, progress: Progress) -> list[_Group]:
    import numpy as np

    from tagwright.search.patterns import fold

    edges, word_bits = np.array(tagged.edges), None
    if pattern.by_word:
        word_bits = np.zeros(len(tagged.tags), np.int64)
        for at in tagged.readable(progress):
            word_bits[edges[at] : edges[at + 1]] = [pattern.by_word.get(fold(word), 0) for word in tagged.words(at)]
    matches = pattern.find(np.array(tagged.tags), edges, word_bits)
    sentences = np.searchsorted(edges, matches[:, 0], side="right") - 1
    groups: dict[str, _Group] = {}
    spellings: Counter[str] = Counter()
    for number, (at, first, stop) in enumerate(map(np.ndarray.tolist, np.column_stack([sentences, matches]))):
        if number % 20_000 == 19_999:
            progress(0, None)
        if at in tagged.unknown_scripts:
            continue
        text = one_line(tagged.slice(at, first, stop))
        group = groups.get(text.casefold()) or groups.setdefault(text.casefold(), _Group(text))
        group.count += 1
        spellings[text] += 1
        # The commonest spelling stands for the group; among equals, the one in lower case.
        if (spellings[text], text) > (spellings[group.spelling], group.spelling):
            group.spelling = text
        if len(group.places) < examples:
            group.places.append((at, first, stop))
    return sorted(groups.values(), key=lambda group: -group.count)


FIND_PHRASES = Tool(
    "find_phrases",
    "Count words and phrases",
    "Count the words or phrases in path or text that match a pattern, most frequent first. A pattern is tags "
    '(NOUN PROPN VERB ADJ ADV), "quoted words" and _ for any word, with * + ? | ( ). Examples: ADJ or ADJ* NOUN+',
    PhraseArguments,
    PhraseResult,
    find_phrases,
    main=("pattern", "path", "text", "limit", "offset"),
)
