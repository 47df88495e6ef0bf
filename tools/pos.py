"""The tag_pos tool."""

from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.errors import TagwrightError, check_choice
from tagwright.progress import Progress
from tagwright.tagsets import ENTITY_TYPES
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Page, Placed, paginate, shown
from tagwright.tools.support.searching import Query, listing, search_text
from tagwright.tools.support.source import SourceArguments, read_source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.tools.support.tagged import TaggedText

# A word costs at most this in both forms of a result, beside its own characters.
_WORD_BYTES = 20
_DETAIL_BYTES = 46
_CHARACTER_BYTES = 8


class PosArguments(SourceArguments):
    tagset: Literal["upos", "xpos"] = "upos"
    keep: list[str] = Field([], description="Only these tags, such as NOUN")
    lemmas: bool = False
    offsets: bool = False
    confidence: bool = False


class TaggedWords(Placed):
    words: list[str]
    tags: list[str]
    lemmas: list[str] | None = None
    starts: list[int] | None = None
    ends: list[int] | None = None
    confidences: list[float] | None = None
    continued: bool | None = None
    """Set on the later parts of a sentence that is too long for a page."""
    unknown_script: str | None = None
    other_language: str | None = None
    language: str | None = None

    def line(self) -> str:
        cells = [f"{word}/{tag}" for word, tag in zip(self.words, self.tags, strict=True)]
        if self.lemmas:
            cells = [f"{cell}/{lemma}" for cell, lemma in zip(cells, self.lemmas, strict=True)]
        if self.starts and self.ends:
            cells = [f"{cell}@{start}-{end}" for cell, start, end in zip(cells, self.starts, self.ends, strict=True)]
        if self.confidences:
            cells = [f"{cell}({confidence:g})" for cell, confidence in zip(cells, self.confidences, strict=True)]
        marks = ["(continued)"] if self.continued else []
        if self.unknown_script:
            marks.append(f"({self.unknown_script} script: guesses)")
        if self.other_language:
            marks.append(f"(language {self.other_language}: guesses)")
        elif self.language:
            marks.append(f"({self.language})")
        return self.where() + " ".join(marks + cells)


class PosResult(Page):
    tagset: str
    sentences: list[TaggedWords]

    def text(self) -> str:
        return self.listing(self.sentences, f"tagset={self.tagset}")


def tag_pos(workspace: Workspace, call: PosArguments, progress: Progress) -> PosResult:
    from tagwright.tools.support.tagged import tagged_source

    source = read_source(workspace, call)
    tagger = workspace.tagger(call.model, call.tagset, call.lang, progress)
    labels = tagger.labels
    keep = [tag if tag in labels else tag.upper() for tag in call.keep]
    for tag in keep:
        if tag in ENTITY_TYPES and tag not in labels:
            advice = workspace.advice("find_entities", "Call find_entities for it.")
            raise TagwrightError(f"{tag} is a type of name, not a part of speech.{advice}")
        check_choice(f"{tagger.task} tag", tag, labels)
    tagged = tagged_source(workspace, source, tagger, confidence=call.confidence)
    kept = frozenset(map(labels.index, keep or labels))
    word_bytes = _WORD_BYTES + _DETAIL_BYTES if call.offsets or call.confidence else _WORD_BYTES
    budget = workspace.result_bytes * 3 // 4
    if call.lemmas:
        budget //= 2  # a lemma is about as long as its word
    query = Query(
        "parts", (kept, word_bytes, budget), lambda: listing(lambda run: _parts(tagged, run, kept, word_bytes, budget))
    )
    parts, coverage = search_text(workspace, source, [tagged], query, call.offset, progress)

    def item_at(number: int) -> TaggedWords:
        at, first, stop = parts[number]
        words = [word for word in range(first, stop) if tagged.tags[word] in kept]
        passage = tagged.passages[tagged.owners[at]]
        lemmas = tagged.lemmas(at) if call.lemmas else None
        return TaggedWords(
            **tagged.place(at),
            words=[shown(passage.text[tagged.starts[word] : tagged.ends[word]]) for word in words],
            tags=[labels[tagged.tags[word]] for word in words],
            lemmas=[shown(lemmas[word - tagged.edges[at]]) for word in words] if lemmas else None,
            starts=[passage.offset + tagged.starts[word] for word in words] if call.offsets else None,
            ends=[passage.offset + tagged.ends[word] for word in words] if call.offsets else None,
            confidences=[round(tagged.confidences[word], 3) for word in words] if call.confidence else None,
            continued=first > tagged.edges[at] or None,
            unknown_script=tagged.unknown_scripts.get(at),
            other_language=tagged.other_languages.get(at),
            language=tagged.languages[at],
        )

    notes = tagged.notes("have tags that are guesses")
    items, page = paginate(len(parts), item_at, call.offset, workspace.result_bytes, notes, coverage=coverage)
    return PosResult(**page, model=tagged.tagger.name, tagset=tagged.tagger.task, sentences=items)


def _parts(
    tagged: "TaggedText", run: range, kept: frozenset[int], word_bytes: int, budget: int
) -> list[tuple[int, int, int]]:
    """Each sentence that holds a kept tag, with its first word and the one after its last; divided if over `budget`."""
    parts = []
    for at in run:
        first, stop = tagged.edges[at : at + 2]
        cuts = [first]
        if word_bytes * (stop - first) + _CHARACTER_BYTES * (tagged.ends[stop - 1] - tagged.starts[first]) > budget:
            size = 0
            for word, text in enumerate(tagged.words(at), first):
                cost = word_bytes + 2 * len(repr(shown(text)).encode())
                size += cost
                if size > budget and word > cuts[-1]:
                    cuts.append(word)
                    size = cost
        for start, end in pairwise([*cuts, stop]):
            if not kept.isdisjoint(tagged.tags[start:end]):
                parts.append((at, start, end))
    return parts


TAG_POS = Tool(
    "tag_pos",
    "Tag parts of speech",
    "Give each word its part of speech. Pass a result's next_offset as offset.",
    PosArguments,
    PosResult,
    tag_pos,
    main=("text", "path", "keep", "offset"),
)
