"""Between IOB2 tags and labelled runs of words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    """The index of the first word."""
    end: int
    """One past the index of the last word."""
    label: str


def tags_to_spans(tags: Sequence[str], *, strict: bool = True) -> list[Span]:
    """The entities in `tags`. An `I-` that continues nothing opens one only if not `strict` (IO, IOB1)."""
    spans: list[Span] = []
    end = 0
    for start in [index for index, tag in enumerate(tags) if tag != "O"]:
        edge, label = tags[start][:2], tags[start][2:]
        if start >= end and (edge == "B-" or (edge == "I-" and not strict)):
            inside = f"I-{label}"
            end = start + 1
            while end < len(tags) and tags[end] == inside:
                end += 1
            spans.append(Span(start, end, label))
    return spans


def spans_to_tags(spans: Iterable[Span], length: int) -> list[str]:
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


def may_follow(previous: str | None, tag: str) -> bool:
    """Whether IOB2 allows `tag` after `previous`, which is None at the start of a sentence."""
    return not tag.startswith("I-") or previous in (tag, f"B-{tag[2:]}")


def entity_types(tags: Iterable[str]) -> list[str]:
    return sorted({tag[2:] for tag in tags if tag.startswith(("B-", "I-"))})
