"""The tag_pos tool."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.errors import TagwrightError, check_choice
from tagwright.progress import Progress
from tagwright.tagsets import ENTITY_TYPES
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Page, Placed, paginate, shown
from tagwright.tools.support.source import SourceArguments, tagged_source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.tools.support.tagged import TaggedText

# A word costs at most this in both forms of a result, beside its own characters.
_WORD_BYTES, _DETAIL_BYTES, _CHARACTER_BYTES = 20, 46, 8


class PosArguments(SourceArguments):
    tagset: Literal["upos", "xpos"] = "upos"
    keep: list[str] = Field([], description="Only these tags, such as NOUN")
    offsets: bool = False
    confidence: bool = False


class TaggedWords(Placed):
    words: list[str]
    tags: list[str]
    starts: list[int] | None = None
    ends: list[int] | None = None
    confidences: list[float] | None = None
    continued: bool | None = None
    """Set on the later parts of a sentence that is too long for a page."""
    unknown_script: str | None = None

    def line(self) -> str:
        cells = [f"{word}/{tag}" for word, tag in zip(self.words, self.tags, strict=True)]
        if self.starts and self.ends:
            cells = [f"{cell}@{start}-{end}" for cell, start, end in zip(cells, self.starts, self.ends, strict=True)]
        if self.confidences:
            cells = [f"{cell}({confidence:g})" for cell, confidence in zip(cells, self.confidences, strict=True)]
        marks = "(continued) " * bool(self.continued) + f"({self.unknown_script} script: guesses) " * bool(
            self.unknown_script
        )
        return self.where() + marks + " ".join(cells)


class PosResult(Page):
    tagset: str
    sentences: list[TaggedWords]

    def text(self) -> str:
        return self.listing(self.sentences, f"tagset={self.tagset}")


def tag_pos(workspace: Workspace, call: PosArguments, progress: Progress) -> PosResult:
    tagged = tagged_source(workspace, call, call.tagset, progress, call.confidence)
    labels = tagged.tagger.labels
    keep = [tag if tag in labels else tag.upper() for tag in call.keep]
    for tag in keep:
        if tag in ENTITY_TYPES and tag not in labels:
            raise TagwrightError(f"{tag} is a type of name, not a part of speech. Call find_entities for it.")
        check_choice(f"{tagged.tagger.task} tag", tag, labels)
    kept = frozenset(map(labels.index, keep or labels))
    word_bytes = _WORD_BYTES + _DETAIL_BYTES * (call.offsets or call.confidence)
    parts = tagged.derived(
        ("pos", kept, word_bytes), lambda: _parts(tagged, kept, word_bytes, workspace.result_bytes * 3 // 4)
    )

    def item_at(number: int) -> TaggedWords:
        at, first, stop = parts[number]
        words = [word for word in range(first, stop) if tagged.tags[word] in kept]
        passage = tagged.passages[tagged.owners[at]]
        return TaggedWords(
            **tagged.place(at),
            words=[shown(passage.text[tagged.starts[word] : tagged.ends[word]]) for word in words],
            tags=[labels[tagged.tags[word]] for word in words],
            starts=[passage.offset + tagged.starts[word] for word in words] if call.offsets else None,
            ends=[passage.offset + tagged.ends[word] for word in words] if call.offsets else None,
            confidences=[round(tagged.confidences[word], 3) for word in words] if call.confidence else None,
            continued=first > tagged.edges[at] or None,
            unknown_script=tagged.unknown_scripts.get(at),
        )

    items, page = paginate(
        len(parts), item_at, call.offset, workspace.result_bytes, tagged.notes("have tags that are guesses")
    )
    return PosResult(**page, model=tagged.tagger.name, tagset=tagged.tagger.task, sentences=items)


def _parts(tagged: "TaggedText", kept: frozenset[int], word_bytes: int, budget: int) -> list[tuple[int, int, int]]:
    """Each sentence that holds a kept tag, with its first word and the one after its last; divided if over `budget`."""
    parts = []
    for at in range(len(tagged)):
        first, stop = tagged.edges[at : at + 2]
        cuts = [first]
        if word_bytes * (stop - first) + _CHARACTER_BYTES * (tagged.ends[stop - 1] - tagged.starts[first]) > budget:
            size = 0
            for word, text in enumerate(tagged.words(at), first):
                size += (cost := word_bytes + 2 * len(repr(shown(text)).encode()))
                if size > budget and word > cuts[-1]:
                    cuts.append(word)
                    size = cost
        parts += [
            (at, a, b) for a, b in zip(cuts, [*cuts[1:], stop], strict=True) if not kept.isdisjoint(tagged.tags[a:b])
        ]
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
