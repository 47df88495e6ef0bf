"""What a collection's questions give: plain records, which `pandas.DataFrame` takes as they are."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from tagwright.io.passage import Passage

_Record = TypeVar("_Record")
# Those of `Placed`'s fields that a place has.
Place = dict[str, Any]


class Records(list[_Record]):
    """A list, with what is known of it as a whole."""

    partial: bool = False
    """Whether time ran out. The same question then goes on from there."""
    notes: list[str]
    model: str
    answered_by: dict[str, int] | None


def place_in(passage: Passage, start: int, end: int) -> Place:
    kept = {"kept": passage.kept} if passage.kept else {}
    return {**passage.place_of(start), "start": passage.offset + start, "end": passage.offset + end, **kept}


@dataclass(kw_only=True)
class Placed:
    """Some text, and where it stands. Offsets are within the cell, the paragraph, the page or the text file."""

    text: str
    file: str | None = None
    sheet: str | None = None
    page: int | None = None
    row: int | None = None
    """From 1. In a text file it is the line."""
    column: str | None = None
    id: str | int | None = None
    start: int
    end: int
    kept: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Mention(Placed):
    label: str
    value: str | None
    confidence: float | None
    by_rule: bool
    language: str | None


@dataclass(kw_only=True)
class Counted:
    text: str
    count: int
    group: str | None
    """With `by`."""
    rest: int | None
    """With `sort="distinctive"`: its count in the text that it is compared with."""


@dataclass(kw_only=True)
class CountedEntity(Counted):
    label: str
    documents: int
    value: str | None
    variants: list[str]
    evidence: str | None
    """With `near`: a sentence that names both."""
    places: list[Place]
    by_rule: bool


@dataclass(kw_only=True)
class CountedPhrase(Counted):
    examples: list[Place]
    """Each has its `context` too."""


@dataclass(kw_only=True)
class CountedNoun(Counted):
    descriptions: list[dict[str, Any]]
    """The commonest first. Each has `text` and `count`, and the `place` and `sentence` of its first use."""
