"""The tag_pos tool."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tagwright.document import Sentence
from tagwright.errors import TagwrightError, check_choice
from tagwright.progress import Progress
from tagwright.tagsets import ENTITY_TYPES
from tagwright.tools.support.asking import Asked
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.pages import Page, Placed, place_fields, shown
from tagwright.tools.support.source import SourceArguments
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.collection.questions.words import SentencePart

# A word costs at most this in both forms of a result, beside its own characters.
_WORD_BYTES = 20
_DETAIL_BYTES = 46
_CHARACTER_BYTES = 8


class PosArguments(SourceArguments):
    tagset: Literal["upos", "xpos"] = "upos"
    keep: list[str] = Field([], description="Only these tags")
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
    from tagwright.collection.questions.words import Sentences

    tagger = workspace.tagger(call.model, call.tagset, call.lang, progress)
    labels = tagger.labels
    keep = [tag if tag in labels else tag.upper() for tag in call.keep]
    for tag in keep:
        if tag in ENTITY_TYPES and tag not in labels:
            advice = workspace.advice("find_entities", "Call find_entities for it.")
            raise TagwrightError(f"{tag} is a type of name, not a part of speech.{advice}")
        check_choice(f"{tagger.task} tag", tag, labels)
    word_bytes = _WORD_BYTES + _DETAIL_BYTES if call.offsets or call.confidence else _WORD_BYTES
    budget = workspace.result_bytes * 3 // 4
    if call.lemmas:
        budget //= 2  # a lemma is about as long as its word
    question = Sentences(
        **call.model_dump(include={"tagset", "confidence", "lemmas"}),
        keep=frozenset(keep),
        cuts=_Cuts(word_bytes, budget),
    )
    items, page = Asked(workspace, call, question, progress).page(lambda part: _item(part, call.offsets))
    return PosResult(**page, tagset=tagger.task, sentences=items)


def _item(part: "SentencePart", offsets: bool) -> TaggedWords:
    passage, sentence, first, words = part
    return TaggedWords(
        **place_fields(passage.place_of(sentence.starts[0])),
        words=[shown(sentence.words[word]) for word in words],
        tags=[sentence.tags[word] for word in words],
        lemmas=sentence.lemmas and [shown(sentence.lemmas[word]) for word in words],
        starts=[passage.offset + sentence.starts[word] for word in words] if offsets else None,
        ends=[passage.offset + sentence.ends[word] for word in words] if offsets else None,
        confidences=sentence.confidences and [round(sentence.confidences[word], 3) for word in words],
        continued=first > 0 or None,
        unknown_script=sentence.unknown_script,
        other_language=None if sentence.unknown_script else sentence.other_language,
        language=sentence.language,
    )


@dataclass(frozen=True)
class _Cuts:
    """Divides a sentence that is over `budget` bytes."""

    word_bytes: int
    budget: int

    def __call__(self, sentence: Sentence) -> list[int]:
        cuts = [0]
        characters = sentence.ends[-1] - sentence.starts[0]
        if self.word_bytes * len(sentence.words) + _CHARACTER_BYTES * characters > self.budget:
            size = 0
            for number, word in enumerate(sentence.words):
                cost = self.word_bytes + 2 * len(repr(shown(word)).encode())
                size += cost
                if size > self.budget and number > cuts[-1]:
                    cuts.append(number)
                    size = cost
        return cuts


TAG_POS = Tool(
    "tag_pos",
    "Tag parts of speech",
    "Give each word its part of speech. Page with next_offset.",
    PosArguments,
    PosResult,
    tag_pos,
    main=("text", "path", "keep", "offset"),
)
